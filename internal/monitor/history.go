package monitor

import (
	"fmt"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/freshness"
)

// mostUnobserved bounds the history of an object that keeps changing under a dead controller.
const mostUnobserved = 16

// history is what the monitor remembers of one object. It does no I/O and reads no clock.
type history struct {
	object        kube.Object
	unobserved    []deployment   // oldest first
	reportedStale bool           // it was at fault, and has not been current since
	reports       map[string]int // how often each Event has been written at this generation
}

// deployment is a generation that the status does not describe yet.
type deployment struct {
	generation int64
	at         time.Time
	seenLive   bool // a watch saw it happen, so at is no estimate
}

// see takes the object's next version, which is live if it came from a watch. It returns how long
// each deployment that this version's status describes for the first time has taken.
func (h *history) see(o kube.Object, j *health.Judge, live bool, now time.Time) (took []time.Duration) {
	first := h.object.UID != o.UID
	if first {
		*h = history{}
	}
	deployed := o.Generation != h.object.Generation
	if h.object = o; first || deployed {
		h.reports = map[string]int{}
	}

	verdict := j.Judge(o, health.Terms{}).Verdict
	if !verdict.State.IsBehind() && verdict.State != freshness.Current {
		h.unobserved = nil
		return nil
	}
	for len(h.unobserved) > 0 && h.unobserved[0].generation <= observedGeneration(o, verdict) {
		if live && h.unobserved[0].seenLive {
			took = append(took, now.Sub(h.unobserved[0].at))
		}
		h.unobserved = h.unobserved[1:]
	}

	switch {
	case verdict.State == freshness.Current:
		h.unobserved = nil
	case first && !live && o.Written.Before(now): // A restart must not give every stale object a new grace period.
		h.unobserved = []deployment{{generation: o.Generation, at: j.BehindSince(o)}}
	case len(h.unobserved) == 0 || deployed && len(h.unobserved) < mostUnobserved:
		h.unobserved = append(h.unobserved, deployment{generation: o.Generation, at: now, seenLive: live && deployed})
	}
	return took
}

// observedGeneration returns the newest generation that both the status and its Ready condition describe.
func observedGeneration(o kube.Object, verdict freshness.Verdict) int64 {
	if verdict.Observed == nil {
		return 0
	}
	if ready, _ := o.Condition("Ready"); ready.ObservedGeneration != 0 {
		return min(*verdict.Observed, ready.ObservedGeneration)
	}
	return *verdict.Observed
}

// judge counts from the oldest unobserved deployment, so a stream of changes neither hides a dead
// controller nor condemns one that keeps pace a step behind.
func (h *history) judge(j *health.Judge, grace time.Duration, now time.Time) health.Verdict {
	terms := health.Terms{Now: now, Grace: grace}
	if len(h.unobserved) > 0 {
		terms.BehindFor = now.Sub(h.unobserved[0].at)
	}
	return j.Judge(h.object, terms)
}

// needsEvent reports whether a verdict is worth an Event: the start of a fault, or its end.
func (h *history) needsEvent(verdict health.Verdict) bool {
	if h.reportedStale {
		return verdict.State == freshness.Current
	}
	return verdict.Fault
}

// report notes the start or end of a fault, and names its Event. A new leader derives the same
// occasion, and so repeats nothing; a fault that comes back at one generation gets a new one.
func (h *history) report(verdict freshness.Verdict) (reason, occasion string) {
	reason, occasion = "StatusRecovered", fmt.Sprint(h.object.Generation, observedGeneration(h.object, verdict))
	if h.reportedStale = !h.reportedStale; h.reportedStale {
		reason = "StatusStale"
	}
	if h.reports[occasion]++; h.reports[occasion] > 1 {
		occasion = fmt.Sprint(occasion, " ", h.reports[occasion])
	}
	return reason, occasion
}
