// Package gate tests that wait --for=ready fails a broken release and says why, on a real API server.
package gate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

const longEnough = "--timeout=3m"

var cluster *bed.Bed

func TestMain(m *testing.M) {
	bed.Main(m, bed.Options{}, func(b *bed.Bed) error {
		cluster = b
		ctx := context.Background()
		return errors.Join(installKinds(), b.Install("{replicas: 1, ownGroups: []}"), fixture.StartKubelet(ctx, b), startControllers(ctx))
	})
}

func newNamespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	bed.Must(t, cluster.Client.Create(t.Context(), namespace))
	return namespace.Name
}

// genstamp runs a command line whose arguments hold no spaces.
func genstamp(namespace, stdin, line string) bed.Result {
	cmd := cluster.Command(bed.Binary("genstamp"), append(strings.Fields(line), "-n", namespace)...)
	cmd.Stdin = strings.NewReader(stdin)
	return bed.Run(cmd)
}

// check returns an error unless a command ended with this code, and printed each of the texts.
func check(r bed.Result, exitCode int, texts ...string) error {
	output := r.Stdout + r.Stderr
	if r.ExitCode != exitCode {
		return fmt.Errorf("%s: exit %d, want %d\n%s", r.Command, r.ExitCode, exitCode, output)
	}
	for _, text := range texts {
		if !strings.Contains(output, text) {
			return fmt.Errorf("%s did not print %q:\n%s", r.Command, text, output)
		}
	}
	return nil
}

// holds runs a short gate until it prints the texts, which on a busy machine may take a few runs. None of them may pass.
func holds(t *testing.T, namespace, stdin, line string, texts ...string) {
	t.Helper()
	bed.Eventually(t, func() error {
		last := genstamp(namespace, stdin, line+" --timeout=2s")
		if last.ExitCode != 1 {
			t.Fatal(check(last, 1))
		}
		return check(last, 1, texts...)
	})
}

// background is a gate that runs while the test changes the cluster.
type background struct {
	t      *testing.T
	output string
	ended  chan bed.Result
}

func start(t *testing.T, namespace, stdin, line string) *background {
	t.Helper()
	b := &background{t, filepath.Join(t.TempDir(), "output"), make(chan bed.Result, 1)}
	output, err := os.Create(b.output)
	bed.Must(t, err)
	defer output.Close()
	cmd := cluster.Command(bed.Binary("genstamp"), append(strings.Fields(line), "-n", namespace)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), output, output
	bed.Must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Process.Kill() })
	go func() {
		_ = cmd.Wait()
		b.ended <- bed.Result{Command: line, ExitCode: cmd.ProcessState.ExitCode(), Stdout: b.printed()}
	}()
	return b
}

func (b *background) printed() string {
	text, _ := os.ReadFile(b.output)
	return string(text)
}

func (b *background) says(text string) {
	b.t.Helper()
	bed.Eventually(b.t, func() error {
		ended := len(b.ended) > 0
		err := check(bed.Result{Stdout: b.printed()}, 0, text)
		if ended {
			bed.Must(b.t, err)
		}
		return err
	})
}

func (b *background) ends(exitCode int, texts ...string) {
	b.t.Helper()
	bed.Must(b.t, check(<-b.ended, exitCode, texts...))
}
