// Package edit changes values in YAML and JSON text, and leaves comments, quoting and line endings alone.
// YAML has too many forms to be sure of an edit, so parse the result and compare it with the original.
package edit

import (
	"cmp"
	"slices"
)

// Edit replaces text[Start:End], which is empty for most edits.
type Edit struct {
	Start, End int
	Text       string
}

// Shift moves a document's edits to its offset in a file.
func Shift(edits []Edit, offset int) (shifted []Edit) {
	for _, e := range edits {
		shifted = append(shifted, Edit{e.Start + offset, e.End + offset, e.Text})
	}
	return shifted
}

// Apply returns the edited text. Edits at one place keep their order.
func Apply(text []byte, edits []Edit) []byte {
	var parts [][]byte
	done := 0
	for _, e := range slices.SortedStableFunc(slices.Values(edits), func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) }) {
		parts = append(parts, text[done:max(done, e.Start)], []byte(e.Text))
		done = max(done, e.End)
	}
	return slices.Concat(append(parts, text[done:])...)
}
