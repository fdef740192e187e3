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

// source is the text of a document, and turns insertions into edits of it.
type source struct {
	text      []byte
	positions *manifest.Positions
	newline   string
}

func newSource(tree *manifest.Tree) source {
	s := source{tree.Text, tree.Positions, "\n"}
	line, _, hasLF := bytes.Cut(s.text, []byte("\n"))
	switch {
	case !hasLF && bytes.Contains(line, []byte("\r")): // Splices hold only offsets, so they can be planned on a copy.
		s.text, s.newline = bytes.ReplaceAll(s.text, []byte("\r"), []byte("\n")), "\r"
	case bytes.HasSuffix(line, []byte("\r")):
		s.newline = "\r\n"
	}
	return s
}

// slot is a key that a mapping lacks, or holds as null.
type slot struct {
	Parent *yaml.Node
	Name   string // a word that YAML needs no quotes for
}

// insertion fills a slot.
type insertion struct {
	slot
	Value *yaml.Node
}

// placement decides where in a block mapping a new member goes.
type placement func(insertion) splice

// insert returns the edits that make the insertions.
func (s source) insert(insertions []insertion, place placement) []splice {
	// Where two mappings end on the same line, the inner one must get its new member first.
	insertions = slices.Clone(insertions)
	slices.SortStableFunc(insertions, func(a, b insertion) int { return cmp.Compare(column(b.Parent), column(a.Parent)) })
	edits := make([]splice, len(insertions))
	for i, in := range insertions {
		switch existing := yamltree.Find(in.Parent, in.Name); {
		case existing.Key != nil:
			edits[i] = s.replace(existing.Key, existing.Value, flowValue(in.Value, s.quotesAround(s.positions.Start(existing.Value))))
		case isFlow(in.Parent):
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

// inOrder keeps sorted keys sorted, and otherwise adds to the end.
func (s source) inOrder(in insertion) splice {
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
	return splice{end, end, s.lineBreak(keys[0]) + s.block(in)}
}

// beforeLastKey is less tidy, but does not need to know where a value ends.
func (s source) beforeLastKey(in insertion) splice {
	return s.before(in.Parent.Content[len(in.Parent.Content)-2], in)
}

func (s source) before(key *yaml.Node, in insertion) splice {
	at := s.positions.Start(key)
	return splice{at, at, s.block(in) + s.lineBreak(key)}
}

// lineBreak starts a line in the column of key.
func (s source) lineBreak(key *yaml.Node) string {
	return s.newline + strings.Repeat(" ", key.Column-1)
}

// block writes the member in block style, indented by the step that its siblings use.
func (s source) block(in insertion) string {
	step := 2
	for pair := range slices.Chunk(in.Parent.Content, 2) {
		key, value := pair[0], pair[1]
		if yamltree.IsMapping(value) && !isFlow(value) {
			step = max(column(value)-key.Column, 1)
			break
		}
	}
	return block(in.Name, in.Value, s.lineBreak(in.Parent.Content[0]), strings.Repeat(" ", step))
}

// endOfMember returns the end of the last line that is indented under key.
func (s source) endOfMember(key *yaml.Node) int {
	offset := s.positions.Start(key)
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
func (s source) intoFlow(in insertion) splice {
	at := s.positions.Start(in.Parent)
	at += bytes.IndexByte(s.text[at:], '{') + 1
	text := flow(in.Name, in.Value, s.quotesAround(at))
	if len(in.Parent.Content) == 0 {
		return splice{at, at, text}
	}
	first := s.positions.Start(in.Parent.Content[0])
	separator := " "
	if i := bytes.LastIndexByte(s.text[at:first], '\n'); i >= 0 {
		separator = s.newline + string(s.text[at+i+1:first])
	}
	return splice{first, first, text + "," + separator}
}

// quotesAround reports whether the key before offset is quoted, as it must be in JSON.
func (s source) quotesAround(offset int) bool {
	before := bytes.TrimRight(s.text[:offset], "{[,: \t\r\n")
	return bytes.HasSuffix(before, []byte(`"`)) || bytes.HasPrefix(bytes.TrimLeft(s.text[offset:], " \t\r\n"), []byte(`"`))
}
