package edit

import (
	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// helmFileKey is an annotation that Helm 4 puts on each object before it calls a post-renderer.
// Afterwards Helm removes it, but only from the object's own annotations, and not from a merge.
const helmFileKey = "postrenderer.helm.sh/postrender-filename"

// isHelmsKeyRemoved tolerates the loss of helmFileKey, which is no part of any object, and of a mapping that held nothing else.
func isHelmsKeyRemoved(path []string, want, got *yaml.Node) bool {
	heldOnlyKey := yamltree.IsMapping(want) && len(want.Content) == 2 && want.Content[0].Value == helmFileKey
	return yamltree.IsNull(got) && (heldOnlyKey || len(path) > 0 && path[len(path)-1] == helmFileKey)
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

// setter plans the splices of one document.
type setter struct {
	source source
	shared map[*yaml.Node]bool // nodes that must keep their value

	insertions []insertion
	splices    []splice
}

func planSet(s source, changes []Change, place placement, shared map[*yaml.Node]bool) []splice {
	plan := setter{source: s, shared: shared}
	for _, change := range changes {
		plan.set(change.Item.Written, change.Path, change.Value)
	}
	return append(s.insert(plan.insertions, place), plan.splices...)
}

// set puts a value at the end of a path below a mapping, or below an alias of one.
func (s *setter) set(written *yaml.Node, path []string, wanted *yaml.Node) {
	mapping, name := yamltree.Resolve(written), path[0]
	current := yamltree.Find(mapping, path...).Value
	if current != nil && toJSON(current) == toJSON(wanted) {
		return
	}
	key, value := yamltree.WrittenMember(mapping, name)
	goesDeeper := value != nil && len(path) > 1 && yamltree.IsMapping(yamltree.Resolve(value))
	newValue := with(yamltree.Find(mapping, name).Value, path[1:], wanted)
	switch {
	case written != mapping, s.shared[mapping], !goesDeeper && s.shared[value]:
		s.override(written, path, newValue)
	case goesDeeper:
		s.set(value, path[1:], wanted)
	case key == nil:
		s.insertions = append(s.insertions, insertion{slot{mapping, name}, newValue})
	case value == nil: // It comes from a merge.
		s.splices = append(s.splices, s.source.appendMember(mapping, member(name, newValue)))
	default:
		s.splices = append(s.splices, s.source.replace(key, value, toJSON(newValue)))
	}
}

// override gives the first key of a path a new value without changing the mapping, which something else shares.
func (s *setter) override(written *yaml.Node, path []string, newValue *yaml.Node) {
	mapping := yamltree.Resolve(written)
	members := []string{member(path[0], newValue)}
	// Helm's key moves to the new mapping. Left in the shared one, it would end up in the pod template.
	annotations := yamltree.Find(mapping, path[:len(path)-1]...).Value
	if written == mapping && yamltree.IsMapping(annotations) {
		if _, file := yamltree.WrittenMember(annotations, helmFileKey); file != nil {
			s.splices = append(s.splices, s.source.remove(annotations, helmFileKey))
			if annotations == mapping {
				members = append(members, member(helmFileKey, yamltree.Resolve(file)))
			}
		}
	}
	s.splices = append(s.splices, s.source.override(written, members...)...)
}

func member(name string, value *yaml.Node) string { return name + ": " + toJSON(value) }
