package record

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
)

// State is the sample's status and the specs of what it owns, value by value, without times and free text.
type State map[Field]string

// Field names a value of a State. With no Path it tells that the object exists.
type Field struct{ Object, Path string }

var timestamp = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.]*`)

// State returns the state at the end of the span. Jobs and pods come and go, and are left out.
func (s Span) State() State {
	state, counts := State{}, map[string]int{}
	state.addObject(s.After().Name(), "status", s.After().Status.JSON)
	for _, w := range s.ownedAtEnd() {
		if !w.Is(Jobs) && !w.Is(Pods) {
			state.addObject(w.Name(), "spec", w.Spec)
			counts[w.Ref.Kind.Resource()]++
		}
	}
	for resource, count := range counts { // This is all that can be compared of objects with random names.
		state[Field{resource, ""}], state[Field{resource, "count"}] = "there", strconv.Itoa(count)
	}
	return state
}

func (s State) addObject(name, part, text string) {
	var value any
	_ = json.Unmarshal([]byte(text), &value) // Where there is no text, there is no value.
	s[Field{name, ""}] = "there"
	s.add(Field{name, part}, value)
}

func (s State) add(field Field, value any) {
	switch value := value.(type) {
	case nil:
	case map[string]any:
		for key, member := range value {
			if key != "message" && key != "reason" {
				s.add(Field{field.Object, field.Path + "." + key}, member)
			}
		}
	case []any: // The order of a list that was made from a map is chance.
		slices.SortFunc(value, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		for i, item := range value {
			s.add(Field{field.Object, fmt.Sprintf("%s[%s]", field.Path, keyOf(item, i))}, item)
		}
	default:
		s[field] = timestamp.ReplaceAllString(fmt.Sprint(value), "TIME")
	}
}

func keyOf(item any, index int) string {
	members, _ := item.(map[string]any)
	name, _ := members["name"].(string)
	itemType, _ := members["type"].(string)
	return cmp.Or(name, itemType, strconv.Itoa(index))
}
