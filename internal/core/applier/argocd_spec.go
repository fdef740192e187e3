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

// compareWithSpec compares whole sources, with their Helm values and the like.
func compareWithSpec(d *object.Document) comparison {
	type sources struct {
		Source      object.Raw `json:"source"`
		Sources     object.Raw `json:"sources"`
		Destination *struct {
			Namespace string `json:"namespace"` // Argo CD fills in the server or its name
		} `json:"destination"`
	}
	var spec sources
	var status struct {
		Sync struct {
			ComparedTo sources `json:"comparedTo"`
		} `json:"sync"`
	}
	d.Spec.Into(&spec)
	d.Status.Into(&status)
	wanted, compared := spec.Sources, status.Sync.ComparedTo.Sources
	if wanted == nil {
		wanted, compared = spec.Source, status.Sync.ComparedTo.Source
	}
	from, to := status.Sync.ComparedTo.Destination, spec.Destination
	switch {
	case wanted == nil || compared == nil:
		return notStated
	case !maps.Equal(settingsOf(wanted), settingsOf(compared)), from != nil && to != nil && *from != *to:
		return anOlderOne
	}
	return theSame
}

// settingsOf returns each value that is not zero, by its path. Argo CD's copy drops such as recurse: false, and adds empty objects.
func settingsOf(source object.Raw) map[string]string {
	settings, r := map[string]string{}, jsonscan.NewReader(source)
	var read func(path string)
	read = func(path string) {
		switch r.Peek() {
		case jsontext.KindBeginObject:
			for name := range r.Members() {
				read(fmt.Sprintf("%s.%q", path, name))
			}
		case jsontext.KindBeginArray:
			i := 0
			for range r.Elements() {
				read(fmt.Sprint(path, ".", i))
				i++
			}
		default:
			if value := string(r.Raw()); !slices.Contains([]string{`""`, "0", "false", "null"}, value) {
				settings[path] = value
			}
		}
	}
	read("")
	return settings
}
