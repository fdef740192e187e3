package node

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"

	"genstamp.io/genstamp/test/bed"
)

// The files in config name these too.
const (
	home              = "/run/node" // where the node sees its folder
	address           = "10.244.0.1"
	serviceRange      = "10.96.0.0/22"
	apiServiceAddress = "10.96.0.1"
)

// The programs that need no API server to start, and that server.
var firstDaemons = []string{
	"crane registry serve --address=127.0.0.1:5000",
	"containerd --config=config/containerd.toml",
	"etcd --data-dir=/var/lib/etcd --unsafe-no-fsync",
	`kube-apiserver --etcd-servers=http://127.0.0.1:2379
		--advertise-address=` + address + ` --service-cluster-ip-range=` + serviceRange + `
		--tls-cert-file=server.crt --tls-private-key-file=server.key
		--authorization-mode=RBAC --token-auth-file=users.csv
		--service-account-issuer=https://kubernetes.default.svc
		--service-account-signing-key-file=server.key --service-account-key-file=server.key
		--enable-admission-plugins=OwnerReferencesPermissionEnforcement
		--admission-control-config-file=config/admission.yaml
		--kubelet-preferred-address-types=InternalIP`,
}

var laterDaemons = []string{
	"kubelet --kubeconfig=kubeconfig --config=config/kubelet.yaml --node-ip=" + address,
	"kube-scheduler --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false",
	`kube-controller-manager --kubeconfig=kubeconfig --secure-port=0 --leader-elect=false
		--kube-api-qps=200 --kube-api-burst=400
		--service-account-private-key-file=server.key --root-ca-file=server.crt`,
	// The zeros keep it from setting the kernel's connection tracking, which is not the node's to set.
	`kube-proxy --kubeconfig=kubeconfig --masquerade-all --conntrack-max-per-core=0
		--conntrack-tcp-timeout-close-wait=0 --conntrack-tcp-timeout-established=0`,
}

// runInit is the node's process 1. When it ends, the kernel ends every other process of the node.
func runInit() error {
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // It returns once the supervisor is gone.
		os.Exit(1)
	}()
	if err := mountFolders(); err != nil {
		return err
	}
	if err := makeNetwork(); err != nil {
		return err
	}
	running := daemons{}
	if err := running.start(firstDaemons); err != nil {
		return err
	}
	if err := awaitAPIServer(); err != nil {
		return fmt.Errorf("%w\n%s%s", err, endOfLog("etcd"), endOfLog("kube-apiserver"))
	}
	if err := running.start(laterDaemons); err != nil {
		return err
	}
	return running.reap()
}

// mountFolders puts memory over each folder that the node's programs write, so that they leave nothing behind.
func mountFolders() error {
	for _, path := range []string{"/run", "/opt", "/var/lib", "/var/log"} {
		if err := syscall.Mount("tmpfs", path, "tmpfs", 0, "mode=755"); err != nil {
			return fmt.Errorf("mounting %s: %w", path, err)
		}
	}
	return errors.Join(
		os.Mkdir(home, 0o755),
		syscall.Mount(".", home, "", syscall.MS_BIND, ""),
		syscall.Mount("proc", "/proc", "proc", syscall.MS_NOSUID|syscall.MS_NODEV|syscall.MS_NOEXEC, ""),
		// Volumes reach containers by propagation. The mounts were cut off from the machine's with the user namespace.
		syscall.Mount("", "/", "", syscall.MS_SHARED|syscall.MS_REC, ""),
	)
}

func makeNetwork() error {
	ip := exec.Command("ip", "-batch", "-")
	// A bridge with no address of its own takes that of a pod, and changes it when that pod goes.
	ip.Stdin = strings.NewReader(`link set dev lo up
		link add name cni0 address 02:00:00:00:00:01 up type bridge
		address add ` + address + `/22 dev cni0
		route add ` + serviceRange + ` dev cni0
`)
	return errors.Join(
		bed.Run(ip).Err(),
		os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0),
		syscall.Sethostname([]byte(Name)),
	)
}

func awaitAPIServer() error {
	config, err := clientcmd.BuildConfigFromFlags("", "kubeconfig")
	if err != nil {
		return err
	}
	api, err := kubernetes.NewForConfig(config)
	if err != nil {
		return err
	}
	return bed.Poll(func() error { return api.RESTClient().Get().AbsPath("/readyz").Do(context.Background()).Error() })
}

// daemons holds each program's name by its process ID.
type daemons map[int]string

func (d daemons) start(commands []string) error {
	for _, command := range commands {
		words := strings.Fields(command)
		log, err := os.Create(words[0] + ".log")
		if err != nil {
			return err
		}
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Stdout, cmd.Stderr = log, log
		if err := errors.Join(cmd.Start(), log.Close()); err != nil {
			return err
		}
		d[cmd.Process.Pid] = words[0]
	}
	return nil
}

// reap collects orphans, such as containerd's shims, until one of the daemons ends.
func (d daemons) reap() error {
	for {
		pid, err := syscall.Wait4(-1, nil, 0, nil)
		if err != nil && !errors.Is(err, syscall.EINTR) {
			return err
		}
		if name, ok := d[pid]; ok {
			return fmt.Errorf("%s has ended\n%s", name, endOfLog(name))
		}
	}
}

// endOfLog takes a program's name, after the node's folder unless that is the current one.
func endOfLog(program string) string {
	log, _ := os.ReadFile(program + ".log")
	return fmt.Sprintf("%s.log ends:\n%s\n", program, log[max(0, len(log)-3000):])
}
