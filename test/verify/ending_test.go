package verify

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

// However a run ends, every process that it started ends too, and every file is removed.
func TestEndings(t *testing.T) {
	t.Parallel()
	type ending struct {
		args     []string
		signalAt string // the line of progress at which verify gets Ctrl-C, twice
		exitCode int
		says     []string
	}
	// Like make, this shell neither passes a signal on nor takes its child along. The last argument marks the child as this run's.
	underShell := func(command string) []string { return []string{"--", "sh", "-c", command + ` "$TMPDIR" & wait $!`} }
	together(t, map[string]ending{
		"Ctrl-C": {underShell("trap '' TERM; " + operator), "applies the patch", 2, []string{"interrupted"}},
		"the operator crashes": {
			append([]string{"--bad-patch", `[{"op":"replace","path":"/spec/version","value":"0"}]`, "--skip",
				"observes-change,observes-redeploy,not-early,repairs,keeps-annotations,redeploy-is-harmless,rests,survives-restart"}, underShell(operator+" crashes")...),
			"", 2, []string{"the command ended with exit status 2", "panic: no such version"},
		},
		"nothing answers": {
			append([]string{"--timeout", "3s", "-o", "junit"}, underShell(`echo "server: ${KUBERNETES_SERVICE_HOST:-none}"; sh -c 'sleep 600; :'`)...),
			"", 1, []string{"server: none", `<failure message="nothing touched the sample`,
				`tests="12" failures="1" skipped="10"`},
		},
		"the command ends, and its log is a pipe": {
			[]string{"--log", "/dev/stderr", "--", "sh", "-c", "echo boom; exit 3"}, "", 2, []string{"boom", "exit status 3"},
		},
		"a JSON patch names no field": {
			append([]string{"--patch", `[{"op":"replace","path":"/spec/no/such","value":1}]`}, underShell(operator)...), "", 2, []string{"/spec/no/such"},
		},
		"the schema refuses the patch": {
			append([]string{"--patch", "spec: {replica: 3}"}, underShell(operator)...), "", 2, []string{"--patch is refused", `unknown field "spec.replica"`},
		},
	}, func(t *testing.T, e ending) {
		cmd := verify(t, append([]string{"-f", database, "--crds", crds, "--with", secret, "--patch", upgrade}, e.args...)...)
		temp := t.TempDir()
		cmd.Env = append(cmd.Env, "TMPDIR="+temp, "KUBERNETES_SERVICE_HOST=127.0.0.1", "USE_EXISTING_CLUSTER=true")
		expect(t, run(t, cmd, interruptAt(t, cmd, e.signalAt, 2)), e.exitCode, e.says...)

		if files, _ := os.ReadDir(temp); len(files) > 0 {
			t.Errorf("files are left: %v", files)
		}
		bed.Eventually(t, func() error { return noProcessNames(temp) })
	})
}

func TestNoProcessOutlivesAKilledVerify(t *testing.T) {
	t.Parallel()
	cmd := verify(t, "-f", database, "--crds", crds, "--", "sh", "-c", operator+` "$TMPDIR" & wait`)
	temp := t.TempDir()
	cmd.Env = append(cmd.Env, "TMPDIR="+temp)
	result := run(t, cmd, func(line string) {
		if strings.Contains(line, "creates the sample") {
			if noProcessNames(temp) == nil {
				t.Error("no process names the folder, so this test would show nothing")
			}
			bed.Must(t, cmd.Process.Kill())
		}
	})
	expect(t, result, -1)
	bed.Eventually(t, func() error { return noProcessNames(temp) })
}

func interruptAt(t *testing.T, cmd *exec.Cmd, progress string, times int) func(string) {
	return func(line string) {
		if progress == "" || !strings.Contains(line, progress) {
			return
		}
		for range times {
			bed.Must(t, cmd.Process.Signal(syscall.SIGINT))
		}
	}
}

// noProcessNames looks for a text in every command line.
func noProcessNames(text string) error {
	commandLines, err := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range commandLines {
		if line, _ := os.ReadFile(path); strings.Contains(string(line), text) {
			return fmt.Errorf("%q is still running", line)
		}
	}
	return err
}
