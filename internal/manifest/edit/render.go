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
	if isPlainScalar := value.Style == 0 && value.Kind == yaml.ScalarNode; isPlainScalar && !asJSON {
		return value.Value
	}
	if !yamltree.IsMapping(value) {
		return string(yamltree.AppendJSON(nil, value))
	}
	var inner []string
	for _, m := range yamltree.Members(value) {
		inner = append(inner, flow(m.Name, m.Value, asJSON))
	}
	return "{" + strings.Join(inner, ", ") + "}"
}
