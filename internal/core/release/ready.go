package release

import (
	"slices"
	"strconv"
	"strings"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/workload"
)

// isReady asks for a status that can be read, and that says what the goal wants.
func (s *subject) isReady() answer {
	return allOf(s.hasWantedStatus, s.hasAddress)
}

func (s *subject) hasWantedStatus() answer {
	switch {
	case !s.statusExemption().isZero(), s.isLeftSuspended():
		return yes
	case !s.goal.Current:
		return is(Done, because(exists))
	case s.asksReadiness():
		return s.withConditions(s.readiness())
	case s.verdict.NamesNoGeneration():
		return s.withConditions(is(Done, because(needsNoGeneration)))
	}
	return s.withConditions(is(Done, because(verbatim, s.verdict.Resumed.String())))
}

func (s *subject) readiness() answer {
	v := s.verdict
	switch outcome := OutcomeOf(v, s.isSettled()); {
	case v.Unreadable:
		return s.whenUnreadable()
	case outcome == Failed && s.mayMend():
		return is(NotReady, because(isNotReady, v.Message))
	case outcome == Failed:
		return is(Failed, because(hasFailed, v.Message))
	case v.State == freshness.Terminating:
		return is(NotReady, because(verbatim, v.String()))
	case outcome == NotReady && s.isUnusedClaim():
		return is(Unverified, because(claimIsUnused))
	case outcome == NotReady && s.isOnlyBlockedForLater():
		return is(Done, because(isApplied, s.applier.Present.String()))
	case outcome == NotReady && v.State == freshness.Suspended:
		return is(NotReady, because(isNotReady, v.Message).and(because(verbatim, v.String())))
	case outcome == NotReady:
		return is(NotReady, because(isNotReady, v.Message))
	case outcome == Done && s.pod() != nil && s.pod().MayRunOldImage(s.Events, s.now):
		return s.needsTime(because(awaitsRestart))
	case outcome == Done:
		return is(Done, because(isReadyNow, v.Message))
	case v.Evidence != health.NamesGeneration:
		return is(Unverified, because(namesNoGeneration, v.Message))
	case v.NamesNoGeneration(), !s.Ref.Kind.IsCustom():
		return is(Unverified, because(verbatim, v.Message))
	}
	return is(Unverified, because(but, v.Resumed.String(), v.Message))
}

// mayMend reports a failure that does not end the wait, such as a crash loop, or a deadline that ran out before this
// release or this wait.
func (s *subject) mayMend() bool {
	pod, w := s.pod(), s.workload()
	switch {
	case pod != nil && !pod.IsOver():
		return true
	case w != nil && !w.MissedDeadline.IsZero() && !w.MissedDeadline.After(s.newsSince()):
		return true
	}
	return s.awaitsCure()
}

// isUnusedClaim reports a claim that no Pod uses, and whose class binds only for one. An Event tells that to a user who
// may not read the class.
func (s *subject) isUnusedClaim() bool {
	waitsForPod := func(e workload.Event) bool { return e.Reason == "WaitForFirstConsumer" }
	return s.Snapshot.UnusedClaimOf != "" && (s.BindsLate || slices.ContainsFunc(s.Events, waitsForPod))
}

// isOnlyBlockedForLater reports an applier that has applied the wanted revision, or all that its source has.
// Only its next reconcile is held up.
func (s *subject) isOnlyBlockedForLater() bool {
	isUpToDate := len(s.heldRevisions()) > 0 || s.applier != nil && len(s.history.inputs.Revisions) > 0
	return isUpToDate && s.applier.Present.Stage == applier.Applied && s.applier.Blocked != ""
}

// whenUnreadable lets an object's workloads stand in for a status that says nothing. The last question then asks of them.
func (s *subject) whenUnreadable() answer {
	said := s.Snapshot.Reading
	ownsWorkloads := s.goal.asksOfTrees() && slices.ContainsFunc(counting(s.beneath), func(r *Result) bool { return r.workload() != nil })
	if ownsWorkloads && !said.ProfileError {
		return is(Unverified, because(judgedByWorkloads))
	}
	reason := because(statusIsUnreadable, said.Outline.Contents)
	if said.ProfileError {
		reason = because(profileFails, said.Message)
	}
	isQuiet := s.now.Sub(s.history.statusAt) >= s.goal.Settle
	return is(OutcomeOf(s.verdict, s.isSettled() && isQuiet), reason)
}

func (s *subject) withConditions(a answer) answer {
	if !a.outcome.Passes() || len(s.goal.Conditions) == 0 || s.reportsNothing() {
		return a
	}
	met := []string{a.reason.String()}
	for _, c := range s.goal.Conditions {
		if obstacle := c.obstacle(s.Snapshot.Freshness, !s.verdict.NamesNoGeneration()); !obstacle.isZero() {
			return is(NotReady, because(but, a.reason.String(), obstacle.String()))
		}
		met = append(met, c.Type+"="+c.Status)
	}
	return is(a.outcome, because(verbatim, strings.Join(met, ", ")))
}

// obstacle says why the condition does not hold, or is zero if it does. With dated, it must be of the present generation.
func (want Condition) obstacle(o freshness.Object, dated bool) Reason {
	conditions := health.Conditions(o, want.Type)
	if len(conditions) == 0 {
		return because(lacksCondition, want.Type)
	}
	for _, c := range conditions {
		switch {
		case dated && c.ObservedGeneration == 0 && o.ObservedGeneration == nil:
			return because(conditionIsUndated, c.Type)
		case dated && c.ObservedGeneration != 0 && c.ObservedGeneration != o.Generation:
			return because(conditionIsOld, c.Type, strconv.FormatInt(c.ObservedGeneration, 10))
		case !strings.EqualFold(c.Status, want.Status):
			return because(verbatim, readiness.Condition(c).String())
		}
	}
	return Reason{}
}

func (s *subject) hasAddress() answer {
	switch {
	case !s.goal.Address, !s.Snapshot.needsAddress:
		return yes
	case s.Snapshot.address == "":
		return is(NotReady, because(hasNoAddress))
	}
	return is(Done, because(hasAnAddress, s.Snapshot.address))
}
