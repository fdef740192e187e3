package trial

import (
	"context"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/verify/checks"
	"genstamp.io/genstamp/internal/verify/derive"
	"genstamp.io/genstamp/internal/verify/record"
)

// reversible is a patch that has been applied, and can be taken back.
type reversible struct {
	redo, undo Patch
	rollsOut   bool
}

// checkPatches ends the run at once on a patch that is of no use. One that follows another may rest on it.
func (t *trial) checkPatches(ctx context.Context) {
	if t.run.Latest().ID != "" { // The cluster's stamp may have locked the sample already, which is not the patches' fault.
		t.tryID(ctx)
		if t.run.Admission.IDRefused != "" {
			t.Patches, t.BadPatch = nil, nil
		}
	}
	if len(t.Patches) > 0 {
		t.checkPatch(ctx, "--patch", t.Patches[0])
	}
	if t.BadPatch != nil {
		t.checkPatch(ctx, "--bad-patch", *t.BadPatch)
	}
}

func (t *trial) checkPatch(ctx context.Context, flag string, patch Patch) rehearsal {
	effect := t.rehearse(ctx, patch)
	if obstacle := effect.obstacle(); obstacle != "" {
		t.abort(fmt.Errorf("%s %s", flag, obstacle))
	}
	return effect
}

// derivePatches takes the first of each list of alternatives that the schema and the webhooks admit.
func (t *trial) derivePatches(ctx context.Context) (patches []Patch) {
	const mostTries = 20
	sample, err := t.cluster.resource(t.sample).Get(ctx, t.sample.Name, metav1.GetOptions{})
	if err != nil {
		t.abort(fmt.Errorf("reading %s: %w", t.sample, err))
		return nil
	}
	spec, _, _ := unstructured.NestedMap(sample.Object, "spec")
	counting, other := derive.Patches(t.specSchema(ctx), spec)
	for _, alternatives := range [][]string{counting, other} {
		for _, body := range alternatives[:min(len(alternatives), mostTries)] {
			if patch := (Patch{types.MergePatchType, []byte(body)}); t.rehearse(ctx, patch).obstacle() == "" {
				t.Progress("derives --patch '" + body + "'")
				patches = append(patches, patch)
				break
			}
		}
	}
	return patches
}

// specSchema is empty for a kind with no CRD, whose patches come from the sample alone.
func (t *trial) specSchema(ctx context.Context) (schema apiextensionsv1.JSONSchemaProps) {
	var crd apiextensionsv1.CustomResourceDefinition
	stored, err := t.cluster.resource(object.Ref{Kind: object.CRDs}).Get(ctx, t.sample.Kind.Resource(),
		metav1.GetOptions{})
	if err != nil || runtime.DefaultUnstructuredConverter.FromUnstructured(stored.Object, &crd) != nil {
		return schema
	}
	for _, version := range crd.Spec.Versions {
		if version.Name == t.sample.Kind.Version { // A stored version always has a schema.
			schema = version.Schema.OpenAPIV3Schema.Properties["spec"]
		}
	}
	return schema
}

func (t *trial) change(ctx context.Context) {
	// Where nothing else could wake a controller that missed --needs, this does.
	wakes := len(t.Needs) > 0 && !t.run.Admission.CanRedeploy()
	if !wakes && !t.wants(record.Change) {
		return
	}
	if t.run.Derived {
		t.Patches = t.derivePatches(ctx)
	}
	t.expectsReady = t.expectsReady || wakes
	for _, patch := range t.Patches {
		if ctx.Err() == nil {
			t.apply(ctx, patch)
		}
	}
	if t.patch != nil && t.rehearse(ctx, t.patch.undo).obstacle() != "" { // A later patch rests on it.
		t.patch = nil
	}
}

func (t *trial) apply(ctx context.Context, patch Patch) {
	if t.run.Derived && t.rehearse(ctx, patch).obstacle() != "" { // The one before has made it so.
		return
	}
	undo := t.checkPatch(ctx, "--patch", patch).undo()
	if refusal := t.writeHolding(ctx, record.Change, patch); refusal != "" || ctx.Err() != nil {
		t.abort(fmt.Errorf("--patch is refused: %s", refusal))
		return
	}
	earlier := t.latency
	measure := func() { t.latency = earlier.Max(t.run.Present().Latency()) }
	t.settleHolding(ctx, func() bool {
		measure() // The holds must know how slow the controller is.
		return t.done()
	})
	measure()
	changed := t.run.Present()
	if t.run.Derived && !checks.IsWell(changed) && !changed.Before().Status.SaysUnready() {
		t.withdraw(ctx, undo)
		return
	}
	t.learn()
	// The steps that follow use the last patch that can be taken back, and prefer one that reaches the pods.
	rollsOut := slices.ContainsFunc(changed.OfOwned(), (*record.Write).StartsRollout)
	if (t.patch == nil || rollsOut || !t.patch.rollsOut) && t.rehearse(ctx, undo).obstacle() == "" {
		t.patch = &reversible{patch, undo, rollsOut}
	}
}

// withdraw takes back a derived patch that was not carried out. The operator has rejected it if it said so,
// or if it answers the next change. Otherwise it has missed a change.
func (t *trial) withdraw(ctx context.Context, undo Patch) {
	index, changed := len(t.run.Steps)-1, t.run.Present()
	rejected := changed.After().Status.SaysUnready() || changed.LastError() != ""
	if t.write(ctx, record.Withdraw, undo) == "" {
		t.settle(ctx, t.done)
		rejected = rejected || t.run.Present().Answered()
	}
	if rejected {
		t.run.Steps[index].Action = record.Rejected
	}
	t.learn()
}
