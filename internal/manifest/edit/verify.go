package edit

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// tolerance accepts a difference at a path of an object. A value that is absent is nil.
type tolerance func(path []string, want, got *yaml.Node) bool

// isFaithful reports whether edited reads as the old objects with the changes, and nothing else.
func isFaithful(old *manifest.Tree, changes []Change, tolerates tolerance, edited []byte) bool {
	tree, problem := old.WithText(edited).Parse()
	if problem != nil {
		return false
	}
	changesOf := map[*yaml.Node][]Change{}
	for _, change := range changes {
		changesOf[change.Item.Written] = append(changesOf[change.Item.Written], change)
	}
	return slices.EqualFunc(old.Items(), tree.Items(), func(before, after manifest.Item) bool {
		want := before.Node
		for _, change := range changesOf[before.Written] {
			want = with(want, change.Path, change.Value)
		}
		return before.TypeMeta == after.TypeMeta && tolerates.same(nil, want, after.Node)
	})
}

// with returns a copy of node, which may be absent or null, that has a value at the end of a path.
func with(node *yaml.Node, path []string, value *yaml.Node) *yaml.Node {
	if len(path) == 0 {
		return value
	}
	inner := with(yamltree.Find(node, path[0]).Value, path[1:], value)
	if entries := yamltree.Entries(node); entries != nil {
		index, _ := strconv.Atoi(path[0])
		entries[index] = inner
		return &yaml.Node{Kind: yaml.SequenceNode, Content: entries}
	}
	copied := &yaml.Node{Kind: yaml.MappingNode}
	if yamltree.IsMapping(node) {
		copied.Content = slices.Clone(node.Content)
	}
	copied.Content = append(copied.Content, Text(path[0]), inner) // Of two equal keys the last wins.
	return copied
}

func (tolerates tolerance) same(path []string, want, got *yaml.Node) bool {
	switch {
	case want == nil || got == nil || want.Kind != got.Kind:
		return tolerates(path, want, got)
	case want.Kind == yaml.SequenceNode:
		path = append(path, "*")
		return slices.EqualFunc(want.Content, got.Content, func(want, got *yaml.Node) bool {
			return tolerates.same(path, yamltree.Resolve(want), yamltree.Resolve(got))
		})
	case want.Kind == yaml.MappingNode:
		return tolerates.sameMembers(path, want, got)
	}
	isSpelledAlike := want.Value == got.Value && want.Tag == got.Tag && want.Style == got.Style
	return isSpelledAlike || toJSON(want) == toJSON(got) || tolerates(path, want, got)
}

// sameMembers disregards the order of keys.
func (tolerates tolerance) sameMembers(path []string, want, got *yaml.Node) bool {
	unmatched := map[string]*yaml.Node{}
	for _, m := range yamltree.Members(got) {
		unmatched[m.Name] = m.Value
	}
	for _, m := range yamltree.Members(want) {
		if !tolerates.same(append(path, m.Name), m.Value, unmatched[m.Name]) {
			return false
		}
		delete(unmatched, m.Name)
	}
	for name, value := range unmatched {
		if !tolerates(append(path, name), nil, value) {
			return false
		}
	}
	return true
}
