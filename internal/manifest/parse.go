package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// ErrTemplate is the cause of a Problem with a document that Helm has yet to render.
var ErrTemplate = errors.New("this is a Helm template, not YAML; render it first")

var templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\} *`)

// Tree is a document that has been parsed, and is within every limit.
type Tree struct {
	Document
	*Positions
	Roots []*yaml.Node // nearly always one
}

// Parse returns the document's tree.
func (d Document) Parse() (*Tree, *Problem) {
	switch {
	case d.tree != nil, d.unreadable != nil:
		return d.tree, d.unreadable
	case hasTooManyValues(d.Text):
		return nil, cmp.Or(d.uncut, d.Blame(errTooManyValues))
	}
	tree, problem := d.parseAndValidate()
	if problem != nil && d.templateToBlame(problem) {
		problem.Cause = ErrTemplate
	}
	return tree, problem
}

func (d Document) parseAndValidate() (*Tree, *Problem) {
	tree := &Tree{Document: d, Positions: newPositions(d.Text)}
	if problem := tree.parse(); problem != nil {
		return nil, problem
	}
	for _, root := range tree.Roots {
		if culprit, err := yamltree.Validate(root); err != nil {
			return nil, tree.PlaceOf(culprit).Blame(err)
		}
	}
	return tree, nil
}

func (t *Tree) parse() *Problem {
	var jsonProblem *Problem
	if looksLikeJSON(t.Text) {
		t.Roots, jsonProblem = t.parseJSON()
		if jsonProblem == nil {
			return nil
		}
	}
	roots, err := yamltree.Parse(t.Text) // YAML's flow style opens as JSON does.
	switch {
	case err == nil:
		t.Roots = roots
		return nil
	case jsonProblem != nil:
		return jsonProblem
	}
	line, cause := yamltree.Diagnose(t.Text, err)
	return Place{t.File, t.Line + line - 1}.Blame(cause)
}

// templateToBlame reports whether the document fails differently, or not at all, without its
// {{ actions }}. Their presence alone says nothing: plain CRDs quote templates in descriptions.
func (d Document) templateToBlame(with *Problem) bool {
	if len(d.Text) > yamltree.DiagnoseBytes || !bytes.Contains(d.Text, []byte("{{")) {
		return false
	}
	d.Text = templateAction.ReplaceAllFunc(d.Text, func(action []byte) []byte {
		return bytes.Repeat([]byte("\n"), countLines(action))
	})
	_, without := d.parseAndValidate()
	return without == nil || without.Error() != with.Error()
}

func looksLikeJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("["))
}
