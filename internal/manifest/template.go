package manifest

import (
	"bytes"
	"errors"
	"regexp"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// ErrTemplate is the cause of a Problem with a document that Helm has yet to render.
var ErrTemplate = errors.New("this is a Helm template, not YAML; render it first")

var templateAction = regexp.MustCompile(`(?s)\{\{.*?\}\} *`)

// templateToBlame reports whether the document fails differently, or not at all, without its
// {{ actions }}. Their presence alone says nothing: plain CRDs quote templates in descriptions.
func (d Document) templateToBlame(with *Problem) bool {
	if len(d.Text) > yamltree.DiagnoseBytes || !bytes.Contains(d.Text, []byte("{{")) {
		return false
	}
	d.Text = templateAction.ReplaceAllFunc(d.Text, func(action []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(action, []byte("\n")))
	})
	_, without := d.parseAndValidate()
	return without == nil || without.Error() != with.Error()
}
