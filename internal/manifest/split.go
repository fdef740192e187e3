package manifest

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"iter"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
)

const byteOrderMark = "\ufeff"

// Document is the text between two --- lines, one of several JSON values, or a part of a long List.
type Document struct {
	Place      // of its first byte
	Offset int // of its first byte in the file's text
	Text   []byte

	unreadable *Problem         // why there is no text
	uncut      *Problem         // why its first entries did not parse by themselves
	listType   runtime.TypeMeta // of the List that it is a part of, if that is named only after the entries
	tree       *Tree            // if it has been parsed already
}

// WithText returns the document as it would be with another text.
func (d Document) WithText(text []byte) Document {
	d.Text, d.tree = text, nil
	return d
}

// Split cuts UTF-8 text into documents as kubectl does, before they are parsed. They can then be parsed in
// parallel, and a broken one hides no other. Text that cannot be read gives a last document that fails to parse.
func Split(file string, text io.Reader, maxBytes int) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		s := &splitter{doc: Document{Place: Place{file, 1}}, startsLine: true}
		pieces := bufio.NewScanner(text)
		pieces.Split(scanPiece)
		for more := true; more; s.ready = nil {
			more = s.read(pieces, maxBytes)
			for _, doc := range s.ready {
				if !yield(doc) {
					return
				}
			}
		}
	}
}

// scanPiece returns a line with its end, which may be a lone CR. A long line comes in several pieces.
func scanPiece(data []byte, atEOF bool) (advance int, piece []byte, err error) {
	const longest = bufio.MaxScanTokenSize / 2
	window := data[:min(len(data), longest)]
	end := bytes.IndexAny(window, "\r\n") + 1
	switch {
	case end == 0 && len(window) > 0 && (atEOF || len(window) == longest):
		end = len(window)
	case end == 0, end == len(data) && data[end-1] == '\r' && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end-1:], []byte("\r\n")):
		end++
	}
	return end, data[:end], nil
}

type splitter struct {
	doc   Document   // the one that is being read
	list  listCutter // of doc
	ready []Document

	startsLine, inDirectives bool
}

// read takes the next piece, and reports whether there may be more.
func (s *splitter) read(pieces *bufio.Scanner, maxBytes int) bool {
	var problem *Problem
	switch {
	case s.doc.Offset+len(s.doc.Text) > maxBytes:
		problem = FileProblem(s.doc.File, errFileTooLarge)
	case len(s.doc.Text)+s.list.heldBytes > MaxDocumentBytes:
		problem = cmp.Or(s.doc.uncut, s.doc.Blame(errDocumentTooLarge))
	case pieces.Scan():
		s.add(pieces.Bytes())
		return true
	case pieces.Err() != nil:
		problem = FileProblem(s.doc.File, pieces.Err())
	default:
		s.endDocument()
		return false
	}
	s.ready = append(s.ready, Document{unreadable: problem})
	return false
}

func (s *splitter) add(piece []byte) {
	startsLine := s.startsLine
	s.startsLine = bytes.ContainsAny(piece[len(piece)-1:], "\r\n")
	rest, separates := cutToken(bytes.TrimPrefix(piece, []byte(byteOrderMark)), "---")
	if startsLine && separates && !s.inDirectives {
		s.endDocument()
		if isBlank(rest) || bytes.TrimSpace(rest)[0] == '#' { // Otherwise the document starts on this very line.
			s.pass(piece)
			return
		}
	}
	if startsLine { // A directive belongs to the document after the next ---.
		isDirective := bytes.HasPrefix(piece, []byte("%YAML ")) || bytes.HasPrefix(piece, []byte("%TAG "))
		s.inDirectives = !separates && (s.inDirectives || isDirective)
	}
	if len(s.doc.Text) == 0 && bytes.HasPrefix(piece, []byte(byteOrderMark)) { // Files that were joined with cat keep a mark each.
		s.pass(piece[:len(byteOrderMark)])
		piece = piece[len(byteOrderMark):]
	}
	s.extend(piece, startsLine)
}

func (s *splitter) endDocument() {
	last := s.doc
	last.Text = slices.Clone(last.Text)
	s.ready = append(s.ready, s.list.release(last)...)
	if !isBlank(last.Text) {
		s.ready = append(s.ready, last)
	}
	s.pass(last.Text)
	s.doc.Text, s.doc.uncut, s.list = s.doc.Text[:0], nil, listCutter{}
}

// pass moves the document's place on by text that is not, or is no longer, part of it.
func (s *splitter) pass(text []byte) {
	s.doc.Line += countLines(text)
	s.doc.Offset += len(text)
}

// cutToken returns what follows a token such as --- at the start of a line.
func cutToken(line []byte, token string) (rest []byte, found bool) {
	rest, found = bytes.CutPrefix(line, []byte(token))
	return rest, found && (len(rest) == 0 || bytes.ContainsAny(rest[:1], " \t\r\n#"))
}

func countLines(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

func indentOf(line []byte) int { return len(line) - len(bytes.TrimLeft(line, " ")) }
