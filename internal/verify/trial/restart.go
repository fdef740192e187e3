package trial

import (
	"context"
	"time"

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
	for writes := range maxRestarts {
		killed, diverged := t.disturb(ctx, writes, t.expect)
		if diverged { // Once may be chance. It has had its time, so the second try need not wait as long.
			killed, diverged = t.disturb(ctx, writes, func(ctx context.Context, _ string, goal func() bool) bool {
				return t.await(ctx, t.startup()+t.patience(), "", goal)
			})
		}
		if !killed || diverged {
			return
		}
	}
}

// startup is how long the operator took to act after its first start.
func (t *trial) startup() time.Duration { return t.firstActed - t.Operator.FirstStarted.Sub(t.Started) }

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

// waiter waits for a goal, and reports whether it was reached.
type waiter func(ctx context.Context, what string, goal func() bool) bool

// disturb applies the patch, and has the operator killed if it makes more than this many writes.
func (t *trial) disturb(ctx context.Context, writes int, wait waiter) (killed, diverged bool) {
	if checks.LeftBroken(t.run) || !t.reset(ctx) {
		return false, false
	}
	t.Operator.KillAfter(writes)
	defer t.Operator.Disarm()
	if t.write(ctx, record.Disturb, t.patch.redo) != "" || ctx.Err() != nil {
		return false, false
	}
	step := &t.run.Steps[len(t.run.Steps)-1]
	t.awaitUsualEnd(ctx, step, wait)
	if step.Crash == nil {
		step.Action = record.Replay
		return false, false
	}
	disturbed := t.run.Present()
	diverges := func() bool { return len(checks.Divergence(t.run, disturbed)) > 0 }
	if diverges() { // Another undisturbed run shows what differs by chance, or from one process to the next.
		t.replay(ctx)
	}
	return true, diverges()
}

func (t *trial) awaitUsualEnd(ctx context.Context, step *record.Step, wait waiter) {
	var judged int // how many writes there were at the last comparison
	var arrived bool
	goal := func() bool {
		if at, when := t.Operator.Killed(); !at.IsZero() && step.Crash == nil {
			step.Crash = &record.Crash{At: at.Sub(t.Started), When: when}
			t.Progress("kills the operator " + when + ", and starts it again")
			t.backBy = t.recorder.now() + t.startup()
		}
		if judged != len(t.run.Writes) {
			judged, arrived = len(t.run.Writes), len(checks.Divergence(t.run, t.run.Present())) == 0
		}
		return arrived
	}
	const what = "the end state of the undisturbed run"
	reached := wait(ctx, what, goal)
	if reached && step.Crash == nil {
		t.awaitQuiet(ctx, t.moment(), never) // A write may come after all seems done.
		t.Operator.Disarm()
		reached = wait(ctx, what, goal)
	}
	if reached && step.Crash != nil {
		// The record may not have the operator's last write yet, and that may take back a Ready that came too early.
		t.awaitQuiet(ctx, 5*tick, never)
		wait(ctx, what, goal)
	}
	if !t.expectsName { // Nothing may show that it is back, and the next step would not wait for it.
		t.pause(ctx, t.backBy-t.recorder.now())
	}
}
