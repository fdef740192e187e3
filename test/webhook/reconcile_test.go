package webhook

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// This pins the API server's order of work, on which the bump rests: it compares, then prunes.
func TestAnUnchangedRedeploymentIsReconciled(t *testing.T) {
	const redeployments = 100
	for group, want := range map[string]int{"example.com": redeployments, "unbumped.example.com": 0} {
		kind := newKind(group)
		bed.Must(t, kind.Install(cluster, f.Good))
		controller, err := f.StartController(t.Context(), cluster, kind)
		bed.Must(t, err)
		settle := func(w f.Write, manifest *unstructured.Unstructured) {
			_, err := f.AwaitObserved(cluster, send(t, w, manifest))
			bed.Must(t, err)
		}

		settle(apply, kind.Object("app", 1))
		for i := range redeployments {
			settle(f.Write{Method: f.UpdateMethods[i%3]}, f.Annotated(kind.Object("app", 1), f.DeploymentIDKey, fmt.Sprint("run-", i)))
		}
		settle(apply, kind.Object("last", 1)) // Events arrive in order, so none for "app" is left.
		if got := controller.Reconciles("app") - 1; got != want {
			t.Errorf("%s: reconciled %d of %d redeployments, want %d", group, got, redeployments, want)
		}
	}
}

// expectQuiet waits for a second in which nothing that state describes is written.
func expectQuiet(t *testing.T, state func() string) {
	t.Helper()
	for range 10 {
		before := state()
		time.Sleep(time.Second)
		if state() == before {
			return
		}
	}
	t.Fatal("the writes do not stop")
}

func TestTheDeploymentControllerGoesQuiet(t *testing.T) {
	name := newName()
	send(t, apply, f.Workload("Deployment", name, "replicas: 1"))
	send(t, apply, f.Workload("Deployment", name, "replicas: 2"))
	last := send(t, apply, f.Annotated(f.Workload("Deployment", name, "replicas: 2"), f.RedeployKey, "again"))
	_, err := f.AwaitObserved(cluster, last)
	bed.Must(t, err)

	var sets appsv1.ReplicaSetList
	expectQuiet(t, func() string {
		bed.Must(t, cluster.Client.List(t.Context(), &sets, client.MatchingLabels{"app": name}))
		versions := get(t, last).GetResourceVersion()
		for _, set := range sets.Items {
			versions += " " + set.ResourceVersion
		}
		return versions
	})
	if now := get(t, last); len(sets.Items) != 1 || f.ID(now) != "again" || now.GetGeneration() != last.GetGeneration() {
		t.Errorf("%d ReplicaSets, ID %q, generation %d after %d", len(sets.Items), f.ID(now), now.GetGeneration(), last.GetGeneration())
	}
}

// The replicator makes an unowned mirror equal to its source, annotations and all.
func TestAnAnnotationReplicatorGoesQuiet(t *testing.T) {
	kind := newKind("copied.example.com")
	bed.Must(t, kind.Install(cluster, f.Good))
	source, mirror := send(t, apply, kind.Object("source", 1)), send(t, apply, kind.Object("mirror", 1))
	var writes atomic.Int64
	bed.Must(t, f.Run(t.Context(), cluster, kind, func(ctx context.Context, api client.Client, _ *unstructured.Unstructured) error {
		from, to := source.DeepCopy(), mirror.DeepCopy()
		for _, object := range []*unstructured.Unstructured{from, to} {
			if err := api.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
				return err
			}
		}
		if maps.Equal(from.GetAnnotations(), to.GetAnnotations()) && fmt.Sprint(from.Object["spec"]) == fmt.Sprint(to.Object["spec"]) {
			return nil
		}
		writes.Add(1)
		to.SetAnnotations(from.GetAnnotations())
		to.Object["spec"] = from.Object["spec"]
		return api.Update(ctx, to)
	}))

	for _, manifest := range []*unstructured.Unstructured{kind.Object("source", 2), f.Annotated(kind.Object("source", 2), f.RedeployKey, "again")} {
		want := send(t, apply, manifest).GetAnnotations()
		bed.Eventually(t, func() error {
			if got := get(t, mirror).GetAnnotations(); !maps.Equal(got, want) {
				return fmt.Errorf("the mirror has %v, want %v", got, want)
			}
			return nil
		})
		expectQuiet(t, func() string { return fmt.Sprint(writes.Load()) })
	}
	if writes.Load() > 6 {
		t.Errorf("%d writes for three changes", writes.Load())
	}
}

// A controller that applies a child under its parent's annotations does so again on every write of
// the child. So the same apply must soon stop writing, even where the API server drops part of it.
func TestAnApplyWithCopiedAnnotationsComesToRest(t *testing.T) {
	const gatedOffInAPod = "template: {metadata: {labels: {app: %s}}, spec: {%s, containers: [{name: a, image: a}]}}"
	field := "hostnameOverride: a"
	if bed.Minor() < 33 {
		field = "hostUsers: false"
	}
	for _, kind := range []string{"StatefulSet", "Deployment"} {
		name, spec := newName(), gatedOff
		if kind == "Deployment" {
			spec = fmt.Sprintf(gatedOffInAPod, name, field)
		}
		for size := range 2 {
			parent := send(t, apply, widgets.Object(name, size+1)).GetAnnotations()
			child := f.Annotated(f.Workload(kind, name, spec), f.IDKey, parent[f.IDKey], f.StampedForKey, parent[f.StampedForKey])
			var states []string
			for range 6 {
				stored := send(t, apply, child)
				states = append(states, fmt.Sprint(stored.GetGeneration(), f.ID(stored), stored.GetAnnotations()[f.StampedForKey]))
				if kind == "Deployment" { // Its controller adds an annotation of its own.
					_, err := f.AwaitObserved(cluster, stored)
					bed.Must(t, err)
				}
			}
			if stored := get(t, child); len(slices.Compact(states[3:])) != 1 || f.ID(stored) != parent[f.IDKey] {
				t.Errorf("%s: want it at rest under %s, got %q", kind, parent[f.IDKey], states)
			} else if strings.Contains(f.YAML(stored), " "+field) {
				t.Errorf("this API server keeps %s, so the test needs another gated-off field", field)
			}
		}
	}
}
