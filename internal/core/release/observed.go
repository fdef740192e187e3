package release

import (
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
)

// pausedReportsWithin is the time given to the controller of a paused Deployment, which still reports on it.
const pausedReportsWithin = 3 * time.Second

// isObserved asks whether the status is about the present spec, however that went.
func (s *subject) isObserved() answer {
	v := s.verdict
	switch exemption := s.statusExemption(); {
	case !exemption.isZero():
		return is(Skipped, exemption)
	case !s.goal.Current:
		return yes
	case !s.asksReadiness():
		return s.namesGeneration()
	case s.goal.Strict && v.NamesNoGeneration() && v.Evidence != health.NamesGeneration:
		return is(Undecidable, because(verbatim, v.Resumed.String()).and(because(strictRefuses)))
	case MustSettle(v) && !s.isSettled():
		a := s.needsTime(because(isSettling, s.goal.Settle.String(), v.Message))
		a.final = !a.outcome.Passes() // A failure in it may be an old one.
		return a
	case s.isLeftSuspended():
		return is(Unverified, because(isSuspended))
	case OutcomeOf(v, true) != Behind:
		return yes
	case s.staysBehind():
		return is(Failed, because(verbatim, v.String()).and(because(verbatim, v.Resumed.String())))
	}
	return is(Behind, s.whyBehind())
}

// statusExemption says why nothing is asked of this object's status. Mostly it is zero.
func (s *subject) statusExemption() Reason {
	if exemption := s.goal.exemption(s.Node); !exemption.isZero() {
		return exemption
	}
	// The user who names a ConfigMap, or asks plain data for a condition, is told that it has no such status.
	isNamed := s.IsRoot() && s.Target.Origin == Named
	askedOfPlainData := isNamed && (len(s.goal.Conditions) > 0 || !s.goal.Ready && !s.Ref.Kind.IsCustom())
	switch {
	case !s.goal.Current && !s.goal.Create:
		return because(needsNoAddress)
	case !s.goal.Current:
	case !s.goal.Ready && s.reportsNothing():
		return because(reportsNoGeneration)
	case s.verdict.PlainData && !askedOfPlainData:
		return because(verbatim, s.Snapshot.Unjudged)
	}
	return Reason{}
}

// reportsNothing reports a built-in object of a release that names no generation, and need not have the conditions
// that are asked for. A Job need not be Ready, but an APIService that has an Available must be.
func (s *subject) reportsNothing() bool {
	has := func(c Condition) bool { _, found := s.Snapshot.Condition(c.Type); return found }
	answers := s.goal.asksConditionsOf(s.Ref.Kind) && slices.ContainsFunc(s.goal.Conditions, has)
	return s.IsRoot() && s.Target.Origin != Named && ReportsNothing(s.Ref.Kind, s.Snapshot.Object) && !answers
}

func (s *subject) asksReadiness() bool { return s.goal.Ready && !s.verdict.PlainData }

func (s *subject) isSettled() bool { return s.specAge() >= s.goal.Settle }

// namesGeneration is the question where nothing else is asked, so that nothing else could stand in for a generation.
func (s *subject) namesGeneration() answer {
	switch v := s.verdict; {
	case v.NamesNoGeneration() && s.goal.asksConditionsOf(s.Ref.Kind):
	case v.NamesNoGeneration() && v.State != freshness.Suspended:
		return is(Undecidable, because(verbatim, v.String()))
	case v.Resumed.State != freshness.Current:
		return is(Behind, s.whyBehind())
	}
	return yes
}

// isLeftSuspended reports a listed applier that was suspended on purpose, and so will never report on its spec.
func (s *subject) isLeftSuspended() bool {
	return s.Link == Listed && s.applier != nil && s.Snapshot.isSuspended() &&
		s.applier.Present.Stage != applier.Failed && OutcomeOf(s.verdict, true).IsWaiting()
}

// staysBehind reports a root that is suspended, so that its controller will not catch up.
func (s *subject) staysBehind() bool {
	mayStillReport := !s.Ref.Kind.IsCustom() && s.specAge() < min(s.goal.Settle, pausedReportsWithin)
	isSuspended := s.verdict.State == freshness.Suspended && s.verdict.Resumed.State.IsBehind()
	return isSuspended && s.IsRoot() && !s.goal.Overview && !mayStillReport
}

func (s *subject) whyBehind() Reason {
	v, said, kind := s.verdict, s.Snapshot.Reading, s.Judge.Kind()
	reason := because(verbatim, v.String())
	switch {
	case v.State == freshness.Terminating:
	case v.Evidence == health.NamesGeneration, said.ProfileError: // It is known why the status has not caught up.
		reason = reason.and(because(verbatim, v.Message))
	case said.Reason != "" && said.Readiness != readiness.Ready:
		reason = reason.and(because(lastSaid, said.Message))
	}
	switch {
	case s.Snapshot.ObservedGeneration != nil:
	case !kind.Known:
		reason = reason.and(because(schemaIsUnknown))
	case kind.Published:
		reason = reason.and(because(schemaIsPublished))
	}
	return reason
}
