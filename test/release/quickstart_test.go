package release

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// The one thing in the quickstart that a reader must replace.
const exampleRegistry = "registry.example.com/platform"

func TestTheQuickstartWorksAsWritten(t *testing.T) {
	b := bed.New(t, bed.Options{})
	bed.Must(t, f.StartKubelet(t.Context(), b))
	page, err := os.ReadFile(bed.Root("docs", "quickstart.md"))
	bed.Must(t, err)
	steps := readSteps(strings.ReplaceAll(string(page), exampleRegistry, startRegistry(t)+"/platform"))
	if len(steps) < 10 {
		t.Fatalf("found only %d commands in the quickstart", len(steps))
	}

	env := terminalEnvironment(t, b)
	exports := ""
	for _, step := range steps {
		if strings.HasPrefix(step.command, "export ") {
			exports += step.command + "\n"
			continue
		}
		cmd := exec.Command("bash", "-o", "pipefail", "-c", "exec 2>&1\n"+exports+step.command)
		cmd.Dir, cmd.Env = bed.Root(), env
		result := bed.Run(cmd)
		t.Logf("$ %s\n%s", step.command, result.Stdout)
		if result.ExitCode != step.exitCode() {
			t.Fatalf("that command exited with %d, and the quickstart says %d", result.ExitCode, step.exitCode())
		}
		for _, line := range step.output {
			if !linePattern(line).MatchString(result.Stdout) {
				t.Errorf("that command did not print %q", line)
			}
		}
		if strings.Contains(result.Stdout, "widgets.example.com created") {
			awaitStamping(t, b)
		}
	}
}

// step is a command of the quickstart, and the lines that it is shown to print.
type step struct {
	command string
	output  []string
}

var (
	commandBlock = regexp.MustCompile("(?ms)^```(sh|console)\n(.*?)\n```$")
	exitComment  = regexp.MustCompile(`# exits (\d)$`)
)

// readSteps takes each line of an sh block for a command, and in a console block those after a prompt.
func readSteps(page string) (steps []step) {
	for _, block := range commandBlock.FindAllStringSubmatch(page, -1) {
		for line := range strings.SplitSeq(strings.ReplaceAll(block[2], "\\\n", ""), "\n") {
			command, prompted := strings.CutPrefix(line, "$ ")
			if prompted || block[1] == "sh" {
				steps = append(steps, step{command: command})
				continue
			}
			last := &steps[len(steps)-1]
			last.output = append(last.output, line)
		}
	}
	return steps
}

func (s step) exitCode() int {
	match := exitComment.FindStringSubmatch(s.command)
	if match == nil {
		return 0
	}
	code, _ := strconv.Atoi(match[1])
	return code
}

// linePattern matches a whole line of output, in which "..." stands for any text.
func linePattern(line string) *regexp.Regexp {
	return regexp.MustCompile("(?m)^" + strings.ReplaceAll(regexp.QuoteMeta(line), regexp.QuoteMeta("..."), "(?s:.*)") + "$")
}

// terminalEnvironment is a reader's terminal. Its helm adds what only the bed needs: a registry
// without TLS, a port that needs no root, and patience with a busy machine.
func terminalEnvironment(t *testing.T, b *bed.Bed) []string {
	helm := fmt.Sprintf(`#!/bin/sh
[ "$1" = install ] && set -- "$@" --plain-http --set service.port=%d,stampWebhook.timeoutSeconds=5
HOME=%q exec %q "$@"
`, b.ServicePort, b.Dir, bed.Tool("helm"))
	programs := t.TempDir()
	bed.Must(t, os.WriteFile(filepath.Join(programs, "helm"), []byte(helm), 0o700))
	return append(publishEnvironment(t),
		"PATH="+programs+":"+bed.Tool("")+":"+os.Getenv("PATH"), "KUBECONFIG="+b.Kubeconfig, "KUBECACHEDIR="+filepath.Join(b.Dir, "cache"))
}

// awaitStamping stands in for the time that a reader takes to type, in which the webhook takes up the new API group.
func awaitStamping(t *testing.T, b *bed.Bed) {
	bed.Eventually(t, func() error {
		reply := f.Write{Method: f.Create, DryRun: true}.Send(b, f.Kind("widgets.example.com").Object("probe", 1))
		if reply.Err == nil && f.ID(reply.Unstructured) == "" {
			return errors.New("widgets are not stamped yet")
		}
		return reply.Err
	})
}
