// Package freshness tells whether an object's status describes its present spec, and holds the
// helpers that a controller needs to follow genstamp's correlation IDs.
//
// The judgement trusts what the object says. It cannot see a controller that reports a generation
// before acting on it, unless the Ready condition carries a generation too.
package freshness

import "genstamp.io/genstamp/internal/core/health/freshness"

type (
	// Object is the part of a Kubernetes object that the judgement depends on.
	Object = freshness.Object
	// Condition is one entry of a list of conditions.
	Condition = freshness.Condition
	// Entry is an entry of a list below status that has a generation or conditions of its own.
	Entry = freshness.Entry
	// Terms are what the judgement needs beyond the object.
	Terms = freshness.Terms
	// Verdict is the judgement of one object.
	Verdict = freshness.Verdict
	// State is how an object's status stands to its spec.
	State = freshness.State
)

// The states. The first that fits an object is its state.
const (
	Terminating     = freshness.Terminating     // it has a deletion time
	Suspended       = freshness.Suspended       // its controller is told to leave it alone
	WrongType       = freshness.WrongType       // status.observedGeneration is not an integer
	Unsupported     = freshness.Unsupported     // it reports no generation, and none is expected
	Ahead           = freshness.Ahead           // it reports a generation that it has not reached
	Pending         = freshness.Pending         // one of the next three, within the grace period
	NeverObserved   = freshness.NeverObserved   // the field is declared, but absent or below 1
	Stale           = freshness.Stale           // it reports an older generation
	StaleConditions = freshness.StaleConditions // only its Ready condition reports an older generation
	Current         = freshness.Current         // its controller has seen the spec, however that went
)

// States returns every state, in the order in which they are tried.
func States() []State { return freshness.States() }

// Parse reads a Kubernetes object from JSON. A spec or status of any shape is accepted.
func Parse(data []byte) (Object, error) { return freshness.Parse(data) }

// Judge returns the verdict on o.
func Judge(o Object, terms Terms) Verdict { return freshness.Judge(o, terms) }
