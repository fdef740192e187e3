package webhook

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

func TestAClientThatCreatesFirstIsToldThatTheCRDExists(t *testing.T) {
	t.Parallel()
	create := f.Write{Method: f.Create}
	if err := create.Send(cluster, preinstalled.CRD(f.Missing)).Err; !apierrors.IsAlreadyExists(err) || apierrors.IsConflict(err) {
		t.Fatalf("got %v", err)
	}
	chart := t.TempDir()
	bed.Must(t, bed.WriteFiles(chart, map[string][]byte{"Chart.yaml": []byte("{apiVersion: v2, name: legacy, version: 1.0.0}")}))
	bed.Must(t, bed.WriteFiles(chart+"/crds", map[string][]byte{"crd.yaml": []byte("---\n" + f.YAML(preinstalled.CRD(f.Missing)))}))
	bed.Must(t, cluster.Helm("", append([]string{"install", "legacy", chart}, bed.InHelm4("--server-side=false")...)...).Err())

	bed.Must(t, cluster.Kubectl("", "delete", "crd", string(preinstalled)).Err())
	bed.Eventually(t, func() error {
		err := create.Send(cluster, preinstalled.CRD(f.Missing)).Err
		if err == nil {
			t.Fatal("the CRD was admitted after its deletion")
		} else if apierrors.IsForbidden(err) {
			return nil
		}
		return err
	})
}

func TestOpenShiftsOwnCRDsAreAdmitted(t *testing.T) {
	t.Parallel()
	send(t, f.Write{Method: f.Create}, f.Kind("ingresses.config.openshift.io").CRD(f.Missing))
}

func TestARolloutUndoGetsANewID(t *testing.T) {
	t.Parallel()
	deployment, ids := f.Workload("Deployment", "undone", "replicas: 0"), map[string]bool{}
	send(t, apply, deployment)
	for _, command := range []string{
		"annotate deployment/undone genstamp.io/redeploy=first", "set image deployment/undone app=second",
		"annotate deployment/undone genstamp.io/redeploy=second --overwrite", "rollout undo deployment/undone", "rollout undo deployment/undone",
	} {
		bed.Must(t, cluster.Kubectl("", strings.Fields(command)...).Err())
		stored, err := f.AwaitObserved(cluster, deployment)
		if bed.Must(t, err); ids[f.ID(stored)] {
			t.Errorf("%s gave the ID %q again", command, f.ID(stored))
		}
		ids[f.ID(stored)] = true
	}
}

// The API server makes room by dropping managedFields, so those are left out of the search too.
func TestAnObjectThatJustFitsInEtcdIsStored(t *testing.T) {
	kind := install(t, "larges.example.com")
	create := func(namespace string, size int) f.Reply {
		object := kind.Object("a", 1)
		object.SetNamespace(namespace)
		bed.Must(t, unstructured.SetNestedField(object.Object, strings.Repeat("x", size), "spec", "data"))
		reply := f.Write{Method: f.Create}.Send(cluster, object)
		if reply.Err == nil {
			bed.Must(t, cluster.Client.Delete(t.Context(), object))
		}
		return reply
	}
	// Nothing is stamped in kube-system, and its name is the longer.
	fits, tooLarge := 1536<<10-2048, 1536<<10
	for tooLarge-fits > 16 {
		if middle := (fits + tooLarge) / 2; create("kube-system", middle).Err == nil {
			fits = middle
		} else {
			tooLarge = middle
		}
	}
	reply := create("default", fits)
	if bed.Must(t, reply.Err); f.ID(reply.Unstructured) != "" || len(reply.Warnings) != 1 || !strings.Contains(reply.Warnings[0], "etcd") {
		t.Errorf("got ID %q with warnings %q", f.ID(reply.Unstructured), reply.Warnings)
	}
	if reply = create("default", fits-10<<10); reply.Err != nil || f.ID(reply.Unstructured) == "" {
		t.Errorf("an object with room was not stamped: %v", reply.Err)
	}
}
