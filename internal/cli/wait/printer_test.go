package wait

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/pkg/config"
)

const (
	succeeded = `{"phase": "Succeeded"}`
	crashing  = `{"containerStatuses": [{"name": "app", "state": {"terminated": {"exitCode": 3, "reason": "100%\n::error::\u001b[2J", "message": "s3cret"}}}]}`
)

// judged returns the report on a Pod of release r2 with this status.
func judged(t *testing.T, status string) release.Report {
	t.Helper()
	cfg, goal := config.Default(), release.Goal{Current: true, Ready: true}
	ref := object.Ref{Kind: workload.Pods, Key: object.Key{Namespace: "shop", Name: "a"}}
	n := release.Roots([]release.Target{{Ref: ref, Origin: release.FoundByID, ID: "r2"}}, goal)[0]
	n.Judge, n.Answered = health.New(cfg.ForKind(ref.Kind)), true
	var err error
	if n.Snapshot, err = release.Parse(n.Judge, []byte(`{"status": `+status+`}`)); err != nil {
		t.Fatal(err)
	}
	report, _ := release.Judge(release.Forest{Roots: []*release.Node{n}}, goal, release.Memory{}, time.Now())
	return report
}

const unready = "pod/a -n shop: not ready: it is Pending, and not Ready"

func TestATerminalGetsABlockThatIsRedrawn(t *testing.T) {
	var log strings.Builder
	p := newPrinter(Options{Out: &log, Log: &log}, logsCommand)
	p.live = true
	p.progress(judged(t, crashing), 1500*time.Millisecond)
	p.progress(judged(t, crashing), 1600*time.Millisecond)
	err := p.conclude(judged(t, succeeded), 2*time.Second, false)
	const want = "\x1b[?7lwaiting for 1 of 1, 1s so far\n  " + unready + "\n    container app exited with code 3 (100%\n\x1b[?7h\r\x1b[3A\x1b[J" +
		"pod/a -n shop: ready: it has succeeded\nr2 passed in 2s: 1 done\n"
	if got := log.String(); got != want || err != nil {
		t.Errorf("got  %q (%v)\nwant %q", got, err, want)
	}
}

func TestALogGetsEachCauseOnceAndNoWordsOfTheContainer(t *testing.T) {
	var log strings.Builder
	options := Options{Out: &log, Log: &log}
	p := newPrinter(options, newWords(nil, options))
	p.progress(judged(t, crashing), 0)
	p.progress(judged(t, crashing), time.Second)
	got := log.String()
	if strings.Count(got, "code 3") != 1 || !strings.Contains(got, "kubectl logs a -n shop -c app\n") || strings.Contains(got, "s3cret") {
		t.Errorf("got:\n%s", got)
	}
}

func TestGitHubGetsAnnotationsAndASummary(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary")
	t.Setenv("GITHUB_STEP_SUMMARY", path)
	var out, log strings.Builder
	p := newPrinter(Options{Format: GitHub, Out: &out, Log: &log}, func(release.Cause) []string { return []string{"| s3cret"} })
	if err := p.conclude(judged(t, crashing), time.Second, false); cli.ExitCode(err) != cli.ExitFindings {
		t.Fatal(err)
	}
	summary, _ := os.ReadFile(path)
	const annotation = "::error title=genstamp::" + unready + `%0Acause: pod/a -n shop: container app exited with code 3 (100%25%0A`
	if got := out.String(); strings.Count(got, "\n") != 1 || !strings.HasPrefix(got, annotation) || strings.Contains(got, "\x1b") {
		t.Errorf("got %q", got)
	}
	for line := range strings.Lines(strings.TrimPrefix(string(summary), "\n### genstamp\n\n")) {
		if !strings.HasPrefix(line, "    ") || strings.Contains(line, "s3cret") || !strings.Contains(string(summary), "r2 did not pass in 1s: 1 waiting") {
			t.Errorf("the summary has %q:\n%s", line, summary)
		}
	}
}

func TestAContainersWords(t *testing.T) {
	for _, c := range []struct{ log, message, want string }{
		{"a\r\nb\n", "", "| a| b"},
		{"a\nb\n", "b\n", "| a| b"},
		{"a", "no table", "| a| no table"},
		{"unable to retrieve container logs for containerd://1", "", ""},
	} {
		if got := strings.Join(quote(c.log, c.message), ""); got != c.want {
			t.Errorf("%q and %q: got %q", c.log, c.message, got)
		}
	}
}
