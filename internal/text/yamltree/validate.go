package yamltree

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

// The limits on one document. Published CRDs nest a few dozen levels deep, and the API server
// takes 3 MiB in one request.
const (
	MaxDepth      = 500
	MaxAliasBytes = 8 << 20
)

// The errors for a document that is past a limit.
var (
	ErrTooDeep        = fmt.Errorf("nested deeper than the limit of %d levels", MaxDepth)
	ErrAliasExpansion = fmt.Errorf("aliases expand to more than the limit of %d MiB", MaxAliasBytes>>20)
)

// Validate returns the first node that is past a limit or has no meaning in JSON, and why.
func Validate(root *yaml.Node) (*yaml.Node, error) {
	v := validator{anchors: map[*yaml.Node]extent{}}
	v.measure(root, 1)
	return v.culprit, v.err
}

// extent is the size of a node with its aliases written out.
type extent struct{ bytes, depth int }

type validator struct {
	anchors    map[*yaml.Node]extent
	aliasBytes int
	culprit    *yaml.Node
	err        error
}

func (v *validator) refuse(node *yaml.Node, err error) {
	if v.err == nil {
		v.culprit, v.err = node, err
	}
}

// measure visits each node once, however often it is aliased.
func (v *validator) measure(node *yaml.Node, depth int) extent {
	const punctuation = 4
	size := extent{bytes: len(node.Value) + punctuation, depth: 1}
	switch node.Kind {
	case yaml.AliasNode:
		size = v.expand(node)
	case yaml.MappingNode:
		v.checkKeys(node)
	}
	if depth+size.depth-1 > MaxDepth {
		v.refuse(node, ErrTooDeep)
	}
	for _, child := range node.Content {
		if v.err != nil {
			break
		}
		inner := v.measure(child, depth+1)
		size = extent{size.bytes + inner.bytes, max(size.depth, inner.depth+1)}
	}
	if node.Anchor != "" {
		v.anchors[node] = size
	}
	return size
}

func (v *validator) expand(alias *yaml.Node) extent {
	size, complete := v.anchors[alias.Alias]
	if !complete {
		v.refuse(alias, errors.New("an alias is inside its own anchor, or in another document"))
	}
	v.aliasBytes += size.bytes
	if v.aliasBytes > MaxAliasBytes {
		v.refuse(alias, ErrAliasExpansion)
	}
	return size
}

func (v *validator) checkKeys(mapping *yaml.Node) {
	isNoMapping := func(node *yaml.Node) bool { return !IsMapping(node) }
	for i := 0; i < len(mapping.Content); i += 2 {
		switch key := mapping.Content[i]; {
		case Resolve(key).Kind != yaml.ScalarNode:
			v.refuse(key, errors.New("a key is a list or a mapping, not text"))
		case IsMerge(key) && slices.ContainsFunc(MergeSources(Resolve(mapping.Content[i+1])), isNoMapping):
			v.refuse(key, errors.New("<< merges something that is not a mapping"))
		}
	}
}
