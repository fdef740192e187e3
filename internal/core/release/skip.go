package release

import (
	"fmt"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

// Skip names objects that are not judged, and nor is anything beneath them.
type Skip struct {
	Type string
	// Kinds are those that the cluster knows by Type. A kind that the release has yet to bring is matched by its own name.
	Kinds      []object.Kind
	object.Key // an empty part matches all
}

// ParseSkip reads TYPE, TYPE/NAME or TYPE/NAMESPACE/NAME.
func ParseSkip(text string) (Skip, error) {
	parts := strings.Split(text, "/")
	skip := Skip{Type: parts[0]}
	switch {
	case len(parts) > 3, slices.Contains(parts, ""):
		return skip, fmt.Errorf("expected TYPE, TYPE/NAME or TYPE/NAMESPACE/NAME, found %q", text)
	case len(parts) == 3:
		skip.Key = object.Key{Namespace: parts[1], Name: parts[2]}
	case len(parts) == 2:
		skip.Name = parts[1]
	}
	return skip, nil
}

func (s Skip) matches(ref object.Ref) bool {
	kind := ref.Kind
	isType := func(name string) bool {
		return strings.EqualFold(s.Type, name) || strings.EqualFold(s.Type, name+"."+kind.Group)
	}
	ofKind := slices.ContainsFunc(s.Kinds, kind.Is) || len(s.Kinds) == 0 && (isType(kind.Kind) || isType(kind.Plural))
	return ofKind && (s.Namespace == "" || s.Namespace == ref.Namespace) && (s.Name == "" || s.Name == ref.Name)
}

// IsSkipped reports whether the user has asked to pass over an object. With no name, it asks that of a whole kind.
func (g Goal) IsSkipped(ref object.Ref) bool {
	return slices.ContainsFunc(g.Skips, func(s Skip) bool { return s.matches(ref) })
}

// skipFlag returns the flag that would skip an object.
func skipFlag(ref object.Ref) string {
	name, _, _ := strings.Cut(ref.String(), " -n ")
	return "--skip " + name
}
