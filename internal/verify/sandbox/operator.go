package sandbox

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// operator is the user's command, with all the processes that it starts.
type operator struct {
	cmd   *exec.Cmd
	log   string
	ended chan struct{}
}

// Run starts the operator, with its output in logPath or, if that is empty, in a file of the sandbox.
// When the command ends, for whatever reason, ended is called with what there is to tell.
func (s *Sandbox) Run(command []string, logPath string, ended func(error)) error {
	kubeconfig, temp := filepath.Join(s.dir, "kubeconfig"), filepath.Join(s.dir, "tmp")
	if err := os.WriteFile(kubeconfig, s.env.KubeConfig, 0o600); err != nil {
		return err
	}
	if err := s.shareCertificate(temp); err != nil {
		return err
	}
	// With a pipe in place of a file, Wait would wait for every child that inherits it.
	log, err := os.Create(cmp.Or(logPath, filepath.Join(s.dir, "operator.log")))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.Env = append(slices.DeleteFunc(os.Environ(), pointsAtCluster), "KUBECONFIG="+kubeconfig, tempVariable+"="+temp)
	startInGroup(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting the command: %w", err)
	}
	o := &operator{cmd: cmd, log: log.Name(), ended: make(chan struct{})}
	s.operator = o
	go func() {
		_ = cmd.Wait() // ProcessState says the same.
		close(o.ended)
		ended(fmt.Errorf("the command ended with %s. %s", cmd.ProcessState, lastOutput(o.log)))
	}()
	return nil
}

// pointsAtCluster recognises the variables of a pod, such as a CI job's, by which a client would find the cluster around it.
func pointsAtCluster(variable string) bool {
	return slices.ContainsFunc([]string{"KUBERNETES_SERVICE_", "KUBERNETES_PORT", "KUBERNETES_MASTER="}, func(prefix string) bool {
		return strings.HasPrefix(variable, prefix)
	})
}

// stop ends the whole group, since make and `go run` do not pass a signal on to the program that they started.
func (o *operator) stop() {
	signalGroup(o.cmd.Process, false)
	select {
	case <-o.ended:
	case <-time.After(stopTimeout):
	}
	signalGroup(o.cmd.Process, true)
	<-o.ended
}

// LastOutput returns the end of what the operator has printed, under a line that says so.
func (s *Sandbox) LastOutput() string { return lastOutput(s.operator.log) }

func lastOutput(path string) string {
	const maxBytes, maxLines = 16 << 10, 30
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // To read a pipe or a terminal would block.
		return "Its output went to " + path + "."
	}
	file, err := os.Open(path)
	if err != nil {
		return "Its output is lost: " + err.Error()
	}
	defer file.Close()
	_, _ = file.Seek(-maxBytes, io.SeekEnd) // A shorter file is read from its start.
	end, _ := io.ReadAll(io.LimitReader(file, maxBytes))
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(string(end), "\r\n", "\n")))
	if len(lines) == 0 {
		return "It printed nothing."
	}
	return "Its last output:\n" + strings.TrimSuffix(strings.Join(lines[max(0, len(lines)-maxLines):], ""), "\n")
}
