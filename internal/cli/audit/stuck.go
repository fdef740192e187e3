package audit

import (
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
)

// evidence is what the objects of a kind show of whether their controller is alive.
type evidence struct {
	lastSign time.Time       // it is known to have worked at this time or later
	serves   map[string]bool // the namespaces in which it has ever answered
	silent   []silence
	objects  int // those that it is meant to answer
}

// silence is an object past its grace period, on whose present generation nothing has been said.
type silence struct {
	namespace string
	since     time.Time
	behindFor time.Duration
}

func (e *evidence) add(o object.Object, v health.Verdict, since, now time.Time, grace time.Duration) {
	if v.PlainData {
		return
	}
	sign := o.StatusWritten
	if v.State == freshness.Current && o.Generation == 1 && sign.Before(o.Created) {
		sign = o.Created
	}
	if sign.After(e.lastSign) {
		e.lastSign = sign
	}
	if v.State == freshness.Terminating || v.State == freshness.Suspended {
		return
	}
	e.objects++
	if v.Observed != nil && *v.Observed > 0 {
		if e.serves == nil {
			e.serves = map[string]bool{}
		}
		e.serves[o.Namespace] = true
	}
	// Without managedFields, as kubectl prints objects, only the first generation has a time.
	dated := o.Generation == 1 && !o.Created.IsZero() || o.Managed
	if (v.State == freshness.Stale || v.State == freshness.NeverObserved) && dated && !namesItsGeneration(o.Freshness) {
		unanswered := since
		if now.Sub(o.Written) >= grace { // Even a redeploy has had its time.
			unanswered = o.Written
		}
		e.silent = append(e.silent, silence{o.Namespace, unanswered, now.Sub(since)})
	}
}

// namesItsGeneration finds a controller that reports failure in a condition, and sets the field only on success.
func namesItsGeneration(o freshness.Object) bool {
	return slices.ContainsFunc(o.Conditions, func(c freshness.Condition) bool { return c.ObservedGeneration == o.Generation }) ||
		slices.ContainsFunc(o.Entries, func(e freshness.Entry) bool { return e.ObservedGeneration == o.Generation })
}

// stuck returns the objects that a controller has left unanswered with no sign of life since, and
// the longest wait among them. One object says nothing about its controller. Nor does one in a
// namespace that it never served, unless it has served none in the whole cluster.
func (k *KindReport) stuck() (objects int, longest time.Duration, stuck bool) {
	e := k.evidence
	servesNone := len(e.serves) == 0 && e.lastSign.IsZero() && k.options.Selector == "" && (k.options.Namespace == "" || !k.Kind.Namespaced)
	for _, s := range e.silent {
		if !e.lastSign.After(s.since) && (servesNone || e.serves[s.namespace]) {
			objects, longest = objects+1, max(longest, s.behindFor)
		}
	}
	return objects, longest, k.Err == nil && objects > 1
}
