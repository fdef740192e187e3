// Package edit changes values in YAML and JSON text, and leaves comments, quoting and line endings alone.
// YAML has too many forms to be sure of an edit, so each is parsed again and compared with what was meant.
package edit

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// Change gives an object a value at the end of a path of keys and list indexes.
type Change struct {
	Item  manifest.Item
	Path  []string
	Value *yaml.Node
}

// Editor collects the edits of one file, a document at a time.
type Editor struct{ splices []splice }

// splice replaces text[Start:End], which is empty for most edits.
type splice struct {
	Start, End int
	Text       string
}

// Set changes each value at that one place, and not wherever else an anchor carries it. It reports whether it could.
func (e *Editor) Set(tree *manifest.Tree, changes []Change) bool {
	s := newSource(tree)
	// The plainest edit comes first. It fails where a pod template shares the annotations, say.
	return e.try(tree, changes, isHelmsKeyRemoved, planSet(s, changes, s.inOrder, nil)) ||
		e.try(tree, changes, isHelmsKeyRemoved, planSet(s, changes, s.beforeLastKey, aliased(tree.Roots, map[*yaml.Node]bool{})))
}

// Add writes values whose keys are absent or null, into mappings that are there. An anchor may carry one
// to the other paths that mayReach accepts. It reports whether it could.
func (e *Editor) Add(tree *manifest.Tree, changes []Change, mayReach func(path []string) bool) bool {
	var insertions []insertion
	taken := map[slot]bool{}
	for _, change := range changes {
		last := len(change.Path) - 1
		free := slot{yamltree.Find(change.Item.Node, change.Path[:last]...).Value, change.Path[last]}
		if !taken[free] {
			taken[free], insertions = true, append(insertions, insertion{free, change.Value})
		}
	}
	isCarried := func(path []string, want, _ *yaml.Node) bool { return yamltree.IsNull(want) && mayReach(path) }
	s := newSource(tree)
	return e.try(tree, changes, isCarried, s.insert(insertions, s.inOrder)) ||
		e.try(tree, changes, isCarried, s.insert(insertions, s.beforeLastKey))
}

// try keeps the splices if they make the changes, and no other that is not tolerated.
func (e *Editor) try(tree *manifest.Tree, changes []Change, tolerates tolerance, splices []splice) bool {
	if len(splices) > 0 && !isFaithful(tree, changes, tolerates, apply(tree.Text, splices)) {
		return false
	}
	for _, s := range splices {
		e.splices = append(e.splices, splice{s.Start + tree.Offset, s.End + tree.Offset, s.Text})
	}
	return true
}

// Apply returns the file's text with the edits.
func (e *Editor) Apply(text []byte) []byte { return apply(text, e.splices) }

// apply keeps the order of splices at one place.
func apply(text []byte, splices []splice) []byte {
	var parts [][]byte
	done := 0
	for _, s := range slices.SortedStableFunc(slices.Values(splices), func(a, b splice) int { return cmp.Compare(a.Start, b.Start) }) {
		parts = append(parts, text[done:max(done, s.Start)], []byte(s.Text))
		done = max(done, s.End)
	}
	return slices.Concat(append(parts, text[done:])...)
}
