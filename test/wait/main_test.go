// Package wait tests that `genstamp wait` passes a sound release, and fails a broken one and says why.
package wait

import (
	"context"
	"errors"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
	"genstamp.io/genstamp/test/fixture/live"
)

// With this flag, an answer other than "timed out" shows that the wait did not run its course.
const longEnough = "--timeout=3m"

// onlyCurrent is the goal that asks only whether a controller has seen the spec.
const onlyCurrent = "--for=current"

const values = live.BareValues + "ownGroups: [wait.example, bare.example]"

var cluster *bed.Bed

func TestMain(m *testing.M) {
	live.Main(m, func(b *bed.Bed) error {
		cluster = b
		ctx := context.Background()
		return errors.Join(installKinds(), b.Install(values), fixture.StartKubelet(ctx, b), startControllers(ctx))
	})
}

// genstamp runs a command line whose arguments hold no spaces.
func genstamp(namespace, stdin, line string) bed.Result {
	cmd := cluster.Command(bed.Binary("genstamp"), append(strings.Fields(line), "-n", namespace)...)
	cmd.Stdin = strings.NewReader(stdin)
	return bed.Run(cmd)
}

// holds runs a short gate until it prints the texts, which on a busy machine may take a few runs. None of them may pass.
func holds(t *testing.T, namespace, stdin, line string, texts ...string) {
	t.Helper()
	bed.Eventually(t, func() error {
		last := genstamp(namespace, stdin, line+" --timeout=2s")
		if last.ExitCode == 0 {
			t.Fatal(last.Check(1))
		}
		return last.Check(1, texts...)
	})
}

// start is genstamp in the background.
func start(t *testing.T, namespace, stdin, line string) *bed.Running {
	t.Helper()
	return cluster.Background(t, stdin, append(strings.Fields(line), "-n", namespace)...)
}
