package manifest

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// jsonParser builds the tree that the YAML parser would. The YAML parser refuses some valid JSON, such
// as escaped surrogate pairs, and is much slower.
type jsonParser struct {
	*Positions
	decoder *jsontext.Decoder

	offset, char, line int // of the last token, all from 0
}

var lenientJSON = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// quotedInput finds the piece of a string that the decoder's error shows. It may be a Secret's.
var quotedInput = regexp.MustCompile("(escape sequence|surrogate pair) [`\"].*[`\"]")

func (t *Tree) parseJSON() ([]*yaml.Node, *Problem) {
	p := jsonParser{decoder: jsontext.NewDecoder(bytes.NewBuffer(t.Text), lenientJSON...), Positions: t.Positions}
	var roots []*yaml.Node
	for {
		root, err := p.value()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			reason := quotedInput.ReplaceAllString(syntax.Err.Error(), "$1")
			return nil, t.placeAt(int(syntax.ByteOffset)).Blame(errors.New("not valid JSON: " + reason))
		}
		switch {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, t.placeAt(p.offset).Blame(err)
		}
		roots = append(roots, root)
	}
}

func (p *jsonParser) value() (*yaml.Node, error) {
	node := p.nodeAtNextToken()
	if p.decoder.StackDepth() >= yamltree.MaxDepth {
		return nil, yamltree.ErrTooDeep
	}
	token, err := p.decoder.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case jsontext.KindBeginObject:
		node.Kind, node.Tag = yaml.MappingNode, "!!map"
		return node, p.fill(node, jsontext.KindEndObject)
	case jsontext.KindBeginArray:
		node.Kind, node.Tag = yaml.SequenceNode, "!!seq"
		return node, p.fill(node, jsontext.KindEndArray)
	case jsontext.KindString:
		node.Style = yaml.DoubleQuotedStyle
	}
	node.Kind, node.Value = yaml.ScalarNode, token.String()
	node.Tag = node.ShortTag()
	return node, nil
}

func (p *jsonParser) fill(node *yaml.Node, end jsontext.Kind) error {
	node.Style = yaml.FlowStyle
	for p.decoder.PeekKind() != end {
		child, err := p.value()
		if err != nil {
			return err
		}
		node.Content = append(node.Content, child)
	}
	_, err := p.decoder.ReadToken()
	return err
}

// nodeAtNextToken counts on from the last token, which keeps a file of one long line linear.
func (p *jsonParser) nodeAtNextToken() *yaml.Node {
	next := len(p.text) - len(bytes.TrimLeft(p.text[p.decoder.InputOffset():], ",: \t\r\n"))
	p.offset, p.char = next, p.char+utf8.RuneCount(p.text[p.offset:next])
	for p.line+1 < len(p.lineStarts) && p.lineStarts[p.line+1] <= p.char {
		p.line++
	}
	return &yaml.Node{Line: p.line + 1, Column: p.char - p.lineStarts[p.line] + 1}
}
