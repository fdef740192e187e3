package output

import (
	"strings"

	"genstamp.io/genstamp/internal/text/safetext"
)

// Cause returns a cause as lines that are safe to print, each ending in a newline.
func Cause(indent, text string) string {
	var lines strings.Builder
	lead := indent + "cause: "
	for line := range strings.Lines(text) {
		lines.WriteString(lead + safetext.Line(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "  ")) + "\n")
		lead = indent + "  "
	}
	return lines.String()
}
