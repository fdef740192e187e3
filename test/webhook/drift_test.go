package webhook

import (
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/jsondiff"
	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

func flux() *ssa.ResourceManager {
	return ssa.NewResourceManager(cluster.Client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
}

// expectNoDrift deploys a manifest with Flux, and checks that Flux and kubectl then see nothing to do.
func expectNoDrift(t *testing.T, manifest *unstructured.Unstructured) {
	t.Helper()
	_, err := flux().Apply(t.Context(), manifest.DeepCopy(), ssa.DefaultApplyOptions())
	bed.Must(t, err)
	if manifest.GetKind() == "Deployment" {
		_, err = f.AwaitObserved(cluster, manifest)
		bed.Must(t, err)
	}
	deployed := get(t, manifest)
	if f.ID(deployed) == "" {
		t.Fatal("it was not stamped")
	}

	change, err := flux().Apply(t.Context(), manifest.DeepCopy(), ssa.DefaultApplyOptions())
	bed.Must(t, err)
	if change.Action != ssa.UnchangedAction {
		t.Errorf("Flux found it %s", change.Action)
	}
	for _, flags := range [][]string{nil, {"--server-side", "--field-manager=kustomize-controller"}} {
		bed.Eventually(t, func() error {
			result := cluster.Kubectl(f.YAML(manifest), append([]string{"diff", "-f", "-"}, flags...)...)
			if strings.Contains(result.Stdout, "genstamp.io") {
				t.Fatal(result.Err())
			}
			return result.Err() // The Deployment controller may write status between kubectl's two reads.
		})
	}
	for _, w := range []f.Write{{Method: f.Apply, FieldManager: "kustomize-controller"}, put} {
		if now := send(t, w, manifest); f.ID(now) != f.ID(deployed) {
			t.Errorf("an unchanged %s changed the ID", w.Method)
		}
	}
}

const gatedOff = "updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 2}}"

func TestNoDrift(t *testing.T) {
	for name, steps := range map[string][2]*unstructured.Unstructured{
		"a custom resource": {copied.Object("drift", 1), copied.Object("drift", 2)},
		"a deployment ID":   {f.Annotated(widgets.Object("drift", 1), f.DeploymentIDKey, "a"), f.Annotated(widgets.Object("drift", 1), f.DeploymentIDKey, "b")},
		"an opaque root":    {opaqueRoots.Object("drift", 1), f.Annotated(opaqueRoots.Object("drift", 1), f.DeploymentIDKey, "b")},
		"a Deployment":      {f.Workload("Deployment", "drift", "replicas: 0"), f.Workload("Deployment", "drift", "replicas: 1")},
		"a gated-off field": {f.Workload("StatefulSet", "drift", gatedOff), f.Workload("StatefulSet", "drift", "replicas: 2, "+gatedOff)},
	} {
		t.Run(name, func(t *testing.T) {
			expectNoDrift(t, steps[0])
			expectNoDrift(t, steps[1])
		})
	}
	if strings.Contains(f.YAML(send(t, apply, f.Workload("StatefulSet", "gated", gatedOff))), " maxUnavailable: 2") {
		t.Error("this API server keeps maxUnavailable, so the test needs another gated-off field")
	}
}

// addDefaulter registers a webhook that sets spec.minReadySeconds, and waits until it is called.
// Its path is kubebuilder's, so that it withholds no bump.
func addDefaulter(t *testing.T, name string, kind f.Kind, sample *unstructured.Unstructured) {
	remove, err := f.Webhook{Name: name, Path: "/mutate-copied-example-com-v1-gadget", Mutating: true, Kind: kind, Probe: sample,
		Answer: func(admission.Request, *unstructured.Unstructured) admission.Response {
			return admission.Patched("", jsonpatch.NewOperation("add", "/spec/minReadySeconds", 7))
		}}.Start(cluster)
	bed.Must(t, err)
	t.Cleanup(func() { bed.Must(t, remove()) })
}

func TestNoDriftBehindADefaultingWebhook(t *testing.T) {
	for _, position := range []string{"a-before-genstamp", "z-after-genstamp"} {
		t.Run(position+"/a custom resource", func(t *testing.T) {
			addDefaulter(t, position, copied, copied.Object("sample", 1))
			name := newName()
			expectNoDrift(t, copied.Object(name, 1))
			expectNoDrift(t, copied.Object(name, 2))
			old := get(t, copied.Object(name, 2))
			if now := send(t, put, f.Annotated(copied.Object(name, 2), f.RedeployKey, "a")); f.ID(now) != "a" || now.GetGeneration() != old.GetGeneration()+1 {
				t.Errorf("a redeployment gave ID %q at generation %d", f.ID(now), now.GetGeneration())
			}
			if lines := logLinesOf(t, name); strings.Count(strings.Join(causes(lines), " "), "create") != 2 {
				t.Errorf("want one line for Flux's dry run and one for its create: %+v", lines)
			}
		})
		t.Run(position+"/a gated-off field", func(t *testing.T) {
			addDefaulter(t, position, "statefulsets.apps", f.Workload("StatefulSet", "sample", ""))
			expectNoDrift(t, f.Workload("StatefulSet", newName(), gatedOff))
		})
	}
}

// helm-controller compares a dry run with the live object, and patches what differs, but for the ignored paths.
// The dry run sees the replicas go back, so it predicts a new ID, and the correction writes that ID.
func TestFluxsDriftCorrectionRestsWithReplicasIgnored(t *testing.T) {
	manifest := f.Workload("StatefulSet", newName(), "replicas: 1")
	send(t, f.Write{Method: f.Apply, FieldManager: "helm-controller"}, manifest)
	patching(manifest, `{"spec": {"replicas": 3}}`)(t)
	scaled := get(t, manifest)
	var versions []string
	for range 4 {
		diff, err := jsondiff.Unstructured(t.Context(), cluster.Client, manifest.DeepCopy(), jsondiff.FieldOwner("helm-controller"), jsondiff.IgnorePaths{"/spec/replicas"})
		bed.Must(t, err)
		patch, err := json.Marshal(diff.Patch)
		if bed.Must(t, err); !strings.Contains(string(patch), "correlation-id") || strings.Contains(string(patch), "history") {
			t.Fatalf("want a predicted ID and no predicted history, got %s", patch)
		}
		bed.Must(t, cluster.Client.Patch(t.Context(), manifest.DeepCopy(), client.RawPatch(types.JSONPatchType, patch), client.FieldOwner("helm-controller")))
		versions = append(versions, get(t, manifest).GetResourceVersion())
	}
	if now := get(t, manifest); versions[1] != versions[3] || !maps.Equal(now.GetAnnotations(), scaled.GetAnnotations()) {
		t.Errorf("resource versions %q; the annotations went from %v to %v", versions, scaled.GetAnnotations(), now.GetAnnotations())
	}
}

func causes(lines []logLine) (causes []string) {
	for _, line := range lines {
		causes = append(causes, line.Cause)
	}
	return causes
}

func TestFluxWithForceDoesNotDeleteADeniedCRD(t *testing.T) {
	kind := newKind("example.com")
	bed.Must(t, kind.Install(cluster, f.Good))
	crd, object := get(t, kind.CRD()), send(t, apply, kind.Object("precious", 1))

	// The denial echoes this near miss, which holds both phrases that make Flux delete.
	bait := f.Version{Status: `{type: object, properties: {"generation is immutable field": {type: integer}}}`}
	options := ssa.DefaultApplyOptions()
	options.Force = true
	for _, version := range []f.Version{f.Missing, f.WrongType, bait} {
		_, one := flux().Apply(t.Context(), kind.CRD(version), options)
		_, all := flux().ApplyAll(t.Context(), []*unstructured.Unstructured{kind.CRD(version)}, options)
		for _, err := range []error{one, all} {
			if err == nil || !strings.Contains(err.Error(), "denied the request") {
				t.Errorf("want a denial, got %v", err)
			}
		}
	}
	for _, before := range []*unstructured.Unstructured{crd, object} {
		if now := get(t, before); now.GetUID() != before.GetUID() || now.GetDeletionTimestamp() != nil {
			t.Errorf("%s was deleted", before.GetName())
		}
	}
}
