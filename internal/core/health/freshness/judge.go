// Package freshness tells whether an object's status describes its present spec. pkg/freshness exports its names.
//
// The judgement trusts what the object says. It cannot see a controller that reports a generation
// before acting on it, unless the Ready condition carries a generation too.
package freshness

import (
	"cmp"
	"fmt"
	"time"
)

// State is how an object's status stands to its spec.
type State string

// The states. The first that fits an object is its state.
const (
	Terminating     State = "terminating"      // it has a deletion time
	Suspended       State = "suspended"        // spec.suspend or spec.paused is true, or it is paused in another way
	WrongType       State = "wrong-type"       // status.observedGeneration is not an integer
	Unsupported     State = "unsupported"      // it reports no generation and none is expected, or it is plain data
	Ahead           State = "ahead"            // it reports a generation that it has not reached, as after a restore
	Pending         State = "pending"          // one of the next three, within the grace period
	NeverObserved   State = "never-observed"   // the field is declared, but absent or below 1
	Stale           State = "stale"            // it reports an older generation
	StaleConditions State = "stale-conditions" // only its Ready condition reports an older generation
	Current         State = "current"          // its controller has seen the spec, which is not to say that it is ready
)

// States returns every state, in the order in which they are tried.
func States() []State {
	return []State{Terminating, Suspended, WrongType, Unsupported, Ahead, Pending, NeverObserved, Stale, StaleConditions, Current}
}

// IsBehind reports whether the object is waiting for its controller.
func (s State) IsBehind() bool {
	return s == Pending || s == NeverObserved || s == Stale || s == StaleConditions
}

// IsFault reports whether someone should look at the object.
func (s State) IsFault() bool {
	return s == WrongType || s == Ahead || s.IsBehind() && s != Pending
}

// Terms are what the judgement needs beyond the object.
type Terms struct {
	Declared  bool          // the kind's schema declares status.observedGeneration
	BehindFor time.Duration // the age of the oldest change that the status may not describe
	Grace     time.Duration // how long an object may be behind and count as Pending
}

// Verdict is the judgement of one object.
type Verdict struct {
	State      State
	Generation int64
	// Observed is the generation that the status reports, or nil: status.observedGeneration, or
	// for a kind that lacks the field, the highest among the conditions, or else among the Entries.
	Observed *int64

	ready     int64  // the generation of the Ready condition
	cause     string // of Suspended or Unsupported, if it is not the usual one
	elsewhere bool   // the generation is expected elsewhere than in status.observedGeneration
}

// Judge returns the verdict on o.
func Judge(o Object, terms Terms) Verdict {
	v := Verdict{Generation: o.Generation, Observed: o.ObservedGeneration, elsewhere: o.Unanswered}
	if v.Observed == nil && !terms.Declared {
		if newest := cmp.Or(newestIn(o.Conditions), o.newestInEntries()); newest != 0 && !o.Unanswered {
			v.Observed = &newest
		}
	}
	ready, _ := o.Condition("Ready")
	v.ready = ready.ObservedGeneration

	switch {
	case o.Terminating:
		v.State = Terminating
	case o.Suspended:
		v.State, v.cause = Suspended, o.SuspendedBy
	case o.Unjudged != "":
		v.State, v.cause, v.Observed = Unsupported, o.Unjudged, nil
	case o.WrongType:
		v.State = WrongType
	case v.Observed == nil && !terms.Declared && !o.Unanswered:
		v.State = Unsupported
	case o.Generation == 0:
		v.State, v.cause = Unsupported, "it has no metadata.generation to compare its status with"
	case v.Observed != nil && *v.Observed > o.Generation:
		v.State = Ahead
	case v.Observed == nil || terms.Declared && *v.Observed < 1:
		v.State = NeverObserved
	case *v.Observed < o.Generation:
		v.State = Stale
	case v.ready != 0 && v.ready < o.Generation:
		v.State = StaleConditions
	default:
		v.State = Current
	}
	if v.State.IsBehind() && max(terms.BehindFor, 0) < terms.Grace {
		v.State = Pending
	}
	return v
}

// String gives the state and the reason for it, for people to read.
func (v Verdict) String() string { return string(v.State) + ": " + v.reason() }

func (v Verdict) reason() string {
	switch {
	case v.State == Terminating:
		return "it is being deleted"
	case v.State == Suspended:
		return cmp.Or(v.cause, "spec.suspend or spec.paused is true") + ", so its controller leaves it alone"
	case v.State == WrongType:
		return "status.observedGeneration is not an integer"
	case v.State == Unsupported:
		return cmp.Or(v.cause, "its status names no generation, so nobody can tell which spec it describes")
	case v.State == Current:
		return fmt.Sprintf("status describes generation %d", v.Generation)
	case v.Observed == nil && v.elsewhere:
		return fmt.Sprintf("it is at generation %d and no controller has reported on it", v.Generation)
	case v.Observed == nil || *v.Observed < 1:
		return fmt.Sprintf("it is at generation %d and no controller has set status.observedGeneration", v.Generation)
	case v.State == Ahead:
		return fmt.Sprintf("status describes generation %d, but the object is only at %d, as after a restore", *v.Observed, v.Generation)
	case *v.Observed < v.Generation:
		return fmt.Sprintf("status describes generation %d of %d, %d behind", *v.Observed, v.Generation, v.Generation-*v.Observed)
	default:
		return fmt.Sprintf("the Ready condition describes generation %d of %d, %d behind", v.ready, v.Generation, v.Generation-v.ready)
	}
}
