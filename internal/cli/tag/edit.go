package tag

import (
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/manifest/edit"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// idPath leads from an object to its ID.
var idPath = []string{"metadata", "annotations", stamp.DeploymentIDKey}

// helmFileKey is an annotation that Helm 4 puts on each object before it calls a post-renderer.
// Afterwards Helm removes it, but only from the object's own annotations, and not from a merge.
const helmFileKey = "postrenderer.helm.sh/postrender-filename"

var errNoSafeEdit = errors.New("the ID cannot be set here without changing something else too; write the object's metadata without anchors and aliases")

// tagDocument tries the plainest edit first. If that changes anything else, as it does when a pod
// template shares the annotations through an anchor, it keeps clear of whatever is shared.
func tagDocument(doc manifest.Document, wanted map[groupKind]bool, id string) ([]edit.Edit, error) {
	roots, objects, err := parse(doc)
	if err != nil {
		return nil, err
	}
	c := comparison{id, map[*yaml.Node]bool{}}
	objects = slices.DeleteFunc(objects, func(o object) bool { return !wanted[o.groupKind] })
	for _, o := range objects {
		c.tagged[o.node] = true
	}
	source := edit.NewSource(doc.Text)
	for _, e := range []*editor{{place: source.InOrder}, {place: source.BeforeLastKey, shared: aliased(roots, map[*yaml.Node]bool{})}} {
		e.source, e.id = source, id
		for _, o := range objects {
			e.set(o.written, idPath)
		}
		if edits := append(source.Insert(e.insertions, e.place), e.edits...); c.isFaithful(roots, edit.Apply(doc.Text, edits)) {
			return edits, nil
		}
	}
	return nil, &manifest.Problem{File: doc.File, Line: doc.LineFinder()(objects[0].written), Cause: errNoSafeEdit}
}

// aliased adds the nodes that an alias points at to found.
func aliased(nodes []*yaml.Node, found map[*yaml.Node]bool) map[*yaml.Node]bool {
	for _, node := range nodes {
		if node.Kind == yaml.AliasNode {
			found[node.Alias] = true
		}
		aliased(node.Content, found)
	}
	return found
}

// editor plans the edits of one document.
type editor struct {
	source edit.Source
	place  edit.Placement
	id     string
	shared map[*yaml.Node]bool // nodes that must keep their value

	insertions []edit.Insertion
	edits      []edit.Edit
}

// set puts the ID at the end of a path below a mapping, or below an alias of one.
func (e *editor) set(written *yaml.Node, path []string) {
	mapping, name := yamltree.Resolve(written), path[0]
	if current := yamltree.Find(mapping, path...).Value; current != nil && isText(current, e.id) {
		return
	}
	key, value := edit.Written(mapping, name)
	goesDeeper := value != nil && len(path) > 1 && yamltree.IsMapping(yamltree.Resolve(value))
	newValue := func() *yaml.Node { return withID(yamltree.Find(mapping, name).Value, path[1:], e.id) }
	switch {
	case written != mapping, e.shared[mapping], !goesDeeper && e.shared[value]:
		e.override(written, path)
	case goesDeeper:
		e.set(value, path[1:])
	case key == nil:
		e.insertions = append(e.insertions, edit.Insertion{Slot: edit.Slot{Parent: mapping, Name: name}, Value: newValue()})
	case value == nil: // It comes from a merge.
		e.edits = append(e.edits, e.source.Append(mapping, member(name, newValue())))
	default:
		e.edits = append(e.edits, e.source.Replace(mapping, name, toJSON(newValue())))
	}
}

// override sets the ID without changing the mapping, which something else shares.
func (e *editor) override(written *yaml.Node, path []string) {
	mapping := yamltree.Resolve(written)
	members := []string{member(path[0], withID(yamltree.Find(mapping, path[0]).Value, path[1:], e.id))}
	// Helm's key moves to the new mapping. Left in the shared one, it would end up in the pod template.
	if annotations := yamltree.Find(mapping, path[:len(path)-1]...).Value; written == mapping && yamltree.IsMapping(annotations) {
		if _, file := edit.Written(annotations, helmFileKey); file != nil {
			e.edits = append(e.edits, e.source.Remove(annotations, helmFileKey))
			if annotations == mapping {
				members = append(members, member(helmFileKey, yamltree.Resolve(file)))
			}
		}
	}
	e.edits = append(e.edits, e.source.Override(written, members...)...)
}

// withID returns a copy of node, which may be absent or null, that has the ID at the end of a path.
func withID(node *yaml.Node, path []string, id string) *yaml.Node {
	if len(path) == 0 {
		return text(id)
	}
	copied := &yaml.Node{Kind: yaml.MappingNode}
	if yamltree.IsMapping(node) {
		copied.Content = slices.Clone(node.Content)
	}
	copied.Content = append(copied.Content, text(path[0]), withID(yamltree.Find(node, path[0]).Value, path[1:], id)) // Of two equal keys the last wins.
	return copied
}

// text is always quoted, so that an ID such as 118 or yes stays text.
func text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: value}
}

func isText(node *yaml.Node, value string) bool { return toJSON(node) == toJSON(text(value)) }

func toJSON(node *yaml.Node) string { return string(yamltree.AppendJSON(nil, node)) }

func member(name string, value *yaml.Node) string { return name + ": " + toJSON(value) }
