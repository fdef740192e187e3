package traces

import (
	"cmp"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
)

// outcome is how a deploy ended for one object.
type outcome string

const (
	ready      outcome = "ready"
	unverified outcome = "unverified" // it looks right, and that cannot be proved
	plainData  outcome = "plain-data"
	suspended  outcome = "suspended"
	superseded outcome = "superseded"
	deleted    outcome = "deleted"
	unreadable outcome = "unreadable" // its status says nothing, or the monitor could not read its kind in the end
	failed     outcome = "failed"
	unobserved outcome = "unobserved" // still behind when the grace period ended
	notReady   outcome = "not-ready"  // seen, but not ready by then
)

func (o outcome) isError() bool { return o == failed || o == unobserved || o == notReady }

// span is one object's part in a deploy. It does no I/O and reads no clock.
type span struct {
	kind       object.Kind
	key        object.Key
	uid        string
	generation int64
	id         string // the correlation ID; empty for an owned object until it has a parent
	occasion   string // see traceid.Span
	ownerUID   string // until its owner's span is found, or given up on
	parent     *span  // its owner's
	estimated  bool   // no watch saw it begin, so the start comes from managedFields

	start    time.Time
	observed time.Time // when the status first described it
	reported time.Time // when the status last changed since the start
	end      time.Time

	verdict      health.Verdict // the latest
	outcome      outcome        // empty while it is open
	supersededBy string
}

// see takes a version of the object that was written at the given time.
func (s *span) see(j *health.Judge, o object.Object, statusChanged bool, at time.Time) {
	if s.outcome != "" {
		return
	}
	if statusChanged {
		s.reported = at
	}
	v := j.Judge(o, health.Terms{StatusChanged: !s.reported.IsZero()})
	s.verdict = v
	if v.Resumed.State == freshness.Current && s.observed.IsZero() {
		s.observed = at
	}
	reached := release.OutcomeOf(v, false)
	switch {
	case o.Terminating:
		s.finish(deleted, at)
	case v.PlainData:
		s.finish(plainData, at)
	case reached == release.Done:
		s.finish(ready, at)
	case reached == release.Failed:
		s.finish(failed, at)
	case reached == release.Unverified && v.Readiness == readiness.Ready && !release.MustSettle(v):
		s.finish(unverified, at)
	case v.State == freshness.Suspended:
		s.finish(suspended, at)
	}
}

// expire ends a span that has nothing more to wait for.
func (s *span) expire(now time.Time, grace time.Duration, readable bool) {
	deadline, lastNews := s.start.Add(grace), cmp.Or(s.reported, s.observed, s.start)
	overdue := !now.Before(deadline)
	settled := overdue || readable && now.Sub(lastNews) >= release.Settle
	reached := release.OutcomeOf(s.verdict, true)
	switch {
	case !settled:
	case !readable:
		s.finish(unreadable, deadline)
	case reached == release.Failed:
		s.finish(failed, lastNews)
	case reached == release.Undecidable:
		s.finish(unreadable, lastNews)
	case reached.Passes():
		s.finish(unverified, cmp.Or(s.observed, lastNews))
	case overdue && reached == release.NotReady:
		s.finish(notReady, deadline)
	case overdue:
		s.finish(unobserved, deadline)
	}
}

// finish ends the span, unless it has ended.
func (s *span) finish(how outcome, at time.Time) {
	if s.outcome == "" {
		s.outcome, s.end = how, at
	}
}

// caused reports whether a change to an object that s's object owns is part of this deploy. The two
// come by different watches, in either order, and many controllers report before they make the change.
func (s *span) caused(owned *span) bool {
	return s.id != "" && (owned.id == "" || owned.id == s.id) &&
		!owned.start.Before(s.start.Add(-watchSkew)) && (s.outcome == "" || !owned.start.After(s.end.Add(release.Settle)))
}
