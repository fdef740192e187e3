package monitor

import (
	"cmp"
	"fmt"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
)

// observation is all that is kept of an object: its verdict before any grace period, and what names it in an Event.
type observation struct {
	object.Key
	uid, correlationID string

	verdict     freshness.Verdict
	readiness   readiness.Readiness
	described   int64     // the newest generation that both the status and its Ready condition describe
	behindSince time.Time // an estimate, for an object that is behind when it is first seen
}

func observe(j *health.Judge, o object.Object) *observation {
	verdict := j.Judge(o, health.Terms{})
	seen := &observation{
		Key: o.Key, uid: o.UID, correlationID: o.CorrelationID,
		verdict: verdict.Verdict, readiness: verdict.Readiness, behindSince: j.BehindSince(o),
	}
	if verdict.Observed != nil {
		ready, _ := o.Condition("Ready")
		seen.described = min(*verdict.Observed, cmp.Or(ready.ObservedGeneration, *verdict.Observed))
	}
	return seen
}

// maxUnobserved bounds the history of an object that keeps changing under a dead controller.
const maxUnobserved = 16

// history is what the monitor remembers of one object. It does no I/O and reads no clock.
type history struct {
	latest        *observation
	unobserved    []deploy       // oldest first
	reportedStale bool           // it was at fault, and has not been current since
	reports       map[string]int // how often each Event has been written at this generation
}

// deploy is a generation that the status does not describe yet.
type deploy struct {
	generation int64
	at         time.Time
	seenLive   bool // a watch saw it happen, so at is no estimate
}

// see takes the object's next version, which is live if it came from a watch. It returns how long
// each deploy that this version's status describes for the first time has taken.
func (h *history) see(o *observation, live bool, now time.Time) (took []time.Duration) {
	first := h.latest == nil || h.latest.uid != o.uid
	if first {
		*h = history{}
	}
	state, generation := o.verdict.State, o.verdict.Generation
	deployed := first || generation != h.latest.verdict.Generation
	if deployed {
		h.reports = nil
	}
	h.latest = o

	if !state.IsBehind() && state != freshness.Current {
		h.unobserved = nil
		return nil
	}
	for len(h.unobserved) > 0 && h.unobserved[0].generation <= o.described {
		if live && h.unobserved[0].seenLive {
			took = append(took, now.Sub(h.unobserved[0].at))
		}
		h.unobserved = h.unobserved[1:]
	}

	switch {
	case state == freshness.Current:
		h.unobserved = nil
	case first && !live && o.behindSince.Before(now): // A restart must not give every stale object a new grace period.
		h.unobserved = []deploy{{generation: generation, at: o.behindSince}}
	case len(h.unobserved) == 0 || deployed && len(h.unobserved) < maxUnobserved:
		h.unobserved = append(h.unobserved, deploy{generation: generation, at: now, seenLive: live && deployed})
	}
	return took
}

// state counts the grace period from the oldest unobserved deploy, so a stream of changes neither
// hides a dead controller nor condemns one that keeps pace a step behind.
func (h *history) state(grace time.Duration, now time.Time) freshness.State {
	if len(h.unobserved) > 0 && max(now.Sub(h.unobserved[0].at), 0) < grace {
		return freshness.Pending
	}
	return h.latest.verdict.State
}

// needsEvent reports whether a fault has begun or ended.
func (h *history) needsEvent(state freshness.State, countsFaults bool) bool {
	if h.reportedStale {
		return state == freshness.Current
	}
	return countsFaults && state.IsFault()
}

// report notes the start or end of a fault, and names its Event. A new leader derives the same
// occasion, and so repeats nothing; a fault that comes back at one generation gets a new one.
func (h *history) report() (reason, occasion string) {
	h.reportedStale = !h.reportedStale
	reason, occasion = "StatusRecovered", fmt.Sprint(h.latest.verdict.Generation, h.latest.described)
	if h.reportedStale {
		reason = "StatusStale"
	}
	if h.reports == nil {
		h.reports = map[string]int{}
	}
	h.reports[occasion]++
	if h.reports[occasion] > 1 {
		occasion = fmt.Sprint(occasion, " ", h.reports[occasion])
	}
	return reason, occasion
}
