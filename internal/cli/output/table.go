package output

import (
	"bytes"
	"cmp"
	"fmt"
	"unicode/utf8"

	"genstamp.io/genstamp/internal/text/safetext"
)

// Blank fills a cell that has no value.
const Blank = "-"

// LongestMessage is how much of a controller's message a table shows.
const LongestMessage = 160

// Cell returns a user's text as a cell.
func Cell(text string, limit int) string { return cmp.Or(safetext.Clip(text, limit), Blank) }

// Table aligns rows of cells that are safe to print, and ends no line in spaces. It gives no heading without a row.
func Table(heading []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	rows = append([][]string{heading}, rows...)
	widths := make([]int, len(heading))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	var table, line []byte
	for _, row := range rows {
		line = line[:0]
		for i, cell := range row {
			line = fmt.Appendf(line, "%-*s  ", widths[i], cell)
		}
		table = append(append(table, bytes.TrimRight(line, " ")...), '\n')
	}
	return string(table)
}

// Count puts a number before a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Scope names a namespace, where an empty one is all.
func Scope(namespace string) string {
	if namespace == "" {
		return "the cluster"
	}
	return "namespace " + safetext.Line(namespace)
}
