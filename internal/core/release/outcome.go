// Package release judges a release: a set of roots, and the tree beneath them. wait, status and the traces are views of it.
//
// OutcomeOf is the one definition of "done". An Index finds the roots of an ID and what they own, and a Node sums up its tree.
// A Gate follows roots through time: it sees the release arrive, and then holds each to a Goal.
package release

import (
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
)

// Settle is how long a status that names no generation must stand to be believed, unless it is written meanwhile.
const Settle = 10 * time.Second

// Outcome is how far an object has come. A higher one is worse.
type Outcome int

// The outcomes.
const (
	Unjudged Outcome = iota
	Skipped          // there is nothing to ask of it
	Done
	Unverified // nothing is amiss, but its status does not show that this spec is ready
	Replaced   // by another release, so that its present state is not this one's result
	NotReady
	Behind     // its status does not describe its spec
	RolledBack // replaced by a release from before this one
	Failed
	Undecidable // nobody can tell, however long they wait
)

func (o Outcome) String() string {
	return [...]string{"", "skipped", "done", "unverified", "replaced", "not ready", "behind", "rolled back", "failed", "error"}[o]
}

// Passes reports whether the outcome lets a release through.
func (o Outcome) Passes() bool { return o != Unjudged && o <= Replaced }

// IsWaiting reports whether the outcome may yet become one that passes.
func (o Outcome) IsWaiting() bool { return o == NotReady || o == Behind }

// Result is an outcome with its grounds, which are not safe to print as they are.
type Result struct {
	Outcome Outcome
	Why     string
}

// OutcomeOf returns what a verdict comes to. Settled says that the spec has stood for the time that a controller gets to react.
func OutcomeOf(v health.Verdict, settled bool) Outcome {
	failed := v.Readiness == readiness.Failed
	switch {
	case failed && MustSettle(v) && !settled:
		return NotReady
	case failed:
		return Failed
	case v.Resumed.State.IsBehind(), v.Resumed.State == freshness.Ahead:
		return Behind
	case v.Readiness == readiness.NotReady:
		return NotReady
	case v.PlainData:
		return Done
	case v.Readiness == readiness.Unknown, v.Evidence != health.NamesGeneration:
		return Unverified
	}
	return Done
}

// MustSettle reports a status that would decide the outcome, but that may be left from the spec before.
func MustSettle(v health.Verdict) bool {
	return v.NamesNoGeneration() && v.Evidence == health.NoEvidence && v.Readiness != readiness.NotReady
}
