package webhook

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"testing"

	"gomodules.xyz/jsonpatch/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

var templateAnnotations = []string{"spec", "template", "metadata", "annotations"}

// The operator acts on every event, as Opstree's does, and says so in the status.
func TestACataloguedCopierNeverRestartsItsPods(t *testing.T) {
	t.Parallel()
	const kind f.Kind = "redisclusters.redis.redis.opstreelabs.in"
	bed.Must(t, kind.Install(cluster, f.Good))
	bed.Must(t, f.AwaitRule(cluster, kind.Resource().Group))
	bed.Must(t, f.Run(t.Context(), cluster, kind, func(ctx context.Context, api client.Client, redis *unstructured.Unstructured) error {
		if err := apply.Send(cluster, f.CopyingChild(redis)).Err; err != nil {
			return err
		}
		return f.ReportObserved(ctx, api, redis)
	}))
	settle := func() *unstructured.Unstructured {
		redis, err := f.AwaitObserved(cluster, kind.Object("cache", 1))
		bed.Must(t, err)
		return redis
	}
	send(t, apply, f.Annotated(kind.Object("cache", 1), "team", "shop"))
	child := f.CopyingChild(settle())

	send(t, merge, kind.Object("cache", 2)) // It concerns no pod, like a Service's annotations.
	settle()
	bed.Must(t, cluster.Genstamp("redeploy", string(kind)+"/cache", "--wait", "--for=current").Err())
	for range 10 { // Each replica stops raising the generation after three calls, retries included.
		send(t, merge, f.Annotated(kind.Object("cache", 2), f.RedeployKey, "by-hand"))
	}
	if redis := settle(); redis.GetGeneration() < 4 || redis.GetGeneration() > 9 || len(redis.GetAnnotations()) != 1 {
		t.Errorf("want a change and a few redeployments that leave no key, got generation %d with %v", redis.GetGeneration(), redis.GetAnnotations())
	}
	if child = get(t, child); child.GetGeneration() != 1 {
		t.Errorf("the pod template has changed %d times: %v", child.GetGeneration()-1, child.Object["spec"])
	}
}

func TestAnUncataloguedCopierIsNamed(t *testing.T) {
	kind := install(t, "caches.copier.example.com")
	for size := range 2 {
		child := f.CopyingChild(send(t, apply, kind.Object("unknown", size)))
		reply := exchange(t, apply, child)
		if len(reply.Warnings) != 1 || !strings.Contains(reply.Warnings[0], "Cache.copier.example.com") {
			t.Errorf("got warnings %q", reply.Warnings)
		}
		if again := exchange(t, apply, child); again.GetResourceVersion() != reply.GetResourceVersion() || again.Warnings != nil {
			t.Errorf("the same write again was no rest: %q", again.Warnings)
		}
	}
	if got := metricNow(t, "genstamp_copied_ids_total", `owner_kind="Cache"`, `owner_group="copier.example.com"`); got != 2 {
		t.Errorf("%v copies were counted", got)
	}
}

func TestAControllerThatMirrorsAnnotationsIntoTheSpecRests(t *testing.T) {
	kind := install(t, "mirrors.example.com")
	var writes writeCount
	bed.Must(t, f.Run(t.Context(), cluster, kind, func(ctx context.Context, api client.Client, object *unstructured.Unstructured) error {
		if mirrored, _, _ := unstructured.NestedStringMap(object.Object, templateAnnotations...); maps.Equal(mirrored, object.GetAnnotations()) {
			return nil
		}
		writes.Add(1)
		_ = unstructured.SetNestedStringMap(object.Object, object.GetAnnotations(), templateAnnotations...)
		return api.Update(ctx, object)
	}))
	for _, manifest := range []*unstructured.Unstructured{kind.Object("a", 1), kind.Object("a", 2), f.Annotated(kind.Object("a", 2), f.DeploymentIDKey, "run")} {
		id := f.ID(send(t, apply, manifest))
		if writes.expectRest(t); f.ID(get(t, manifest)) != id {
			t.Errorf("the mirror's write replaced the ID %s", id)
		}
	}
}

// With such a webhook, every write brings the last ID into the spec, whoever sends it.
func TestAnEarlierWebhookThatMirrorsAnnotationsRests(t *testing.T) {
	kind := install(t, "echoes.example.com")
	addWebhook(t, f.Webhook{Name: "a-mirror", Mutating: true, Kind: kind, Answer: func(_ admission.Request, object *unstructured.Unstructured) admission.Response {
		return admission.Patched("", jsonpatch.NewOperation("add", "/spec/template", map[string]metav1.ObjectMeta{"metadata": {Annotations: object.GetAnnotations()}}))
	}})
	for size := range 2 {
		var states []string
		for range 4 {
			stored := exchange(t, apply, f.Annotated(kind.Object("a", size), "team", "shop"))
			states = append(states, fmt.Sprint(f.ID(stored.Unstructured), " ", stored.GetGeneration()))
		}
		if states[1] != states[3] || states[0][:36] != states[3][:36] {
			t.Errorf("want one ID, and rest after the second write: %q", states)
		}
	}
}

// The webhook gives an ID to what looks like a change, and this one copies it before the second pass can take it back.
func TestALaterWebhookThatMirrorsAnnotationsRests(t *testing.T) {
	kind := install(t, "reflectors.example.com")
	addWebhook(t, f.Webhook{Name: "z-mirror", Mutating: true, Kind: kind, Answer: func(_ admission.Request, object *unstructured.Unstructured) admission.Response {
		return admission.Patched("", jsonpatch.NewOperation("add", "/spec/template", map[string]metav1.ObjectMeta{"metadata": {Annotations: object.GetAnnotations()}}))
	}})
	// setSpec writes as controllerutil.CreateOrUpdate does.
	setSpec := func(size int) *unstructured.Unstructured {
		object := get(t, kind.Object("a", size))
		object.Object["spec"] = kind.Object("a", size).Object["spec"]
		return send(t, f.Write{Method: f.Put}, object)
	}
	expectRest := func(size int, before *unstructured.Unstructured) {
		t.Helper()
		if after := setSpec(size); after.GetGeneration() != before.GetGeneration() || f.ID(after) != f.ID(before) {
			t.Errorf("the same spec again changed %v to %v", before.Object["spec"], after.Object["spec"])
		}
	}
	expectRest(1, send(t, apply, f.Annotated(kind.Object("a", 1), "team", "shop")))
	expectRest(2, setSpec(2))
	send(t, merge, kind.Object("a", 3)) // The stamp now records another client's form of the spec.
	expectRest(3, setSpec(3))
}
