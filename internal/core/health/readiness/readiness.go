// Package readiness tells how an object says that it is doing. Built-in kinds follow kstatus. Custom
// resources are read by the conventions that most operators share: conditions, a phase, replica counts.
//
// It reads words, so it is blind to numeric states and to words that a project uses in a sense of its
// own. It does not ask whether the status as a whole is current; its caller must.
package readiness

import (
	"slices"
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

// IsAtWork reports whether the reason tells only of work under way, such as Reconciling, and not of how that went.
func (r Result) IsAtWork() bool {
	tone := splitPhase(r.Reason).tone()
	return r.Readiness == NotReady && (tone == busy || tone == maybeBusy)
}

// Condition is one entry of a list of conditions.
type Condition struct {
	Type, Status, Reason string
	ObservedGeneration   int64 // 0 if it names none
	Message              string
}

// Subject is what readiness is read from.
type Subject struct {
	APIVersion, Kind string
	Generation       int64 // 0 if it has none
	Created          time.Time
	Spec, Status     []byte // JSON
	Conditions       []Condition
	Parts            [][]Condition // the conditions of each live entry below status
}

// Custom returns the readiness of a custom resource that has a status. It gathers the signs in the
// conditions and the other fields, and the strongest decides.
func Custom(o Subject) Result {
	w := &weighing{Subject: o, kind: split(o.Kind)}
	w.weighConditions()
	if w.signs.has(stalled) || w.signs.has(trouble) {
		return w.signs.strongest()
	}
	w.weighFields()
	w.weighParts()
	return w.signs.strongest()
}

// weighing is the reading of one object.
type weighing struct {
	Subject
	kind  phrase
	signs signs
}

// runsToCompletion reports whether the object is a piece of work, such as a backup, and not a service.
func (w *weighing) runsToCompletion() bool { return finiteKinds[w.kind.last()] }

// isAside reports whether a name is about something beside the object's own purpose: a database's backup, but not a Backup's.
func (w *weighing) isAside(name phrase) bool {
	return slices.ContainsFunc(name, func(word string) bool { return asideWords[word] && !slices.Contains(w.kind, word) })
}
