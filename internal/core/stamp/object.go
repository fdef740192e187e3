package stamp

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Object is the part of a Kubernetes object that the stamp depends on. It aliases the JSON it was read from.
type Object struct {
	Name, GenerateName string

	uid         string
	generation  int64
	terminating bool
	owned       bool // it has a controller owner
	owner       Owner
	hasMetadata bool
	size        int // as JSON
	// annotations is nil if the object has no such map. Values stay quoted until they are needed:
	// kubectl keeps a copy of the whole manifest in one.
	annotations   []jsonscan.Member
	desired       []jsonscan.Member
	bump          []byte // BumpField as JSON, or nil
	managedFields []byte // as JSON, or nil

	searched bool // for ownKeys, which takes a pass over the desired state
	ownKeys  []string
}

// Read reads the object that r is at. Errors stay with r.
func Read(r *jsonscan.Reader) *Object {
	o := &Object{}
	o.size = len(r.Span(func() { o.read(r) }))
	return o
}

// Parse is Read for a whole text that is known to be sound.
func Parse(data []byte) *Object { return Read(jsonscan.NewReader(data)) }

func (o *Object) read(r *jsonscan.Reader) {
	var spec []jsonscan.Member
	for name := range r.Members() {
		if r.Peek() == jsontext.KindNull {
			continue
		}
		switch string(name) {
		case "metadata":
			o.readMetadata(r)
		case "status":
		case BumpField:
			o.bump = r.Raw()
		case "spec":
			spec = []jsonscan.Member{{Name: name, Value: r.Raw()}}
		default:
			o.desired = append(o.desired, jsonscan.Member{Name: name, Value: r.Raw()})
		}
	}
	if spec != nil {
		o.desired = spec
	}
}

func (o *Object) readMetadata(r *jsonscan.Reader) {
	o.hasMetadata = true
	for name := range r.Members() {
		switch string(name) {
		case "name":
			o.Name = r.Text()
		case "generateName":
			o.GenerateName = r.Text()
		case "uid":
			o.uid = r.Text()
		case "generation":
			o.generation = r.Int()
		case "deletionTimestamp":
			o.terminating = r.Peek() != jsontext.KindNull
		case "annotations":
			o.readAnnotations(r)
		case "managedFields":
			o.managedFields = r.Raw()
		case "ownerReferences":
			controller := ControllerOf(ReadOwners(r))
			o.owner, o.owned = controller.Owner, controller.Controller
		}
	}
}

func (o *Object) readAnnotations(r *jsonscan.Reader) {
	if r.Peek() != jsontext.KindNull {
		o.annotations = make([]jsonscan.Member, 0, 8)
	}
	for key := range r.Members() {
		o.annotations = append(o.annotations, jsonscan.Member{Name: key, Value: r.Quoted()})
	}
}

// optional is an annotation's value, which may be absent. Absent and empty differ.
type optional struct {
	text string
	set  bool
}

func some(text string) optional { return optional{text: text, set: true} }

func (o *Object) annotation(key string) optional {
	text, set := o.annotationBytes(key)
	return optional{string(text), set}
}

// annotationBytes spares a copy of a value that is only compared or scanned.
func (o *Object) annotationBytes(key string) (text []byte, set bool) {
	for _, a := range o.annotations {
		if string(a.Name) == key {
			return jsonscan.Unquote(a.Value), true
		}
	}
	return nil, false
}

func (o *Object) bumpIs(id string) bool {
	return bytes.HasPrefix(o.bump, []byte(`"`)) && string(jsonscan.Unquote(o.bump)) == id
}

// mirrors reports whether the desired state holds an ID as a string.
func (o *Object) mirrors(id string) bool {
	return slices.ContainsFunc(o.desired, func(m jsonscan.Member) bool { return holdsText(jsonscan.NewReader(m.Value), id) })
}

func holdsText(r *jsonscan.Reader, text string) (found bool) {
	switch r.Peek() {
	case jsontext.KindString:
		return string(jsonscan.Unquote(r.Quoted())) == text
	case jsontext.KindBeginObject:
		for range r.Members() {
			found = found || holdsText(r, text)
		}
	case jsontext.KindBeginArray:
		for range r.Elements() {
			found = found || holdsText(r, text)
		}
	default:
	}
	return found
}

// templateID returns the correlation ID in the pod template at spec.template, if there is one.
func (o *Object) templateID() (id string) {
	if len(o.desired) != 1 || !jsonscan.MayHoldName(o.desired[0].Value, []string{IDKey}) {
		return ""
	}
	r := jsonscan.NewReader(o.desired[0].Value)
	r.Member("template", func() {
		r.Member("metadata", func() {
			r.Member("annotations", func() { r.Member(IDKey, func() { id = r.Text() }) })
		})
	})
	return id
}
