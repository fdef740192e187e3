package webhook

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"testing"
	"time"

	"gomodules.xyz/jsonpatch/v2"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// Each controller polls, and wants exactly its own annotations on an object that it does not own.
func TestAControllerThatUndoesTheStampRests(t *testing.T) {
	for fight, undo := range map[string]func(context.Context, *unstructured.Unstructured, *writeCount) error{
		"rewrite": func(_ context.Context, wanted *unstructured.Unstructured, writes *writeCount) error {
			writes.Add(1)
			return f.Write{Method: f.Put}.Send(cluster, wanted).Err
		},
		"recreate": func(ctx context.Context, wanted *unstructured.Unstructured, writes *writeCount) error {
			writes.Add(2)
			if err := cluster.Client.Delete(ctx, wanted.DeepCopy()); err != nil {
				return err
			}
			return cluster.Client.Create(ctx, wanted.DeepCopy())
		},
	} {
		t.Run(fight, func(t *testing.T) {
			kind := install(t, f.Kind(fight+"s.example.com"))
			for size := range 2 {
				wanted := f.Annotated(kind.Object("route", size), "team", "shop")
				if f.ID(send(t, apply, wanted)) == "" {
					t.Fatal("a new spec was not stamped")
				}
				var writes writeCount
				ctx, stop := context.WithCancel(t.Context())
				defer stop()
				go wait.UntilWithContext(ctx, func(ctx context.Context) {
					stored := wanted.DeepCopy()
					if cluster.Client.Get(ctx, client.ObjectKeyFromObject(wanted), stored) == nil && !maps.Equal(stored.GetAnnotations(), wanted.GetAnnotations()) {
						_ = undo(ctx, wanted, &writes) // It tries again, as a controller would.
					}
				}, 50*time.Millisecond)
				bed.Eventually(t, func() error {
					if f.ID(get(t, wanted)) != "" && writes.Load() <= 10 {
						return errors.New("the controller has not had its way")
					}
					return nil
				})
				writes.expectRest(t)
				stop()
			}
			if reply := exchange(t, merge, f.Annotated(kind.Object("route", 1), f.RedeployKey, "again")); f.ID(reply.Unstructured) != "again" {
				t.Error("a new request was not stamped")
			}
			if metricNow(t, "genstamp_yields_total", `fight="`+fight+`"`) < 2 {
				t.Error("the yields were not counted")
			}
		})
	}
}

// To the webhook each write looks like a change, until the defaulter has had its turn.
func TestARewriterBehindALaterDefaulterRests(t *testing.T) {
	kind := install(t, "defaulteds.example.com")
	addWebhook(t, f.Webhook{Name: "z-defaulter", Mutating: true, Kind: kind, Answer: func(admission.Request, *unstructured.Unstructured) admission.Response {
		return admission.Patched("", jsonpatch.NewOperation("add", "/spec/tier", "basic"))
	}})
	for size := range 2 {
		put := f.Write{Method: f.Put}
		if size == 0 {
			put = apply
		}
		stored := exchange(t, put, kind.Object("a", size))
		if f.ID(stored.Unstructured) == "" {
			t.Fatal("a new spec was not stamped")
		}
		for writes := 0; stored.GetAnnotations() != nil; writes++ {
			if stored = exchange(t, f.Write{Method: f.Put}, kind.Object("a", size)); writes > 16 { // Each replica counts both passes.
				t.Fatal("the stamp keeps coming back")
			}
		}
	}
}

func TestAChangeThatIsRetriedIsStillStamped(t *testing.T) {
	kind := install(t, "contendeds.example.com")
	stale := kind.Object("a", 2)
	stale.SetResourceVersion(send(t, apply, kind.Object("a", 0)).GetResourceVersion())
	before := f.ID(send(t, apply, kind.Object("a", 1)))
	for range 10 {
		if err := cluster.Client.Update(t.Context(), stale.DeepCopy()); !apierrors.IsConflict(err) {
			t.Fatal(err)
		}
	}
	if id := f.ID(send(t, f.Write{Method: f.Put}, kind.Object("a", 2))); id == "" || id == before {
		t.Errorf("the ID %s became %q", before, id)
	}
}

func TestWhatOnlyLooksLikeAFightIsStamped(t *testing.T) {
	kind := install(t, "busies.example.com")
	generated := kind.Object("", 1)
	generated.SetGenerateName("job-")
	for i := range 10 {
		dryRun, named := send(t, f.Write{Method: f.Create, DryRun: true}, kind.Object("a", 1)), send(t, f.Write{Method: f.Create}, generated)
		if f.ID(dryRun) == "" || f.ID(named) == "" {
			t.Fatalf("create %d was not stamped", i)
		}
	}
	id := f.ID(send(t, f.Write{Method: f.Create}, kind.Object("a", 1)))
	for range 10 {
		if err := (f.Write{Method: f.Create}).Send(cluster, kind.Object("a", 1)).Err; !apierrors.IsAlreadyExists(err) {
			t.Fatal(err)
		}
	}
	if replaced := send(t, f.Write{Method: f.Put}, kind.Object("a", 1)); id == "" || f.ID(replaced) != id {
		t.Errorf("after creates that failed, the ID %q became %q", id, f.ID(replaced))
	}
}

func TestAWriterAtAHundredChangesASecondGetsAnIDForEach(t *testing.T) {
	kind := install(t, "fasts.example.com")
	const changes = 300
	ids, pace := map[string]bool{}, time.NewTicker(10*time.Millisecond)
	defer pace.Stop()
	for i := range changes {
		<-pace.C
		ids[f.ID(send(t, apply, kind.Object("a", i%2)))] = true
	}
	if len(ids) != changes || ids[""] {
		t.Errorf("%d IDs for %d changes", len(ids), changes)
	}
}

func TestFlaggersWritesAreLeftAlone(t *testing.T) {
	kind := install(t, "virtualservices.networking.istio.io")
	bed.Must(t, apply.Send(cluster, kind.Object("shop", 1)).Err)
	for size := range 2 {
		if reply := exchange(t, f.Write{Method: f.Put, User: "system:serviceaccount:istio-system:flagger"}, kind.Object("shop", size+1)); reply.GetAnnotations() != nil {
			t.Errorf("got %v", reply.GetAnnotations())
		}
	}
}

func TestAReplicatorBehindALaterDefaulterHasItsWay(t *testing.T) {
	kind := install(t, "replicateds.example.com")
	addWebhook(t, f.Webhook{Name: "z-replica-defaulter", Mutating: true, Kind: kind, Answer: func(admission.Request, *unstructured.Unstructured) admission.Response {
		return admission.Patched("", jsonpatch.NewOperation("add", "/spec/tier", "basic"))
	}})
	for size, method := range []f.Method{f.Create, f.Put} {
		wanted := f.Annotated(kind.Object("a", size), f.IDKey, fmt.Sprint("source-", size), f.StampedForKey, "7/0")
		stored := exchange(t, f.Write{Method: method}, wanted)
		for writes := 0; !maps.Equal(stored.GetAnnotations(), wanted.GetAnnotations()); writes++ {
			if stored = exchange(t, f.Write{Method: f.Put}, wanted); writes > 16 { // Each replica counts both passes.
				t.Fatalf("the copy keeps getting %v", stored.GetAnnotations())
			}
		}
	}
}
