package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
)

const (
	// Name is that of the Node object.
	Name = "node"
	// Registry speaks plain HTTP.
	Registry = "localhost:5000"

	// Image is busybox, and sleeps unless it is given a command.
	Image = Registry + "/busybox:1"
	// NextImage is the same under another tag.
	NextImage = Registry + "/busybox:2"
	// MissingImage is not in the registry.
	MissingImage = Registry + "/busybox:none"
)

// Cluster has an administrator's clients, in the form that the fixtures take. Its stand-in for a node is nil.
var Cluster *bed.Bed

// connect sets Cluster, and returns once the node can run a pod.
func connect(folder string) (err error) {
	b := &bed.Bed{Dir: folder, Kubeconfig: filepath.Join(folder, "kubeconfig")}
	if b.Config, err = clientcmd.BuildConfigFromFlags("", b.Kubeconfig); err != nil {
		return err
	}
	b.Config.QPS, b.Config.WarningHandler = -1, rest.NoWarnings{}
	if b.Clientset, err = kubernetes.NewForConfig(b.Config); err != nil {
		return err
	}
	if b.Client, err = client.New(b.Config, client.Options{}); err != nil {
		return err
	}
	Cluster = b

	// Keep the tests' programs away from the user's credentials, plugins and caches.
	for _, name := range []string{
		"DOCKER_CONFIG", "KUBECACHEDIR", "HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME",
	} {
		if err := os.Setenv(name, filepath.Join(folder, "user", name)); err != nil {
			return err
		}
	}
	if err := pushImages(); err != nil {
		return err
	}
	if err := awaitNode(); err != nil {
		return fmt.Errorf("%w\n%s", err, endOfLog(filepath.Join(folder, "kubelet")))
	}
	return nil
}

func awaitNode() error {
	if err := awaitServiceAccount("default"); err != nil {
		return err
	}
	return bed.Poll(func() error {
		node, err := Cluster.Clientset.CoreV1().Nodes().Get(context.Background(), Name, metav1.GetOptions{})
		// A node is made with a taint, which goes once it is ready.
		if err == nil && len(node.Spec.Taints) > 0 {
			return fmt.Errorf("the node has the taints %v", node.Spec.Taints)
		}
		return err
	})
}

// awaitServiceAccount waits until the namespace admits pods.
func awaitServiceAccount(namespace string) error {
	accounts := Cluster.Clientset.CoreV1().ServiceAccounts(namespace)
	return bed.Poll(func() error {
		_, err := accounts.Get(context.Background(), "default", metav1.GetOptions{})
		return err
	})
}

// Crane runs the registry's client.
func Crane(args ...string) bed.Result {
	return bed.Run(exec.Command(bed.Root(".tools", "publish", "bin", "crane"), append(args, "--insecure")...))
}

func pushImages() error {
	layer, err := busyboxLayer()
	if err != nil {
		return err
	}
	if err := bed.Poll(func() error { return Crane("catalog", Registry).Err() }); err != nil {
		return err
	}
	const sleep = "sleep,2147483647"
	return errors.Join(
		Crane("append", "--oci-empty-base", "--new_layer="+layer, "--new_tag="+Image).Err(),
		Crane("mutate", Image, "--set-platform=linux/"+runtime.GOARCH, "--env=PATH=/bin", "--cmd="+sleep).Err(),
		Crane("copy", Image, NextImage).Err(),
		Crane("copy", Image, Registry+"/sandbox:1").Err(),
	)
}

func busyboxLayer() (string, error) {
	root := filepath.Join(Cluster.Dir, "busybox")
	applets := bed.Run(exec.Command(busybox, "--list"))
	err := errors.Join(
		applets.Err(),
		bed.Run(exec.Command("install", "-D", busybox, filepath.Join(root, "bin", "busybox"))).Err(),
		bed.Run(exec.Command("install", "--directory", "--mode=1777", filepath.Join(root, "tmp"))).Err(),
	)
	for applet := range strings.FieldsSeq(applets.Stdout) {
		if err == nil && applet != "busybox" {
			err = os.Symlink("busybox", filepath.Join(root, "bin", applet))
		}
	}
	if err != nil {
		return "", err
	}
	return root + ".tar", bed.Run(exec.Command("tar", "-cf", root+".tar", "-C", root, "bin", "tmp")).Err()
}
