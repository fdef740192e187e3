// Package yamltree reads a YAML node tree as kubectl reads the text: YAML 1.1 scalars, aliases and
// merge keys followed, and the last of two equal keys winning.
//
// Pass a tree through Validate first. The other functions trust it to be finite.
package yamltree

import (
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
)

// Member is a key with its value. The zero Member stands for one that is absent.
type Member struct {
	Name  string
	Key   *yaml.Node
	Value *yaml.Node // never an alias
}

// Members returns the members of a mapping, each name once, and nothing for any other node.
func Members(mapping *yaml.Node) []Member {
	written := appendMembers(nil, mapping)
	members := written[:0]
	position := make(map[string]int)
	for _, member := range written {
		if i, repeated := position[member.Name]; repeated {
			members[i] = member
			continue
		}
		position[member.Name] = len(members)
		members = append(members, member)
	}
	return members
}

func appendMembers(members []Member, mapping *yaml.Node) []Member {
	if !IsMapping(mapping) {
		return members
	}
	members = slices.Grow(members, len(mapping.Content)/2)
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], Resolve(pair[1])
		if !IsMerge(key) {
			members = append(members, Member{keyName(Resolve(key)), key, value})
			continue
		}
		// Unlike the YAML specification, kubectl lets a merge override the keys above it.
		for _, source := range slices.Backward(MergeSources(value)) {
			members = appendMembers(members, source)
		}
	}
	return members
}

// Find returns the member at the end of a path of keys and list indexes. An entry of a list is its own key.
func Find(node *yaml.Node, path ...string) Member {
	found := Member{Value: node}
	for _, name := range path {
		found = child(found.Value, name)
	}
	return found
}

func child(node *yaml.Node, name string) (found Member) {
	if node != nil && node.Kind == yaml.SequenceNode {
		i, err := strconv.Atoi(name)
		if err == nil && i >= 0 && i < len(node.Content) {
			return Member{name, node.Content[i], Resolve(node.Content[i])}
		}
	}
	for _, member := range appendMembers(nil, node) {
		if member.Name == name {
			found = member
		}
	}
	return found
}

// Nearest returns the key at the end of a path, or the last one on the way that exists.
func Nearest(node *yaml.Node, path ...string) *yaml.Node {
	nearest := node
	for _, step := range path {
		next := child(node, step)
		if next.Key == nil {
			break
		}
		nearest, node = next.Key, next.Value
	}
	return nearest
}

// Entries returns the entries of a list, and nothing for any other node.
func Entries(list *yaml.Node) []*yaml.Node {
	if list == nil || list.Kind != yaml.SequenceNode {
		return nil
	}
	entries := make([]*yaml.Node, len(list.Content))
	for i, entry := range list.Content {
		entries[i] = Resolve(entry)
	}
	return entries
}

// Text returns the member's scalar value as it is written, or "" if it has none.
func (m Member) Text() string {
	if IsNull(m.Value) {
		return ""
	}
	return m.Value.Value
}

// IsMapping reports whether node is there and holds keys with values.
func IsMapping(node *yaml.Node) bool { return node != nil && node.Kind == yaml.MappingNode }

// IsNull reports whether node is absent or null.
func IsNull(node *yaml.Node) bool { return node == nil || node.Tag == "!!null" }

// IsTrue reports whether node is there and is one of the spellings of true.
func IsTrue(node *yaml.Node) bool { return node != nil && literal(node) == "true" }

// Occurrences returns each member that a mapping spells out under this name, where Find returns only the last.
func Occurrences(mapping *yaml.Node, name string) (members []Member) {
	for i := 0; IsMapping(mapping) && i < len(mapping.Content); i += 2 {
		if key := mapping.Content[i]; key.Value == name {
			members = append(members, Member{name, key, Resolve(mapping.Content[i+1])})
		}
	}
	return members
}

// WrittenMember is Find for one name, with the value as it is written, which may be an alias.
// The value is nil if the member is absent or comes from a merge.
func WrittenMember(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	if key = Find(mapping, name).Key; key == nil {
		return nil, nil
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0] == key {
			return key, pair[1]
		}
	}
	return key, nil
}

// Resolve returns what an alias points at, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// IsMerge reports whether a key is <<.
func IsMerge(key *yaml.Node) bool { return key.Tag == "!!merge" }

// MergeSources returns the mappings that the value of a << names.
func MergeSources(value *yaml.Node) []*yaml.Node {
	if value.Kind == yaml.SequenceNode {
		return Entries(value)
	}
	return []*yaml.Node{value}
}

// HasAnchor reports whether a node or anything in it has an anchor.
func HasAnchor(node *yaml.Node) bool {
	return node.Anchor != "" || slices.ContainsFunc(node.Content, HasAnchor)
}
