package install

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/node"
)

// The one thing in the quickstart that a reader must replace.
const exampleRegistry = "registry.example.com/platform"

func TestTheQuickstartWorksAsWritten(t *testing.T) {
	takeTurn(t)
	page, err := os.ReadFile(bed.Root("docs", "quickstart.md"))
	bed.Must(t, err)
	steps := readSteps(strings.ReplaceAll(string(page), exampleRegistry, node.Platform))
	if len(steps) < 10 {
		t.Fatalf("found only %d commands in the quickstart", len(steps))
	}

	term := readersTerminal(t)
	exports := ""
	for _, step := range steps {
		if strings.HasPrefix(step.command, "export ") {
			exports += step.command + "\n"
			continue
		}
		result := term.Run("exec 2>&1\n" + exports + step.command)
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
			awaitStamping(t) // A reader takes longer to type.
		}
	}

	refusal := term.Run("kubectl run plain --namespace genstamp --dry-run=server --image=" + node.Image).Stderr
	if !strings.Contains(refusal, `violates PodSecurity "restricted`) {
		t.Errorf("genstamp's namespace was not restricted: %s", refusal)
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
	pattern := strings.ReplaceAll(regexp.QuoteMeta(line), regexp.QuoteMeta("..."), "(?s:.*)")
	return regexp.MustCompile("(?m)^" + pattern + "$")
}

// readersTerminal is at the root of the clone. Its helm and make add what only the node needs.
func readersTerminal(t *testing.T) *node.Terminal {
	term := node.TerminalIn(t, "default")
	term.Write("helm", fmt.Sprintf(`#!/bin/sh
[ "$1" = install ] && set -- "$@" %s
exec %q "$@"`, node.ExtraFlags, bed.Tool("helm")))
	term.Write("make", fmt.Sprintf(`#!/bin/sh
exec %q %s "$@"`, term.Must("command -v make"), node.KeepTools))
	term.Must("chmod +x helm make")
	term.PrependPath(term.Dir)
	term.Dir, term.Env = bed.Root(), node.PublishVariables(node.Version)
	return term
}
