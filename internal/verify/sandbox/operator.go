package sandbox

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
)

// operatorUser tells the operator's writes from verify's.
const operatorUser = "genstamp-verify-operator"

// Operator is the user's command, with all the processes that it starts.
type Operator struct {
	FirstStarted time.Time

	command []string
	env     []string
	admin   *rest.Config
	output  output
	failed  func(error)

	mu      sync.Mutex
	process *process // nil unless it runs
	trap    trap
}

type process struct {
	cmd      *exec.Cmd
	ended    chan struct{}
	expected atomic.Bool // verify is ending it
}

// NewOperator prepares the command. Its output is copied to log, which may be nil.
// If it ends by itself or cannot be started again, failed is called with what there is to tell.
func (s *Sandbox) NewOperator(command []string, log io.Writer, failed func(error)) (*Operator, error) {
	program, err := exec.LookPath(command[0])
	if err != nil {
		return nil, err
	}
	user, err := s.env.AddUser(envtest.User{Name: operatorUser, Groups: []string{"system:masters"}}, nil)
	if err != nil {
		return nil, err
	}
	kubeconfig, err := user.KubeConfig()
	if err != nil {
		return nil, err
	}
	home, temp := filepath.Join(s.dir, "home"), filepath.Join(s.dir, "tmp")
	kubeconfigPath, err := mirrorHome(home, kubeconfig)
	if err != nil {
		return nil, err
	}
	s.operator = &Operator{
		command: append([]string{tethered(s.dir, program)}, command[1:]...),
		env: slices.Concat(slices.DeleteFunc(os.Environ(), pointsAtCluster), goFolders(),
			[]string{"KUBECONFIG=" + kubeconfigPath, "HOME=" + home, tempVariable + "=" + temp}),
		admin: s.Config, output: output{copyTo: log}, failed: failed,
	}
	return s.operator, s.shareCertificate(temp)
}

// pointsAtCluster recognises the variables of a pod, such as a CI job's, by which a client would find the cluster around it.
func pointsAtCluster(variable string) bool {
	return slices.ContainsFunc([]string{"KUBERNETES_SERVICE_", "KUBERNETES_PORT", "KUBERNETES_MASTER="}, func(prefix string) bool {
		return strings.HasPrefix(variable, prefix)
	})
}

// mirrorHome makes a folder with links to all that is in the user's home, but with another .kube/config.
// So a program that ignores KUBECONFIG finds the sandbox too, and a build finds its caches.
func mirrorHome(mirror string, kubeconfig []byte) (kubeconfigPath string, err error) {
	kubeconfigPath = filepath.Join(mirror, ".kube", "config")
	if err := os.MkdirAll(filepath.Dir(kubeconfigPath), 0o700); err != nil {
		return "", err
	}
	if err := os.WriteFile(kubeconfigPath, kubeconfig, 0o600); err != nil {
		return "", err
	}
	home, _ := os.UserHomeDir()
	if !filepath.IsAbs(home) {
		return kubeconfigPath, nil
	}
	for _, folder := range []string{".", ".kube"} {
		entries, _ := os.ReadDir(filepath.Join(home, folder)) // What cannot be read cannot be shown.
		for _, entry := range entries {
			// This fails for the two that are there. It may on Windows too, where only Kubernetes' clients read HOME.
			_ = os.Symlink(filepath.Join(home, folder, entry.Name()), filepath.Join(mirror, folder, entry.Name()))
		}
	}
	return kubeconfigPath, nil
}

// goFolders pins Go's folders to their real paths.
// Modules that were reached through a link would all be compiled again.
func goFolders() []string {
	cmd := exec.Command("go", "env", "GOPATH", "GOCACHE")
	cmd.Env = append(os.Environ(), "GOTOOLCHAIN=local")
	answer, _ := cmd.Output() // Without Go, there is nothing to pin.
	path, cache, found := strings.Cut(strings.TrimSpace(string(answer)), "\n")
	if !found {
		return nil
	}
	return []string{"GOPATH=" + path, "GOCACHE=" + cache}
}

// Start starts the command.
func (o *Operator) Start() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.FirstStarted = time.Now()
	return o.start()
}

func (o *Operator) start() error {
	cmd := exec.Command(o.command[0], o.command[1:]...)
	cmd.Stdout, cmd.Stderr, cmd.Env = &o.output, &o.output, o.env
	cmd.WaitDelay = stopTimeout // Wait also waits for each child that has the output open, and so for its ports.
	startInGroup(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting the command: %w", err)
	}
	p := &process{cmd: cmd, ended: make(chan struct{})}
	o.process = p
	go func() {
		_ = cmd.Wait() // ProcessState says the same.
		close(p.ended)
		if !p.expected.Load() {
			o.failed(fmt.Errorf("the command ended with %s. %s", cmd.ProcessState, o.LastOutput()))
		}
	}()
	return nil
}

func (o *Operator) stop() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.trap = trap{}
	if o.process != nil {
		o.process.expected.Store(true)
		signalGroup(o.process.cmd.Process, false)
		select {
		case <-o.process.ended:
		case <-time.After(stopTimeout):
		}
		o.kill()
	}
}

// kill ends the whole group, since make and `go run` do not pass a signal on to the program that they started.
func (o *Operator) kill() {
	o.process.expected.Store(true)
	signalGroup(o.process.cmd.Process, true)
	<-o.process.ended
	o.process = nil
}

// LastOutput returns the end of what the operator has printed, under a line that says so.
func (o *Operator) LastOutput() string { return o.output.tail() }

// TakeErrors returns the last error that it has printed since the call before, and the last that it got from
// something outside the sandbox. Either may be empty.
func (o *Operator) TakeErrors() (last, outside string) { return o.output.takeErrors() }
