package manifest

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// The tree of 10,000 objects would take a gigabyte. So a long List is cut into short ones, each of which
// repeats what stands above the entries. A List is left whole wherever a cut could change its meaning.

// partBytes is about how much of a List is parsed at once.
const partBytes = 128 << 10

var (
	blockItemsKey = regexp.MustCompile(`^["']?items["']? *:\s*(#.*\s*)?$`)
	flowItemsKey  = regexp.MustCompile(`[{,\s]"?items"?\s*:\s*$`)
)

// listCutter is what is known of the List in the document that is being read.
type listCutter struct {
	started   bool // there has been more than comments
	inEntries bool
	entriesAt int // the length of what stands above them
	whole     bool

	dashIndent int // in block style; negative before the first entry

	flow               bool // JSON, or YAML that looks like it
	depth, entryDepth  int
	inString, inEscape bool

	held      []Document // parts whose entries name no type, until the List has named its own
	heldBytes int
}

// extend adds a piece to the document, and cuts where an entry ends.
func (s *splitter) extend(piece []byte, startsLine bool) {
	content := bytes.TrimSpace(piece)
	hasContent := startsLine && len(content) > 0 && content[0] != '#'
	l := &s.list
	if hasContent && !l.started {
		_, isArray := cutToken(content, "-")
		*l = listCutter{started: true, flow: looksLikeJSON(content), inEntries: isArray, entriesAt: len(s.doc.Text), dashIndent: -1}
	}
	switch {
	case s.list.flow:
		s.extendFlow(piece)
		return
	case hasContent:
		s.noteBlockLine(piece, content)
	}
	s.doc.Text = append(s.doc.Text, piece...)
}

func (s *splitter) noteBlockLine(line, content []byte) {
	l, indent := &s.list, indentOf(line)
	_, hasDash := cutToken(content, "-")
	switch {
	case l.inEntries && hasDash && (l.dashIndent < 0 || l.dashIndent == indent):
		l.dashIndent = indent
		s.cut("")
	case indent == 0:
		l.inEntries = blockItemsKey.Match(line)
		l.entriesAt, l.dashIndent = len(s.doc.Text)+len(line), -1
	}
}

func (s *splitter) extendFlow(piece []byte) {
	l := &s.list
	for _, char := range piece {
		switch {
		case l.inEscape:
			l.inEscape = false
		case l.inString:
			l.inEscape, l.inString = char == '\\', char != '"'
		case char == '"':
			l.inString = true
		case char == '{', char == '[':
			s.noteBracket(char)
		case char == '}', char == ']':
			l.depth--
			l.inEntries = l.inEntries && l.depth >= l.entryDepth
		case char == ',' && l.inEntries && l.depth == l.entryDepth && s.cut("]}"[:l.depth]):
			s.pass([]byte{char})
			continue
		}
		s.doc.Text = append(s.doc.Text, char)
	}
}

func (s *splitter) noteBracket(bracket byte) {
	l := &s.list
	if l.depth == 0 && !l.whole && !isBlank(s.doc.Text) {
		s.endJSONValue()
	}
	l.depth++
	const keyBytes = 64
	before := s.doc.Text[max(len(s.doc.Text)-keyBytes, 0):]
	if bracket == '[' && (l.depth == 1 || l.depth == 2 && !l.inEntries && flowItemsKey.Match(before)) {
		l.inEntries, l.entriesAt, l.entryDepth = true, len(s.doc.Text)+1, l.depth
	}
}

// endJSONValue makes a document of each value in a row, as jq prints them.
func (s *splitter) endJSONValue() {
	value := bytes.TrimSuffix(s.doc.Text, []byte(byteOrderMark))
	if !jsontext.Value(value).IsValid(lenientJSON...) {
		s.list.whole = looksLikeJSON(value) // Comments above the first value are no reason.
		return
	}
	mark := s.doc.Text[len(value):]
	s.doc.Text = value
	s.endDocument()
	s.pass(mark)
	s.list.started, s.list.flow = true, true
}

// cut passes on the entries so far, if they are enough and can stand alone. closing ends their List.
func (s *splitter) cut(closing string) bool {
	l := &s.list
	if l.whole || len(s.doc.Text)-l.entriesAt < partBytes {
		return false
	}
	part := s.doc
	part.Text = slices.Concat(part.Text, []byte(closing))
	tree, problem := part.Parse()
	if problem != nil || len(tree.Roots) != 1 || !IsList(tree.Roots[0]) || yamltree.HasAnchor(tree.Roots[0]) {
		l.whole, s.doc.uncut = true, problem
		return false
	}
	if len(l.held) > 0 || slices.ContainsFunc(tree.Items(), Item.lacksType) {
		l.held, l.heldBytes = append(l.held, part), l.heldBytes+len(part.Text)
	} else {
		part.tree = tree
		s.ready = append(s.ready, part)
	}
	s.pass(s.doc.Text[l.entriesAt:])
	s.doc.Text = s.doc.Text[:l.entriesAt]
	return true
}

// release returns the parts that were held, with the type that the last part names.
func (l *listCutter) release(last Document) []Document {
	if len(l.held) == 0 {
		return nil
	}
	tree, problem := last.Parse()
	if problem != nil { // The last part will say so.
		return nil
	}
	for i := range l.held {
		l.held[i].listType = typeOf(tree.Roots[0])
	}
	return l.held
}
