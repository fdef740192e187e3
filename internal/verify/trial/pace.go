package trial

import (
	"context"
	"fmt"
	"time"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/verify/checks"
	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/internal/verify/workloads"
)

const (
	tick = 50 * time.Millisecond
	// announceAfter is how long a wait lasts before the user is told of it.
	announceAfter = 6 * time.Second
	// maxHolds in one step. A controller that rolls out in stages is held at each, but one in a loop is let go.
	maxHolds = 5
	// longestPoll bounds the hold for a controller that looks at its workloads only on a timer.
	longestPoll = 30 * time.Second
)

func never() bool { return false }

// moment is the time in which the controller reacts, if it is going to.
func (t *trial) moment() time.Duration {
	return min(max(time.Second, t.latency.Longest()), t.cluster.Timeout)
}

// patience is the wait for an answer that may rightly never come.
func (t *trial) patience() time.Duration {
	return min(max(3*time.Second, 3*t.latency.Longest()), t.cluster.Timeout)
}

// await plays the workloads until a goal holds, or the time is up, or the run is aborted. It tells the user of a long wait for what.
func (t *trial) await(ctx context.Context, limit time.Duration, what string, goal func() bool) bool {
	for start := time.Now(); ctx.Err() == nil; time.Sleep(tick) {
		t.catchUp()
		t.play(ctx, t.stage)
		if goal() {
			return true
		}
		waited := time.Since(start)
		if waited >= limit {
			break
		}
		if waited > announceAfter && what != "" {
			t.Progress(fmt.Sprintf("waits up to %s for %s", limit.Round(time.Second), what))
			what = ""
		}
	}
	return false
}

// expect waits for an answer that is due. It gives up on a controller that has been silent for long.
func (t *trial) expect(ctx context.Context, what string, goal func() bool) (reached bool) {
	t.await(ctx, t.cluster.Timeout, what, func() bool {
		reached = goal()
		return reached || !t.WaitsOut && min(t.silence(), t.recorder.now()-t.backBy) > t.longSilence()
	})
	return reached
}

// awaitIf is expect if the answer is due, and otherwise only gives it a chance.
func (t *trial) awaitIf(ctx context.Context, due bool, what string, goal func() bool) bool {
	if due {
		return t.expect(ctx, what, goal)
	}
	return t.await(ctx, t.patience(), "", goal)
}

// silence returns the time since the last news.
func (t *trial) silence() time.Duration {
	span := t.run.Present()
	last := max(span.At, t.firstActed, t.player.LastWrite.Sub(t.Started))
	for _, w := range span.News() {
		last = max(last, w.At)
	}
	return t.recorder.now() - last
}

// longSilence is the silence after which no answer is expected. Where the controller's earlier answers cannot
// tell how often it looks, it allows for the timers that controllers commonly set.
func (t *trial) longSilence() time.Duration {
	span, status := t.run.Present(), t.run.Latest().Status
	least := 15 * time.Second
	switch {
	case span.Action == record.Create && !status.SaysReady() && span.Blocker() == "":
		least = 65 * time.Second
	case span.Action == record.Supply && !checks.Recovered(span), span.Action == record.Change,
		status.Named() && status.SaysUnready():
		least = 31 * time.Second
	}
	return max(least, 3*t.longestSilence)
}

func (t *trial) pause(ctx context.Context, length time.Duration) {
	t.await(ctx, length, "", never)
}

func (t *trial) play(ctx context.Context, stage workloads.Stage) {
	if !t.cluster.Throwaway {
		return
	}
	if err := t.player.Play(ctx, t.run, stage); err != nil {
		t.abort(err)
	}
}

func (t *trial) rolloutPending() bool { return t.cluster.Throwaway && t.player.Pending(t.run.Live()) }

// done reports whether the controller has come as far with the sample as it can be expected to.
func (t *trial) done() bool {
	status := t.run.Latest().Status
	if status.State == freshness.Ahead || status.Suspended || status.Named() && status.Says == readiness.Failed {
		return true
	}
	return (status.Current() || !t.expectsName) && (!status.SaysUnready() || !t.expectsReady)
}

// learn spares the next steps a wait for what this one did not bring, and notes how long an answer can take.
func (t *trial) learn() {
	status := t.run.Latest().Status
	t.expectsName, t.expectsReady = status.Current(), !status.SaysUnready()
	if span := t.run.Present(); span.Action == record.Create || span.Action == record.Change {
		last := max(span.At, t.firstActed)
		for _, w := range span.News() {
			t.longestSilence, last = max(t.longestSilence, w.At-last), max(last, w.At)
		}
	}
}

// settle waits for a goal, and then for the writes that follow it.
func (t *trial) settle(ctx context.Context, goal func() bool) {
	reached := t.expect(ctx, t.expectation(), goal)
	t.awaitQuiet(ctx, t.moment(), never)
	if reached && !goal() { // It held only because the controller had not noticed yet.
		t.expect(ctx, t.expectation(), goal)
		t.awaitQuiet(ctx, t.moment(), never)
	}
}

func (t *trial) expectation() string {
	if t.expectsName {
		return "the status to be current and ready"
	}
	return "the status to be ready"
}

// awaitQuiet waits until there has been no news for at least this long, or until cutShort holds.
func (t *trial) awaitQuiet(ctx context.Context, least time.Duration, cutShort func() bool) {
	quiet := max(least, 2*(t.latency.Rollout-t.latency.Status)) // Some controllers report first, and work afterwards.
	t.await(ctx, 3*max(quiet, t.patience()), "", func() bool {
		acted := t.run.Latest().Status.Current() || t.run.Present().Latency().Longest() > 0
		return cutShort() || t.silence() >= quiet && (acted || t.silence() >= t.patience())
	})
}

// awaitEndOfWork gives a controller that says it is at work some time to say how that went. It may rightly go on saying so.
func (t *trial) awaitEndOfWork(ctx context.Context) {
	t.await(ctx, min(2*t.patience(), t.cluster.Timeout), "", func() bool { return !t.run.Latest().Status.AtWork })
}

// writeHolding is the write before a settleHolding. A quick controller starts its rollout before the record even shows the write.
func (t *trial) writeHolding(ctx context.Context, action record.Action, patch Patch) (refusal string) {
	t.stage = workloads.Unseen
	defer func() { t.stage = workloads.Done }()
	return t.write(ctx, action, patch)
}

// settleHolding is settle, with each rollout held back until the controller has had its chance to call it done.
func (t *trial) settleHolding(ctx context.Context, goal func() bool) {
	t.stage = workloads.Unseen
	defer func() { t.stage = workloads.Done }()
	var held, released time.Time
	for range maxHolds {
		t.expect(ctx, t.expectation(), func() bool { return goal() || t.rolloutPending() })
		if !released.IsZero() && time.Since(released) > t.moment() && t.run.Latest().Status.Done() {
			t.pollInterval = min(time.Since(held), longestPoll)
		}
		t.awaitQuiet(ctx, 2*time.Second, t.rolloutPending)
		if !t.rolloutPending() {
			return
		}
		held = time.Now()
		t.await(ctx, t.patience(), "", func() bool { return t.run.Latest().Status.Current() || !t.expectsName })
		t.pause(ctx, t.moment())
		if t.player.Replacing(t.run.Live()) {
			t.play(ctx, workloads.Seen)
			t.pause(ctx, t.moment())
		}
		t.play(ctx, workloads.SideBySide)
		t.pause(ctx, max(t.moment(), t.pollInterval))
		t.play(ctx, workloads.Done)
		released = time.Now()
	}
	t.stage = workloads.Done
	t.settle(ctx, goal)
}
