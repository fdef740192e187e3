package object

import (
	"testing"

	"sigs.k8s.io/yaml"
)

func TestWhatASchemaSaysOfStatus(t *testing.T) {
	const dated = `{type: array, items: {properties: {observedGeneration: {}}}}`
	for root, want := range map[string]Schema{
		`properties: {spec: {}}`:                                                                            {NoStatus: true},
		`properties: {status: {type: object}}`:                                                              {NoStatus: true},
		`properties: {status: {type: object, additionalProperties: true}}`:                                  {},
		`properties: {status: {additionalProperties: {items: {properties: {observedGeneration: {}}}}}}`:     {DeclaredBelow: true},
		`properties: {status: {properties: {a: {items: [{}]}, b: ` + dated + `}}}`:                          {DeclaredBelow: true},
		`properties: {status: {type: string}}`:                                                              {},
		`x-kubernetes-preserve-unknown-fields: true`:                                                        {},
		`properties: {status: {type: object, x-kubernetes-preserve-unknown-fields: true}}`:                  {},
		`properties: {status: {properties: {observedGeneration: {}}}}`:                                      {Declared: true},
		`properties: {status: {properties: {source: {properties: {observedGeneration: {}}}}}}`:              {},
		`properties: {status: {properties: {conditions: ` + dated + `}}}`:                                   {DeclaredBelow: true},
		`properties: {status: {properties: {parents: {items: {properties: {conditions: ` + dated + `}}}}}}`: {DeclaredBelow: true},
		`properties: {status: {default: {a: 1}, properties: {a: {default: 2}, b: {default: 3}}}}`:           {DefaultStatus: `{"a":1,"b":3}`},
	} {
		crd, err := yaml.YAMLToJSON([]byte(`spec: {versions: [{name: v1, served: true, subresources: {status: {}}, schema: {openAPIV3Schema: {` + root + `}}}]}`))
		if err != nil {
			t.Fatal(err)
		}
		want.Known = true
		if d, err := ParseCRD(crd); err != nil || d.Kind.Schema != want {
			t.Errorf("%s: got %+v, want %+v; error %v", root, d.Kind.Schema, want, err)
		}
	}
}
