package bench

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// keyedSpec merges each part by its name, as a pod's containers are. managedFields then name every field of every part.
const keyedSpec = `{type: object, properties: {size: {type: integer}, parts: {
  type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name],
  items: {type: object, required: [name], x-kubernetes-preserve-unknown-fields: true, properties: {name: {type: string}}}}}}`

// fullHistory lists as many deployments as the chart keeps.
var fullHistory = "[" + strings.Join(slices.Repeat([]string{
	`{"id":"3b1f2c9e-6d54-5a07-9c1e-2f8a7b6c5d4e","generation":7,"deployedBy":"system:serviceaccount:ci:deployer"}`,
}, 5), ",") + "]"

// store makes jobs of objects that a real API server has stored, so that they have its managedFields.
type store struct {
	*testing.B
	cluster *bed.Bed
}

func newStore(b *testing.B, cluster *bed.Bed) store {
	s, crd := store{b, cluster}, widgets.CRD(f.WithConditions)
	version := crd.Object["spec"].(map[string]any)["versions"].([]any)[0].(map[string]any)
	spec := f.Parse("{kind: Schema, spec: " + keyedSpec + "}").Object["spec"]
	bed.Must(b, unstructured.SetNestedField(version, spec, "schema", "openAPIV3Schema", "properties", "spec"))
	s.apply(crd)
	return s
}

func (s store) apply(manifest *unstructured.Unstructured) *unstructured.Unstructured {
	var reply f.Reply
	bed.Eventually(s, func() error { // A new kind is served a moment late.
		reply = f.Write{Method: f.Apply, FieldManager: "helm"}.Send(s.cluster, manifest)
		return reply.Err
	})
	if len(reply.GetManagedFields()) == 0 {
		s.Fatalf("%s has no managedFields", reply.GetName())
	}
	return reply.Unstructured
}

// stampJob changes the spec of an object that Helm applied from a manifest of this size, and a controller reported on.
func (s store) stampJob(bytes int) job {
	manifest := func(revision int) *unstructured.Unstructured {
		object := widget(bytes, revision)
		object.SetName(fmt.Sprint("shop-", bytes))
		object.SetUID("")
		object.SetGeneration(0)
		object.SetAnnotations(nil)
		return object
	}
	stamped := func(object *unstructured.Unstructured) *unstructured.Unstructured {
		object.SetGeneration(7) // A review's new object still has the old one's.
		object.SetAnnotations(widget(0, 0).GetAnnotations())
		return f.Annotated(object, f.HistoryKey, fullHistory)
	}
	old := s.apply(manifest(1))
	bed.Must(s, f.ReportReady(s.Context(), s.cluster.Client, old))
	body := review(stamped(s.apply(manifest(2))), stamped(old))
	return job{name: fmt.Sprintf("stamp, %d KB manifest", bytes/1000), body: body, answer: patched}
}

// validateJob edits the description of a CRD.
func (s store) validateJob(name string, kind f.Kind, bytes int, version f.Version) job {
	old := s.apply(largeCRD(kind, bytes, version))
	return job{name, true, review(s.apply(largeCRD(kind, bytes, version.Edited())), old), allowed}
}
