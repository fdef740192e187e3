// Package verify runs `genstamp verify` as a user does, on the controllers in ./operator.
package verify

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

const (
	crds     = "testdata/config/crd"
	database = "testdata/config/samples/database.yaml"
	tenant   = "testdata/config/samples/tenant.yaml"
	secret   = "testdata/config/samples/secret.yaml"
	webhooks = "testdata/config/webhook"
	upgrade  = "testdata/upgrade.yaml"
)

var operator = bed.Binary("operator")

func TestMain(m *testing.M) {
	err := bed.Build()
	if err == nil {
		err = fixture.BuildOperator()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(m.Run())
}

// A run is idle for most of its minute, and busy while its control plane starts. So many run at once, and few start at once.
var (
	running  = make(chan struct{}, 16)
	starting = make(chan struct{}, 2)
)

// together runs subtests at once, which t.Parallel would limit to one for each core.
func together[T any](t *testing.T, cases map[string]T, test func(*testing.T, T)) {
	var all sync.WaitGroup
	for name, c := range cases {
		all.Go(func() { t.Run(name, func(t *testing.T) { test(t, c) }) })
	}
	all.Wait()
}

// verify returns the command, with a folder of its own for temporary files.
func verify(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.Command(bed.Binary("genstamp"), append([]string{"verify"}, args...)...)
	cmd.Env = append(os.Environ(), "KUBEBUILDER_ASSETS="+bed.Tool(""), "TMPDIR="+t.TempDir())
	return cmd
}

// run runs verify to its end, and shows each line of its progress to onProgress, which may be nil.
func run(t testing.TB, cmd *exec.Cmd, onProgress func(line string)) bed.Result {
	running <- struct{}{}
	defer func() { <-running }()
	starting <- struct{}{}
	started := sync.OnceFunc(func() { <-starting })
	defer started()

	var stdout, stderr bytes.Buffer
	cmd.Stdout = &stdout
	progress, err := cmd.StderrPipe()
	bed.Must(t, err)
	bed.Must(t, cmd.Start())
	for lines := bufio.NewScanner(io.TeeReader(progress, &stderr)); lines.Scan(); {
		if strings.Contains(lines.Text(), "creates the sample") {
			started()
		}
		if onProgress != nil {
			onProgress(lines.Text())
		}
	}
	_ = cmd.Wait() // The exit code says the same.
	return bed.Result{Command: strings.Join(cmd.Args, " "), Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
}

// expect ends the test unless the command exited with this code, and printed these texts.
func expect(t testing.TB, result bed.Result, exitCode int, texts ...string) {
	t.Helper()
	output := result.Stderr + result.Stdout
	missing := slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.Contains(output, text) })
	if result.ExitCode != exitCode || len(missing) > 0 {
		t.Fatalf("%s\nexit code %d, want %d; missing from the output: %q\n%s", result.Command, result.ExitCode, exitCode, missing, output)
	}
}

// outcome is what a JSON report must say. Every other check must pass.
type outcome struct {
	fails string
	skips []string // one that ends in ? may also pass
	says  []string
}

func (want outcome) check(t testing.TB, result bed.Result) {
	t.Helper()
	exitCode := 0
	if want.fails != "" {
		exitCode = 1
	} else if slices.Contains(want.skips, "observes-change") || slices.Contains(want.skips, "observes-redeploy") {
		exitCode = 2
	}
	expect(t, result, exitCode, want.says...)
	var report struct {
		Checks []struct{ ID, Result, Message string }
	}
	bed.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	if len(report.Checks) != 12 {
		t.Errorf("%d checks, want 12", len(report.Checks))
	}
	for _, check := range report.Checks {
		wanted := "pass"
		if check.ID == want.fails {
			wanted = "fail"
		} else if slices.Contains(want.skips, check.ID) {
			wanted = "skip"
		}
		maySkip := slices.Contains(want.skips, check.ID+"?")
		if check.Result != wanted && (!maySkip || check.Result != "skip") {
			t.Errorf("%s: %s, want %s: %s", check.ID, check.Result, wanted, check.Message)
		}
	}
	if t.Failed() {
		t.Logf("%s\n%s%s", result.Command, result.Stderr, result.Stdout)
	}
}
