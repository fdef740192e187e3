package manifest

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// unicodeBreaks end a line for the YAML parser, but not for an editor.
const unicodeBreaks = "\u0085\u2028\u2029"

// stride is how many characters Start walks at most, however long a line is.
const stride = 256

// Positions maps the nodes of a document to places in its text. The parser counts in characters, not bytes.
type Positions struct {
	text        []byte
	lineStarts  []int // in characters, as the parser counts lines
	strides     []int // the byte offset of every stride-th character
	falseStarts []int // the parser's numbers of the lines that follow one of unicodeBreaks
}

func newPositions(text []byte) *Positions {
	p := &Positions{text: text, lineStarts: []int{0}}
	count := 0
	for i, char := range string(text) {
		if count%stride == 0 {
			p.strides = append(p.strides, i)
		}
		count++
		switch {
		case char == '\n', char == '\r' && !bytes.HasPrefix(text[i:], []byte("\r\n")):
			p.lineStarts = append(p.lineStarts, count)
		case char >= utf8.RuneSelf && strings.ContainsRune(unicodeBreaks, char):
			p.lineStarts = append(p.lineStarts, count)
			p.falseStarts = append(p.falseStarts, len(p.lineStarts))
		}
	}
	return p
}

// Start returns the index of node's first byte.
func (p *Positions) Start(node *yaml.Node) int {
	if node.Line > len(p.lineStarts) { // An empty value can lie past the last line.
		return len(p.text)
	}
	char := p.lineStarts[node.Line-1] + node.Column - 1
	nearest := min(char/stride, len(p.strides)-1)
	offset := p.strides[nearest]
	for range char - nearest*stride {
		_, size := utf8.DecodeRune(p.text[offset:])
		offset += size
	}
	return offset
}

// PlaceOf returns the node's line in the file, as an editor counts.
func (t *Tree) PlaceOf(node *yaml.Node) Place {
	surplus, _ := slices.BinarySearch(t.falseStarts, node.Line+1)
	return Place{t.File, t.Line + node.Line - 1 - surplus}
}

func (d Document) placeAt(offset int) Place {
	return Place{d.File, d.Line + countLines(d.Text[:min(offset, len(d.Text))])}
}
