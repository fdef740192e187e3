package freshness

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// longestMessage bounds what is kept of a condition's message, which may hold a whole log.
const longestMessage = 512

// Object is the part of a Kubernetes object that the judgement depends on.
type Object struct {
	Generation         int64
	ObservedGeneration *int64 // nil if absent, or not an integer
	Conditions         []Condition
	Terminating        bool
	Suspended          bool
	WrongType          bool // status.observedGeneration is there, but not an integer

	Entries []Entry // the reports in lists below status, such as one for each parent of a route

	// Parse leaves the rest unset, as the object alone does not show them.

	SuspendedBy string // what suspends it, if not spec.suspend or spec.paused
	Unanswered  bool   // its kind names a generation elsewhere than in status.observedGeneration, and it has none yet
	Unjudged    string // why any generation in its status means nothing, as for plain data
}

// Condition is one entry of a list of conditions.
type Condition struct {
	Type, Status, Reason string
	ObservedGeneration   int64  // 0 if it names none, as in metav1.Condition
	Message              string // its first 512 bytes
}

// Entry is an entry of a list below status that has a generation or conditions of its own.
type Entry struct {
	ObservedGeneration int64 // the highest that it or its conditions name, or 0
	Conditions         []Condition
}

// Condition returns the condition of a type in status.conditions. As in kubectl, case does not
// matter. Of two, the last counts, since some controllers append to the list as to a log.
func (o Object) Condition(conditionType string) (Condition, bool) {
	for _, c := range slices.Backward(o.Conditions) {
		if strings.EqualFold(c.Type, conditionType) {
			return c, true
		}
	}
	return Condition{}, false
}

// LiveEntries returns the Entries without those of an older generation than the newest among them.
// Those may be left over from a parent or a controller that is gone.
func (o Object) LiveEntries() []Entry {
	newest := o.newestInEntries()
	return slices.DeleteFunc(slices.Clone(o.Entries), func(e Entry) bool {
		return e.ObservedGeneration != 0 && e.ObservedGeneration < newest
	})
}

func (o Object) newestInEntries() (newest int64) {
	for _, e := range o.Entries {
		newest = max(newest, e.ObservedGeneration)
	}
	return newest
}

func newestIn(conditions []Condition) (newest int64) {
	for _, c := range conditions {
		if c.ObservedGeneration != 0 && (newest == 0 || c.ObservedGeneration > newest) {
			newest = c.ObservedGeneration
		}
	}
	return newest
}

// Parse reads a Kubernetes object from JSON. A spec or status of any shape is accepted.
func Parse(data []byte) (Object, error) {
	var o Object
	r := jsonscan.NewReader(data)
	for name := range r.Members() {
		// A CRD may give these names any type. A value of an unusual type counts as absent.
		switch string(name) {
		case "metadata":
			o.readMetadata(r)
		case "spec":
			_ = r.Isolate(func() { o.readSpec(r) })
		case "status":
			_ = r.Isolate(func() { o.readStatus(r) })
		}
	}
	return o, r.Close()
}

func (o *Object) readMetadata(r *jsonscan.Reader) {
	for name := range r.Members() {
		switch string(name) {
		case "generation":
			o.Generation = r.Int()
		case "deletionTimestamp":
			o.Terminating = r.Text() != ""
		}
	}
}

func (o *Object) readSpec(r *jsonscan.Reader) {
	for name := range r.Members() {
		if (string(name) == "suspend" || string(name) == "paused") && r.Bool() {
			o.Suspended = true
		}
	}
}

func (o *Object) readStatus(r *jsonscan.Reader) {
	for name := range r.Members() {
		switch string(name) {
		case "observedGeneration":
			o.ObservedGeneration, o.WrongType = readGeneration(r)
		case "conditions":
			o.Conditions = ReadConditions(r)
		default:
			o.findEntries(r)
		}
	}
}

// findEntries reads a value of any shape below status.
func (o *Object) findEntries(r *jsonscan.Reader) {
	switch r.Peek() {
	case jsontext.KindBeginObject:
		o.readEntry(r, false)
	case jsontext.KindBeginArray:
		for range r.Elements() {
			if r.Peek() == jsontext.KindBeginObject {
				o.readEntry(r, true)
			}
		}
	}
}

// readEntry takes an observedGeneration only from a list's entry. Elsewhere it tends to be another object's.
func (o *Object) readEntry(r *jsonscan.Reader, inList bool) {
	var e Entry
	for name := range r.Members() {
		switch {
		case string(name) == "conditions":
			e.Conditions = ReadConditions(r)
		case string(name) == "observedGeneration" && inList:
			if generation, _ := readGeneration(r); generation != nil {
				e.ObservedGeneration = *generation
			}
		default:
			o.findEntries(r)
		}
	}
	e.ObservedGeneration = max(e.ObservedGeneration, newestIn(e.Conditions))
	if e.ObservedGeneration > 0 || len(e.Conditions) > 0 {
		o.Entries = append(o.Entries, e)
	}
}

// ReadConditions reads a list of conditions.
func ReadConditions(r *jsonscan.Reader) (conditions []Condition) {
	for range r.Elements() {
		conditions = append(conditions, readCondition(r))
	}
	return conditions
}

func readCondition(r *jsonscan.Reader) (c Condition) {
	for name := range r.Members() {
		switch string(name) {
		case "type":
			c.Type = r.Text()
		case "status":
			c.Status = readConditionStatus(r)
		case "reason":
			c.Reason = r.Text()
		case "message":
			text := jsonscan.Unquote(r.Quoted())
			c.Message = strings.ToValidUTF8(string(text[:min(len(text), longestMessage)]), "")
		case "observedGeneration":
			if generation, _ := readGeneration(r); generation != nil {
				c.ObservedGeneration = *generation
			}
		}
	}
	return c
}

// readConditionStatus also takes a boolean, which a CRD is free to declare.
func readConditionStatus(r *jsonscan.Reader) string {
	switch r.Peek() {
	case jsontext.KindTrue:
		return "True"
	case jsontext.KindFalse:
		return "False"
	}
	return r.Text()
}

func readGeneration(r *jsonscan.Reader) (generation *int64, wrongType bool) {
	if r.Peek() == jsontext.KindNull {
		return nil, false
	}
	if mismatch := r.Isolate(func() { generation = new(r.Int()) }); mismatch != nil {
		return nil, true
	}
	return generation, false
}
