package yamltree

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	kubectlyaml "sigs.k8s.io/yaml"
)

func parse(t *testing.T, text string) *yaml.Node {
	t.Helper()
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document.Content[0]
}

func TestJSONIsWhatKubectlSends(t *testing.T) {
	for name, text := range map[string]string{
		"booleans":          "a: [yes, No, ON, off, y, N, true, False, yEs, 'yes', \"on\", !!str no, !!bool yes]",
		"nulls":             "{a: ~, b: null, c: , d: 'null', e: Null}",
		"numbers":           "a: [1, -1, +2, 0x1f, 017, 1_000, 1e3, 1.50, .5, 0b11, '1', 18446744073709551615, 1:30]",
		"dates":             "a: [2027-06-30, 2027-06-30T10:00:00Z]",
		"keys":              "{on: 1, n: 2, 3: 3, 'yes': 4}",
		"text":              "a: |\n  x \"y\"\n  \\z\nb: \"\\e\\u2028\"\nc: >-\n  yes\n",
		"repeated key":      "a: {x: 1}\nb: 2\na: {z: 2}",
		"alias":             "a: &x {b: &t yes}\nc: *x\nd: [*t]",
		"merge then key":    "a: &x {b: 1, c: 1}\nd: {<<: *x, b: 2}",
		"key then merge":    "a: &x {b: 1, c: 1}\nd: {b: 2, <<: *x}",
		"merge of several":  "a: &x {b: 1}\nc: &z {b: 2, e: 2}\nd: {<<: [*x, *z]}",
		"quoted merge key":  "a: {'<<': 1}",
		"merge of a merge":  "a: &x {b: 1}\nc: &z {<<: *x}\nd: {<<: *z}",
		"empty collections": "a: {}\nb: []",
	} {
		t.Run(name, func(t *testing.T) {
			root := parse(t, text)
			if _, err := Validate(root); err != nil {
				t.Fatal(err)
			}
			var got, want any
			sent, err := kubectlyaml.YAMLToJSON([]byte(text))
			ours := AppendJSON(nil, root)
			if err := errors.Join(err, json.Unmarshal(sent, &want), json.Unmarshal(ours, &got)); err != nil {
				t.Fatal(err)
			}
			if !reflect.DeepEqual(got, want) {
				t.Errorf("got  %s\nwant %s", ours, sent)
			}
		})
	}
}

func TestValidate(t *testing.T) {
	nested := func(depth int, inside string) string {
		return strings.Repeat("[", depth) + inside + strings.Repeat("]", depth)
	}
	laughs := "a0: &a0 [lol]\n"
	for i := range 30 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for name, c := range map[string]struct{ text, want string }{
		"at the depth limit":  {nested(MaxDepth, ""), ""},
		"past it":             {nested(MaxDepth+1, ""), "1: nested deeper than the limit of 500 levels"},
		"past it by an alias": {"a: &a " + nested(300, "") + "\nb: " + nested(300, "*a"), "2: nested deeper than the limit of 500 levels"},
		"billion laughs":      {laughs, "8: aliases expand to more than the limit of 8 MiB"},
		"loop":                {"a: &a\n  b: *a", "2: an alias is inside its own anchor, or in another document"},
		"mapping as key":      {"a: {{ b }}", "1: a key is a list or a mapping, not text"},
		"merge of text":       {"a: 1\n<<: b", "2: << merges something that is not a mapping"},
	} {
		got := ""
		if node, err := Validate(parse(t, c.text)); err != nil {
			got = fmt.Sprintf("%d: %v", node.Line, err)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
