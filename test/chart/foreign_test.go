package chart

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

const (
	copiers    f.Kind = "clusters.copier.example"
	brokers    f.Kind = "brokers.mirror.example"
	reflectors f.Kind = "reflectors.mirror.example" // mirrored too, and not frozen
	listed     f.Kind = "vaults.policy.example"
	workspaces f.Kind = "workspaces.policy.example"
)

const policies = `
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: annotations}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [policy.example], apiVersions: [v1], operations: [CREATE, UPDATE], resources: ["*"]}]
  variables:
    - {name: sent, expression: "object.metadata.?annotations.orValue({})"}
    - {name: stored, expression: "oldObject == null ? variables.sent : oldObject.metadata.?annotations.orValue({})"}
  validations:
    - message: only listed annotations are allowed
      expression: object.kind != "Vault" || variables.sent.all(k, k == "team")
    - message: annotations are frozen
      expression: >-
        object.kind != "Workspace" || [variables.sent, variables.stored].all(a, a.all(k, k == "stopped-by" || variables.sent[?k] == variables.stored[?k]))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: annotations}
spec: {policyName: annotations, validationActions: [Deny]}
`

func mirrorOf(object *unstructured.Unstructured) map[string]string {
	mirror, _, _ := unstructured.NestedStringMap(object.Object, "spec", "template", "metadata", "annotations")
	return mirror
}

// mirrorAnnotations adds to the mirror and never takes from it, as EMQX's webhook does.
func mirrorAnnotations(_ admission.Request, object *unstructured.Unstructured) admission.Response {
	mirror := map[string]string{}
	maps.Copy(mirror, mirrorOf(object))
	maps.Copy(mirror, object.GetAnnotations())
	return admission.Patched("", jsonpatch.NewOperation("add", "/spec/template", map[string]map[string]map[string]string{"metadata": {"annotations": mirror}}))
}

func freezeMirror(request admission.Request, object *unstructured.Unstructured) admission.Response {
	if request.OldObject.Raw != nil && !maps.Equal(mirrorOf(object), mirrorOf(f.Parse(string(request.OldObject.Raw)))) {
		return admission.Denied("the template may not change")
	}
	return admission.Allowed("")
}

// runCopier copies all of an object's annotations into a StatefulSet's pod template, on every event.
func runCopier(t *testing.T, b *bed.Bed, kind f.Kind) {
	bed.Must(t, f.Run(t.Context(), b, kind, func(ctx context.Context, api client.Client, owner *unstructured.Unstructured) error {
		if err := apply.Send(b, f.CopyingChild(owner)).Err; err != nil {
			return err
		}
		return f.ReportObserved(ctx, api, owner)
	}))
}

func startNeighbours(t *testing.T, b *bed.Bed) {
	for _, kind := range []f.Kind{widgets, copiers, brokers, reflectors, listed, workspaces} {
		bed.Must(t, kind.Install(b, f.Good))
	}
	runCopier(t, b, copiers)
	for _, kind := range []f.Kind{widgets, brokers, listed} {
		bed.Must(t, f.Run(t.Context(), b, kind, f.ReportObserved, predicate.GenerationChangedPredicate{}))
	}
	for _, webhook := range []f.Webhook{
		{Name: "a-mirror", Mutating: true, Kind: brokers, Answer: mirrorAnnotations},
		{Name: "a-reflector", Mutating: true, Kind: reflectors, Answer: mirrorAnnotations},
		{Name: "freezer", Kind: brokers, Answer: freezeMirror},
	} {
		_, err := webhook.Start(b)
		bed.Must(t, err)
	}
	bed.Must(t, b.Kubectl(policies, "apply", "-f", "-").Err())
	bed.Eventually(t, func() error {
		if (f.Write{Method: f.Create, DryRun: true}).Send(b, f.Annotated(listed.Object("probe", 1), "a", "b")).Err == nil {
			return errors.New("the policy is not in force yet")
		}
		return nil
	})
}

// Each step starts from what the one before left.
func TestOtherPeoplesObjectsComeToNoHarm(t *testing.T) {
	t.Parallel()
	b := bed.New(t, bed.Options{})
	startNeighbours(t, b)
	install(t, b, "")

	foreign := []f.Kind{copiers, brokers, listed}
	manifest := func(kind f.Kind, size int) *unstructured.Unstructured {
		return f.Annotated(kind.Object("a", size), "team", "shop")
	}
	// A generation that is exactly the expected one, once observed, shows that nothing loops.
	expectUntouched := func(t *testing.T, kind f.Kind, generation int64) {
		t.Helper()
		stored, err := f.AwaitObserved(b, manifest(kind, 0))
		bed.Must(t, err)
		if stored.GetGeneration() != generation || len(stored.GetAnnotations()) != 1 || strings.Contains(fmt.Sprint(stored.Object["spec"]), "genstamp") {
			t.Errorf("want generation %d and no key: %s", generation, f.YAML(stored))
		}
		if child := get(t, b, f.Workload("StatefulSet", "a", "")); child.GetGeneration() != 1 {
			t.Errorf("the pod template has changed: %v", child.Object["spec"])
		}
	}

	t.Run("creates and changes", func(t *testing.T) {
		for size := range 3 {
			for _, kind := range foreign {
				send(t, b, apply, manifest(kind, size))
				expectUntouched(t, kind, int64(size+1))
			}
		}
	})

	t.Run("releases tagged with --own-groups", func(t *testing.T) {
		var release string
		for _, kind := range append(foreign, widgets) {
			release += "---\n" + f.YAML(manifest(kind, 2))
		}
		for i, id := range []string{"r1", "r2"} {
			tag := b.Command(bed.Binary("genstamp"), "tag", "--id", id, "--own-groups", ownGroup)
			tag.Stdin = strings.NewReader(release)
			tagged := bed.Run(tag)
			bed.Expect(t, tagged, 0, "copier.example")
			bed.Must(t, b.Kubectl(tagged.Stdout, "apply", "--server-side", "-f", "-").Err())
			if widget := get(t, b, manifest(widgets, 2)); f.ID(widget) != id || widget.GetGeneration() != int64(i+1) {
				t.Errorf("the own object is %s", f.YAML(widget))
			}
		}
		for _, kind := range foreign {
			expectUntouched(t, kind, 3)
		}
	})

	t.Run("redeploy reaches a controller, or says why it may not", func(t *testing.T) {
		for _, kind := range []f.Kind{copiers, listed} {
			bed.Expect(t, b.Genstamp("redeploy", string(kind)+"/a", "--wait", "--for=current"), 0, "generation 3 -> 4")
			expectUntouched(t, kind, 4)
		}
		send(t, b, apply, manifest(reflectors, 1))
		for _, kind := range []f.Kind{brokers, reflectors} {
			result := b.Genstamp("redeploy", string(kind)+"/a")
			bed.Expect(t, result, 2, "copies annotations into the spec", "nothing was written")
			if strings.Contains(result.Stdout+result.Stderr, "generationBump") {
				t.Errorf("it blames the bump: %+v", result)
			}
		}
		expectUntouched(t, brokers, 3)
		if reflector := get(t, b, manifest(reflectors, 1)); reflector.GetGeneration() != 1 {
			t.Errorf("it was written: %s", f.YAML(reflector))
		}
	})

	t.Run("a request that was taken off does not conflict with the first annotation", func(t *testing.T) {
		for name, redeploy := range map[string]func(object string) bed.Result{
			"by-genstamp": func(object string) bed.Result { return b.Genstamp("redeploy", object) },
			"by-kubectl":  func(object string) bed.Result { return b.Kubectl("", "annotate", object, f.RedeployKey+"=again") },
		} {
			bare := listed.Object(name, 1)
			bed.Must(t, b.Kubectl(f.YAML(bare), "apply", "--server-side", "--field-manager=ci", "-f", "-").Err())
			bed.Must(t, redeploy(string(listed)+"/"+name).Err())
			bed.Must(t, b.Kubectl(f.YAML(f.Annotated(bare, "team", "shop")), "apply", "--server-side", "--field-manager=ci", "-f", "-").Err())
			if stored := get(t, b, bare); stored.GetGeneration() != 2 {
				t.Errorf("it was not redeployed: %s", f.YAML(stored))
			}
		}
	})

	t.Run("an object whose annotations are frozen can still be stopped", func(t *testing.T) {
		send(t, b, apply, workspaces.Object("a", 1))
		send(t, b, merge, f.Annotated(workspaces.Object("a", 0), "stopped-by", "idler"))
	})

	t.Run("the user's own deployment-id gets one warning, and each new one the bump", func(t *testing.T) {
		for i, id := range []string{"r1", "r2", "r3"} {
			reply := send(t, b, apply, f.Annotated(copiers.Object("tagged", 1), f.DeploymentIDKey, id))
			if len(reply.GetAnnotations()) != 1 || reply.GetGeneration() != int64(i+1) || (len(reply.Warnings) == 1) != (i == 0) {
				t.Errorf("%s: got the warnings %q and %s", id, reply.Warnings, f.YAML(reply.Unstructured))
			}
		}
	})

	t.Run("only own CRDs are denied", func(t *testing.T) {
		dryRun := f.Write{Method: f.Create, DryRun: true}
		own, other := dryRun.Send(b, f.Kind("bads."+ownGroup).CRD(f.Missing)), dryRun.Send(b, f.Kind("bads.yours.example").CRD(f.Missing))
		if own.Err == nil || other.Err != nil || len(other.Warnings) == 0 {
			t.Errorf("the own CRD got %v, and the other %v with %q", own.Err, other.Err, other.Warnings)
		}
	})

	t.Run("under every group, other people's are denied and stamped too", func(t *testing.T) {
		install(t, b, `{ownGroups: ["*"], replicas: 1}`)
		bed.Must(t, f.AwaitStamp(b, reflectors.Object("probe", 1)))
		bed.Eventually(t, func() error {
			err := f.Write{Method: f.Create, DryRun: true}.Send(b, f.Kind("bads.yours.example").CRD(f.Missing)).Err
			return bed.Unless(strings.Contains(fmt.Sprint(err), "[missing]"), fmt.Sprint("not denied: ", err))
		})
	})

	t.Run("after an uninstall", func(t *testing.T) {
		bed.Must(t, b.Helm("", "uninstall", bed.Release, "--wait").Err())
		for kind, generation := range map[f.Kind]int64{copiers: 5, brokers: 4, listed: 5} {
			send(t, b, merge, manifest(kind, 9))
			expectUntouched(t, kind, generation)
		}
	})
}
