package wait

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/internal/text/safetext"
)

const maxLiveRoots = 8

// printer tells people how a wait goes. A log gets a line for each piece of news; a terminal gets a block that is redrawn.
type printer struct {
	Options

	words    words
	outcomes map[int]release.Outcome // as last told, by the root's place
	told     map[string]bool
	live     bool
	block    string // as it is on the screen
	failure  string // of the program that should have applied the release
}

func newPrinter(options Options, words words) *printer {
	return &printer{
		Options: options, words: words, outcomes: map[int]release.Outcome{}, told: map[string]bool{},
		live: output.IsTerminal(options.Log),
	}
}

func describe(root *release.Result) string {
	return root.Ref.String() + ": " + safetext.Line(root.Why())
}

// progress tells what has changed while the wait goes on.
func (p *printer) progress(report release.Report, elapsed time.Duration) {
	p.tellPassed(report)
	waiting := report.With(release.NotReady, release.Behind, release.Unknown)
	if p.live {
		p.redraw(waiting, len(report.Roots)-len(report.With(release.Skipped)), elapsed)
		return
	}
	p.tellNews(waiting)
}

// tellNews says nothing twice, as a crash loop goes round and round.
func (p *printer) tellNews(waiting []*release.Result) {
	for _, root := range waiting {
		isNewCause := isWorthTelling(root.Cause) && p.isNews(gist(root.Cause))
		if isNewReason := p.isNews(describe(root)); isNewReason || isNewCause {
			p.line(p.Log, p.wrapped("waiting for "+describe(root)))
		}
		if isNewCause {
			fmt.Fprint(p.Log, p.wrapped(output.Cause("  ", root.Cause.String())))
			if words := p.words(root.Cause); p.isNews(root.Cause.Of.String() + strings.Join(words, "")) {
				p.lines("    ", words)
			}
		}
	}
}

// isWorthTelling keeps out of a log the steps that every pod goes through, unless one takes long.
func isWorthTelling(c release.Cause) bool {
	const long = 15 * time.Second
	isRoutine := c.Depth == workload.Starting || c.Depth == workload.Leaving
	return c.IsNews && (!isRoutine || c.For >= long || c.Failure != "")
}

// gist is the same for all Events of one reason, whose messages may each name another pod.
func gist(c release.Cause) string {
	if c.Depth == workload.Warned {
		c.Text, _, _ = strings.Cut(c.Text, ":")
	}
	return c.Failure + c.Of.String() + c.Text
}

func (p *printer) isNews(text string) bool {
	wasTold := p.told[text]
	p.told[text] = true
	return !wasTold
}

// tellPassed lists no plain data. The last line counts it.
func (p *printer) tellPassed(report release.Report) {
	out := p.Out
	if p.Format == JSON {
		out = p.Log
	}
	for i, root := range report.Roots {
		switch root.Outcome {
		case p.outcomes[i]: // It has been told.
		case release.Done:
			p.line(out, describe(root))
		case release.Unverified:
			p.line(out, root.Ref.String()+": unverified: "+safetext.Line(root.Why()))
		}
		p.outcomes[i] = root.Outcome
	}
}

func (p *printer) line(w io.Writer, text string) {
	p.erase()
	fmt.Fprintln(w, text)
}

// wrapped breaks a text between words for a terminal. A log keeps whole lines, which can be searched.
func (p *printer) wrapped(text string) string { return output.Wrap(text, output.Width(p.Log)) }

// lines takes texts that are not safe yet.
func (p *printer) lines(indent string, texts []string) {
	for _, text := range texts {
		p.line(p.Log, indent+safetext.Line(strings.ReplaceAll(text, "\t", "  ")))
	}
}

func (p *printer) redraw(waiting []*release.Result, judged int, elapsed time.Duration) {
	block := fmt.Sprintf("waiting for %d of %d, %s so far\n", len(waiting), judged, elapsed.Truncate(time.Second))
	for _, root := range waiting[:min(len(waiting), maxLiveRoots)] {
		block += p.row("  " + describe(root))
		// A row may be 80 columns wide, and a pod's name would push what is wrong with it out of sight.
		if cause, _, _ := strings.Cut(cmp.Or(root.Cause.Describe(), root.Cause.Failure), "\n"); root.Cause.IsNews {
			block += p.row("    " + safetext.Line(cause))
		}
	}
	if block != p.block {
		p.erase()
		p.block = block
		fmt.Fprint(p.Log, "\x1b[?7l", block, "\x1b[?7h") // Wrapping is off meanwhile, so that each line takes one row.
	}
}

// row cuts a line to the terminal's width. The terminal would do so without a sign.
func (p *printer) row(text string) string {
	if width := output.Width(p.Log); width > len("...") {
		text = safetext.Clip(text, width)
	}
	return text + "\n"
}

func (p *printer) erase() {
	if p.block != "" {
		fmt.Fprintf(p.Log, "\r\x1b[%dA\x1b[J", strings.Count(p.block, "\n"))
		p.block = ""
	}
}
