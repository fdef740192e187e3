package trial

import (
	"context"

	"genstamp.io/genstamp/internal/verify/checks"
	"genstamp.io/genstamp/internal/verify/record"
)

// maxRestarts bounds the kills: before the operator's first write, and after each of the next four.
const maxRestarts = 5

func (t *trial) restart(ctx context.Context) {
	if t.Operator == nil || t.patch == nil || !t.wants(record.Disturb) ||
		!checks.RestartsCanTell(t.run) || t.run.Latest().Status.SaysUnready() {
		return
	}
	t.recorder.lenient.Store(true) // While the operator is down, so is its conversion webhook.
	defer t.learn()
	if !t.replay(ctx) {
		return
	}
	for writes := 0; writes < maxRestarts && t.reset(ctx) && t.disturb(ctx, writes); writes++ {
		disturbed := t.run.Present()
		diverges := func() bool { return len(checks.Divergence(t.run, disturbed)) > 0 }
		// Another undisturbed run shows what differs by chance, or from one process to the next.
		if diverges() && (!t.replay(ctx) || diverges()) {
			return
		}
	}
}

// carryOut writes a patch, and reports whether the operator carried it out.
func (t *trial) carryOut(ctx context.Context, action record.Action, patch Patch) bool {
	if t.write(ctx, action, patch) != "" || ctx.Err() != nil {
		return false
	}
	t.settle(ctx, t.done)
	return checks.IsWell(t.run.Present())
}

// reset takes the patch back. If the operator will not have that, the sample gets the spec that it has accepted.
func (t *trial) reset(ctx context.Context) bool {
	if t.carryOut(ctx, record.Reset, t.patch.undo) {
		return true
	}
	t.carryOut(ctx, record.Replay, t.patch.redo)
	return false
}

func (t *trial) replay(ctx context.Context) bool {
	return t.reset(ctx) && t.carryOut(ctx, record.Replay, t.patch.redo)
}

// disturb applies the patch, and reports whether the operator made more than this many writes, and so was killed.
func (t *trial) disturb(ctx context.Context, writes int) bool {
	t.Operator.KillAfter(writes)
	defer t.Operator.Disarm()
	if t.write(ctx, record.Disturb, t.patch.redo) != "" || ctx.Err() != nil {
		return false
	}
	step := &t.run.Steps[len(t.run.Steps)-1]
	var judged int // how many writes there were at the last comparison
	var arrived bool
	goal := func() bool {
		if at, when := t.Operator.Killed(); !at.IsZero() && step.Crash == nil {
			step.Crash = &record.Crash{At: at.Sub(t.Started), When: when}
			t.Progress("kills the operator " + when + ", and starts it again")
			t.backBy = t.recorder.now() + t.startup
		}
		if judged != len(t.run.Writes) {
			judged, arrived = len(t.run.Writes), len(checks.Divergence(t.run, t.run.Present())) == 0
		}
		return arrived
	}
	const what = "the end state of the undisturbed run"
	if t.expect(ctx, what, goal) {
		t.pause(ctx, t.moment()) // A write may come after all seems done.
		t.Operator.Disarm()
		t.expect(ctx, what, goal)
	}
	t.awaitQuiet(ctx, t.moment(), never)
	if step.Crash == nil {
		step.Action = record.Replay
	}
	return step.Crash != nil
}
