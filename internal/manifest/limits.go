package manifest

import (
	"bytes"
	"fmt"
	"regexp"
)

// The limits on size. Those on a document apply to each entry of a List that can be cut.
const (
	MaxFileBytes     = 256 << 20
	MaxDocumentBytes = 64 << 20
	// MaxValues bounds memory, since each key and value takes about 170 bytes in a tree.
	MaxValues = 500_000
)

var (
	errFileTooLarge     = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileBytes>>20)
	errDocumentTooLarge = fmt.Errorf("the document is larger than the limit of %d MiB", MaxDocumentBytes>>20)
	errTooManyValues    = fmt.Errorf("the document has more keys and values than the limit of about %d,000", MaxValues/1000)

	quotedText  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	opensABlock = regexp.MustCompile(`[:-] +[|>][-+\d]*\s*$`)
)

// hasTooManyValues works without parsing. Only a document that seems to fail is counted with care.
func hasTooManyValues(text []byte) bool {
	return countMarks(text) > MaxValues && countMarks(quotedText.ReplaceAll(withoutBlockText(text), nil)) > MaxValues
}

// countMarks counts the marks that a key or a value can follow.
func countMarks(text []byte) int {
	count := countLines(text)
	for _, mark := range []string{":", ",", "[", "{", "- ", "? "} {
		count += bytes.Count(text, []byte(mark))
	}
	return count
}

// withoutBlockText drops the lines below a | or a >, which are one value however many commas they hold.
func withoutBlockText(text []byte) (rest []byte) {
	opened, blockIndent := false, 0
	for line := range bytes.Lines(text) {
		if isBlank(line) {
			continue
		}
		if opened {
			opened, blockIndent = false, indentOf(line)
		}
		if blockIndent == 0 || indentOf(line) < blockIndent {
			opened, blockIndent = opensABlock.Match(line), 0
			rest = append(rest, line...)
		}
	}
	return rest
}
