package manifest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// Item is a value that stands where an object should: at the top of a document, or in a List.
type Item struct {
	runtime.TypeMeta            // its own, or else the one that its List implies
	Node             *yaml.Node // never an alias
	Written          *yaml.Node // as it stands in its List, which may be as an alias
	Tree             *Tree
}

// Items returns the document's items in order, without the empty ones.
func (t *Tree) Items() (items []Item) {
	for _, root := range t.Roots {
		items = t.appendItems(items, root, cmp.Or(t.listType, typeOf(root)))
	}
	return items
}

func (t *Tree) appendItems(items []Item, written *yaml.Node, declared runtime.TypeMeta) []Item {
	node := yamltree.Resolve(written)
	entries, implied := node, declared
	list := yamltree.Find(node, "items")
	switch {
	case isEmpty(node):
		return items
	case node.Kind == yaml.SequenceNode:
	case secondObject(node) != nil:
		return append(items, Item{declared, node, written, t})
	case IsList(node), list.Key != nil && yamltree.IsNull(list.Value) && strings.HasSuffix(declared.Kind, "List"):
		// The entries of a DeploymentList, say, name no type of their own.
		entries, implied.Kind = list.Value, strings.TrimSuffix(declared.Kind, "List")
	default:
		return append(items, Item{declared, node, written, t})
	}
	for _, entry := range entries.Content {
		items = t.appendItems(items, entry, cmp.Or(typeOf(entry), implied))
	}
	return items
}

func typeOf(node *yaml.Node) runtime.TypeMeta {
	node = yamltree.Resolve(node)
	return runtime.TypeMeta{APIVersion: yamltree.Find(node, "apiVersion").Text(), Kind: yamltree.Find(node, "kind").Text()}
}

// IsList reports whether a value has entries. To kubectl, whatever has items is a List.
func IsList(node *yaml.Node) bool {
	items := yamltree.Find(node, "items").Value
	return node.Kind == yaml.SequenceNode || items != nil && items.Kind == yaml.SequenceNode
}

func isEmpty(node *yaml.Node) bool {
	return yamltree.IsNull(node) || yamltree.IsMapping(node) && len(node.Content) == 0
}

// secondObject returns the key that shows two objects, or two Lists, with no --- between them.
func secondObject(node *yaml.Node) *yaml.Node {
	for _, name := range []string{"kind", "items"} {
		if members := yamltree.Occurrences(node, name); len(members) > 1 {
			return members[1].Key
		}
	}
	return nil
}

func (i Item) lacksType() bool { return i.APIVersion == "" || i.Kind == "" }

// JSON returns the item as kubectl would send it.
func (i Item) JSON() []byte { return yamltree.AppendJSON(nil, i.Node) }

// PlaceOf returns the place of the key that a path leads to, or as near to it as the item goes.
func (i Item) PlaceOf(path ...string) Place { return i.Tree.PlaceOf(yamltree.Nearest(i.Node, path...)) }

// Blame returns a problem at PlaceOf the path.
func (i Item) Blame(cause error, path ...string) *Problem { return i.PlaceOf(path...).Blame(cause) }

// The causes for which Validate refuses an item.
var (
	ErrSecondObject = errors.New("a second kind in one document, of which kubectl keeps only the last; is a --- missing?")
	ErrNotAnObject  = errors.New("this is not a Kubernetes object: it needs apiVersion and kind")
)

// Validate returns why the item is not one Kubernetes object, or nil.
func (i Item) Validate() *Problem {
	switch second := secondObject(i.Node); {
	case second != nil:
		return i.Tree.PlaceOf(second).Blame(ErrSecondObject)
	case !yamltree.IsMapping(i.Node) || i.lacksType():
		return i.Blame(ErrNotAnObject)
	case i.GroupVersionKind().Version == "":
		return i.Blame(fmt.Errorf("apiVersion: expected GROUP/VERSION, found %q", i.APIVersion))
	}
	return nil
}
