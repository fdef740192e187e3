package fix

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/manifest/edit"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// entryPath matches the way to an entry of spec.versions, in a CRD or a list of them.
var entryPath = regexp.MustCompile(`^(/items/\*|/\*)*/spec/versions/\*/`)

// isFaithful reports whether edited reads as the old values with the insertions, and nothing else.
func isFaithful(old []*yaml.Node, edited []byte, insertions []edit.Insertion, additions map[string]*yaml.Node) bool {
	roots, problem := manifest.Document{Text: edited}.Parse()
	c := comparison{map[*yaml.Node][]edit.Insertion{}, additions}
	for _, in := range insertions {
		c.inserted[in.Parent] = append(c.inserted[in.Parent], in)
	}
	return problem == nil && slices.EqualFunc(old, roots, func(old, edited *yaml.Node) bool { return c.same(old, edited, nil) })
}

type comparison struct {
	inserted  map[*yaml.Node][]edit.Insertion // by parent
	additions map[string]*yaml.Node
}

func (c comparison) same(old, edited *yaml.Node, path []string) bool {
	switch {
	case old.Kind != edited.Kind:
		return false
	case old.Kind == yaml.MappingNode:
		return c.sameMembers(old, edited, path)
	case old.Kind == yaml.SequenceNode:
		return slices.EqualFunc(yamltree.Entries(old), yamltree.Entries(edited),
			func(old, edited *yaml.Node) bool { return c.same(old, edited, append(path, "*")) })
	}
	return old.Tag == edited.Tag && old.Value == edited.Value
}

func (c comparison) sameMembers(old, edited *yaml.Node, path []string) bool {
	unmatched := map[string]*yaml.Node{}
	for _, m := range yamltree.Members(edited) {
		unmatched[m.Name] = m.Value
	}
	for _, in := range c.inserted[old] {
		if value := unmatched[in.Name]; value == nil || !bytes.Equal(yamltree.AppendJSON(nil, value), yamltree.AppendJSON(nil, in.Value)) {
			return false
		}
	}
	for _, m := range yamltree.Members(old) {
		value := unmatched[m.Name]
		if yamltree.IsNull(m.Value) && !yamltree.IsNull(value) {
			continue // It counts as new.
		}
		if value == nil || !c.same(m.Value, value, append(path, m.Name)) {
			return false
		}
		delete(unmatched, m.Name)
	}
	for name := range unmatched {
		if !c.isIntended("/" + strings.Join(append(path, name), "/")) {
			return false
		}
	}
	return true
}

// isIntended reports whether a rule asked for a new key at path. An anchor can carry one anywhere else.
func (c comparison) isIntended(path string) bool {
	keys := strings.Split(entryPath.ReplaceAllString(path, ""), "/")
	for _, addition := range c.additions {
		if yamltree.Find(addition, keys...).Key != nil {
			return true
		}
	}
	return false
}
