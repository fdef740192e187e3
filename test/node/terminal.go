package node

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"genstamp.io/genstamp/test/bed"
)

// Terminal is an administrator's, with genstamp, kubectl and helm on its PATH.
type Terminal struct {
	Namespace  string   // the kubeconfig's
	Kubeconfig string   // its path
	Dir        string   // where commands run; empty at first
	Env        []string // added to the environment, as NAME=value

	t    testing.TB
	path []string
}

// NewTerminal opens one in a new namespace, which takes any baseline pod and is deleted with the test.
func NewTerminal(t testing.TB) *Terminal {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		GenerateName: "test-",
		Labels:       map[string]string{"pod-security.kubernetes.io/enforce": "baseline"},
	}}
	bed.Must(t, Cluster.Client.Create(t.Context(), namespace))
	t.Cleanup(func() { bed.Must(t, Cluster.Client.Delete(context.Background(), namespace)) })
	bed.Must(t, awaitServiceAccount(namespace.Name))
	return TerminalIn(t, namespace.Name)
}

// TerminalIn opens one in a namespace that need not exist. If the test fails, it logs the pods and Events there.
func TerminalIn(t testing.TB, namespace string) *Terminal {
	t.Helper()
	term := &Terminal{
		Namespace:  namespace,
		Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"),
		Dir:        t.TempDir(),
		t:          t,
		path:       []string{bed.Binary(""), bed.Tool(""), os.Getenv("PATH")},
	}
	config, err := clientcmd.LoadFromFile(Cluster.Kubeconfig)
	bed.Must(t, err)
	config.Contexts[config.CurrentContext].Namespace = namespace
	bed.Must(t, clientcmd.WriteToFile(*config, term.Kubeconfig))
	t.Cleanup(func() {
		if t.Failed() {
			state := term.Run("kubectl get pods; kubectl events | tail -n 20")
			t.Logf("in namespace %s:\n%s", namespace, state.Stdout)
		}
	})
	return term
}

// PrependPath puts a folder first on the PATH.
func (term *Terminal) PrependPath(dir string) { term.path = append([]string{dir}, term.path...) }

// UseHelm3 makes helm Helm 3, and not Helm 4.
func (term *Terminal) UseHelm3() {
	term.t.Helper()
	dir := bed.Root(".tools", "helm3", "bin")
	if !exists(filepath.Join(dir, "helm")) {
		term.t.Fatalf("%s has no helm; run `make test-node`", dir)
	}
	term.PrependPath(dir)
}

// Write makes a file under Dir, with the folders that lead to it.
func (term *Terminal) Write(name, text string) {
	term.t.Helper()
	path := filepath.Join(term.Dir, name)
	bed.Must(term.t, os.MkdirAll(filepath.Dir(path), 0o700))
	bed.Must(term.t, os.WriteFile(path, []byte(text), 0o600))
}

// Command prepares a line of bash. Signals reach a lone command if it has no redirection, or starts with exec.
func (term *Terminal) Command(line string) *exec.Cmd {
	cmd := exec.Command("bash", "-o", "pipefail", "-c", line)
	cmd.Dir = term.Dir
	cmd.Env = append(os.Environ(), "KUBECONFIG="+term.Kubeconfig, "PATH="+strings.Join(term.path, ":"))
	cmd.Env = append(cmd.Env, term.Env...)
	return cmd
}

// Run runs a line of bash to its end.
func (term *Terminal) Run(line string) bed.Result { return bed.Run(term.Command(line)) }

// Must ends the test unless the line succeeds, and returns its standard output, trimmed.
func (term *Terminal) Must(line string) string {
	term.t.Helper()
	result := term.Run(line)
	bed.Must(term.t, result.Err())
	return strings.TrimSpace(result.Stdout)
}
