package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

const (
	broker   fixture.Kind = "brokers.mirror.example" // mirrored into its spec, where the storage is frozen
	database fixture.Kind = "databases.bare.example" // owns a Pod that has its annotation
	taskRun  fixture.Kind = "taskruns.tekton.dev"    // so does this, and the catalogue knows that it is harmless
	queue    fixture.Kind = "queues.copier.example"  // a copier whose policy comes when it is stamped
	safe     fixture.Kind = "safes.policy.example"   // only listed annotations
	network  fixture.Kind = "networks.ours.example"
)

// A cluster goes from no genstamp to every group, then to its own, and back to none. Each step needs those before it.
func TestOwnGroupsAndLeftovers(t *testing.T) {
	s := &story{Bed: bed.New(t, bed.Options{})}
	s.plantForeignOperators(t)
	s.run(t, []step{
		{"before the install it finds a mirror and a copier to bare Pods", s.findsQuietCopiers},
		{"under every group it finds every object that the stamp has locked", s.findsLocks},
		{"under its own group only the locks are left", s.underOwnGroups},
		{"it finds a deployment-id that is copied", s.findsCopiedDeploymentID},
		{"after an uninstall its commands free the rest", s.afterUninstall},
	})
}

func withStorage(name string, size int) *unstructured.Unstructured {
	object := broker.Object(name, size)
	_ = unstructured.SetNestedField(object.Object, "data", "spec", "persistent", "name") // The path holds only maps.
	return object
}

func (s *story) plantForeignOperators(t *testing.T) {
	for _, kind := range []fixture.Kind{broker, database, taskRun, queue, safe, lenient, network} {
		bed.Must(t, kind.Install(s.Bed, fixture.Good))
	}
	addMirror(t, s.Bed, broker)
	for i := range 12 { // More than doctor samples, and they sort before those with storage.
		s.create(t, broker.Object(fmt.Sprint("in-memory-", i), 1))
	}
	for _, kind := range []fixture.Kind{database, taskRun} {
		owner := s.create(t, fromHelm(kind, "default", 1))
		bed.Must(t, s.Client.Create(t.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{
				Namespace: "default", Name: kind.Resource().Resource, Annotations: owner.GetAnnotations(),
				OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, kind.GVK())},
			},
			Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "app", Image: "app"}}},
		}))
	}
	bed.Must(t, runCopier(t.Context(), s.Bed, queue))
	s.create(t, fromHelm(safe, "default", 1))
	addPolicy(t, s.Bed, safe, allowing(), "{}", fixture.Annotated(safe.Object("one", 1), "other", "x"))
	s.create(t, lenient.Object("one", 1))
	addWebhook(t, s.Bed, lenient, allowAll)
	s.create(t, network.Object("by-hand", 1))
}

func (s *story) findsQuietCopiers(t *testing.T) {
	examine(t, s.Bed, 0, "--own-groups=ours.example").finds(t)
	r := examine(t, s.Bed, 1, "--own-groups=*")
	r.finds(t, "Broker copies-annotations", "Database copies-annotations", "Safe refuses-stamp")
	contains(t, r.text, "into its own spec, at /spec/template/annotations", "pod/databases -n default holds "+helmKey)
	contains(t, run(t, s.Bed, 1, "--own-groups=*", "-o", "values"), "\nownGroups: ['*']\n")
}

// lockedObjects returns what the report says of each, by name.
func (r report) lockedObjects(t *testing.T, want ...string) map[string]lockedObject {
	t.Helper()
	byName := map[string]lockedObject{}
	var names []string
	for _, f := range r.Findings {
		for _, o := range f.Locked {
			byName[o.Name], names = o, append(names, o.Name)
		}
	}
	if slices.Sort(names); !slices.Equal(names, want) {
		t.Fatalf("locked are %q, want %q\n%s", names, want, r.text)
	}
	return byName
}

// free runs a command as it was printed, and checks that a write passes only afterwards.
func (s *story) free(t *testing.T, command string, changed *unstructured.Unstructured) {
	t.Helper()
	awaitDenial(t, s.Bed, changed)
	shell := s.Command("sh", "-c", command)
	shell.Env = append(shell.Env, "PATH="+filepath.Dir(bed.Tool("kubectl"))+string(os.PathListSeparator)+os.Getenv("PATH"))
	bed.Must(t, bed.Run(shell).Err())
	bed.Must(t, fixture.Write{Method: fixture.Merge}.Send(s.Bed, changed).Err)
}

func (s *story) findsLocks(t *testing.T) {
	bed.Must(t, s.Install(`{replicas: 1, ownGroups: ["*"]}`))
	for _, name := range []string{"with-disk-a", "with-disk-b"} {
		s.create(t, withStorage(name, 1))
	}
	leaving := withStorage("with-disk-leaving", 1)
	leaving.SetFinalizers([]string{"mirror.example/drain"})
	bed.Must(t, s.Client.Delete(t.Context(), s.create(t, leaving)))
	_, err := fixture.AwaitObserved(s.Bed, s.create(t, queue.Object("copied", 1)))
	bed.Must(t, err)
	addPolicy(t, s.Bed, queue, allowing(fixture.DeploymentIDKey), "{}", queue.Object("copied", 2))

	r := examine(t, s.Bed, 1)
	r.finds(t, "Broker copies-annotations", "Broker refuses-stamp", "Queue copies-annotations", "Queue refuses-stamp",
		"Database copies-annotations", "Safe refuses-stamp", "Router bump-withheld")
	for name, o := range r.lockedObjects(t, "copied", "with-disk-a", "with-disk-b", "with-disk-leaving") {
		if o.AfterValues == (name == "with-disk-leaving") || o.RestartsPods != (name == "copied") {
			t.Errorf("got %+v", o)
		}
	}
}

func (s *story) underOwnGroups(t *testing.T) {
	bed.Must(t, s.Install("replicas: 1\nownGroups: [ours.example]\nmonitor: {enabled: true, apiGroups: [apps, mirror.example, tekton.dev]}\n"))
	r := examine(t, s.Bed, 1)
	r.finds(t, "Broker refuses-stamp", "Queue refuses-stamp")
	if want := []string{"bare.example", "copier.example", "ours.example", "policy.example", "webhook.example"}; !slices.Equal(r.UnmonitoredGroups, want) {
		t.Errorf("the monitor does not cover %q, want %q", r.UnmonitoredGroups, want)
	}
	if strings.Contains(r.text, `"afterValues": true`) || strings.Contains(fmt.Sprint(r.Unchecked), ".example") {
		t.Errorf("a kind that is left as sent is taken for a stamped one:\n%s", r.text)
	}
	locked := r.lockedObjects(t, "copied", "with-disk-a", "with-disk-b", "with-disk-leaving")
	contains(t, run(t, s.Bed, 1), "monitor.apiGroups: bare.example, ", "restarts pods, so choose your time:\n      "+locked["copied"].Command+"\n")

	values := run(t, s.Bed, 1, "-o", "values")
	contains(t, values, "\nownGroups: [ours.example]\n")
	if strings.Contains(values, "overrides:") {
		t.Errorf("the values repeat what ownGroups sets:\n%s", values)
	}

	s.free(t, locked["with-disk-a"].Command, withStorage("with-disk-a", 2))
	s.free(t, locked["copied"].Command, queue.Object("copied", 2))
}

func (s *story) findsCopiedDeploymentID(t *testing.T) {
	for _, kind := range []fixture.Kind{queue, lenient} {
		s.create(t, fixture.Annotated(kind.Object("tagged", 1), fixture.DeploymentIDKey, "run-1"))
	}
	_, err := fixture.AwaitObserved(s.Bed, queue.Object("tagged", 1))
	bed.Must(t, err)
	r := examine(t, s.Bed, 1)
	r.finds(t, "Broker refuses-stamp", "Queue copies-deployment-id", "Router bump-withheld")
	contains(t, r.text, "`genstamp tag`")
}

func (s *story) afterUninstall(t *testing.T) {
	bed.Must(t, s.Helm("", "uninstall", bed.Release).Err())
	locked := examine(t, s.Bed, 1, "--kubeconfig", s.Kubeconfig).lockedObjects(t, "with-disk-b", "with-disk-leaving")
	contains(t, locked["with-disk-b"].Command, "--kubeconfig="+s.Kubeconfig)
	s.free(t, locked["with-disk-b"].Command, withStorage("with-disk-b", 2))
	s.free(t, locked["with-disk-leaving"].Command, withStorage("with-disk-leaving", 2))
	examine(t, s.Bed, 1).lockedObjects(t)
}
