package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// enum is a string type that takes only a few words.
type enum interface{ choices() []string }

func (Level) choices() []string { return []string{"deny", "warn", "off"} }

type decoder struct{ skipUnknownKeys bool }

// decode fills target from node, by the yaml tags of its fields. The library's strict mode names Go
// types in its errors; this names the line and the key, such as crds.overrides[2].level.
func (d decoder) decode(node *yaml.Node, target reflect.Value, key string) error {
	switch kind := target.Kind(); {
	case node.Kind == yaml.AliasNode:
		return d.decode(node.Alias, target, key)
	case yamltree.IsNull(node):
		return nil
	case kind == reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return d.decode(node, target.Elem(), key)
	case kind == reflect.Slice:
		return d.decodeList(node, target, key)
	case kind == reflect.Map, kind == reflect.Struct && target.Type() != reflect.TypeFor[time.Time]():
		return d.decodeMapping(node, target, key)
	}
	if expected, ok := decodeScalar(node, target); !ok {
		return mismatch(node, key, expected)
	}
	return nil
}

func decodeScalar(node *yaml.Node, target reflect.Value) (expected string, ok bool) {
	switch value := target.Interface().(type) {
	case time.Time: // Tools that rewrite YAML, kustomize among them, spell a bare date as its midnight.
		day, err := time.Parse(time.DateOnly, strings.TrimSuffix(node.Value, "T00:00:00Z"))
		target.Set(reflect.ValueOf(day))
		return "a date as YYYY-MM-DD", err == nil
	case enum:
		if target.SetString(node.Value); node.Value == "false" { // Helm and other YAML 1.1 tools turn a bare off into this.
			target.SetString("off")
		}
		words := value.choices()
		return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1], slices.Contains(words, target.String())
	}
	ok = node.Kind == yaml.ScalarNode && node.Decode(target.Addr().Interface()) == nil
	switch {
	case target.Type() == reflect.TypeFor[time.Duration]():
		return "a duration such as 30s", ok
	case target.CanInt(), target.CanUint():
		return "a whole number", ok && node.Tag == "!!int" // The library would cut 1.5 to 1.
	}
	return cmp.Or(map[reflect.Kind]string{reflect.Bool: "true or false", reflect.String: "text"}[target.Kind()], "a number"), ok
}

func (d decoder) decodeList(node *yaml.Node, list reflect.Value, key string) (err error) {
	if node.Kind != yaml.SequenceNode {
		return mismatch(node, key, "a list")
	}
	list.Set(reflect.MakeSlice(list.Type(), len(node.Content), len(node.Content)))
	for i, item := range node.Content {
		err = cmp.Or(err, d.decode(item, list.Index(i), fmt.Sprintf("%s[%d]", key, i)))
	}
	return err
}

func (d decoder) decodeMapping(node *yaml.Node, target reflect.Value, key string) (err error) {
	if node.Kind != yaml.MappingNode {
		return mismatch(node, key, "keys with values")
	}
	members := map[string]*yaml.Node{}
	if err := collectMembers(node, members); err != nil {
		return err
	}
	if target.Kind() == reflect.Map {
		target.Set(reflect.MakeMap(target.Type()))
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		err = cmp.Or(err, d.decodeMember(members[name], target, name, strings.TrimPrefix(key+"."+safetext.Line(name), ".")))
	}
	return err
}

// collectMembers adds a mapping's own keys, and then those that it merges, where they are not set yet.
// The library would compare each key with every other, which takes minutes in a large file.
func collectMembers(mapping *yaml.Node, members map[string]*yaml.Node) (err error) {
	lines := map[string]int{}
	var merged []*yaml.Node
	for pair := range slices.Chunk(mapping.Content, 2) {
		name := yamltree.Resolve(pair[0]).Value
		switch first, repeated := lines[name]; {
		case repeated:
			return fmt.Errorf("line %d: the key %.60q is already defined at line %d", pair[0].Line, name, first)
		case yamltree.IsMerge(pair[0]):
			merged = yamltree.MergeSources(yamltree.Resolve(pair[1]))
		case members[name] == nil:
			members[name] = pair[1]
		}
		lines[name] = pair[0].Line
	}
	for _, source := range merged {
		err = cmp.Or(err, collectMembers(source, members))
	}
	return err
}

func (d decoder) decodeMember(node *yaml.Node, parent reflect.Value, name, key string) error {
	if parent.Kind() == reflect.Map {
		value := reflect.New(parent.Type().Elem()).Elem()
		err := d.decode(node, value, key)
		parent.SetMapIndex(reflect.ValueOf(name).Convert(parent.Type().Key()), value)
		return err
	}
	var known []string
	for _, field := range reflect.VisibleFields(parent.Type()) {
		switch tag, option, _ := strings.Cut(field.Tag.Get("yaml"), ","); {
		case tag == "", tag == "-":
		case tag == name:
			return d.decode(node, parent.FieldByIndex(field.Index), key)
		case option != "former":
			known = append(known, tag)
		}
	}
	if d.skipUnknownKeys {
		return nil
	}
	return fmt.Errorf("line %d: %s: unknown key; the keys here are %s", node.Line, key, strings.Join(known, ", "))
}

func mismatch(node *yaml.Node, key, expected string) error {
	shape := map[yaml.Kind]string{yaml.MappingNode: "keys with values", yaml.SequenceNode: "a list"}[node.Kind]
	if key == "" && shape == "" {
		shape = "text" // It is some other file, and may be a token.
	}
	return fmt.Errorf("line %d: %s: expected %s, found %s", node.Line, cmp.Or(key, "the document"), expected, cmp.Or(shape, fmt.Sprintf("%.60q", node.Value)))
}
