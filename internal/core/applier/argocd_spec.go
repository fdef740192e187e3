package applier

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/text/jsonscan"
)

// comparison is how the spec that Argo CD last compared stands to the present one.
type comparison int

const (
	notStated comparison = iota
	theSame
	anOlderOne
)

// compareWithSpec holds the spec against the copy that Argo CD made when it last compared.
func compareWithSpec(d *object.Document) comparison {
	const copied = "status.sync.comparedTo"
	sources := compareSources(d.Spec, at(d, copied))
	// Of a destination, Argo CD fills in the server or its name.
	moved := at(d, copied+".destination") != nil && at(d, "spec.destination") != nil &&
		textAt(d, copied+".destination.namespace") != textAt(d, "spec.destination.namespace")
	if sources == theSame && moved {
		return anOlderOne
	}
	return sources
}

// compareSources compares whole sources, with their Helm values and the like.
func compareSources(spec, copied object.Raw) comparison {
	var inSpec, inCopy struct {
		Source  object.Raw `json:"source"`
		Sources object.Raw `json:"sources"`
	}
	spec.Into(&inSpec)
	copied.Into(&inCopy)
	wanted, compared := inSpec.Sources, inCopy.Sources
	if wanted == nil {
		wanted, compared = inSpec.Source, inCopy.Source
	}
	switch {
	case wanted == nil || compared == nil:
		return notStated
	case !maps.Equal(settingsOf(wanted), settingsOf(compared)):
		return anOlderOne
	}
	return theSame
}

// settingsOf returns each value by its path. Argo CD's copy drops zeros such as recurse: false, and adds empty objects.
// It keeps Helm's values as they are, but for null, which its patch takes for a deletion.
func settingsOf(source object.Raw) map[string]string {
	settings, r := map[string]string{}, jsonscan.NewReader(source)
	var read func(path string, inValues bool)
	read = func(path string, inValues bool) {
		switch r.Peek() {
		case jsontext.KindBeginObject:
			for name := range r.Members() {
				read(fmt.Sprintf("%s.%q", path, name), inValues || string(name) == "valuesObject")
			}
		case jsontext.KindBeginArray:
			i := 0
			for range r.Elements() {
				read(fmt.Sprint(path, ".", i), inValues)
				i++
			}
			if inValues {
				settings[path] = "a list"
			}
		default:
			value := string(r.Raw())
			if value != "null" && (inValues || !slices.Contains([]string{`""`, "0", "false"}, value)) {
				settings[path] = value
			}
		}
	}
	read("", false)
	return settings
}
