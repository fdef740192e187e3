package bed

import (
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// New starts a bed that ends with the test.
func New(t testing.TB, o Options) *Bed {
	t.Helper()
	b, err := Start(o)
	Must(t, err)
	b.stopOnSignal()
	t.Cleanup(func() {
		if t.Failed() {
			end := func(log string) string { return log[max(0, len(log)-4000):] }
			for _, path := range b.Node.logFiles("") {
				t.Logf("%s, without its decisions:\n%s", path, end(logWithoutDecisions(path)))
			}
			t.Logf("the last calls that the API server failed to make:\n%s", end(b.failedCalls()))
		}
		Must(t, b.Stop())
	})
	return b
}

// Main is for a TestMain whose tests share one bed. It calls setUp, runs the tests and stops the bed.
func Main(m *testing.M, o Options, setUp func(*Bed) error) {
	b, err := Start(o)
	code := 1
	if err == nil {
		b.stopOnSignal()
		if err = setUp(b); err == nil {
			code = m.Run()
		}
		if stopErr := b.Stop(); err == nil {
			err = stopErr
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "test bed:", err)
		code = 1
	}
	os.Exit(code)
}

// stopOnSignal is needed because etcd and the API server are outside the terminal's process group.
func (b *Bed) stopOnSignal() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	go func() {
		<-signals
		_ = b.Stop()
		os.Exit(1)
	}()
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Eventually ends the test unless check returns nil within Poll's time.
func Eventually(t testing.TB, check func() error) {
	t.Helper()
	Must(t, Poll(check))
}

// NewNamespace creates a namespace for one test, and returns its name.
func (b *Bed) NewNamespace(t testing.TB) string {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{GenerateName: "test-"}}
	Must(t, b.Client.Create(t.Context(), namespace))
	return namespace.Name
}

// TempFile writes a file that is removed with the test, and returns its path.
func TempFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
