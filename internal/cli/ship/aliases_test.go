package ship

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhichObjectsMayHaveLostTheirAnnotations(t *testing.T) {
	const helms = "postrenderer.helm.sh/postrender-filename: a.yaml"
	for metadata, want := range map[string]bool{
		"{labels: &l {a: b}, annotations: {" + helms + "}}":       true,
		"{labels: &l {a: b}, annotations: {c: d, " + helms + "}}": false,
		"{labels: {a: b}, annotations: {" + helms + "}}":          false,
	} {
		if got := mayHaveLostAnnotations([]byte("apiVersion: v1\nkind: ConfigMap\nmetadata: " + metadata)); got != want {
			t.Errorf("%s: got %t", metadata, got)
		}
	}
}

func TestOnlyAnnotationsThatAreAnAliasAreRefused(t *testing.T) {
	for metadata, want := range map[string]string{
		"{name: a, labels: &l {a: b}, annotations: *l}":       "of ConfigMap a, because they are an alias: write annotations: {<<: *l}",
		"{name: a, labels: &l {a: b}, annotations: {<<: *l}}": "<nil>",
		"{name: a, annotations: &l {a: b}, labels: *l}":       "<nil>",
		"null": "<nil>",
	} {
		got := fmt.Sprint(refuseAliasedAnnotations([]byte("kind: [\n---\napiVersion: v1\nkind: ConfigMap\nmetadata: " + metadata)))
		if !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %s", metadata, got)
		}
	}
}
