package content

import (
	"slices"
	"strings"
)

// Definitions are the schemas of an OpenAPI document, by name.
type Definitions map[string]*Schema

// Schema is what is needed of one to tell which fields it keeps.
type Schema struct {
	Ref        string             `json:"$ref"`
	AllOf      []*Schema          `json:"allOf"`
	Items      *Schema            `json:"items"`
	Values     *Schema            `json:"additionalProperties"`
	Properties map[string]*Schema `json:"properties"`
	KeepsAll   bool               `json:"x-kubernetes-preserve-unknown-fields"`
	Kinds      []struct {
		Kind string `json:"kind"`
	} `json:"x-kubernetes-group-version-kind"`
}

// WithoutPruned leaves out the fields that the API server drops, because the kind's schema does not have them.
func (d Definitions) WithoutPruned(kind string, differences []Difference) []Difference {
	for _, root := range d {
		if root != nil && len(root.Kinds) == 1 && root.Kinds[0].Kind == kind {
			return slices.DeleteFunc(slices.Clone(differences), func(diff Difference) bool {
				return diff.Absent && d.prunes(root, diff.Path.Fields())
			})
		}
	}
	return differences
}

func (d Definitions) prunes(s *Schema, fields []string) bool {
	for _, name := range fields {
		switch s = d.resolve(s); {
		case s == nil:
			return false
		case s.Properties[name] != nil:
			s = s.Properties[name]
		case s.Values != nil:
			s = s.Values
		default:
			return !s.KeepsAll && len(s.Properties) > 0
		}
	}
	return false
}

// resolve follows references and lists down to the schema of an object. A document's references may form a cycle.
func (d Definitions) resolve(s *Schema) *Schema {
	const maxSteps = 10
	for range maxSteps {
		switch {
		case s == nil:
			return nil
		case s.Ref != "":
			s = d[strings.TrimPrefix(s.Ref, "#/components/schemas/")]
		case s.Items != nil:
			s = s.Items
		case len(s.AllOf) == 1 && len(s.Properties) == 0:
			s = s.AllOf[0]
		default:
			return s
		}
	}
	return nil
}
