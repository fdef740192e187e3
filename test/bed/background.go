package bed

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Running is a genstamp command that runs while the test changes the cluster.
type Running struct {
	t      testing.TB
	cmd    *exec.Cmd
	output string // the path of all that it has printed
	ended  chan struct{}
}

// Background starts the CLI with the given standard input. It is killed when the test ends.
func (b *Bed) Background(t testing.TB, stdin string, args ...string) *Running {
	t.Helper()
	cmd := b.Command(Binary("genstamp"), args...)
	cmd.Stdin = strings.NewReader(stdin)
	return InBackground(t, cmd)
}

// InBackground is Background for any command.
func InBackground(t testing.TB, cmd *exec.Cmd) *Running {
	t.Helper()
	r := &Running{t, cmd, filepath.Join(t.TempDir(), "output"), make(chan struct{})}
	Must(t, startLogged(r.cmd, r.output))
	t.Cleanup(func() { _ = r.cmd.Process.Kill() })
	go func() {
		_ = r.cmd.Wait()
		close(r.ended)
	}()
	return r
}

func (r *Running) soFar() Result {
	text, _ := os.ReadFile(r.output)
	return Result{Command: strings.Join(r.cmd.Args, " "), Stdout: string(text)}
}

// Says waits until the command has printed a text. It ends the test if the command ends without it.
func (r *Running) Says(text string) {
	r.t.Helper()
	Eventually(r.t, func() error {
		select {
		case <-r.ended:
			Expect(r.t, r.soFar(), 0, text)
			return nil
		default:
			return r.soFar().Check(0, text)
		}
	})
}

// Signal sends the command a signal.
func (r *Running) Signal(signal os.Signal) error { return r.cmd.Process.Signal(signal) }

// Result waits for the command to end. Stdout holds both of its streams.
func (r *Running) Result() Result {
	<-r.ended
	result := r.soFar()
	result.ExitCode = r.cmd.ProcessState.ExitCode()
	return result
}
