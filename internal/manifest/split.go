package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
)

// The limits on size.
const (
	MaxFileBytes     = 256 << 20
	MaxDocumentBytes = 64 << 20
)

// The errors for text that is past a limit.
var (
	ErrFileTooLarge     = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileBytes>>20)
	errDocumentTooLarge = fmt.Errorf("the document is larger than the limit of %d MiB", MaxDocumentBytes>>20)
)

var byteOrderMark = []byte("\ufeff")

// Document is the text between two --- lines.
type Document struct {
	File   string
	Line   int // of its first byte in the file
	Offset int // of its first byte in the file's text
	Text   []byte

	Unreadable *Problem // why there is no text; Parse returns it
}

// Split cuts UTF-8 text into documents without parsing it, as kubectl does. They can then be parsed
// in parallel, and a broken one hides no other. Text that cannot be read gives a last document that fails to parse.
func Split(file string, text io.Reader) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		lines := bufio.NewReaderSize(text, 64<<10)
		doc := Document{File: file, Line: 1}
		offset, inDirectives := 0, false
		for number := 1; ; number++ {
			start := len(doc.Text)
			var err error
			doc.Text, err = appendLine(doc.Text, lines)
			line := doc.Text[start:]
			offset += len(line)
			if problem := readProblem(doc, offset, err); problem != nil {
				yield(Document{Unreadable: problem})
				return
			}
			if rest, separates := cutSeparator(line); separates && !inDirectives {
				next := Document{File: file, Line: number + 1, Offset: offset}
				if len(rest) > 0 && rest[0] != '#' { // The document starts on this very line.
					next = Document{File: file, Line: number, Offset: offset - len(line), Text: bytes.Clone(line)}
				}
				if doc.Text = doc.Text[:start]; !emit(doc, yield) {
					return
				}
				doc = next
			} else {
				inDirectives = !separates && (inDirectives || isDirective(line))
			}
			if err != nil {
				emit(doc, yield)
				return
			}
		}
	}
}

func appendLine(text []byte, lines *bufio.Reader) ([]byte, error) {
	for {
		part, err := lines.ReadSlice('\n')
		if len(text)+len(part) > cap(text) { // Doubling copies less than append's gentler growth.
			text = append(make([]byte, 0, 2*len(text)+len(part)), text...)
		}
		text = append(text, part...)
		if len(text) > MaxDocumentBytes {
			return text, errDocumentTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return text, err
		}
	}
}

func readProblem(doc Document, bytesRead int, err error) *Problem {
	switch {
	case bytesRead > MaxFileBytes:
		return FileProblem(doc.File, ErrFileTooLarge)
	case err == nil, errors.Is(err, io.EOF):
		return nil
	case errors.Is(err, errDocumentTooLarge):
		return &Problem{doc.File, doc.Line, err}
	}
	return FileProblem(doc.File, err)
}

// cutSeparator returns what follows the --- of a line that starts a document.
func cutSeparator(line []byte) (rest []byte, found bool) {
	rest, found = bytes.CutPrefix(bytes.TrimPrefix(line, byteOrderMark), []byte("---"))
	if !found || len(rest) > 0 && !bytes.ContainsAny(rest[:1], " \t\r\n#") {
		return nil, false
	}
	return bytes.TrimSpace(rest), true
}

// isDirective reports a line that belongs to the document after the next ---.
func isDirective(line []byte) bool {
	return bytes.HasPrefix(line, []byte("%YAML ")) || bytes.HasPrefix(line, []byte("%TAG "))
}

func emit(doc Document, yield func(Document) bool) bool {
	// Files that were joined with cat keep a mark each.
	if text, marked := bytes.CutPrefix(doc.Text, byteOrderMark); marked {
		doc.Text, doc.Offset = text, doc.Offset+len(byteOrderMark)
	}
	return len(bytes.TrimSpace(doc.Text)) == 0 || yield(doc)
}
