package stamp

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string         `json:"op"`
	Path  string         `json:"path"`
	Value jsontext.Value `json:"value,omitzero"`
}

// assignment gives an annotation a value, or removes it.
type assignment struct {
	key    string
	value  optional
	growth int // of the annotations' size
}

// assignedBump gives BumpField a JSON value, or removes it if that is nil.
type assignedBump struct{ value []byte }

// set plans an annotation's value, unless the write has it already.
func (p *plan) set(key string, value optional) {
	if sent, has := p.Object.annotationBytes(key); has != value.set || string(sent) != value.text {
		p.annotations = append(p.annotations, assignment{key, value, sizeOf(key, len(value.text), value.set) - sizeOf(key, len(sent), has)})
	}
}

func (p *plan) decision() Decision {
	limit := p.passedLimit()
	if limit != "" { // The ID matters more than its history.
		p.annotations = slices.DeleteFunc(p.annotations, func(a assignment) bool { return a.key == HistoryKey })
		limit = p.passedLimit()
	}
	if limit != "" {
		return Decision{NoRoom: limit, Warnings: []string{"genstamp: no correlation ID was stamped, as " + noRoomReasons[limit]}}
	}
	p.Patch = p.annotationPatch()
	if p.changesBump() {
		p.Patch = append(p.Patch, operation("/"+BumpField, p.bump.value))
	}
	if len(p.Patch) == 0 {
		p.Cause, p.ID, p.Round, p.YieldingPatch = "", "", Round{}, nil
	}
	return p.Decision
}

func (p *plan) changesBump() bool {
	return p.bump != nil && !jsonscan.Equal(p.bump.value, p.Object.bump)
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func (p *plan) annotationPatch() []Operation {
	if len(p.annotations) == 0 {
		return nil
	}
	patch := make([]Operation, 0, len(p.annotations)+2)
	if !p.Object.hasMetadata {
		patch = append(patch, operation("/metadata", []byte("{}")))
	}
	if p.Object.annotations == nil {
		patch = append(patch, operation("/metadata/annotations", []byte("{}")))
	}
	for _, a := range p.annotations {
		var value []byte
		if a.value.set {
			value = quote(a.value.text)
		}
		patch = append(patch, operation("/metadata/annotations/"+pointerEscaper.Replace(a.key), value))
	}
	return append(patch, p.claims...)
}

// operation sets path, or removes it if value is nil. An "add" also replaces.
func operation(path string, value []byte) Operation {
	if value == nil {
		return Operation{Op: "remove", Path: path}
	}
	return Operation{Op: "add", Path: path, Value: value}
}

func quote(text string) []byte { return appendQuoted(make([]byte, 0, len(text)*5/4+2), text) }

func appendQuoted[T string | []byte](to []byte, text T) []byte {
	quoted, _ := jsontext.AppendQuote(to, text) // Invalid UTF-8, the only error, comes back replaced.
	return quoted
}
