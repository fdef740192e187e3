package release

import (
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/applier"
)

// hasRevision asks that an applier is at the revision that is wanted of it: a root at one of the goal's, and a nested
// one at that of the appliers above that read its source.
func (s *subject) hasRevision() answer {
	status, held := s.applier, s.heldRevisions()
	if len(held) == 0 {
		return yes
	}
	if lost, isLost := s.lostAttempt(); isLost {
		return answer{outcome: Failed, reason: because(failedAndOvertaken, lost.String(), status.Present.String()), endsWait: true}
	}
	if _, isReverted := s.revertedBreakage(); isReverted {
		return answer{outcome: Failed, reason: because(brokeAndOvertaken, status.Present.String()), endsWait: true}
	}
	missing := slices.DeleteFunc(slices.Clone(held), status.Knows)
	if len(missing) == 0 || s.IsRoot() && len(missing) < len(held) {
		return yes
	}
	switch reason := revisionIsMissing(missing, status); {
	case s.Snapshot.isSuspended():
		return is(Failed, because(isSuspended).and(reason))
	case slices.ContainsFunc(missing, status.Recalls):
		return is(Unknown, reason.and(because(mayComeAgain)))
	default:
		return is(Behind, reason)
	}
}

// hasApplied asks how an applier has fared with a revision that it is held to, and has had.
func (s *subject) hasApplied() answer {
	status, held := s.applier, s.heldRevisions()
	if len(held) == 0 || s.Snapshot.Terminating {
		return yes
	}
	switch present := status.Present; {
	case present.Stage == applier.Failed && s.goal.FailFast:
		return is(Failed, because(attemptFailed, present.String(), firstLine(present.Message)))
	case present.Stage == applier.Failed:
		return is(NotReady, because(attemptFailed, present.String(), firstLine(present.Message)))
	case present.Stage == applier.Applying:
		return is(Behind, because(isBeingApplied, present.String()).and(because(verbatim, present.Message)))
	}
	if i := slices.IndexFunc(held, func(r applier.Revision) bool { return status.Knows(r) && !status.IsAt(r) }); i >= 0 {
		return is(Unverified, because(appliedAndOvertaken, string(held[i]), status.Present.String()))
	}
	return yes
}

// heldRevisions returns those that are wanted of an applier. A nested one that is suspended is left where it is.
func (s *subject) heldRevisions() []applier.Revision {
	switch {
	case s.applier == nil:
		return nil
	case s.IsRoot():
		return s.goal.Revisions
	case s.Snapshot.isSuspended():
		return nil
	}
	return s.pins.Of(s.applier)
}

// isPinned reports a nested applier that reads the release's source, as an ApplicationSet's Applications do.
func (s *subject) isPinned() bool { return s.applier != nil && len(s.pins.Of(s.applier)) > 0 }

// lostAttempt returns an attempt on a wanted revision that failed and was then overtaken, as by a revert.
func (s *subject) lostAttempt() (applier.Attempt, bool) {
	for _, revision := range s.goal.Revisions {
		earlier, found := s.applier.Earlier(revision)
		if found && earlier.Stage == applier.Failed && !s.applier.IsAt(revision) {
			return earlier, true
		}
	}
	return applier.Attempt{}, false
}

func revisionIsMissing(wanted []applier.Revision, status *applier.Status) Reason {
	names := make([]string, len(wanted))
	for i, revision := range wanted {
		names[i] = string(revision)
	}
	reason := because(revisionHasNotArrived, strings.Join(names, " or "), status.Present.String())
	if status.Present.Stage == applier.Failed {
		return because(whichFailed, reason.String())
	}
	return reason.and(because(verbatim, status.Blocked))
}

// unclaimedRevisions returns those of the goal that no applier has, nested ones included.
func unclaimedRevisions(roots []*Node, goal Goal, memory Memory) []applier.Revision {
	unclaimed := slices.Clone(goal.Revisions)
	for _, n := range All(roots) {
		if status := memory.applierOf(n); status != nil {
			unclaimed = slices.DeleteFunc(unclaimed, func(r applier.Revision) bool { return status.IsAt(r) || n.IsRoot() && status.Knows(r) })
		}
	}
	return unclaimed
}
