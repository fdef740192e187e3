// Package trial drives one sample object through the steps that the checks need, and records what its controller does.
// It decides nothing but when a step is over, and which step is worth taking next.
package trial

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/internal/verify/checks"
	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/internal/verify/sandbox"
	"genstamp.io/genstamp/internal/verify/workloads"
	"genstamp.io/genstamp/pkg/config"
)

// Settings are those that hold for every sample.
type Settings struct {
	Skip     []string
	Config   *config.Config
	WaitsOut bool // no step ends before its timeout for the operator's silence alone

	Started  time.Time // the times in the record count from it
	Progress func(line string)
}

// Plan is what to try.
type Plan struct {
	Settings
	Sample   *unstructured.Unstructured
	Needs    []*unstructured.Unstructured
	Patches  []Patch // on a throwaway control plane, they are derived if there is none
	BadPatch *Patch  // optional

	Operator *sandbox.Operator // nil in a cluster of the user's
	// Created is the sample, if it exists already. The operator is then yet to be started.
	Created *unstructured.Unstructured
}

type trial struct {
	Plan
	cluster  *Cluster
	sample   object.Ref
	run      *record.Run
	recorder *recorder
	abort    context.CancelCauseFunc // after it, no step waits or writes

	player *workloads.Player
	stage  workloads.Stage
	patch  *reversible // nil until there is one

	// What the controller has shown of itself so far.
	firstActed                time.Duration
	latency                   record.Latency
	longestSilence            time.Duration // that it has ended with an answer
	pollInterval              time.Duration // zero if it watches its workloads
	expectsName, expectsReady bool

	backBy time.Duration // when it should be running again, after a kill
}

// Run takes the steps, and returns their record.
func Run(ctx context.Context, cluster *Cluster, plan Plan) (*record.Run, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	t := &trial{
		Plan: plan, cluster: cluster, recorder: &recorder{started: plan.Started}, abort: abort, stage: workloads.Done,
		player: workloads.New(cluster.dynamic, cluster.Warn),
		run: &record.Run{
			Throwaway: cluster.Throwaway, Skipped: plan.Skip,
			Derived: cluster.Throwaway && len(plan.Patches) == 0, HasBadPatch: plan.BadPatch != nil,
		},
	}
	if err := t.prepare(ctx); err != nil {
		return nil, err
	}
	t.create(ctx)
	// The steps that may leave the sample broken come last.
	for _, step := range []func(context.Context){
		t.supply, t.change, t.idle, t.burst, t.bump, t.newID, t.restart, t.deleteOwned, t.badChange,
	} {
		if ctx.Err() != nil {
			break
		}
		step(ctx)
	}
	return t.run, context.Cause(ctx)
}

func (t *trial) prepare(ctx context.Context) (err error) {
	if t.sample, err = t.cluster.Locate(ctx, t.Sample); err != nil {
		return err
	}
	for _, needed := range t.Needs {
		if _, err := t.cluster.Locate(ctx, needed); err != nil {
			return err
		}
	}
	if t.sample.Kind, err = t.cluster.Client.Describe(ctx, t.sample.Kind); err != nil {
		return err
	}
	t.run.Kind = t.sample.Kind
	if err := t.judgeCRD(ctx); err != nil {
		return err
	}
	if slices.Contains(t.Skip, checks.WatchesDependency) { // The sample needs them all the same.
		if err := t.cluster.Supply(ctx, t.Needs); err != nil {
			return err
		}
		t.Needs = nil
	}
	return t.recorder.start(ctx, t.cluster, t.Config, t.sample, t.abort)
}

// next returns a step that begins now.
func (t *trial) next(action record.Action, patch string) record.Step {
	t.catchUp()
	step := record.Step{Action: action, Patch: patch, At: t.recorder.now(), First: len(t.run.Writes)}
	t.Progress(step.String())
	if latest := t.run.Latest(); latest != nil {
		step.Generation = latest.Generation
	}
	return step
}

// begin starts a step that does not write the sample.
func (t *trial) begin(action record.Action) { t.run.Steps = append(t.run.Steps, t.next(action, "")) }

// catchUp brings the record up to now.
func (t *trial) catchUp() {
	t.run.Writes = t.recorder.snapshot()
	if t.Operator != nil && len(t.run.Steps) > 0 {
		step := &t.run.Steps[len(t.run.Steps)-1]
		last, outside := t.Operator.TakeErrors()
		step.Error, step.OutsideError = cmp.Or(last, step.Error), cmp.Or(outside, step.OutsideError)
	}
}

// write starts a step with patches of the sample. If the first is refused, there is no step.
func (t *trial) write(ctx context.Context, action record.Action, patches ...Patch) (refusal string) {
	var shown string
	if action == record.Change {
		shown = safetext.Clip(string(patches[0].Body), 120)
	}
	step := t.next(action, shown)
	var written *unstructured.Unstructured
	for _, patch := range patches {
		var patched *unstructured.Unstructured
		if patched, refusal = t.send(ctx, patch, false); patched == nil {
			break
		}
		written = patched
	}
	if written != nil {
		t.follow(ctx, step, written)
	}
	return refusal
}

// follow adds a step to the record, and waits until the record holds its write.
func (t *trial) follow(ctx context.Context, step record.Step, written *unstructured.Unstructured) {
	step.Generation = written.GetGeneration()
	t.run.Steps = append(t.run.Steps, step)
	seen := t.await(ctx, requestTimeout, "", func() bool {
		latest := t.run.Latest()
		return latest != nil && latest.Generation >= step.Generation
	})
	if !seen {
		t.abort(fmt.Errorf("the watch on %s did not show a write to it", t.sample))
	}
}

// wants reports whether an action is worth taking: a check needs it, and a controller is there.
func (t *trial) wants(action record.Action) bool {
	return checks.Wanted(t.run, action) && t.run.Touched() && !checks.LeftBroken(t.run)
}
