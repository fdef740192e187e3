// Package derive makes up changes of a sample's spec that its operator is likely to carry out. It does no I/O.
package derive

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// rank says what a field is, the most telling first.
type rank int

const (
	count rank = iota
	podLabel
	version
	label
	number
	text
)

// The words in a field's path by which it is ranked.
var (
	counts    = regexp.MustCompile(`(?i)(^|\.)(size|instances|members|nodes|\w*replicas|\w*count)$`)
	labels    = regexp.MustCompile(`(?i)(labels|annotations)$`)
	ofPods    = regexp.MustCompile(`(?i)pod|template`)
	versions  = regexp.MustCompile(`(?i)(image|version|tag)$`)
	onlyShape = regexp.MustCompile(`(?i)^(pod|podTemplate|template|\w*metadata)$`)
	// What picks other objects or describes a volume often cannot change, or breaks the sample if it does.
	fragile = regexp.MustCompile(`(?i)select|match|volume|claim|storage|persist|secret|ref(\.|$)|` +
		`name$|namespace|class|apiVersion|kind$`)

	lastNumber = regexp.MustCompile(`^(.*?)(\d{1,9})(\D*)$`)
)

const deepest = 5

type candidate struct {
	rank  rank
	path  []string
	value any
}

// Patches returns merge patches for a spec, as the API server has stored it. There are two lists of alternatives,
// the best first: for a count plus one, and for another change, such as a new label on the pods.
func Patches(schema apiextensionsv1.JSONSchemaProps, spec map[string]any) (counting, other []string) {
	found := walk(nil, schema, spec)
	slices.SortStableFunc(found, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(len(a.path), len(b.path)))
	})
	for _, c := range found {
		if c.rank == count {
			counting = append(counting, c.patch())
		} else {
			other = append(other, c.patch())
		}
	}
	return counting, other
}

func (c candidate) patch() string {
	value := c.value
	for _, name := range slices.Backward(append([]string{"spec"}, c.path...)) {
		value = map[string]any{name: value}
	}
	body, _ := json.Marshal(value) // It is plain data.
	return string(body)
}

// walk visits the fields that the schema names or the object has.
func walk(path []string, schema apiextensionsv1.JSONSchemaProps, object map[string]any) (found []candidate) {
	names := slices.Concat(slices.Collect(maps.Keys(schema.Properties)), slices.Collect(maps.Keys(object)))
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		field := append(slices.Clone(path), name)
		if len(field) <= deepest && !fragile.MatchString(strings.Join(field, ".")) {
			found = append(found, visit(field, schema.Properties[name], object[name])...)
		}
	}
	return found
}

func visit(path []string, schema apiextensionsv1.JSONSchemaProps, value any) []candidate {
	dotted := strings.Join(path, ".")
	one := func(r rank, value any) []candidate { return []candidate{{r, path, value}} }
	if labels.MatchString(dotted) {
		newLabel := map[string]string{"genstamp-verify": "changed"}
		if ofPods.MatchString(dotted) {
			return one(podLabel, newLabel)
		}
		return one(label, newLabel)
	}
	switch value := value.(type) {
	case map[string]any:
		return walk(path, schema, value)
	case int64:
		if counts.MatchString(dotted) {
			return one(count, value+1)
		}
		return one(number, value+1)
	case string:
		if versions.MatchString(dotted) {
			return one(version, next(value))
		}
		return one(text, next(value))
	case nil:
		if dotted == "replicas" {
			return one(count, 2)
		}
		if onlyShape.MatchString(path[len(path)-1]) { // Any other object that is absent may turn a feature on.
			return walk(path, schema, nil)
		}
	}
	return nil
}

// next raises the last number in a text, or adds one.
func next(value string) string {
	parts := lastNumber.FindStringSubmatch(value)
	if parts == nil {
		return value + "2"
	}
	n, _ := strconv.Atoi(parts[2]) // It has at most nine digits.
	return parts[1] + strconv.Itoa(n+1) + parts[3]
}
