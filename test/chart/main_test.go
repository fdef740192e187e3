// Package chart tests what the chart renders, and what happens to a cluster's writes when genstamp is installed,
// changed or down. A test that needs a cluster starts its own.
package chart

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// ownGroup is the one that a bed installs with.
const ownGroup = "example.com"

var apply, merge = f.Write{Method: f.Apply}, f.Write{Method: f.Merge}

func send(t *testing.T, b *bed.Bed, w f.Write, manifest *unstructured.Unstructured) f.Reply {
	t.Helper()
	reply := w.Send(b, manifest)
	bed.Must(t, reply.Err)
	return reply
}

func get(t *testing.T, b *bed.Bed, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	stored := object.DeepCopy()
	bed.Eventually(t, func() error { return b.Client.Get(t.Context(), client.ObjectKeyFromObject(object), stored) })
	return stored
}

// install installs the chart after the CRDs, and waits until the API server calls it for them.
func install(t *testing.T, b *bed.Bed, values string) {
	t.Helper()
	bed.Must(t, b.Install(values))
	bed.Must(t, f.AwaitStamp(b, widgets.Object("probe", 1)))
}
