// Package trial drives one sample object through the steps that the checks need, and records what its controller does.
// It decides nothing but when a step is over, and which step is worth taking next.
package trial

import (
	"context"
	"fmt"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/verify/checks"
	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/internal/verify/workloads"
	"genstamp.io/genstamp/pkg/config"
)

// Plan is what the user asked for.
type Plan struct {
	Sample          *unstructured.Unstructured
	Needs           []*unstructured.Unstructured
	Patch, BadPatch *Patch // optional
	Skip            []string
	Config          *config.Config

	Started  time.Time // the times in the record count from it
	Progress func(line string)
}

type trial struct {
	Plan
	cluster  *Cluster
	sample   object.Ref
	run      *record.Run
	recorder *recorder
	abort    context.CancelCauseFunc // after it, no step waits or writes

	player workloads.Player
	stage  workloads.Stage
	undo   *Patch // takes Patch back; nil unless that is applied, and may be taken back

	// What the controller has shown of itself so far.
	latency                   record.Latency
	pollInterval              time.Duration // zero if it watches its workloads
	expectsName, expectsReady bool
}

// Run takes the steps, and returns their record.
func Run(ctx context.Context, cluster *Cluster, plan Plan) (*record.Run, error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	t := &trial{
		Plan: plan, cluster: cluster, recorder: &recorder{started: plan.Started}, abort: abort, stage: workloads.Done,
		run: &record.Run{
			Timeout: cluster.Timeout, Throwaway: cluster.Throwaway, Skipped: plan.Skip,
			HasPatch: plan.Patch != nil, HasBadPatch: plan.BadPatch != nil,
		},
	}
	t.player.WriteStatus = func(ctx context.Context, w *record.Write, patch []byte) error {
		_, err := cluster.resource(w.Ref).Patch(ctx, w.Ref.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
		return err
	}
	if err := t.prepare(ctx); err != nil {
		return nil, err
	}
	t.create(ctx)
	// The steps that may leave the sample broken come last.
	for _, step := range []func(context.Context){t.supply, t.change, t.idle, t.burst, t.bump, t.newID, t.deleteOwned, t.badChange} {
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
func (t *trial) next(action record.Action) record.Step {
	t.Progress(string(action))
	t.run.Writes = t.recorder.snapshot()
	step := record.Step{Action: action, At: t.recorder.now(), First: len(t.run.Writes)}
	if latest := t.run.Latest(); latest != nil {
		step.Generation = latest.Generation
	}
	return step
}

// begin starts a step that does not write the sample.
func (t *trial) begin(action record.Action) { t.run.Steps = append(t.run.Steps, t.next(action)) }

// step returns the one that is under way.
func (t *trial) step() record.Span {
	span, _ := t.run.Span(t.run.Steps[len(t.run.Steps)-1].Action)
	return span
}

// write starts a step with patches of the sample. If the first is refused, there is no step.
func (t *trial) write(ctx context.Context, action record.Action, patches ...Patch) (refusal string) {
	step := t.next(action)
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
	return checks.Wanted(t.run, action) && t.run.Touched()
}
