// Package bed runs genstamp on a real control plane: etcd, kube-apiserver and
// kube-controller-manager, with the unmodified chart installed by Helm. In place of a kubelet, a
// stand-in runs the chart's Pods as local processes. Everything listens on loopback.
package bed

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/go-logr/logr"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Options say what a bed needs beyond the basics. Each costs CPU.
type Options struct {
	GarbageCollector    bool // it watches every kind in the cluster
	NamespaceController bool // without it, a namespace is never gone
	AuditLog            bool // see Bed.AuditAnnotations
	MutatingPolicies    bool // MutatingAdmissionPolicy, which is off by default in this release
	// RealTiming keeps the chart's short timeout for a stamp, and probes as slowly as a kubelet would.
	// Other tests do without, as they share two cores with the control plane.
	RealTiming bool
	// NoControllers leaves Deployments and ReplicaSets to a test that writes their statuses itself.
	NoControllers bool
}

// Bed is a running cluster.
type Bed struct {
	Config      *rest.Config // an administrator's
	Client      client.Client
	Clientset   *kubernetes.Clientset
	Kubeconfig  string // the path of the administrator's kubeconfig
	Dir         string // scratch space, removed by Stop
	Node        *Node
	Chart       string // what Install installs; empty is the repository's
	ServicePort int    // of the webhook's Service

	env               *envtest.Environment
	controllerManager *exec.Cmd
	options           Options
}

func init() {
	ctrllog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	if err := apiextensionsv1.AddToScheme(scheme.Scheme); err != nil {
		panic(err)
	}
}

// Start builds genstamp and starts a cluster without it. See Install.
func Start(o Options) (_ *Bed, err error) {
	if err := errors.Join(checkTools(), Build()); err != nil {
		return nil, err
	}
	b := &Bed{options: o}
	defer func() {
		if err != nil {
			err = errors.Join(err, b.Stop())
		}
	}()
	if b.Dir, err = os.MkdirTemp("", "genstamp-bed-"); err != nil {
		return nil, err
	}
	// Only root may listen on 443, and beds that run side by side share their Service addresses.
	if b.ServicePort, err = FreePort(); err != nil {
		return nil, err
	}
	if err := b.startAPIServer(o); err != nil {
		return nil, err
	}
	if err := b.startControllerManager(o); err != nil {
		return nil, err
	}
	b.Node = startNode(b)
	return b, nil
}

func (b *Bed) startAPIServer(o Options) (err error) {
	log, err := os.Create(b.apiServerLog())
	if err != nil {
		return err
	}
	// With a folder of its own the server keeps its keys across a restart.
	server := &envtest.APIServer{Path: Tool("kube-apiserver"), CertDir: b.Dir, Out: log, Err: log}
	server.Configure().
		Set("service-cluster-ip-range", "127.77.0.0/24"). // A Service's address is then one that Node can listen on.
		Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none").
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement").
		Set("shutdown-watch-termination-grace-period", "1s")
	if o.MutatingPolicies {
		server.Configure().Set("feature-gates", "MutatingAdmissionPolicy=true").Set("runtime-config", "admissionregistration.k8s.io/v1beta1=true")
	}
	if o.AuditLog {
		policy := filepath.Join(b.Dir, "audit-policy.yaml")
		if err := os.WriteFile(policy, []byte(auditPolicy), 0o600); err != nil {
			return err
		}
		server.Configure().Set("audit-policy-file", policy).Set("audit-log-path", b.auditLog())
	}
	b.env = &envtest.Environment{
		UseExistingCluster:       new(false),
		ControlPlane:             envtest.ControlPlane{APIServer: server, Etcd: &envtest.Etcd{Path: Tool("etcd")}, KubectlPath: Tool("kubectl")},
		BinaryAssetsDirectory:    toolDir(),
		ControlPlaneStartTimeout: 2 * time.Minute,
	}
	if b.Config, err = b.env.Start(); err != nil {
		return err
	}
	b.Config.QPS, b.Config.WarningHandler = -1, rest.NoWarnings{}
	b.Kubeconfig = filepath.Join(b.Dir, "kubeconfig")
	if err := os.WriteFile(b.Kubeconfig, b.env.KubeConfig, 0o600); err != nil {
		return err
	}
	if b.Clientset, err = kubernetes.NewForConfig(b.Config); err != nil {
		return err
	}
	b.Client, err = client.New(b.Config, client.Options{})
	return err
}

func (b *Bed) startControllerManager(o Options) (err error) {
	if o.NoControllers {
		return nil
	}
	controllers := "deployment,replicaset"
	if o.GarbageCollector {
		controllers += ",garbagecollector"
	}
	if o.NamespaceController {
		controllers += ",namespace"
	}
	cmd := exec.Command(Tool("kube-controller-manager"),
		"--kubeconfig="+b.Kubeconfig, "--controllers="+controllers, "--leader-elect=false", "--secure-port=0")
	if err := startLogged(cmd, filepath.Join(b.Dir, "kube-controller-manager.log")); err != nil {
		return err
	}
	b.controllerManager = cmd
	return nil
}

// RestartAPIServer stops kube-apiserver, and after the pause starts it again on the same address.
func (b *Bed) RestartAPIServer(pause time.Duration) error {
	server := b.env.ControlPlane.APIServer
	_ = server.Stop() // As in Stop.
	time.Sleep(pause)
	return server.Start()
}

// Stop ends every process of the bed and removes its files.
func (b *Bed) Stop() error {
	if b.Node != nil {
		b.Node.stop()
	}
	if b.controllerManager != nil {
		_ = b.controllerManager.Process.Kill()
		_ = b.controllerManager.Wait()
	}
	if b.Config != nil {
		_ = b.env.Stop() // It reports a process that was slow to drain, but has killed it by then.
	}
	return os.RemoveAll(b.Dir)
}

// As returns a client that acts as another user, with an administrator's rights.
func (b *Bed) As(user string, groups ...string) (client.Client, error) {
	config := rest.CopyConfig(b.Config)
	config.Impersonate = rest.ImpersonationConfig{UserName: user, Groups: append([]string{"system:masters"}, groups...)}
	return client.New(config, client.Options{Mapper: b.Client.RESTMapper()})
}

// Poll calls check until it returns nil, and gives its last error after two minutes.
func Poll(check func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("gave up waiting: %w", err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}
