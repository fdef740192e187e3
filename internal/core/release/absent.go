package release

import (
	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/workload"
)

// whenAbsent answers for an object that is not there: it has yet to come, or it has come and gone.
func (s *subject) whenAbsent() answer {
	a := s.absence()
	a.final = true
	return a
}

func (s *subject) absence() answer {
	missing := because(notFound)
	if s.Judge == nil {
		missing = because(kindIsNotServed)
	}
	if !s.IsRoot() {
		return s.absenceFromList(missing)
	}
	t, exemption := s.Target, s.goal.exemption(s.Node)
	wasApplied := s.arrival.allIDs && s.arrival.begun
	mayHaveRun := t.expires && wasApplied && !s.goal.Create
	switch {
	case t.hook && !s.arrival.allIDs:
		return is(Behind, because(awaitsTheRest))
	case t.hook:
		return is(Skipped, because(hookIsGone))
	case !exemption.isZero() && (mayHaveRun || t.awaitedID() == "" && !s.goal.Compares(s.Node)):
		return is(Skipped, exemption)
	case s.wasLastSeenFinished():
		return is(Done, because(finishedAndRemoved))
	case s.Unlisted != nil:
		return is(Unknown, because(eventsCannotBeRead, s.Unlisted.Error()))
	case s.arrival.allIDs && s.endOfJob() != nil:
		return s.byEndOfJob()
	case s.history.last != nil:
		return is(NotReady, because(wasDeleted))
	case mayHaveRun && s.goal.Ready && s.specAge() < s.goal.Settle:
		return is(NotReady, because(mayHaveExpired))
	case mayHaveRun && s.goal.Ready:
		return is(Unverified, because(mayHaveExpired))
	case s.goal.Create, s.arrival.tagged:
		return is(Behind, because(notYet, missing.String()))
	case !exemption.isZero():
		return is(Behind, because(contentDiffers, because(notYet, missing.String()).String()))
	}
	return is(Undecidable, missing.and(because(createWouldWait)))
}

func (s *subject) absenceFromList(missing Reason) answer {
	switch exemption := s.goal.exemption(s.Node); {
	case !exemption.isZero():
		return is(Skipped, exemption)
	case s.wasLastSeenFinished():
		return is(Done, because(finishedAndRemoved))
	case s.Unlisted != nil:
		return is(Unknown, because(eventsCannotBeRead, s.Unlisted.Error()))
	case s.endOfJob() != nil:
		return s.byEndOfJob()
	case s.Ref.Kind.Is(workload.Jobs):
		return is(Unverified, because(mayHaveExpired))
	}
	listed := because(listedButMissing, missing.String())
	switch {
	case !s.mayNeverBeCreated():
		return is(NotReady, listed)
	case !s.isSettled():
		return s.needsTime(listed)
	}
	return is(Unverified, because(neverCreated, missing.String()))
}

// mayNeverBeCreated reports a listed object that its applier may have been told to pass over. Only the source would show that.
func (s *subject) mayNeverBeCreated() bool {
	lister := s.parent.Applier()
	return s.history.last == nil && lister != nil && lister.Present.Stage == applier.Applied && lister.MayOmit(s.Ref.Kind.Kind)
}

// wasLastSeenFinished lets a Job, or anything else that is removed once it has finished, stay done.
func (s *subject) wasLastSeenFinished() bool {
	if s.history.last == nil || s.Judge == nil || !s.goal.Ready {
		return false
	}
	last := *s.history.last
	last.Terminating = false
	finishes := s.Ref.Kind.Is(workload.Jobs) || s.IsRoot() && s.Target.expires
	isOurs := s.arrival.allIDs && len(last.Differences) == 0
	if id := s.Target.awaitedID(); id != "" {
		isOurs = last.DeploymentID == id
	}
	return finishes && isOurs && s.verdictOn(&last).Readiness == readiness.Ready
}

// endOfJob returns the Event that tells how a Job that is gone has ended, or nil.
func (s *subject) endOfJob() *workload.Event {
	end, last := workload.EndOfJob(s.Events), s.history.last
	if end == nil || last == nil {
		return end
	}
	// The Job that was seen may be that of the release before.
	if id := s.Target.awaitedID(); end.UID == last.UID && id != "" && last.DeploymentID != id {
		return nil
	}
	return end
}

// byEndOfJob goes by an Event, which has no ID. So it proves no success, and a failure may be that of the release before.
func (s *subject) byEndOfJob() answer {
	end := s.endOfJob()
	reason := because(goneWithEvent, end.String())
	switch {
	case !end.Warning:
		return is(Unverified, reason)
	case s.arrival.tagged && !s.arrival.begun && !end.Last.After(s.memory.began):
		return is(NotReady, reason)
	}
	return is(Failed, reason)
}
