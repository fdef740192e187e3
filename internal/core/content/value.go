package content

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"

	"genstamp.io/genstamp/internal/core/object"
)

// value is any JSON, as a manifest may be of any kind. Asked for what it is not, it gives the zero value.
type value struct{ decoded any }

func decode(data []byte) (v value) {
	object.Raw(data).Into(&v.decoded)
	return v
}

func (v value) isNull() bool { return v.decoded == nil }

func (v value) members() map[string]any {
	members, _ := v.decoded.(map[string]any)
	return members
}

func (v value) member(name string) value { return value{v.members()[name]} }

func (v value) items() (items []value) {
	list, _ := v.decoded.([]any)
	for _, item := range list {
		items = append(items, value{item})
	}
	return items
}

func (v value) text() string {
	text, _ := v.decoded.(string)
	return text
}

func (v value) name() string { return v.member("name").text() }

func (v value) isListOfObjects() bool {
	list, _ := v.decoded.([]any)
	return len(list) > 0 && value{list[0]}.members() != nil
}

func (v value) isEmptyList() bool {
	list, isList := v.decoded.([]any)
	return isList && len(list) == 0
}

// isStoredAs reports whether the API server would store wanted, which is no object, as found.
func (c *comparison) isStoredAs(at place, wanted, found value) bool {
	// An empty text in a built-in kind asks for the default, except where it is data.
	asksForDefault := c.builtIn && wanted.decoded == "" && !at.holdsText()
	switch {
	case reflect.DeepEqual(wanted.decoded, found.decoded), asksForDefault:
		return true
	case found.isNull():
		return wanted.isEmptyList() || wanted.decoded == "" || wanted.decoded == false || wanted.decoded == 0.0
	case strings.Contains(fmt.Sprint(wanted.decoded), "${"): // Flux fills these in, after the manifest was rendered.
		return c.managers.includeFlux()
	}
	return !at.holdsText() && slices.Contains(canonicalForms(fmt.Sprint(wanted.decoded)), found.text())
}

// canonicalForms returns how Go's types for quantities and durations write a value.
func canonicalForms(text string) (forms []string) {
	if quantity, err := resource.ParseQuantity(text); err == nil {
		// A quantity keeps its spelling unless it is changed.
		quantity.Add(resource.Quantity{})
		forms = append(forms, quantity.String(), resource.NewMilliQuantity(quantity.MilliValue(), resource.DecimalSI).String())
	}
	if duration, err := time.ParseDuration(text); err == nil {
		forms = append(forms, duration.String())
	}
	return forms
}
