package manifest

import (
	"bytes"
	"fmt"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// maxSeparators bounds memory: the tree of a dense document is a hundred times the size of its text.
const maxSeparators = 5_000_000

var errTooManyValues = fmt.Errorf("the document has more values than the limit of about %d million", maxSeparators/1_000_000)

// Parse returns the document's values, all within yamltree's limits. Only JSON usually has several.
func (d Document) Parse() ([]*yaml.Node, *Problem) {
	if d.Unreadable != nil {
		return nil, d.Unreadable
	}
	if len(d.Text) > maxSeparators && countSeparators(d.Text) > maxSeparators {
		return nil, &Problem{d.File, d.Line, errTooManyValues}
	}
	roots, problem := d.parseAndValidate()
	if problem != nil && d.templateToBlame(problem) {
		problem.Cause = ErrTemplate
	}
	return roots, problem
}

func (d Document) parseAndValidate() ([]*yaml.Node, *Problem) {
	roots, problem := d.parseSyntax()
	for _, root := range roots {
		if culprit, err := yamltree.Validate(root); err != nil {
			return nil, &Problem{d.File, d.LineFinder()(culprit), err}
		}
	}
	return roots, problem
}

func (d Document) parseSyntax() ([]*yaml.Node, *Problem) {
	var jsonProblem *Problem
	if looksLikeJSON(d.Text) {
		var roots []*yaml.Node
		if roots, jsonProblem = d.parseJSON(); jsonProblem == nil {
			return roots, nil
		}
	}
	roots, err := yamltree.Parse(d.Text) // YAML's flow style opens as JSON does.
	switch {
	case err == nil:
		return roots, nil
	case jsonProblem != nil:
		return nil, jsonProblem
	}
	line, cause := yamltree.Diagnose(d.Text, err)
	return nil, &Problem{d.File, d.Line + line - 1, cause}
}

// countSeparators estimates the number of values without parsing: each follows one of these marks.
func countSeparators(text []byte) (count int) {
	for _, mark := range []string{"\n", ",", "[", "{", "- ", "? "} {
		count += bytes.Count(text, []byte(mark))
	}
	return count
}

func looksLikeJSON(text []byte) bool {
	text = bytes.TrimSpace(text)
	return bytes.HasPrefix(text, []byte("{")) || bytes.HasPrefix(text, []byte("["))
}
