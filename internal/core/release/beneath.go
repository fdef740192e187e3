package release

import (
	"slices"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/workload"
)

// isSoundBeneath takes the worst of the children that count. An operator may say Ready while its Deployment crashes.
func (s *subject) isSoundBeneath() answer {
	// What an applier lists before it has applied is the release before, whose failures must not end the wait.
	isOutdated := s.applier != nil && s.applier.Present.Stage != applier.Applied && !s.isLeftSuspended()
	if !s.goal.asksOfTrees() || isOutdated || s.workload() != nil || s.pod() != nil {
		return s.hasEveryRevision()
	}
	return allOf(s.worstChild, s.isListedWhole, s.listsItsObjects, s.hasEveryRevision)
}

func (s *subject) listsItsObjects() answer {
	if s.applier == nil || s.applier.Alone == "" {
		return yes
	}
	return is(Unverified, because(isJudgedAlone, s.applier.Alone))
}

// counting returns the results that count among some children and beneath them: whatever is listed, workloads that are
// reached by controller references, and custom resources that have failed. The rest only supplies causes, so that last
// night's failed Job holds up no release.
func counting(children []*Result) (counted []*Result) {
	var add func(results []*Result, controlled bool)
	add = func(results []*Result, controlled bool) {
		for _, r := range results {
			controlled := controlled && r.Link == Controlled
			runsPods := r.workload() != nil && !r.Ref.Kind.Is(workload.Jobs) || r.Ref.Kind.IsCustom() && r.question == running
			switch {
			case r.Outcome == Skipped && len(r.Beneath) == 0, r.Reason.phrase == isLeftBehind:
			case r.Link == Listed, controlled && (runsPods || r.pinned), r.hasFailedAsCustom(), r.question == visible && controlled:
				counted = append(counted, r)
			case r.workload() == nil:
				add(r.Beneath, controlled)
			}
		}
	}
	add(children, true)
	return counted
}

// hasFailedAsCustom counts an applier's failed attempt too, although its readiness allows for another try.
func (r *Result) hasFailedAsCustom() bool {
	return r.Ref.Kind.IsCustom() && r.Outcome == Failed && r.Culprit == nil ||
		r.Applier() != nil && r.Applier().Present.Stage == applier.Failed
}

func (s *subject) worstChild() answer {
	worst := yes
	for _, child := range counting(s.beneath) {
		if a := s.answerFor(child); a.outcome > worst.outcome {
			worst = a
		}
	}
	return worst
}

// answerFor returns what one child makes of its parent.
func (s *subject) answerFor(child *Result) answer {
	culprit := child
	if child.Culprit != nil {
		culprit = child.Culprit
	}
	a := answer{outcome: child.Outcome, reason: beneathIt(culprit), culprit: culprit, endsWait: child.endsWait}
	switch {
	case child.Outcome == Unverified && (child.Link == Listed || child.pinned || child.question == running):
		return a
	case child.Outcome.Passes(): // An owner vouches for what it owns. An applier knows no more than a status says.
		return yes
	case s.goal.Overview, child.endsWait, child.Outcome == Failed && s.goal.FailFast, !child.Outcome.IsBad():
		return a
	}
	a.outcome = NotReady // Pods often crash while a database starts.
	return a
}

func (s *subject) isListedWhole() answer {
	if s.Unlisted == nil || s.Snapshot.Service != nil {
		return yes
	}
	return is(Unknown, because(beneathCannotBeRead, s.Unlisted.Error()))
}

// hasEveryRevision holds the appliers among the roots while a wanted revision is at none of them, and at none beneath.
func (s *subject) hasEveryRevision() answer {
	if s.IsRoot() && s.applier != nil && len(s.unclaimed) > 0 {
		return is(Behind, revisionIsMissing(s.unclaimed[:1], s.applier))
	}
	return yes
}

// copyOfID returns the workload into whose pod template an operator has copied its resource's deployment-id, or nil.
func (s *subject) copyOfID() *Node {
	if !s.IsRoot() || !s.Ref.Kind.IsCustom() || s.Snapshot == nil || s.Snapshot.DeploymentID == "" {
		return nil
	}
	below := All(s.Children)
	i := slices.IndexFunc(below, func(n *Node) bool { return n.workload() != nil && n.workload().CopiedID == s.Snapshot.DeploymentID })
	if i < 0 {
		return nil
	}
	return below[i]
}
