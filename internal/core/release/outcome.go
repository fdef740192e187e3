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
	Unverified // it looks right, and that can never be proved
	Replaced   // by another release, so that its present state is not this one's result
	NotReady
	Behind     // the release has not reached it, or its status does not describe its spec
	RolledBack // replaced by a release from before this one
	Unknown    // nobody can tell yet
	Failed
	Undecidable // nobody can tell, however long they wait
)

func (o Outcome) String() string {
	return [...]string{
		"", "skipped", "done", "unverified", "replaced", "not ready", "behind", "rolled back", "unknown", "failed", "error",
	}[o]
}

// Passes reports whether the outcome lets a release through.
func (o Outcome) Passes() bool { return o != Unjudged && o <= Replaced }

// IsWaiting reports whether the outcome may yet become one that passes.
func (o Outcome) IsWaiting() bool { return o == NotReady || o == Behind || o == Unknown }

// IsBad reports an outcome that speaks against the release. One that neither passes nor is bad says that nobody can tell.
func (o Outcome) IsBad() bool { return o == NotReady || o == Behind || o == RolledBack || o == Failed }

// OutcomeOf returns what one object's status comes to. Settled says that its controller has had the time to react.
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
	case v.Unreadable && settled:
		return Undecidable
	case v.Unreadable:
		return Unknown
	case v.Readiness == readiness.Unknown, v.Evidence != health.NamesGeneration:
		return Unverified
	}
	return Done
}

// MustSettle reports a status that would decide the outcome, but that may be left from the spec before.
func MustSettle(v health.Verdict) bool {
	return v.NamesNoGeneration() && v.Evidence == health.NoEvidence && v.Readiness != readiness.NotReady
}
