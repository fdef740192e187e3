package object

import (
	"fmt"
	"testing"
)

func TestWrittenIgnoresStatusWrites(t *testing.T) {
	o, err := Parse([]byte(`{"metadata":{"creationTimestamp":"2026-01-01T00:00:00Z","managedFields":[
		{"time":"2026-01-03T00:00:00Z","subresource":"scale"}, {"time":"2026-01-02T00:00:00Z"}, {"manager":"timeless"},
		{"time":"2026-01-04T00:00:00Z","subresource":"status"}]}}`))
	if err != nil || o.Created.Day() != 1 || o.Written.Day() != 3 {
		t.Errorf("created %s, written %s, error %v", o.Created, o.Written, err)
	}
}

func TestParseCRDPicksTheVersionToRead(t *testing.T) {
	const schema = `"schema":{"openAPIV3Schema":{"properties":{"status":{"properties":{"observedGeneration":{"type":"integer"}}}}}}`
	for _, c := range []struct{ name, versions, established, want string }{
		{"storage", `{"name":"v2","served":true,` + schema + `},{"name":"v1","served":true,"storage":true}`, "True", "v1 declared=false served=true"},
		{
			"the highest, where storage is not served",
			`{"name":"v3beta1","served":true},{"name":"v2","served":true,` + schema + `},{"name":"v1","storage":true}`, "True", "v2 declared=true served=true",
		},
		{"none served", `{"name":"v1","storage":true}`, "True", " declared=false served=false"},
		{"not established", `{"name":"v1","served":true,"storage":true}`, "False", "v1 declared=false served=false"},
	} {
		d, err := ParseCRD([]byte(`{"spec":{"versions":[` + c.versions + `]},"status":{"conditions":[{"type":"Established","status":"` + c.established + `"}]}}`))
		if got := fmt.Sprintf("%s declared=%t served=%t", d.Kind.Version, d.Kind.Declared, d.Served); err != nil || got != c.want {
			t.Errorf("%s: got %q, want %q; error %v", c.name, got, c.want, err)
		}
	}
}

func TestOnlyALaterGenerationIsDatedByManagedFields(t *testing.T) {
	for generation, want := range map[int]int{1: 10, 2: 11} {
		o, err := Parse(fmt.Appendf(nil, `{"metadata":{"generation":%d,"creationTimestamp":"2030-01-01T10:00:00Z","managedFields":[
			{"time":"2030-01-01T11:00:00Z"},{"time":"2030-01-01T12:00:00Z","subresource":"status"}]}}`, generation))
		if err != nil || o.Written.UTC().Hour() != want {
			t.Errorf("generation %d: written at %s, want hour %d; error %v", generation, o.Written, want, err)
		}
	}
}
