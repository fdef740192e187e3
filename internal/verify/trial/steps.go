package trial

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/types"

	"genstamp.io/genstamp/internal/verify/checks"
	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/internal/verify/workloads"
)

func (t *trial) create(ctx context.Context) {
	t.await(ctx, 0, "", func() bool { return true }) // The workloads of --with are up before the sample comes.
	step, created := t.next(record.Create, ""), t.Created
	var err error
	if created == nil {
		created, err = t.cluster.Create(ctx, t.Sample)
	} else {
		step.First, err = 0, t.Operator.Start()
	}
	if err != nil {
		t.abort(err)
		return
	}
	t.sample.Name, t.run.Sample = created.GetName(), string(created.GetUID())
	t.stage = workloads.Unseen
	t.follow(ctx, step, created)
	if ctx.Err() != nil {
		return
	}
	t.checkPatches(ctx)

	sample := t.run.Latest()
	t.expectsName = sample.Generation > 0 && !sample.Status.PlainData && (t.run.CRD == nil || !t.run.CRD.Denied())
	t.expectsReady = true
	touched := t.await(ctx, t.cluster.Timeout, "a controller to act on the sample", t.run.Touched)
	t.firstActed = t.recorder.now()
	switch {
	case !touched:
	case len(t.Needs) > 0:
		// It may rightly name no generation while it lacks something.
		t.settleHolding(ctx, func() bool { return t.run.Latest().Status.Named() || t.silence() > t.patience() })
		t.awaitEndOfWork(ctx) // Until then it may not have looked for what it needs.
	default:
		t.settleHolding(ctx, t.done)
		t.learn()
	}
	t.stage = workloads.Done
	t.tryID(ctx)
	t.tryBump(ctx)
}

func (t *trial) supply(ctx context.Context) {
	if len(t.Needs) == 0 {
		return
	}
	t.begin(record.Supply)
	if err := t.cluster.Supply(ctx, t.Needs); err != nil {
		t.abort(err)
	}
	recovered := func() bool { return checks.Recovered(t.run.Present()) && t.done() }
	t.settleHolding(ctx, recovered)
	if !checks.Recovered(t.run.Present()) && t.run.Admission.CanRedeploy() &&
		t.writeHolding(ctx, record.Nudge, bump()) == "" {
		t.settleHolding(ctx, t.done)
	}
	t.learn()
}

// twice takes a step, and takes it again if the first time showed something that might be chance.
func (t *trial) twice(step func() (taken bool), suspect func(record.Span) bool) {
	if step() && suspect(t.run.Present()) {
		step()
	}
}

func (t *trial) didHarm(span record.Span) bool { return len(checks.Harm(t.run, span)) > 0 }

func (t *trial) idle(ctx context.Context) {
	// It has answered no patch. The creation includes its start, so that is a last resort.
	if t.latency == (record.Latency{}) {
		created, _ := t.run.Span(record.Create)
		t.latency.Status = min(created.Latency().Longest(), t.patience())
	}
	if !t.wants(record.Idle) {
		return
	}
	t.twice(func() bool {
		t.begin(record.Idle)
		t.pause(ctx, checks.IdleTime)
		return true
	}, checks.Restless)
}

func (t *trial) burst(ctx context.Context) {
	if t.patch == nil || !t.wants(record.Burst) || !checks.FollowsPatch(t.run) {
		return
	}
	if t.write(ctx, record.Burst, t.patch.undo, t.patch.redo, t.patch.undo, t.patch.redo) != "" {
		t.patch = nil
	}
	t.settle(ctx, t.done)
	t.learn()
}

func (t *trial) bump(ctx context.Context) {
	if !t.wants(record.Bump) || !t.run.Admission.CanRedeploy() {
		return
	}
	t.expectsName = checks.FollowsPatch(t.run)
	t.twice(func() bool {
		t.run.Admission.BumpRefused = t.write(ctx, record.Bump, bump())
		if t.run.Admission.BumpRefused != "" {
			return false
		}
		// A controller may rightly wait for a new ID. If none is to come, this is its only chance.
		named := func() bool { return t.run.Latest().Status.Named() || !t.expectsName }
		if t.awaitIf(ctx, !t.canTryNewID(), t.expectation(), named) {
			t.settle(ctx, t.done)
		}
		return true
	}, t.didHarm)
}

func (t *trial) canTryNewID() bool { return t.wants(record.NewID) && !t.run.Admission.HarmedByID() }

func (t *trial) newID(ctx context.Context) {
	if !t.canTryNewID() {
		t.learn()
		return
	}
	// writeWithID reports whether the write was taken.
	writeWithID := func(action record.Action, patch Patch) bool {
		t.run.Admission.IDRefused = t.write(ctx, action, patch)
		if t.run.Admission.IDRefused != "" {
			return false
		}
		t.settle(ctx, t.done)
		t.learn()
		return true
	}
	suspect := func(span record.Span) bool { return t.didHarm(span) || checks.ChangesSpec(span) }
	t.twice(func() bool { return writeWithID(record.NewID, t.redeploy()) }, suspect)
	t.tryID(ctx)
	// A controller that skips an unchanged spec copies the ID only now.
	if t.patch == nil || !t.wants(record.LaterWrite) || t.run.Admission.HarmedByID() {
		return
	}
	t.run.Admission.IDRefused = t.write(ctx, record.LaterWrite, t.patch.undo)
	if t.run.Admission.IDRefused != "" {
		return
	}
	// It may rightly refuse that, as a downgrade. So the steps that follow get the spec that it has accepted.
	t.await(ctx, t.patience(), "", t.done)
	t.pause(ctx, t.moment())
	writeWithID(record.Redo, t.patch.redo)
}

// victims returns the newest Deployment and Service that the sample owns: its own if it has any, and else those further down.
// A Deployment with no replicas may be an old one, which nobody would make again.
func (t *trial) victims() []*record.Write {
	candidates := record.Where(t.run.Owned(t.run.Live()), func(w *record.Write) bool {
		return w.Is(record.Services) || w.Is(record.Deployments) && w.Replicas > 0
	})
	if own := record.Where(candidates, t.run.OwnsDirectly); len(own) > 0 {
		candidates = own
	}
	newest := map[string]*record.Write{}
	for _, w := range candidates {
		newest[w.Ref.Kind.Resource()] = w
	}
	var victims []*record.Write
	for _, resource := range slices.Sorted(maps.Keys(newest)) {
		victims = append(victims, newest[resource])
	}
	return victims
}

func (t *trial) deleteOwned(ctx context.Context) {
	t.run.Deleted = t.victims()
	if len(t.run.Deleted) == 0 || !t.wants(record.Delete) {
		return
	}
	t.begin(record.Delete)
	for _, w := range t.run.Deleted {
		if err := t.cluster.delete(ctx, w.Ref, types.UID(w.UID)); err != nil {
			t.abort(fmt.Errorf("deleting %s: %w", w.Ref, err))
		}
	}
	allBack := func() bool { return len(checks.Missing(t.run)) == 0 }
	back := t.await(ctx, t.patience(), "", allBack)
	if !back && t.run.Admission.CanRedeploy() && t.write(ctx, record.Repair, t.redeploy()) == "" {
		back = t.expect(ctx, "the deleted objects to come back", allBack)
	}
	if back && t.BadPatch != nil {
		t.settle(ctx, t.done)
	}
}

func (t *trial) badChange(ctx context.Context) {
	if t.BadPatch == nil || !t.wants(record.BadChange) {
		return
	}
	t.run.Admission.BadPatchRefused = t.rehearse(ctx, *t.BadPatch).obstacle()
	if t.run.Admission.BadPatchRefused != "" {
		return
	}
	// The patch may name an image that does not exist, whose pods would never come up.
	t.stage, t.player.HoldJobs = workloads.SideBySide, true
	if refusal := t.write(ctx, record.BadChange, *t.BadPatch); refusal != "" {
		t.run.Admission.BadPatchRefused = "is refused: " + refusal
		return
	}
	t.awaitIf(ctx, checks.FollowsPatch(t.run), "the status to tell of the failure", func() bool {
		status := t.run.Latest().Status
		return status.Named() && !status.SaysReady()
	})
	t.awaitEndOfWork(ctx)
	t.awaitQuiet(ctx, 2*t.moment(), never)
}
