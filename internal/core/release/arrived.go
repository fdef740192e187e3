package release

import (
	"cmp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/applier"
)

// hasArrived asks whether the cluster has the object as this release has it.
func (s *subject) hasArrived() answer {
	done, wasDone := s.memory.done[s.Locator()]
	switch {
	case wasDone && s.IsRoot():
		return done
	case s.Snapshot == nil:
		return s.whenAbsent()
	case !s.IsRoot():
		return allOf(s.hasRevision, s.hasInputs, s.hasApplied)
	}
	return allOf(s.isNotReplaced, s.hasID, s.hasContent, s.wasStamped, s.hasRevision, s.hasInputs, s.hasApplied)
}

// arrival is how far the cluster has the release as a whole.
type arrival struct {
	tagged  bool // some manifest has a deployment-id
	hidden  bool // the user may read none of the objects that have one
	begun   bool // some object shows that the release was applied
	allIDs  bool // every deployment-id is in the cluster
	differs bool // some object is not as its manifest has it
}

// arrivalOf looks at every root afresh, as a rollback undoes an arrival.
func arrivalOf(roots []*Node, goal Goal, memory Memory) arrival {
	judged := slices.DeleteFunc(slices.Clone(roots), func(n *Node) bool { return goal.Needs(n) == Nothing })
	a := arrival{differs: slices.ContainsFunc(judged, func(n *Node) bool { return len(n.Content.Differences) > 0 })}
	tagged := slices.DeleteFunc(slices.Clone(judged), func(n *Node) bool { return n.Target.awaitedID() == "" })
	if len(tagged) == 0 {
		a.allIDs, a.begun = true, slices.ContainsFunc(judged, func(n *Node) bool { return memory.of(n).last != nil })
		return a
	}
	a.tagged = true
	a.begun = slices.ContainsFunc(tagged, func(n *Node) bool { return slices.Contains(memory.of(n).ids, n.Target.ID) })
	readable := slices.DeleteFunc(tagged, func(n *Node) bool { return apierrors.IsForbidden(n.Problem) && goal.isOptional(n) })
	a.hidden = len(readable) == 0 && !a.begun
	a.allIDs = !a.hidden && !slices.ContainsFunc(readable, (*Node).lacksID)
	return a
}

// lacksID reports a root that should get a deployment-id, and has not.
func (n *Node) lacksID() bool {
	switch id := n.Target.awaitedID(); {
	case id == "":
		return false
	case n.Snapshot == nil:
		return !n.Target.expires || !n.Answered // It may have come and gone.
	default:
		return n.Snapshot.DeploymentID != id && !n.isFrozen()
	}
}

// awaitsCure reports an object with no ID while part of the release is on its way. Its failure may be what that part cures.
func (s *subject) awaitsCure() bool { return s.Target.awaitedID() == "" && s.arrival.differs }

// isFrozen reports a root that its applier is told not to update.
func (n *Node) isFrozen() bool { return n.Target.frozen || n.Snapshot.marks.Frozen }

func (s *subject) isNotReplaced() answer {
	record, id := s.Snapshot.Record, s.Target.ID
	if !s.isReplaced() {
		return yes
	}
	reason := because(wasReplaced, id, record.Replacement(id))
	switch {
	case !s.goal.Overview:
		return is(Failed, reason)
	case record.IsRolledBack(id):
		return is(RolledBack, reason)
	}
	return finally(Replaced, reason)
}

// isReplaced reports an object that had the release, and has another now. A manifest's ID may be on its way for a second
// time, so there only what was seen during the wait counts, and not the object's own history.
func (s *subject) isReplaced() bool {
	now, first, id := s.Snapshot, s.history.first, s.Target.ID
	switch {
	case id == "", now.DeploymentID == id:
		return false
	case s.Target.Origin == InManifest: // If the ID is dropped, it is waited for again.
		return now.DeploymentID != "" && !s.Target.hook && slices.Contains(s.history.ids, id)
	case now.DeploymentID == "":
		return first.DeploymentID == id && now.specDigest != first.specDigest
	}
	// Its first version shows the most, as a later write may drop the ID from an object with no history.
	return now.DeploymentID != first.DeploymentID || first.Record.IsReplaced(id)
}

func (s *subject) hasID() answer {
	t, found := s.Target, s.Snapshot.DeploymentID
	hasOwn := t.awaitedID() != "" && found == t.ID
	switch {
	case hasOwn:
		return yes
	case s.lacksID():
		return is(Behind, because(idHasNotArrived, t.ID, cmp.Or(found, "none")).and(s.appliersTrouble()))
	case !s.arrival.allIDs && s.goal.exemption(s.Node).isZero():
		return is(Behind, because(awaitsTheRest))
	case t.hook && t.ID != "" && found != t.ID && s.goal.Ready:
		return finally(Unverified, because(hookOfAnotherRelease))
	case t.awaitedID() != "" && !t.frozen:
		return is(Unverified, because(frozenSince))
	}
	return yes
}

// appliersTrouble says why the applier that should bring the ID has not. That may be about an earlier commit, so it ends no wait.
func (s *subject) appliersTrouble() Reason {
	for _, n := range s.Related {
		switch status := s.memory.applierOf(n); {
		case status == nil:
		case n.Snapshot.isSuspended():
			return because(applierIsSuspended, n.Ref.String())
		case status.Present.Stage == applier.Failed:
			return because(attemptFailed, n.Ref.String(), firstLine(status.Present.Message))
		}
	}
	return Reason{}
}

func (s *subject) hasContent() answer {
	differences, unconfirmed := s.Content.Differences, s.Content.Unconfirmed
	if len(differences) == 0 {
		return yes
	}
	switch first := differences[0].String(); {
	case unconfirmed == nil:
		return is(Behind, because(contentDiffers, first))
	case !s.Content.NotAllowed:
		return is(Unknown, because(contentMayDiffer, first, "that failed"))
	case s.Target.awaitedID() == "":
		return is(Unknown, because(contentMayDiffer, first, "you may not patch it"))
	default:
		return is(Unverified, because(contentMayDiffer, first, "you may not patch it"))
	}
}

// wasStamped doubts a custom resource whose write the webhook missed, as that may have kept its generation.
func (s *subject) wasStamped() answer {
	record, id := s.Snapshot.Record, s.Target.ID
	switch {
	case id == "", !s.goal.Current, s.verdict.PlainData, !s.goal.exemption(s.Node).isZero():
	case s.Ref.Kind.IsCustom() && record.MembershipOf(id) == Unstamped:
		return is(Unverified, because(wasNotStamped))
	case s.Target.Origin == FoundByID && record.HasLostID(id):
		return is(Unverified, because(hasLostID))
	}
	return yes
}
