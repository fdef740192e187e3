// Package owngroups runs the README's install beside software that the catalogue does not know.
package owngroups

import (
	"errors"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

const (
	ownGroup         = "ours.example"
	widgets   f.Kind = "widgets.shop.ours.example"
	ownGroups        = "ownGroups: [" + ownGroup + "]"
)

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
	bed.Eventually(t, func() error {
		reply := f.Write{Method: f.Create, DryRun: true}.Send(b, widgets.Object("probe", 1))
		if reply.Err == nil && f.ID(reply.Unstructured) == "" {
			return errors.New("a widget is not stamped yet")
		}
		return reply.Err
	})
}

// expect checks a command's exit code, and that it says each of the phrases.
func expect(t *testing.T, result bed.Result, exitCode int, phrases ...string) {
	t.Helper()
	for _, phrase := range append(phrases, "") {
		if result.ExitCode != exitCode || !strings.Contains(result.Stdout+result.Stderr, phrase) {
			t.Fatalf("want exit %d and %q: %+v", exitCode, phrase, result)
		}
	}
}
