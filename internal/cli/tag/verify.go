package tag

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// comparison checks an edited document against the original.
type comparison struct {
	id     string
	tagged map[*yaml.Node]bool // the original's objects that are to have the ID
}

// isFaithful reports whether edited reads as the old values with the IDs set, and nothing else.
func (c comparison) isFaithful(old []*yaml.Node, edited []byte) bool {
	roots, problem := manifest.Document{Text: edited}.Parse()
	return problem == nil && slices.EqualFunc(old, roots, c.sameObjects)
}

// sameObjects compares values that stand where an object or a list of them may.
func (c comparison) sameObjects(old, edited *yaml.Node) bool {
	switch {
	case c.tagged[old]:
		return same(withID(old, idPath, c.id), edited)
	case old.Kind != edited.Kind || old.Kind == yaml.ScalarNode:
		return same(old, edited)
	case old.Kind == yaml.SequenceNode:
		return slices.EqualFunc(yamltree.Entries(old), yamltree.Entries(edited), c.sameObjects)
	}
	return sameMembers(old, edited, func(name string, old, edited *yaml.Node) bool {
		if name == "items" {
			return c.sameObjects(old, edited)
		}
		return same(old, edited)
	})
}

func same(want, got *yaml.Node) bool {
	switch {
	case yamltree.IsMapping(want) && yamltree.IsNull(got): // All that it held may have been Helm's key.
		return len(want.Content) == 2 && want.Content[0].Value == helmFileKey
	case want.Kind != got.Kind:
		return false
	case want.Kind == yaml.SequenceNode:
		return slices.EqualFunc(yamltree.Entries(want), yamltree.Entries(got), same)
	case want.Kind == yaml.MappingNode:
		return sameMembers(want, got, func(_ string, want, got *yaml.Node) bool { return same(want, got) })
	}
	return toJSON(want) == toJSON(got)
}

// sameMembers disregards the order of keys, and Helm's key, which is no part of any object.
func sameMembers(want, got *yaml.Node, sameValue func(name string, want, got *yaml.Node) bool) bool {
	unmatched := map[string]*yaml.Node{}
	for _, m := range yamltree.Members(got) {
		unmatched[m.Name] = m.Value
	}
	for _, m := range yamltree.Members(want) {
		if value := unmatched[m.Name]; m.Name != helmFileKey && (value == nil || !sameValue(m.Name, m.Value, value)) {
			return false
		}
		delete(unmatched, m.Name)
	}
	return len(unmatched) == 0
}
