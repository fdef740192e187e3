package wait

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/text/safetext"
)

// conclude tells how the wait ended, and returns the command's error.
func (p *printer) conclude(report release.Report, elapsed time.Duration, interrupted bool) error {
	p.tellPassed(report)
	p.erase()
	if warning := report.Gaps.And(p.gaps).Warning(); warning != "" {
		p.line(p.Log, warning)
	}
	p.lines("", report.Notes)
	p.list("unverified", report.With(release.Unverified))

	return p.writeFormat(report, elapsed, p.tellVerdict(report, elapsed, interrupted))
}

// writeFormat adds what -o asks for, and returns the command's error.
func (p *printer) writeFormat(report release.Report, elapsed time.Duration, verdict error) error {
	switch p.Format {
	case JSON:
		return cmp.Or(p.writeJSON(report), verdict)
	case GitHub:
		return errors.Join(verdict, p.writeGitHub(report, elapsed))
	default:
		return verdict
	}
}

func (p *printer) tellVerdict(report release.Report, elapsed time.Duration, interrupted bool) error {
	waiting, failed := report.With(release.NotReady, release.Behind), report.With(release.Failed)
	unknown := report.With(release.Unknown, release.Undecidable)
	switch outcome := report.Outcome; {
	case interrupted: // What it saw last has not been confirmed.
		p.list("not done", report.With(release.NotReady, release.Behind, release.Unknown, release.Failed))
		return factory.ErrInterrupted
	case outcome.Passes() && p.IsRollback:
		return nil
	case outcome.Passes():
		p.line(p.Log, summary(report, elapsed))
		return nil
	case !outcome.IsBad():
		p.list("not ready yet", waiting)
		p.list("failed", failed)
		p.list("nobody can tell", unknown)
		return errors.New(cmp.Or(report.Reason.String(), "cannot tell how the release went"))
	case outcome == release.Failed:
		p.list("not ready yet", append(waiting, unknown...))
		p.list("waiting is useless", failed)
	case len(waiting) == 0:
		p.line(p.Log, fmt.Sprintf("timed out after %s: %s", p.Timeout, report.Reason))
	default:
		p.list(fmt.Sprintf("timed out after %s", p.Timeout), waiting)
	}
	return cli.ErrFindings
}

func (p *printer) list(heading string, roots []*release.Result) {
	lastCause := ""
	for i, root := range roots {
		if i == 0 {
			p.line(p.Log, heading+":")
		}
		p.line(p.Log, p.wrapped("  "+describe(root)))
		if cause := root.Cause.String(); root.Cause.IsNews && cause != lastCause { // One applier may hold up many objects.
			lastCause = cause
			fmt.Fprint(p.Log, p.wrapped(output.Cause("    ", cause)))
			p.lines("      ", p.words(root.Cause))
			if p.PodsMayGo && root.Cause.Run.Container != "" && !p.showsWords() {
				p.line(p.Log, "      if that pod is gone, run again with --logs to see its last lines here")
			}
		}
		p.lines("    ", root.Advice())
	}
}

// summary is one line that is safe to print: the release's ID, how it went, the counts and the time.
func summary(report release.Report, elapsed time.Duration) string {
	const plainData = "with nothing to wait for"
	id, counts := "", map[string]int{}
	for _, root := range report.Roots {
		id = cmp.Or(id, root.Target.ID)
		if root.Outcome == release.Skipped && root.Verdict.PlainData {
			counts[plainData]++
		} else {
			counts[outcomeName(root.Outcome)]++
		}
	}
	var parts []string
	for _, name := range []string{"failed", "error", "waiting", "done", "unverified", plainData, "skipped"} {
		if counts[name] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[name], name))
		}
	}
	how := "passed in"
	if !report.Outcome.Passes() {
		how = "did not pass in"
	}
	line := fmt.Sprintf("%s %s %s: %s", safetext.Line(id), how, elapsed.Round(time.Second), strings.Join(parts, ", "))
	return strings.TrimPrefix(strings.TrimSuffix(line, ": "), " ")
}

// outcomeName is interface, in the JSON.
func outcomeName(outcome release.Outcome) string {
	switch outcome {
	case release.NotReady, release.Behind:
		return "waiting"
	case release.Unknown:
		return release.Undecidable.String()
	default:
		return outcome.String()
	}
}
