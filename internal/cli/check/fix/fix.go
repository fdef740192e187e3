// Package fix writes the additions that the rules ask for into the text of manifests.
// It inserts text and leaves the rest alone, so comments, quoting and line endings survive.
package fix

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/cli/check/crdfile"
	"genstamp.io/genstamp/internal/core/crdpolicy"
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

// Selector returns the findings of a CRD that are to be fixed.
type Selector func(*crdpolicy.CRD) []crdpolicy.Violation

// Text returns a file's text with the fixes applied. A file that does not parse throughout comes
// back as it is, with no changes: it may be a template, whose text is not what gets installed.
// So does any file once ctx has ended.
func Text(ctx context.Context, text []byte, selected Selector) ([]byte, []Change) {
	var edits []edit.Edit
	var changes []Change
	for doc := range manifest.Split("", bytes.NewReader(text)) {
		roots, problem := doc.Parse()
		if problem != nil || ctx.Err() != nil {
			return text, nil
		}
		docEdits, docChanges := fixDocument(doc, roots, selected)
		edits = append(edits, edit.Shift(docEdits, doc.Offset)...)
		changes = append(changes, docChanges...)
	}
	return edit.Apply(text, edits), changes
}

var errNoSafeEdit = errors.New("an edit here would change something else too, as through a shared anchor")

func fixDocument(doc manifest.Document, roots []*yaml.Node, selected Selector) ([]edit.Edit, []Change) {
	var insertions []edit.Insertion
	additions := map[string]*yaml.Node{} // those that are made, by their text
	var changes []Change
	taken := map[edit.Slot]bool{}       // Versions may share a schema through an anchor.
	crds, _ := crdfile.CRDs(doc, roots) // The check that follows reports the problems.
	for _, crd := range crds {
		for _, finding := range selected(crd.CRD) {
			added, planned, refusal := plan(crd.Entry(finding), finding.Rule)
			changes = append(changes, Change{finding, crd.Name, crd.Line(finding), added, refusal, generatedKind(crd.Node)})
			for i, in := range planned {
				if additions[added[i].YAML] = in.origin; !taken[in.Slot] {
					taken[in.Slot], insertions = true, append(insertions, in.Insertion)
				}
			}
		}
	}
	if len(insertions) == 0 {
		return nil, changes
	}
	// YAML has too many forms to be sure of an edit, so the result is parsed and compared with the original.
	source := edit.NewSource(doc.Text)
	for _, place := range []edit.Placement{source.InOrder, source.BeforeLastKey} {
		edits := source.Insert(insertions, place)
		if isFaithful(roots, edit.Apply(doc.Text, edits), insertions, additions) {
			return edits, changes
		}
	}
	for i := range changes {
		changes[i].Added, changes[i].Refusal = nil, cmp.Or(changes[i].Refusal, errNoSafeEdit)
	}
	return nil, changes
}

func generatedKind(crd *yaml.Node) string {
	if yamltree.Find(crd, "metadata", "annotations", "controller-gen.kubebuilder.io/version").Key == nil {
		return ""
	}
	return yamltree.Find(crd, "spec", "names", "kind").Text()
}
