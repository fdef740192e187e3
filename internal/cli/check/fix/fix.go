// Package fix writes the additions that the rules ask for into the text of manifests.
// It inserts text and leaves the rest alone, so comments, quoting and line endings survive.
package fix

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/cli/check/crdfile"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/manifest/edit"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// Change is what was done about one finding.
type Change struct {
	crdpolicy.Violation
	CRD           string
	Line          int // before the edit
	Added         []crdpolicy.Addition
	Refusal       error  // why it is left to its author, if it is
	GeneratedKind string // the Go type that controller-gen made the CRD from, if it did
}

// Selector returns the violations of a CRD that are to be fixed.
type Selector func(*object.CRD) []crdpolicy.Violation

// Text returns a file's text with the fixes applied. A file that does not parse throughout comes
// back as it is, with no changes: it may be a template, whose text is not what gets installed.
// So does any file once ctx has ended.
func Text(ctx context.Context, file *manifest.File, selected Selector) ([]byte, []Change) {
	var editor edit.Editor
	var changes []Change
	for doc := range file.Documents() {
		tree, problem := doc.Parse()
		if problem != nil || ctx.Err() != nil {
			return file.Text, nil
		}
		changes = append(changes, fixDocument(&editor, tree, selected)...)
	}
	return editor.Apply(file.Text), changes
}

var errNoSafeEdit = errors.New("an edit here would change something else too, as through a shared anchor")

func fixDocument(editor *edit.Editor, tree *manifest.Tree, selected Selector) (changes []Change) {
	var edits []edit.Change
	var additions []*yaml.Node
	for _, crd := range crdfile.Find(tree).CRDs { // The check that follows reports the problems.
		for _, violation := range selected(crd.CRD) {
			planned, refusal := plan(crd, violation)
			change := Change{violation, crd.Name, crd.Line(violation), nil, refusal, generatedKind(crd.Item.Node)}
			for _, p := range planned {
				change.Added, edits, additions = append(change.Added, p.Addition), append(edits, p.Change), append(additions, p.whole)
			}
			changes = append(changes, change)
		}
	}
	// Versions may share a schema through an anchor, which then carries an addition to one that was not selected.
	isAdditionToAVersion := func(path []string) bool {
		return len(path) > 3 && path[0] == "spec" && path[1] == "versions" &&
			slices.ContainsFunc(additions, func(addition *yaml.Node) bool { return yamltree.Find(addition, path[3:]...).Key != nil })
	}
	if !editor.Add(tree, edits, isAdditionToAVersion) {
		for i := range changes {
			changes[i].Added, changes[i].Refusal = nil, cmp.Or(changes[i].Refusal, errNoSafeEdit)
		}
	}
	return changes
}

func generatedKind(crd *yaml.Node) string {
	if yamltree.Find(crd, "metadata", "annotations", "controller-gen.kubebuilder.io/version").Key == nil {
		return ""
	}
	return yamltree.Find(crd, "spec", "names", "kind").Text()
}
