package fix

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/diff"
	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"
	kubectlyaml "sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/manifest"
)

func atDefaultLevels(crd *object.CRD) (findings []crdpolicy.Violation) {
	for _, version := range crd.Versions {
		for _, finding := range crdpolicy.Check(version) {
			if finding.Rule.Default != crdpolicy.Off {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

func fixed(ctx context.Context, text []byte, selected Selector) ([]byte, []Change) {
	return Text(ctx, &manifest.File{Text: text}, selected)
}

const head = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.b.c}\nspec:\n  versions:\n"

// Each file of testdata is a manifest in which + marks the lines that a fix adds, and - those it replaces.
func TestEdits(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.patch")
	if err != nil || len(paths) == 0 {
		t.Fatal(paths, err)
	}
	for _, path := range paths {
		marked, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var before, after string
		for line := range strings.Lines(string(marked)) {
			text := strings.TrimPrefix(line, strings.TrimSuffix(line[:1], "\n"))
			if line[0] != '+' {
				before += text
			}
			if line[0] != '-' {
				after += text
			}
		}
		for form, save := range map[string]func(string) string{
			"LF":              func(text string) string { return text },
			"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
			"twice":           func(text string) string { return text + "---\n# ü\n---\n" + text },
		} {
			t.Run(filepath.Base(path)+"/"+form, func(t *testing.T) {
				got, _ := fixed(t.Context(), []byte(save(before)), atDefaultLevels)
				if patch := diff.Diff("want", []byte(save(after)), "got", got); patch != nil {
					t.Fatalf("%s", patch)
				}
				if _, changes := fixed(t.Context(), got, atDefaultLevels); len(changes) > 0 {
					t.Errorf("a second fix finds %+v", changes)
				}
			})
		}
	}
}

func TestRefusals(t *testing.T) {
	const on = "subresources: {status: {}}, "
	version := func(subresources, root string) string {
		return head + "  - {name: v1, " + subresources + "schema: {openAPIV3Schema: {" + root + "}}}\n"
	}
	const good = "properties: {status: {properties: {observedGeneration: {type: integer}}}}"
	for text, want := range map[string]string{
		version(on, "properties: {status: {properties: {observedGeneration: {type: string}}}}"):   "a declared type is never changed",
		version(on, "properties: {status: {type: string}}"):                                       "status is not an object",
		version(on, "properties: {status: }"):                                                     "status has an empty schema",
		version(on, "properties: {status: {type: object, additionalProperties: {type: string}}}"): "status has additionalProperties",
		version(on, "properties: {spec: &shared {type: object}, status: *shared}"):                "shared anchor",
		version("", good+", oneOf: [{required: [spec]}]"):                                         "the root of the schema has oneOf",
		version("", good+", required: [status]"):                                                  "status is required",
		head + "  - name: v1\n":                                                                   "no schema",
	} {
		got, changes := fixed(t.Context(), []byte(text), atDefaultLevels)
		if string(got) != text || len(changes) != 1 || changes[0].Refusal == nil || !strings.Contains(changes[0].Refusal.Error(), want) {
			t.Errorf("%s\nbecame\n%s\nwith %+v, want a refusal with %q", text, got, changes, want)
		}
	}
}

func TestANewRuleIsFixedOnlyByWhatItAdds(t *testing.T) {
	const before = head + "  - name: v1\n    schema: {openAPIV3Schema: {type: object}}\n    served: true\n"
	for name, c := range map[string]struct{ adds, want, refusal string }{
		"no fix":           {"", before, "it has no automatic fix"},
		"the key is taken": {"served: false", before, "it has no automatic fix"},
		"a list":           {"selectableFields: [{jsonPath: .a}]", strings.Replace(before, "    served", "    selectableFields: [{\"jsonPath\":\".a\"}]\n    served", 1), "<nil>"},
		"text in a schema": {"schema: {openAPIV3Schema: {title: 'a: b'}}", strings.Replace(before, "{type", `{title: "a: b", type`, 1), "<nil>"},
	} {
		rule := &crdpolicy.Rule{ID: "new"}
		if c.adds != "" {
			rule.Adds = []crdpolicy.Addition{{Name: "it", YAML: c.adds}}
		}
		got, changes := fixed(t.Context(), []byte(before), func(*object.CRD) []crdpolicy.Violation { return []crdpolicy.Violation{{Version: "v1", Rule: rule}} })
		if string(got) != c.want || len(changes) != 1 || fmt.Sprint(changes[0].Refusal) != c.refusal || (len(changes[0].Added) > 0) != (c.want != before) {
			t.Errorf("%s: got %+v and\n%s", name, changes, got)
		}
	}
}

// oneLineList is a List as `jq -c` prints it. Characters of several bytes set columns and offsets apart.
func oneLineList(crds int) []byte {
	const crd = `{"apiVersion":"apiextensions.k8s.io/v1","kind":"CustomResourceDefinition","metadata":{"name":"a.b.c"},` +
		`"spec":{"versions":[{"name":"v1","schema":{"openAPIV3Schema":{"description":"Größe 大","type":"object"}}}]}}`
	return []byte(`{"kind":"List","items":[` + strings.Repeat(crd+",", crds-1) + crd + "]}")
}

func TestALongOneLineListIsFixed(t *testing.T) {
	const crds = 3000
	got, _ := fixed(t.Context(), oneLineList(crds), atDefaultLevels)
	if _, left := fixed(t.Context(), got, atDefaultLevels); !json.Valid(got) || len(left) > 0 || bytes.Count(got, []byte("observedGeneration")) != crds {
		t.Errorf("%d findings are left in %.500s", len(left), got)
	}
}

// BenchmarkOneLineList fails if ten times the CRDs cost over three times as much each.
func BenchmarkOneLineList(b *testing.B) {
	spent := map[int]time.Duration{}
	for b.Loop() {
		for _, crds := range []int{500, 5000} {
			list, start := oneLineList(crds), time.Now()
			fixed(b.Context(), list, atDefaultLevels)
			spent[crds] += time.Since(start) / time.Duration(crds)
		}
	}
	growth := float64(spent[5000]) / float64(spent[500])
	if b.ReportMetric(growth, "growth-per-CRD"); growth > 3 {
		b.Errorf("each CRD costs %.1f times as much in the longer list", growth)
	}
}

func TestAFileWithABrokenDocumentIsLeftAlone(t *testing.T) {
	text := head + "  - {name: v1, schema: {openAPIV3Schema: {type: object}}}\n---\n{{- end }}\n"
	if got, changes := fixed(t.Context(), []byte(text), atDefaultLevels); string(got) != text || changes != nil {
		t.Errorf("got %s, %+v", got, changes)
	}
}

func TestLayoutDoesNotChangeWhatAFixMeans(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	roots := []string{
		`{type: object}`,
		`{type: object, description: "a\n# b\n\n", properties: {spec: {type: object, description: "ü\n"}}}`,
		`{type: object, x-kubernetes-preserve-unknown-fields: true, required: [spec]}`,
		`{properties: {status: {type: object, description: "- a\n"}}}`,
		`{properties: {status: {properties: {a: {enum: [x, z]}, phase: {description: "p\n\n"}}}}}`,
	}
	rapid.Check(t, func(t *rapid.T) {
		plain := head
		for _, name := range []string{"v1", "v2"} {
			subresources := rapid.SampledFrom([]string{"", "subresources: {}, ", "subresources: {scale: {a: b}}, ", "subresources: {status: null}, "})
			plain += "  - {name: " + name + ", " + subresources.Draw(t, "subresources") +
				"schema: {openAPIV3Schema: " + rapid.SampledFrom(roots).Draw(t, "root") + "}}\n"
		}
		text := layOut(t, plain)
		got, _ := fixed(t.Context(), text, atDefaultLevels)
		want, _ := fixed(t.Context(), []byte(plain), atDefaultLevels)
		if _, left := fixed(t.Context(), got, atDefaultLevels); len(left) > 0 || !reflect.DeepEqual(asKubectlReads(t, got), asKubectlReads(t, want)) {
			t.Fatalf("%s\nbecame\n%s\nleaving %+v", text, got, left)
		}
	})
}

// layOut writes the same value with its keys in any order, in any mix of styles.
func layOut(t *rapid.T, plain string) []byte {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(plain), &document); err != nil {
		t.Fatal(err)
	}
	var restyle func(*yaml.Node)
	restyle = func(node *yaml.Node) {
		node.Style = rapid.SampledFrom([]yaml.Style{0, 0, 0, 0, 0, 0, 0, yaml.FlowStyle}).Draw(t, "style")
		if node.Kind == yaml.MappingNode && len(node.Content) > 0 {
			turn := 2 * rapid.IntRange(0, len(node.Content)/2-1).Draw(t, "first key")
			node.Content = append(node.Content[turn:], node.Content[:turn]...)
		}
		for _, child := range node.Content {
			restyle(child)
		}
	}
	restyle(document.Content[0])
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(rapid.IntRange(2, 4).Draw(t, "indent"))
	if rapid.Bool().Draw(t, "compact lists") {
		encoder.CompactSeqIndent()
	}
	if err := encoder.Encode(&document); err != nil {
		t.Fatal(err)
	}
	return text.Bytes()
}

func asKubectlReads(t *rapid.T, text []byte) (value map[string]json.RawMessage) {
	if err := kubectlyaml.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	return value
}
