package record

import (
	"fmt"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
)

// Status is the gate's judgement of a status.
type Status struct {
	JSON     string
	Outcome  release.Outcome
	State    freshness.State // as if the object were not suspended
	Verdict  string          // the state, in words
	Observed int64           // the generation that it names; 0 for none
	// Where the present generation stands in it.
	InField, InCondition bool
	PlainData, Suspended bool

	// Says is what its words say, whichever generation they are about. So only a controller changes it.
	Says       readiness.Readiness
	ReadyOf    int64    // the generation that the deciding condition names; 0 for none
	AtWork     bool     // they tell only of work under way
	Message    string   // the grounds for Says
	Reason     string   // the deciding one
	Conditions []string // without messages and times
}

func judgeStatus(judge *health.Judge, document *object.Document) Status {
	o := judge.Read(document)
	verdict := judge.Judge(o, health.Terms{})
	words := o.Reading
	if 0 < words.Generation && words.Generation < o.Generation { // It is not ready for being old. Ask what it said then.
		document.Object.Generation = words.Generation
		words = judge.Read(document).Reading
	}
	s := Status{
		JSON: string(document.Status), Outcome: release.OutcomeOf(verdict, true), State: verdict.Resumed.State,
		Verdict:   verdict.Resumed.String(),
		InField:   o.ObservedGeneration != nil && *o.ObservedGeneration == o.Generation,
		PlainData: verdict.PlainData, Suspended: o.Suspended,
		Says: words.Readiness, ReadyOf: o.Reading.Generation, AtWork: words.IsAtWork(), Message: words.Message,
		Reason: words.Reason,
	}
	if observed := verdict.Resumed.Observed; observed != nil {
		s.Observed = max(*observed, 0)
	}
	for _, c := range o.Conditions {
		s.InCondition = s.InCondition || o.Generation > 0 && c.ObservedGeneration == o.Generation
		sign := fmt.Sprintf("%s=%s (%s)", c.Type, c.Status, c.Reason)
		s.Conditions = append(s.Conditions, strings.TrimSuffix(sign, " ()"))
	}
	return s
}

// Current reports whether the status describes the present generation.
func (s Status) Current() bool { return s.State == freshness.Current }

// Named reports whether the present generation stands anywhere in the status.
func (s Status) Named() bool { return s.Current() || s.InField || s.InCondition }

// Done reports whether the gate would let the object through, with proof.
func (s Status) Done() bool { return s.Outcome == release.Done }

// SaysReady reports whether its words say ready.
func (s Status) SaysReady() bool { return s.Says == readiness.Ready }

// SaysUnready reports whether its words say not ready, or failed. A status may say neither.
func (s Status) SaysUnready() bool { return s.Says == readiness.NotReady || s.Says == readiness.Failed }

// Differs reports whether two statuses tell of different situations.
func (s Status) Differs(other Status) bool {
	return s.Says != other.Says || s.Reason != other.Reason || !slices.Equal(s.Conditions, other.Conditions)
}
