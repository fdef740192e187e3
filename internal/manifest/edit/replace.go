package edit

import (
	"bytes"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// replace gives a key another value. The old one must be a scalar or an alias.
func (s source) replace(key, value *yaml.Node, text string) splice {
	start := s.positions.Start(value)
	if start > 0 && s.text[start-1] == ':' && value.Style == 0 { // There was no value.
		text = " " + text
	}
	return splice{start, s.endOfValue(key, value), text}
}

// remove takes out a member that is written in the mapping.
func (s source) remove(mapping *yaml.Node, name string) splice {
	key, value := yamltree.WrittenMember(mapping, name)
	end := s.endOfValue(key, value)
	if isFlow(mapping) {
		end = s.skip(end, comma)
	}
	return splice{s.positions.Start(key), end, ""}
}

// appendMember adds a member, given as "name: value", after all others, where it wins over a merge.
func (s source) appendMember(mapping *yaml.Node, member string) splice {
	key, value := mapping.Content[len(mapping.Content)-2], mapping.Content[len(mapping.Content)-1]
	if isFlow(mapping) {
		end := s.end(value)
		return splice{end, end, ", " + member}
	}
	end := s.endOfBlock(mapping)
	return splice{end, end, s.lineBreak(key) + member}
}

// override sets members at the one place where node stands, and not wherever else an anchor or an
// alias carries its mapping. It puts a new mapping there, which merges the old one:
//
//	annotations: &shared {a: b}   becomes   annotations: {<<: &shared {a: b}, name: value}
func (s source) override(node *yaml.Node, members ...string) []splice {
	start := s.positions.Start(node)
	if node.Kind == yaml.AliasNode || isFlow(node) {
		end := s.end(node)
		return []splice{{start, start, "{<<: "}, {end, end, ", " + strings.Join(members, ", ") + "}"}}
	}
	first := node.Content[0]
	opening := "<<:" + s.lineBreak(first) + "  "
	if node.Anchor != "" {
		opening = s.lineBreak(first) + "<<: "
	}
	edits, at, end := []splice{{start, start, opening}}, start, s.endOfBlock(node)
	for line := range bytes.Lines(s.text[start:end]) {
		if at > start && len(bytes.TrimRight(line, "\r\n")) > 0 {
			edits = append(edits, splice{at, at, "  "})
		}
		at += len(line)
	}
	return append(edits, splice{end, end, s.lineBreak(first) + strings.Join(members, s.lineBreak(first))})
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func isBlockScalar(node *yaml.Node) bool { return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

var (
	anchorAndTag = regexp.MustCompile(`^(?:[&!][^\s,\[\]{}]*\s*)*`)
	doubleQuoted = regexp.MustCompile(`^"(?s:[^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'(?:[^']|'')*'`)
	comma        = regexp.MustCompile(`^\s*,`)
	restOfLine   = regexp.MustCompile(`^[^\r\n]*`)
	blankLines   = regexp.MustCompile(`^(?: *\r?\n)*`)
	toBracket    = regexp.MustCompile(`^(?:[\s,:]|#.*)*[\]}]`)
)

func (s source) skip(offset int, pattern *regexp.Regexp) int {
	return offset + len(pattern.Find(s.text[offset:]))
}

// endOfBlock returns the end of a block mapping's last line. Indentation alone does not show it: a closing
// quote may stand in any column, and blank lines may belong to the last value.
func (s source) endOfBlock(mapping *yaml.Node) int {
	end, last := s.endOfMember(mapping.Content[len(mapping.Content)-2]), mapping
	for len(last.Content) > 0 && !isFlow(last) {
		last = last.Content[len(last.Content)-1]
	}
	switch {
	case !isBlockScalar(last):
		return max(end, s.skip(s.end(last), restOfLine))
	case strings.HasSuffix(last.Value, "\n\n"):
		return max(end, s.skip(end, blankLines)-len(s.newline))
	}
	return end
}

func (s source) endOfValue(key, value *yaml.Node) int {
	if isBlockScalar(value) {
		return s.endOfMember(key)
	}
	return s.end(value)
}

// end returns the offset after a value of the kinds that can stand in flow style.
func (s source) end(node *yaml.Node) int {
	start := s.positions.Start(node)
	at := s.skip(start, anchorAndTag)
	switch {
	case node.Kind == yaml.AliasNode:
		return start + len("*"+node.Value)
	case len(node.Content) > 0:
		return s.skip(s.end(node.Content[len(node.Content)-1]), toBracket)
	case node.Kind != yaml.ScalarNode:
		return s.skip(min(at+1, len(s.text)), toBracket)
	case node.Style&yaml.DoubleQuotedStyle != 0:
		return s.skip(at, doubleQuoted)
	case node.Style&yaml.SingleQuotedStyle != 0:
		return s.skip(at, singleQuoted)
	case node.Value == "":
		return start + len(bytes.TrimSpace(s.text[start:at]))
	}
	for word := range strings.FieldsSeq(node.Value) { // Plain text may run over several lines.
		if i := bytes.Index(s.text[at:], []byte(word)); i >= 0 {
			at += i + len(word)
		}
	}
	return at
}
