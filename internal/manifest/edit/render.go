package edit

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/text/yamltree"
)

// block writes a key and its value as block YAML. lineBreak starts a line in the key's own column.
func block(name string, value *yaml.Node, lineBreak, step string) string {
	if !yamltree.IsMapping(value) || len(value.Content) == 0 {
		return flow(name, value, false)
	}
	text := name + ":"
	for _, inner := range yamltree.Members(value) {
		text += lineBreak + step + block(inner.Name, inner.Value, lineBreak+step, step)
	}
	return text
}

// flow writes a key and its value on one line, as JSON or as flow YAML.
func flow(name string, value *yaml.Node, asJSON bool) string {
	if asJSON {
		name = strconv.Quote(name)
	}
	return name + ": " + flowValue(value, asJSON)
}

func flowValue(value *yaml.Node, asJSON bool) string {
	isPlainScalar := value.Style == 0 && value.Kind == yaml.ScalarNode
	if isPlainScalar && !asJSON {
		return value.Value
	}
	if !yamltree.IsMapping(value) {
		return toJSON(value)
	}
	var inner []string
	for _, m := range yamltree.Members(value) {
		inner = append(inner, flow(m.Name, m.Value, asJSON))
	}
	return "{" + strings.Join(inner, ", ") + "}"
}

func toJSON(node *yaml.Node) string { return string(yamltree.AppendJSON(nil, node)) }

// Text is always quoted, so that a value such as 118 or yes stays text.
func Text(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: value}
}
