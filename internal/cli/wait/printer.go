package wait

import (
	"fmt"
	"io"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube/survey"
	"genstamp.io/genstamp/internal/text/safetext"
)

const maxLiveLines = 10

// printer tells people how a wait goes. A log gets a line for each change; a terminal gets a block that is redrawn.
type printer struct {
	Options

	gate   *release.Gate
	told   []release.Result                // of each root
	causes map[*release.Root]release.Cause // once the wait is over
	warned map[string]bool
	live   bool
	block  string // as it is on the screen
}

func newPrinter(gate *release.Gate, options Options) *printer {
	return &printer{Options: options, gate: gate, causes: map[*release.Root]release.Cause{}, warned: map[string]bool{}, told: make([]release.Result, len(gate.Roots)), live: output.IsTerminal(options.Log)}
}

func describe(root *release.Root) string { return root.Ref.String() + ": " + safetext.Line(root.Why) }

func (p *printer) changes() {
	passed := p.Out
	if p.JSON {
		passed = p.Log
	}
	logsProgress := p.Timeout > 0 && !p.live
	for i, root := range p.gate.Roots {
		switch {
		case root.Outcome.IsWaiting() && root.Why != p.told[i].Why && logsProgress:
			p.line(p.Log, "waiting for "+describe(root))
		case root.Outcome == p.told[i].Outcome:
		case root.Outcome == release.Done:
			p.line(passed, describe(root))
		case root.Outcome == release.Unverified:
			p.line(passed, root.Ref.String()+": unverified: "+safetext.Line(root.Why))
		case root.Outcome == release.Skipped:
			p.line(p.Log, "skipping "+describe(root))
		}
		p.told[i] = root.Result
	}
}

// warn says each thing about the trees once.
func (p *printer) warn(unlisted survey.Unlisted, forest []*release.Node) {
	if warning := unlisted.Warning(); warning != "" && !p.warnedOfKinds {
		p.warnedOfKinds = true
		p.line(p.Log, warning)
	}
	for _, root := range forest {
		p.once(root.CopyWarning())
		for _, n := range release.All(root.Children) {
			if alone := n.Alone(); alone != "" {
				p.once(fmt.Sprintf("note: %s: %s", n.Ref, alone))
			}
		}
	}
}

func (p *printer) once(text string) {
	if text != "" && !p.warned[text] {
		p.warned[text] = true
		p.line(p.Log, text)
	}
}

func (p *printer) line(w io.Writer, text string) {
	p.erase()
	fmt.Fprintln(w, text)
}

func (p *printer) list(heading string, outcomes ...release.Outcome) {
	lastCause := ""
	for i, root := range p.gate.With(outcomes...) {
		if i == 0 {
			p.line(p.Log, heading+":")
		}
		p.line(p.Log, "  "+describe(root))
		cause := p.causes[root]
		if cause.IsNews && cause.Text != lastCause { // One applier may hold up many objects.
			lastCause = cause.Text
			fmt.Fprint(p.Log, output.Cause("    ", cause.Text))
		}
	}
}

func (p *printer) progress(elapsed time.Duration) {
	if !p.live {
		return
	}
	waiting := p.gate.With(release.NotReady, release.Behind)
	judged := len(p.gate.Roots) - len(p.gate.With(release.Skipped))
	block := fmt.Sprintf("waiting for %d of %d, %s so far\n", len(waiting), judged, elapsed.Truncate(time.Second))
	for _, root := range waiting[:min(len(waiting), maxLiveLines)] {
		block += "  " + describe(root) + "\n"
	}
	if block != p.block {
		p.erase()
		p.block = block
		fmt.Fprint(p.Log, "\x1b[?7l", block, "\x1b[?7h") // Wrapping is off meanwhile, so that each line takes one row.
	}
}

func (p *printer) erase() {
	if p.block != "" {
		fmt.Fprintf(p.Log, "\r\x1b[%dA\x1b[J", strings.Count(p.block, "\n"))
		p.block = ""
	}
}
