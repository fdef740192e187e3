package bed

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
)

// Root returns the path of a file in the repository.
func Root(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, elem...)...)
}

func toolDir() string {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		return dir
	}
	return Root(".tools", "cluster", "bin")
}

// Tool returns the path of one of the cluster's programs, such as kubectl.
func Tool(name string) string { return filepath.Join(toolDir(), name) }

func checkTools() error {
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "helm"} {
		if _, err := os.Stat(Tool(name)); err != nil {
			return fmt.Errorf("%w; run `make tools`, or set KUBEBUILDER_ASSETS", err)
		}
	}
	return nil
}

// Minor returns the minor version of the API server, such as 30 under `make test-oldest`.
var Minor = sync.OnceValue(func() (minor int) {
	if _, err := fmt.Sscanf(Run(exec.Command(Tool("kube-apiserver"), "--version")).Stdout, "Kubernetes v1.%d", &minor); err != nil {
		panic(err)
	}
	return minor
})

// CompleteJobConditions returns, as flow YAML, the conditions that the API server takes for a Job that succeeded.
func CompleteJobConditions() string {
	if Minor() < 31 {
		return `[{type: Complete, status: "True"}]`
	}
	return `[{type: SuccessCriteriaMet, status: "True"}, {type: Complete, status: "True"}]`
}

// Binary returns the path of webhook, monitor or genstamp. Build makes them.
func Binary(name string) string { return Root(".tools", "built", name) }

// Build builds genstamp's programs from the source as it is now, once per process.
var Build = sync.OnceValue(func() error { return build(Root(), nil, "-o", Binary("")+"/", "./cmd/...") })

var buildWithRaceDetector = sync.OnceValue(func() error {
	return build(Root(), []string{"CGO_ENABLED=1"}, "-race", "-o", Binary("webhook-race"), "./cmd/webhook")
})

func build(dir string, env []string, args ...string) error {
	if err := os.MkdirAll(Binary(""), 0o755); err != nil {
		return err
	}
	// Test packages run side by side.
	lock, err := os.Create(Binary(".lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	return Run(cmd).Err()
}

// Result is how a command ended.
type Result struct {
	Command        string
	Stdout, Stderr string
	ExitCode       int // -1 if it could not run
}

// Err returns nil if the command succeeded, and else an error with all that it printed.
func (r Result) Err() error {
	if r.ExitCode == 0 {
		return nil
	}
	return fmt.Errorf("%s: exit %d\n%s%s", r.Command, r.ExitCode, r.Stdout, r.Stderr)
}

// Run runs a command to its end.
func Run(cmd *exec.Cmd) Result {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		stderr.WriteString(err.Error())
	}
	return Result{strings.Join(cmd.Args, " "), stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Command prepares a program to run against the bed, and away from the user's own caches.
func (b *Bed) Command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+b.Kubeconfig, "KUBECACHEDIR="+filepath.Join(b.Dir, "cache"), "HOME="+b.Dir)
	return cmd
}

// Kubectl runs kubectl with the given standard input.
func (b *Bed) Kubectl(stdin string, args ...string) Result {
	if strings.HasPrefix(stdin, "{apiVersion") { // An older kubectl takes whatever starts with a brace for JSON.
		stdin = "---\n" + stdin
	}
	cmd := b.Command(Tool("kubectl"), args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Run(cmd)
}

// Genstamp runs the CLI.
func (b *Bed) Genstamp(args ...string) Result { return Run(b.Command(Binary("genstamp"), args...)) }

// startLogged starts a process that appends its output to a file and dies with this one.
func startLogged(cmd *exec.Cmd, logPath string) error {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	return cmd.Start()
}

// PodIP is the loopback address of every Pod. Outgoing connections take their ports on 127.0.0.1,
// so a port that is free here stays free.
const PodIP = "127.78.0.1"

var handedOut sync.Map

// FreePort returns a port that is free on PodIP, and never the same one twice.
func FreePort() (int, error) {
	listener, err := net.Listen("tcp", PodIP+":0")
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	port := listener.Addr().(*net.TCPAddr).Port
	if _, taken := handedOut.LoadOrStore(port, true); taken {
		return FreePort()
	}
	return port, nil
}
