package kube

import (
	"testing"

	"genstamp.io/genstamp/internal/core/object"
)

func TestAnOpenAPIDocumentIsFetchedAgainOnlyForAKindThatItLacks(t *testing.T) {
	const (
		paths  = `"paths": {"/apis/example.com/v1/widgets/{name}/status": {"get": {}}}`
		widget = `"com.example.v1.Widget": {"properties": {"status": {"properties": {"observedGeneration": {}}}}}`
		others = `"com.example.v1.Note": {"type": "object"}, "odd": {"properties": []}`
	)
	client := scripted(t,
		exchange{body: `{` + paths + `, "components": {"schemas": {` + others + `}}}`},
		exchange{body: `{` + paths + `, "components": {"schemas": {` + others + `, ` + widget + `}}}`})
	note := object.Kind{Group: "example.com", Version: "v1", Plural: "notes", Kind: "Note"}
	plain := object.Schema{Known: true, Published: true, NoStatus: true, NoSubresource: true}
	for i, c := range []struct {
		kind object.Kind
		want object.Schema
	}{{note, plain}, {widgets.Kind, object.Schema{}}, {widgets.Kind, object.Schema{Known: true, Published: true, Declared: true}}, {note, plain}} {
		if got := client.PublishedSchema(t.Context(), c.kind); got != c.want {
			t.Errorf("call %d: got %+v, want %+v", i, got, c.want)
		}
	}
}
