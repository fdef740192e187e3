package bed

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/informers"
	listers "k8s.io/client-go/listers/core/v1"
)

const tick = 100 * time.Millisecond

// Node stands in for the kubelet and kube-proxy, for the chart's Pods and Services only.
type Node struct {
	diverted atomic.Pointer[string]
	bed      *Bed
	pods     listers.PodLister
	services listers.ServiceLister
	cancel   context.CancelFunc
	workers  sync.WaitGroup
	paused   atomic.Bool // no restarts and no probes, so that a fault lasts
	turn     atomic.Uint64

	mu      sync.Mutex
	running []*Pod
}

func startNode(b *Bed) *Node {
	ctx, cancel := context.WithCancel(context.Background())
	factory := informers.NewSharedInformerFactoryWithOptions(b.Clientset, 0, informers.WithTweakListOptions(func(o *metav1.ListOptions) {
		o.LabelSelector = "app.kubernetes.io/name=genstamp"
	}))
	n := &Node{bed: b, cancel: cancel, pods: factory.Core().V1().Pods().Lister(), services: factory.Core().V1().Services().Lister()}
	factory.Start(ctx.Done())
	n.workers.Go(func() { n.run(ctx) })
	return n
}

func (n *Node) stop() {
	n.cancel()
	n.workers.Wait()
}

func (n *Node) run(ctx context.Context) {
	started, listening := map[types.UID]bool{}, map[string]bool{}
	for ; ctx.Err() == nil; time.Sleep(tick) {
		pods, _ := n.pods.List(labels.Everything())
		for _, pod := range pods {
			if !started[pod.UID] {
				started[pod.UID] = true
				n.workers.Go(func() { n.runPod(ctx, pod) })
			}
		}
		services, _ := n.services.List(labels.Everything())
		for _, service := range services {
			i := slices.IndexFunc(service.Spec.Ports, func(p corev1.ServicePort) bool { return p.Name == "https" })
			if i < 0 {
				continue
			}
			port := service.Spec.Ports[i]
			if address := net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(int(port.Port))); !listening[address] {
				listening[address] = n.proxy(ctx, address, service.Spec.Selector, port.TargetPort.String()) == nil
			}
		}
	}
}

// proxy gives each connection to the next ready pod. Like kube-proxy it leaves open connections alone.
func (n *Node) proxy(ctx context.Context, address string, selector labels.Set, port string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	n.workers.Go(func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			if diverted := n.diverted.Load(); diverted != nil {
				go Forward(caller, *diverted)
				continue
			}
			ready := slices.DeleteFunc(n.Pods(""), func(p *Pod) bool {
				return !p.Ready() || !selector.AsSelector().Matches(labels.Set(p.object.Labels))
			})
			if len(ready) == 0 {
				caller.Close()
				continue
			}
			go Forward(caller, ready[n.turn.Add(1)%uint64(len(ready))].Address(port))
		}
	})
	return nil
}

// Forward joins a connection to an address until either side ends.
func Forward(caller net.Conn, address string) {
	defer caller.Close()
	pod, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(pod, caller)
		pod.Close()
	}()
	_, _ = io.Copy(caller, pod)
}

// Pods returns the pods of a component ("webhook", "monitor") that have not ended, or of all for "".
func (n *Node) Pods(component string) []*Pod {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(n.running), func(p *Pod) bool {
		return component != "" && componentOf(p.object) != component
	})
}

func componentOf(pod *corev1.Pod) string { return pod.Labels["app.kubernetes.io/component"] }

// Logs returns all that the pods of a component have printed, those that have ended included.
func (n *Node) Logs(component string) string {
	var logs strings.Builder
	for _, path := range n.logFiles(component) {
		log, _ := os.ReadFile(path)
		logs.Write(log)
	}
	return logs.String()
}

func (n *Node) logFiles(component string) []string {
	paths, _ := filepath.Glob(filepath.Join(n.bed.Dir, "pods", component+"*", "*", "log"))
	return paths
}

// Kill kills every pod of a component, and restarts none until the result is called.
func (n *Node) Kill(component string) (resume func()) {
	n.paused.Store(true)
	for _, pod := range n.Pods(component) {
		pod.Signal(syscall.SIGKILL)
		_ = Poll(pod.ended)
	}
	return func() { n.paused.Store(false) }
}

// Divert kills the webhook's pods and sends their Service's calls to another address, until the result is called.
func (n *Node) Divert(address string) (resume func()) {
	n.diverted.Store(&address)
	restart := n.Kill("webhook")
	return func() {
		n.diverted.Store(nil)
		restart()
	}
}

// Hang freezes every pod of a component while it stays behind its Service, until the result is called.
func (n *Node) Hang(component string) (resume func()) {
	n.paused.Store(true)
	pods := n.Pods(component)
	for _, pod := range pods {
		pod.Signal(syscall.SIGSTOP)
	}
	return func() {
		for _, pod := range pods {
			pod.Signal(syscall.SIGCONT)
		}
		n.paused.Store(false)
	}
}
