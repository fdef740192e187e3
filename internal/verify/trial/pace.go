package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/internal/verify/workloads"
	"genstamp.io/genstamp/pkg/freshness"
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

// moment is the time in which the controller reacts, if it is going to.
func (t *trial) moment() time.Duration {
	return min(max(time.Second, t.latency.Longest()), t.cluster.Timeout)
}

// patience is the wait for an answer that may rightly never come.
func (t *trial) patience() time.Duration {
	return min(max(5*time.Second, 3*t.latency.Longest()), t.cluster.Timeout)
}

// await plays the workloads until a goal holds, or the time is up, or the run is aborted. It tells the user of a long wait for what.
func (t *trial) await(ctx context.Context, limit time.Duration, what string, goal func() bool) bool {
	for start := time.Now(); ctx.Err() == nil; time.Sleep(tick) {
		t.run.Writes = t.recorder.snapshot()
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

func (t *trial) pause(ctx context.Context, length time.Duration) {
	t.await(ctx, length, "", func() bool { return false })
}

func (t *trial) play(ctx context.Context, stage workloads.Stage) {
	if !t.cluster.Throwaway {
		return
	}
	if err := t.player.Play(ctx, t.run.Live(), stage); err != nil {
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

// learn spares the next steps a wait for what this one did not bring.
func (t *trial) learn() {
	status := t.run.Latest().Status
	t.expectsName, t.expectsReady = status.Current(), !status.SaysUnready()
}

// settle waits for a goal, and then for the writes that follow it.
func (t *trial) settle(ctx context.Context, limit time.Duration, goal func() bool) {
	t.await(ctx, limit, t.expectation(), goal)
	t.awaitQuiet(ctx, func() bool { return false })
}

func (t *trial) expectation() string {
	if t.expectsName {
		return "the status to be current and ready"
	}
	return "the status to be ready"
}

// awaitQuiet waits until there has been no news for a while, or until cutShort holds.
func (t *trial) awaitQuiet(ctx context.Context, cutShort func() bool) {
	quiet := 2 * max(time.Second, t.latency.Rollout-t.latency.Status) // Some controllers report first, and work afterwards.
	if !t.run.Latest().Status.Current() {                             // Nothing shows that the controller has acted.
		quiet = max(quiet, t.patience())
	}
	start := t.recorder.now()
	t.await(ctx, 3*quiet, "", func() bool { return cutShort() || t.recorder.now()-max(start, t.lastNews()) >= quiet })
}

// awaitEndOfWork gives a controller that says it is at work some time to say how that went. It may rightly go on saying so.
func (t *trial) awaitEndOfWork(ctx context.Context) {
	t.await(ctx, min(2*t.patience(), t.cluster.Timeout), "", func() bool { return !t.run.Latest().Status.AtWork })
}

func (t *trial) lastNews() time.Duration {
	span := t.step()
	var last time.Duration
	for _, w := range record.Where(slices.Concat(span.OfSample(), span.OfOwned()), (*record.Write).IsNews) {
		last = max(last, w.At)
	}
	return last
}

// writeHolding is the write before a settleHolding. A quick controller starts its rollout before the record even shows the write.
func (t *trial) writeHolding(ctx context.Context, action record.Action, patch Patch) (refusal string) {
	t.stage = workloads.Unseen
	defer func() { t.stage = workloads.Done }()
	return t.write(ctx, action, patch)
}

// settleHolding is settle, with each rollout held back until the controller has had its chance to call it done.
func (t *trial) settleHolding(ctx context.Context, limit time.Duration, goal func() bool) {
	t.stage = workloads.Unseen
	defer func() { t.stage = workloads.Done }()
	var held, released time.Time
	for range maxHolds {
		t.await(ctx, limit, t.expectation(), func() bool { return goal() || t.rolloutPending() })
		if !released.IsZero() && time.Since(released) > t.moment() && t.run.Latest().Status.Done() {
			t.pollInterval = min(time.Since(held), longestPoll)
		}
		t.awaitQuiet(ctx, t.rolloutPending)
		if !t.rolloutPending() {
			return
		}
		held = time.Now()
		t.await(ctx, t.patience(), "", func() bool { return t.run.Latest().Status.Current() || !t.expectsName })
		t.pause(ctx, t.moment())
		t.play(ctx, workloads.UnderWay)
		t.pause(ctx, max(t.moment(), t.pollInterval))
		t.play(ctx, workloads.Done)
		released = time.Now()
	}
	t.stage = workloads.Done
	t.settle(ctx, limit, goal)
}
