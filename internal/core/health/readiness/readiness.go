// Package readiness tells how an object says that it is doing. Built-in kinds follow kstatus. Custom
// resources are read by the conventions that most operators share: conditions, a phase, replica counts.
//
// It reads words, so it is blind to numeric states and to words that a project uses in a sense of its
// own. It does not ask whether the status as a whole is current; its caller must.
package readiness

import (
	"cmp"
	"time"
)

// Readiness is how an object's controller fared with its spec.
type Readiness string

// The values.
const (
	Ready    Readiness = "ready"
	NotReady Readiness = "not-ready"
	Failed   Readiness = "failed" // waiting is useless
	Unknown  Readiness = "unknown"
)

// Values returns every readiness.
func Values() []Readiness { return []Readiness{Ready, NotReady, Failed, Unknown} }

// Result is a readiness with its grounds. The texts are the controller's: not safe to print as they are.
type Result struct {
	Readiness Readiness
	Reason    string // that of the deciding condition, or the deciding phase
	Message   string // the grounds, with the controller's own message if it gave one
	// Generation is the one that the deciding condition names, or 0.
	Generation int64
}

// Condition is one entry of a list of conditions.
type Condition struct {
	Type, Status, Reason string
	ObservedGeneration   int64 // 0 if it names none
	Message              string
}

// Object is what readiness is read from.
type Object struct {
	APIVersion, Kind string
	Generation       int64 // 0 if it has none
	Created          time.Time
	Spec, Status     []byte // JSON
	Conditions       []Condition
	Parts            [][]Condition // the conditions of each live entry below status
}

// Custom returns the readiness of a custom resource that has a status. Any sign of trouble outweighs
// every sign of health, except that a true Ready condition, being the controller's own summary,
// overrules what merely hints at trouble.
func Custom(o Object) Result {
	own := weighConditions(o.Conditions, o.Generation)
	if own.bad != nil {
		return *own.bad
	}
	fields := readFields(o)
	if fields.stated.bad != nil {
		return *fields.stated.bad
	}
	if own.summary != nil {
		return *own.summary
	}
	var parts signs
	for _, conditions := range o.Parts {
		parts.add(weighConditions(conditions, o.Generation).signs)
	}
	found := cmp.Or(parts.bad, fields.hinted.bad, own.good, fields.stated.good)
	if found == nil && !fields.obscure {
		found = cmp.Or(fields.nested.bad, parts.good, fields.hinted.good, fields.nested.good)
	}
	if found = cmp.Or(found, fields.nested.bad); found == nil {
		return Result{Readiness: Unknown, Message: "its status does not say whether it is ready"}
	}
	return *found
}

// signs holds the first sign of health and the first of trouble.
type signs struct{ good, bad *Result }

func (s *signs) add(other signs) {
	s.good, s.bad = cmp.Or(s.good, other.good), cmp.Or(s.bad, other.bad)
}

func (s *signs) note(healthy bool, reason, message string) {
	if healthy {
		s.add(signs{good: &Result{Readiness: Ready, Reason: reason, Message: message}})
	} else {
		s.add(signs{bad: &Result{Readiness: NotReady, Reason: reason, Message: message}})
	}
}
