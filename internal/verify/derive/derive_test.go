package derive

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"
)

func TestPatches(t *testing.T) {
	const label = `{"genstamp-verify":"changed"}`
	for _, c := range []struct{ story, properties, spec, counting, other string }{
		{"a count", "{}", `{"size":1}`, `{"spec":{"size":2}}`, ""},
		{"replicas that are left out", "{replicas: {}}", `{}`, `{"spec":{"replicas":2}}`, ""},
		{
			"labels on pods come before a version", "{podMetadata: {properties: {labels: {}}}}",
			`{"version":"v1.9-alpine"}`,
			"", `{"spec":{"podMetadata":{"labels":` + label + `}}} {"spec":{"version":"v1.10-alpine"}}`,
		},
		{"a feature that is off stays off", "{ingress: {properties: {labels: {}, replicas: {}}}}", `{}`, "", ""},
		{
			"selectors, volumes and references stay", "{podSelector: {properties: {matchLabels: {}}}}",
			`{"storage":{"size":1},"secretName":"a","issuerRef":{"group":"b"},"enabled":true}`, "", "",
		},
		{"anything else is a last resort", "{}", `{"greeting":"hi","ttl":5}`, "",
			`{"spec":{"ttl":6}} {"spec":{"greeting":"hi2"}}`},
	} {
		var schema apiextensionsv1.JSONSchemaProps
		var spec map[string]any
		if err := yaml.Unmarshal([]byte(c.properties), &schema.Properties); err != nil {
			t.Fatal(err)
		}
		if err := utiljson.Unmarshal([]byte(c.spec), &spec); err != nil {
			t.Fatal(err)
		}
		counting, other := Patches(schema, spec)
		if strings.Join(counting, " ") != c.counting || strings.Join(other, " ") != c.other {
			t.Errorf("%s: got %s and %s", c.story, counting, other)
		}
	}
}
