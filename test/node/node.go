// Package node runs a test suite beside a real one-node cluster: a kubelet, containerd, runc, the scheduler,
// kube-proxy, every controller and a registry.
//
// The node runs as an unprivileged user in Linux namespaces of its own, with no route out. It has no DNS and no
// volume provisioner, and enforces no resource limit.
//
// A suite's binary runs three times. The process that `go test` starts is the supervisor. It starts the node's
// process 1, and then the tests, which share the node's network and nothing else.
package node

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"genstamp.io/genstamp/test/bed"
)

// Options say what a suite does before its tests. Both are optional.
type Options struct {
	Fetch func() error // runs before the node starts, and is the last that can reach the machine's network
	SetUp func() error // runs once the node is ready
}

const (
	initName       = "node-init"
	folderVariable = "GENSTAMP_TEST_NODE"
)

// Main is a suite's TestMain. All its tests share one node, which ends with them.
func Main(m *testing.M, o Options) {
	var code int
	var err error
	switch {
	case os.Args[0] == initName:
		err = runInit()
	case os.Getenv(folderVariable) != "":
		code, err = runTests(m, o.SetUp)
	default:
		code, err = supervise(o.Fetch)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "node:", err)
		code = 1
	}
	os.Exit(code)
}

func runTests(m *testing.M, setUp func() error) (int, error) {
	if err := connect(os.Getenv(folderVariable)); err != nil {
		return 0, err
	}
	if setUp != nil {
		if err := setUp(); err != nil {
			return 0, err
		}
	}
	// These tests wait for pods, so far more of them fit than there are cores. The command line still wins.
	if err := flag.Set("test.parallel", "200"); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func supervise(fetch func() error) (code int, err error) {
	if err := checkRequirements(); err != nil {
		return 0, err
	}
	if err := bed.Build(); err != nil {
		return 0, err
	}
	if fetch != nil {
		if err := fetch(); err != nil {
			return 0, err
		}
	}

	// A child starts in the network of the thread that forks it, and gets its Pdeathsig when that thread ends.
	runtime.LockOSThread()
	interrupted := make(chan os.Signal, 1)
	signal.Notify(interrupted, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)

	// TMPDIR may lie where the node's user cannot go.
	folder, err := os.MkdirTemp("/tmp", "genstamp-node-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	if err := furnish(folder); err != nil {
		return 0, err
	}
	node, err := start(initCommand(folder))
	if err != nil {
		return 0, fmt.Errorf("cannot make the node's namespaces: %w", err)
	}
	defer node.stop()
	if err := joinNetwork(node.Process.Pid); err != nil {
		return 0, err
	}
	tests, err := start(testsCommand(folder))
	if err != nil {
		return 0, err
	}
	defer tests.stop()

	select {
	case <-tests.ended:
		return tests.ProcessState.ExitCode(), nil
	case <-node.ended:
		return 0, errors.New("it ended before the tests")
	case received := <-interrupted:
		return 0, errors.New(received.String())
	}
}

// firstID is the machine's user and group that is root on the node. No account has it, or those that follow.
const firstID = 300_000

func initCommand(folder string) *exec.Cmd {
	ids := []syscall.SysProcIDMap{{ContainerID: 0, HostID: firstID, Size: 1 << 16}}
	return &exec.Cmd{
		Path: "bin/" + initName,
		Args: []string{initName},
		Dir:  folder,
		Env:  []string{"HOME=" + home, "PATH=" + home + "/bin:" + systemPath},
		SysProcAttr: &syscall.SysProcAttr{
			Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID |
				unix.CLONE_NEWNET | unix.CLONE_NEWUTS | unix.CLONE_NEWIPC,
			UidMappings:                ids,
			GidMappings:                ids,
			GidMappingsEnableSetgroups: true,
			Credential:                 &syscall.Credential{},
		},
	}
}

func testsCommand(folder string) *exec.Cmd {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = append(os.Environ(), folderVariable+"="+folder, "NO_PROXY=*", "no_proxy=*", "GOPROXY=off")
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func joinNetwork(pid int) error {
	network, err := os.Open(fmt.Sprintf("/proc/%d/ns/net", pid))
	if err != nil {
		return err
	}
	defer network.Close()
	return unix.Setns(int(network.Fd()), unix.CLONE_NEWNET)
}

// child leads a process group. Its standard input ends when this process does, however that comes about.
type child struct {
	*exec.Cmd
	ended chan struct{}
}

func start(cmd *exec.Cmd) (*child, error) {
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr.Setpgid = os.Stdout, os.Stderr, true
	if _, err := cmd.StdinPipe(); err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	c := &child{cmd, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // ProcessState has the result.
		close(c.ended)
	}()
	return c, nil
}

func (c *child) stop() {
	_ = syscall.Kill(-c.Process.Pid, syscall.SIGKILL) // The group may be empty by now.
	<-c.ended
}
