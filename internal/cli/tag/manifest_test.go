package tag

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	kubectlyaml "sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/pkg/config"
)

const head = "apiVersion: apps/v1\nkind: Deployment\n"

// In each manifest, «this» is what tag adds and ‹this› what it removes. ID stands for the annotation's key.
var marked = map[string]string{
	"no annotations":   head + "metadata:\n  «annotations:\n    ID: \"r1\"\n  »name: a # ü\n",
	"others":           head + "metadata:\n    annotations:\n        z: b\n        a: |\n          text«\n        ID: \"r1\"»\n# end\nspec: {}\n",
	"kept blank lines": head + "metadata:\n  annotations:\n    «ID: \"r1\"\n    »a: |+\n      text\n\nspec: {}\n",
	"empty":            head + "metadata:\n  annotations: {«ID: \"r1\"»}\n",
	"no value":         head + "metadata:\n  annotations:« {\"ID\":\"r1\"}» # none\n  name: a\n",
	"null":             head + "metadata: {annotations: ‹null›«{\"ID\":\"r1\"}»}\n",
	"flow":             head + "metadata: {«annotations: {ID: \"r1\"}, »name: a}\n",
	"JSON":             `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{«"annotations": {"ID": "r1"}, »"name":"a"}}` + "\n",
	"the same ID":      head + "metadata: {annotations: {ID: r1}}\n",
	"plain ID":         head + "metadata:\n  annotations:\n    ID: ‹an old\n      one›«\"r1\"» # why\n",
	"quoted ID":        head + "metadata: {annotations: {ID: ‹'it''s'›«\"r1\"», a: b}}\n",
	"escaped ID":       head + "metadata: {annotations: {ID: ‹!!str \"a\\\"b\"›«\"r1\"»}}\n",
	"folded ID":        head + "metadata:\n  annotations:\n    ID: ‹>-\n      old›«\"r1\"»\n    z: b\n",
	"repeated key":     head + "metadata:\n  annotations: {a: b}\n  annotations: {«ID: \"r1\", »c: d}\n",
	"List": "kind: List\nitems:\n- {apiVersion: v1, kind: Secret, metadata: {name: a}}\n" +
		"- {apiVersion: example.com/v1, kind: Widget, metadata: {annotations: {«ID: \"r1\"»}}}\n",
	"typed list": "apiVersion: apps/v1\nkind: DeploymentList\nitems:\n- metadata: {annotations: {«ID: \"r1\"»}}\n",

	"unused anchor": head + "metadata:\n  annotations: &a\n    a: b«\n    ID: \"r1\"»\n",
	"annotations shared with the pod template": head + "metadata:\n  annotations: «\n    <<: »&a\n«  »    a: |\n«  »      text«\n    ID: \"r1\"»\n" +
		"spec: {template: {metadata: {annotations: *a}}}\n",
	"shared in flow style": head + "metadata: {annotations: «{<<: »&a {a: [b], c: '}', # }\n  }«, ID: \"r1\"}»}\nspec: {template: {metadata: {annotations: *a}}}\n",
	"shared and empty":     head + "metadata: {annotations: «{<<: »&a {}«, ID: \"r1\"}»}\nspec: *a\n",
	"alias":                head + "spec: {template: {metadata: {annotations: &a {ID: old}}}}\nmetadata:\n  annotations: «{<<: »*a«, ID: \"r1\"}»\n",
	"shared metadata":      head + "metadata: «\n  <<: »&m\n«  »  name: a«\n  annotations: {\"ID\":\"r1\"}»\nspec: {template: {metadata: *m}}\n",
	"merged annotations":   head + "spec: &m {annotations: {a: b}}\nmetadata:\n  <<: *m«\n  annotations: {\"a\":\"b\",\"ID\":\"r1\"}»\n",
	"merged ID":            head + "spec: &a {ID: old}\nmetadata: {annotations: {<<: *a«, ID: \"r1\"»}}\n",
	"shared ID":            head + "metadata:\n  annotations:\n    «<<:\n      »ID: &id old«\n    ID: \"r1\"»\nspec: {env: *id}\n",
	"ID from an alias":     head + "spec: {env: &id old}\nmetadata: {annotations: {ID: ‹*id›«\"r1\"»}}\n",
	"item merged into the next": "kind: List\nitems:\n- &d {apiVersion: apps/v1, kind: Deployment, metadata: {annotations: {«ID: \"r1\"»}}}\n" +
		"- {<<: *d, metadata: {annotations: {«ID: \"r1\"»}}}\n",
}

func tagged(input []byte, id string, cfg *config.Config) (output []byte, leftOut []string, err error) {
	file, err := manifest.Load(manifest.Stdin, bytes.NewReader(input))
	if err != nil {
		return nil, nil, err
	}
	result, err := Manifest(file, id, cfg.WithOwnGroups([]string{config.EveryGroup}))
	return result.Output, result.LeftOut, err
}

func unmark(text string) (before, after string) {
	text = strings.ReplaceAll(text, "ID", stamp.DeploymentIDKey)
	adding, removing := false, false
	for _, char := range text {
		switch char {
		case '«', '»':
			adding = !adding
		case '‹', '›':
			removing = !removing
		default:
			if !adding {
				before += string(char)
			}
			if !removing {
				after += string(char)
			}
		}
	}
	return before, after
}

func TestEachWayOfSavingAManifestGetsTheSameEdit(t *testing.T) {
	utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for form, save := range map[string]func(string) string{
		"LF":              func(text string) string { return text },
		"CRLF":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":              func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"byte-order mark": func(text string) string { return "\ufeff" + text },
		"UTF-16":          func(text string) string { text, _ = utf16.NewEncoder().String(text); return text },
		"no last newline": func(text string) string { return strings.TrimSuffix(text, "\n") },
		"twice":           func(text string) string { return "---\n" + text + "---\n# ü\n--- # none\n\ufeff" + text + "---\n" },
	} {
		for name, text := range marked {
			before, after := unmark(text)
			for _, input := range []string{before, after} {
				if got, _, err := tagged([]byte(save(input)), "r1", config.Default()); err != nil || string(got) != save(after) {
					t.Errorf("%s, %s: got %v and\n%s\nwant\n%s", name, form, err, got, save(after))
				}
			}
		}
	}
}

func TestEachEntryOfALongListIsTagged(t *testing.T) {
	for _, form := range [][3]string{
		{"apiVersion: apps/v1\r\nitems:\r\n", "- metadata: {annotations: {«ID: \"r1\"»}} # ü\r\n", "kind: DeploymentList\r\n"},
		{`{}{"items":[`, `{"apiVersion":"a.b/v1","kind":"Ü","metadata":{«"annotations": {"ID": "r1"}, »"name":"a"}},`, "{}]}"},
	} {
		before, after := unmark(form[1])
		const entries = 8000
		got, _, err := tagged([]byte(form[0]+strings.Repeat(before, entries)+form[2]), "r1", config.Default())
		if err != nil || string(got) != form[0]+strings.Repeat(after, entries)+form[2] {
			t.Errorf("got %v and %d IDs in %.200s", err, bytes.Count(got, []byte("r1")), got)
		}
	}
}

func TestKubectlReadsOnlyTheIDAsChanged(t *testing.T) {
	for name, text := range marked {
		if before, after := unmark(text); !strings.Contains(text, "List") {
			if err := onlyTheIDDiffers([]byte(before), []byte(after), "r1"); err != nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}

// onlyTheIDDiffers reads both manifests of one object with kubectl's own parser.
func onlyTheIDDiffers(before, after []byte, id string) error {
	var want, got unstructured.Unstructured
	if err := kubectlyaml.Unmarshal(before, &want.Object); err != nil {
		return err
	}
	if err := kubectlyaml.Unmarshal(after, &got.Object); err != nil {
		return err
	}
	if annotations, _, _ := unstructured.NestedFieldNoCopy(want.Object, "metadata", "annotations"); annotations == nil {
		unstructured.RemoveNestedField(want.Object, "metadata", "annotations")
	}
	if err := unstructured.SetNestedField(want.Object, id, idPath...); err != nil || !reflect.DeepEqual(got, want) {
		return fmt.Errorf("got %v, want %v: %w", got, want, err)
	}
	return nil
}

func TestTagChangesNothingElse(t *testing.T) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "2000")); err != nil {
		t.Fatal(err)
	}
	shapes := []string{
		"metadata: {name: a}, spec: {template: {metadata: {annotations: NOTES}}}",
		"metadata: {name: a, annotations: null}",
		"metadata: {name: a, annotations: NOTES}, spec: {template: {metadata: {annotations: NOTES}}}",
		"metadata: {name: a, annotations: &a NOTES}, spec: {template: {metadata: {annotations: *a}}}",
		"metadata: {name: a, annotations: &a NOTES}, spec: {template: {metadata: {annotations: {<<: *a, z: z}}}}",
		"metadata: &m {name: a, annotations: NOTES}, spec: {template: {metadata: *m}}",
		"spec: {template: {metadata: &m {annotations: NOTES}}}, metadata: *m",
		"spec: {template: {metadata: &m {annotations: NOTES}}}, metadata: {name: a, <<: *m}",
		"spec: {template: {metadata: {annotations: &a NOTES}}}, metadata: {annotations: *a}",
	}
	values := rapid.SampledFrom([]string{"b", "yes", "118", "", "ü 大", "a\n# b\n", "a\n\n", " a: b", "}, {", `'"`, "---"})
	rapid.Check(t, func(t *rapid.T) {
		notes := rapid.MapOfN(rapid.SampledFrom([]string{"a", "z", "example.com/x", stamp.DeploymentIDKey}), values, 0, 3).Draw(t, "annotations")
		encoded, _ := json.Marshal(notes)
		shape := strings.ReplaceAll(rapid.SampledFrom(shapes).Draw(t, "shape"), "NOTES", string(encoded))
		before := layOut(t, "{apiVersion: apps/v1, kind: Deployment, "+shape+"}")
		id := rapid.OneOf(rapid.StringMatching(`[ -~]{1,12}`), rapid.SampledFrom([]string{"yes", "118", "null"})).Draw(t, "id")

		after, _, err := tagged(before, id, config.Default())
		if err == nil {
			err = onlyTheIDDiffers(before, after, id)
		}
		if err != nil {
			t.Fatalf("%s\nbecame\n%s\n%v", before, after, err)
		}
		if _, hadID := notes[stamp.DeploymentIDKey]; !hadID && !strings.Contains(shape, "null") && !isSubsequence(before, after) {
			t.Fatalf("%s\nlost a byte in\n%s", before, after)
		}
		if again, _, _ := tagged(after, id, config.Default()); !bytes.Equal(again, after) {
			t.Fatalf("a second run made\n%s\nof\n%s", again, after)
		}
	})
}

// layOut writes the same value in any mix of styles.
func layOut(t *rapid.T, plain string) []byte {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(plain), &document); err != nil {
		t.Fatal(err)
	}
	var restyle func(*yaml.Node)
	restyle = func(node *yaml.Node) {
		if node.Kind == yaml.MappingNode {
			node.Style = rapid.SampledFrom([]yaml.Style{0, 0, 0, yaml.FlowStyle}).Draw(t, "style")
		} else if node.Style != 0 && node.Value != "yes" {
			node.Style = rapid.SampledFrom([]yaml.Style{0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle}).Draw(t, "quotes")
		}
		for _, child := range node.Content {
			restyle(child)
		}
	}
	restyle(document.Content[0])
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(rapid.IntRange(2, 4).Draw(t, "indent"))
	if err := encoder.Encode(&document); err != nil {
		t.Fatal(err)
	}
	return bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte(rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line ending")))
}

func isSubsequence(part, whole []byte) bool {
	for _, b := range whole {
		part = bytes.TrimPrefix(part, []byte{b})
	}
	return len(part) == 0
}

func TestWhichKindsAreTagged(t *testing.T) {
	const crd = "---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec: {group: example.com, names: {kind: Mouse, plural: mice}}\n"
	off := func(pattern string) string { return "{match: ['" + pattern + "'], enabled: false}" }
	on := func(pattern string) string { return "{match: ['" + pattern + "'], enabled: true}" }
	for _, c := range []struct {
		object, overrides, rest string
		tagged                  bool
	}{
		{object: "apps/v1 StatefulSet", tagged: true},
		{object: "batch/v1 Job", tagged: true},
		{object: "example.com/v1 Widget", tagged: true},
		{object: "example.com/v1 AllowList", tagged: true},
		{object: "gateway.networking.k8s.io/v1 HTTPRoute", tagged: true},
		{object: "v1 ConfigMap"},
		{object: "v1 ConfigMap", overrides: on("*")},
		{object: "v1 ConfigMap", overrides: on("configmaps"), tagged: true},
		{object: "apps/v1 Deployment", overrides: off("deployments.apps")},
		{object: "gateway.networking.k8s.io/v1 Gateway"},
		{object: "gateway.networking.k8s.io/v1 Gateway", overrides: on("gateways.*"), tagged: true},
		{object: "redis.redis.opstreelabs.in/v1beta2 Redis"},
		{object: "example.com/v1 Policy", overrides: off("*ies.example.com")},
		{object: "example.com/v1 SearchIndex", overrides: off("searchindices.example.com")},
		{object: "example.com/v1 Widget", overrides: off("widgetsets.example.com"), tagged: true},
		{object: "example.com/v1 Redis", overrides: on("redis.example.com") + ", " + off("*"), tagged: true},
		{object: "example.com/v1 Mouse", overrides: off("mice.example.com"), rest: crd},
	} {
		cfg, err := config.Parse([]byte("stamp: {overrides: [" + c.overrides + "]}"))
		if err != nil {
			t.Fatal(err)
		}
		apiVersion, kind, _ := strings.Cut(c.object, " ")
		got, _, err := tagged(fmt.Appendf(nil, "apiVersion: %s\nkind: %s\nmetadata: {name: a}\n%s", apiVersion, kind, c.rest), "r1", cfg)
		if err != nil || bytes.Contains(got, []byte(stamp.DeploymentIDKey)) != c.tagged {
			t.Errorf("%+v: got %v and\n%s", c, err, got)
		}
	}
}

// A manifest names kinds, so each plural in the catalogue must be one that some kind leads to.
func TestTheCataloguesKindsAreLeftOut(t *testing.T) {
	for _, fact := range catalogue.HarmedByAnnotations.Facts() {
		for _, resource := range fact.Kinds {
			plural, group, _ := strings.Cut(strings.ReplaceAll(resource, "*", "things"), ".")
			input := fmt.Appendf(nil, "{apiVersion: %s/v1, kind: %s}", group, strings.TrimSuffix(plural, "s"))
			got, leftOut, err := tagged(input, "r1", config.Default())
			if err != nil || !bytes.Equal(got, input) || !slices.Equal(leftOut, []string{plural + "." + group}) {
				t.Errorf("%s: got %s, %v, %v", resource, got, leftOut, err)
			}
		}
	}
}

func TestInputThatCannotBeReadNamesItsLineAndCause(t *testing.T) {
	const good = head + "metadata: {name: a}\n---\n"
	for bad, want := range map[string]string{
		"a: b: c":                             ":5: not valid YAML",
		"name: {{ .Release.Name }}":           ":5: this is a Helm template",
		"Error: no such chart":                ":5: this is not a Kubernetes object",
		head + "metadata: {annotations: [a]}": ":7: metadata.annotations must hold keys with values",
		head + head:                           ":8: a second kind in one document",
		"# Gr\xf6\xdfe":                       ": some of its bytes are not UTF-8",
		"a: " + strings.Repeat("[", 100_000):  ":5: nested deeper than the limit",
		"- &l [{apiVersion: a.b/v1, kind: C}]\n- {apiVersion: v1, kind: Secret, data: *l}": ":5: the ID cannot be set here without changing something else",
	} {
		if got, _, err := tagged([]byte(good+bad), "r1", config.Default()); got != nil || err == nil || !strings.HasPrefix(err.Error(), manifest.StdinName+want) {
			t.Errorf("%.60s: got %q and %v, want %s", bad, got, err, want)
		}
	}
}
