// Package readiness tells how a custom resource says that it is doing. It goes by the
// conventions that most operators share: conditions, a phase, replica counts.
//
// It reads words, so it is blind to numeric states and to words that a project uses in a sense of its
// own. It does not ask whether the status as a whole is current; its caller must.
package readiness

import (
	"fmt"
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
}

// Custom returns the readiness of a custom resource that has a status. It gathers the signs in the
// conditions, the other fields and the parts, and the strongest decides.
func Custom(o Subject) Result {
	s := &scan{Subject: o, kind: split(o.Kind)}
	s.readConditions()
	if !s.signs.has(gaveUp) && !s.signs.has(statedTrouble) {
		s.readFields()
	}
	return s.signs.strongest()
}

// Clip keeps as much of a text as a Result may hold.
func Clip(text string) string {
	const longestMessage = 512 // in characters
	if len(text) <= longestMessage {
		return text
	}
	return fmt.Sprintf("%.*s", longestMessage, text)
}
