package edit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// Source is the text of a document, and turns insertions into edits of it.
type Source struct {
	text      []byte
	positions *manifest.Positions
	newline   string
}

// NewSource indexes the text that a document was parsed from.
func NewSource(text []byte) Source {
	s := Source{text, manifest.NewPositions(text), "\n"}
	switch line, _, hasLF := bytes.Cut(text, []byte("\n")); {
	case !hasLF && bytes.Contains(line, []byte("\r")): // Edits hold only offsets, so they can be planned on a copy.
		s.text, s.newline = bytes.ReplaceAll(text, []byte("\r"), []byte("\n")), "\r"
	case bytes.HasSuffix(line, []byte("\r")):
		s.newline = "\r\n"
	}
	return s
}

// Slot is a key that a mapping lacks, or holds as null.
type Slot struct {
	Parent *yaml.Node
	Name   string // a word that YAML needs no quotes for
}

// Insertion fills a slot.
type Insertion struct {
	Slot
	Value *yaml.Node
}

// Placement decides where in a block mapping a new member goes.
type Placement func(Insertion) Edit

// Insert returns the edits that make the insertions.
func (s Source) Insert(insertions []Insertion, place Placement) []Edit {
	// Where two mappings end on the same line, the inner one must get its new member first.
	insertions = slices.Clone(insertions)
	slices.SortStableFunc(insertions, func(a, b Insertion) int { return cmp.Compare(column(b.Parent), column(a.Parent)) })
	edits := make([]Edit, len(insertions))
	for i, in := range insertions {
		switch existing := yamltree.Find(in.Parent, in.Name); {
		case existing.Key != nil:
			edits[i] = s.overNull(existing, in)
		case in.Parent.Style&yaml.FlowStyle != 0:
			edits[i] = s.intoFlow(in)
		default:
			edits[i] = place(in)
		}
	}
	return edits
}

// column returns the column of a mapping's keys.
func column(mapping *yaml.Node) int {
	if len(mapping.Content) == 0 {
		return mapping.Column
	}
	return mapping.Content[0].Column
}

// InOrder keeps sorted keys sorted, and otherwise adds to the end.
func (s Source) InOrder(in Insertion) Edit {
	var keys []*yaml.Node
	for pair := range slices.Chunk(in.Parent.Content, 2) {
		keys = append(keys, pair[0])
	}
	byName := func(a, b *yaml.Node) int { return cmp.Compare(a.Value, b.Value) }
	at := len(keys)
	if slices.IsSortedFunc(keys, byName) {
		at, _ = slices.BinarySearchFunc(keys, &yaml.Node{Value: in.Name}, byName)
	}
	if at == 0 {
		return s.before(keys[0], in)
	}
	end := s.endOfMember(keys[at-1])
	return Edit{end, end, s.lineBreak(keys[0]) + s.block(in)}
}

// BeforeLastKey is less tidy, but does not need to know where a value ends.
func (s Source) BeforeLastKey(in Insertion) Edit {
	return s.before(in.Parent.Content[len(in.Parent.Content)-2], in)
}

func (s Source) before(key *yaml.Node, in Insertion) Edit {
	at := s.positions.Offset(key)
	return Edit{at, at, s.block(in) + s.lineBreak(key)}
}

// lineBreak starts a line in the column of key.
func (s Source) lineBreak(key *yaml.Node) string {
	return s.newline + strings.Repeat(" ", key.Column-1)
}

// block writes the member in block style, indented by the step that its siblings use.
func (s Source) block(in Insertion) string {
	step := 2
	for pair := range slices.Chunk(in.Parent.Content, 2) {
		if key, value := pair[0], pair[1]; yamltree.IsMapping(value) && value.Style&yaml.FlowStyle == 0 {
			step = max(column(value)-key.Column, 1)
			break
		}
	}
	return block(in.Name, in.Value, s.lineBreak(in.Parent.Content[0]), strings.Repeat(" ", step))
}

// endOfMember returns the end of the last line that is indented under key.
func (s Source) endOfMember(key *yaml.Node) int {
	offset := s.positions.Offset(key)
	end := -1
	for line := range bytes.Lines(s.text[offset:]) {
		content := bytes.TrimSpace(line)
		depth := len(line) - len(bytes.TrimLeft(line, " ")) - (key.Column - 1)
		// A list, or the bracket that closes a value, may stand in the key's own column.
		continues := len(content) > 0 && (depth > 0 || depth == 0 && bytes.ContainsAny(content[:1], "-]}"))
		if end < 0 || continues {
			end = offset + len(bytes.TrimRight(line, "\r\n"))
		} else if len(content) > 0 && content[0] != '#' {
			break
		}
		offset += len(line)
	}
	return end
}

// intoFlow adds the member first, which needs no search for the closing brace.
func (s Source) intoFlow(in Insertion) Edit {
	at := s.positions.Offset(in.Parent)
	at += bytes.IndexByte(s.text[at:], '{') + 1
	text := flow(in.Name, in.Value, s.quotesAround(at))
	if len(in.Parent.Content) == 0 {
		return Edit{at, at, text}
	}
	first := s.positions.Offset(in.Parent.Content[0])
	separator := " "
	if i := bytes.LastIndexByte(s.text[at:first], '\n'); i >= 0 {
		separator = s.newline + string(s.text[at+i+1:first])
	}
	return Edit{first, first, text + "," + separator}
}

// overNull gives a value to a key that has none.
func (s Source) overNull(existing yamltree.Member, in Insertion) Edit {
	at := s.positions.Offset(existing.Value)
	value := flowValue(in.Value, s.quotesAround(at))
	if existing.Value.Value == "" {
		value = " " + value
	}
	return Edit{at, min(at+len(existing.Value.Value), len(s.text)), value}
}

// quotesAround reports whether the key before offset is quoted, as it must be in JSON.
func (s Source) quotesAround(offset int) bool {
	before := bytes.TrimRight(s.text[:offset], "{[,: \t\r\n")
	return bytes.HasSuffix(before, []byte(`"`)) || bytes.HasPrefix(bytes.TrimLeft(s.text[offset:], " \t\r\n"), []byte(`"`))
}
