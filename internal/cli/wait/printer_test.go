package wait

import (
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
)

func TestATerminalGetsABlockThatIsRedrawn(t *testing.T) {
	target := func(name string) release.Target {
		return release.Target{Ref: object.Ref{Kind: object.Kind{Kind: "Order"}, Key: object.Key{Name: name}}}
	}
	gate := release.NewGate([]release.Target{target("a"), target("b")}, release.Goal{Ready: true})
	gate.Roots[0].Result = release.Result{Outcome: release.Behind, Why: "stale"}
	gate.Roots[1].Result = release.Result{Outcome: release.NotReady, Why: "no\x1b[2Jdisk"}
	var log strings.Builder
	p := newPrinter(gate, Options{Timeout: time.Hour, Out: &log, Log: &log})
	p.live = true
	p.changes()
	p.progress(1500 * time.Millisecond)
	p.progress(1600 * time.Millisecond)
	gate.Roots[0].Result = release.Result{Outcome: release.Done, Why: "ready"}
	p.changes()
	const want = "\x1b[?7lwaiting for 2 of 2, 1s so far\n  order/a: stale\n" + `  order/b: no\x1b[2Jdisk` + "\n\x1b[?7h\r\x1b[3A\x1b[Jorder/a: ready\n"
	if got := log.String(); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
