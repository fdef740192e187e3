package release

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
)

// ErrUnanswered is said of a read that is still under way.
var ErrUnanswered = errors.New("the API server has not answered")

// isVisible asks for a reading that is live. What was seen before it broke decides nothing.
func (s *subject) isVisible() answer {
	switch {
	case s.goal.IsSkipped(s.Ref):
		return finally(Skipped, because(skippedByUser))
	case s.goal.Needs(s.Node) == Nothing:
		return finally(Skipped, s.goal.exemption(s.Node))
	case s.isIgnoredByLister():
		return finally(Skipped, because(ignoredByApplier))
	case !s.IsRoot() && s.Link != Listed && s.Snapshot != nil && s.Snapshot.marks.LeftBehind:
		return finally(Skipped, because(isLeftBehind))
	case s.Problem == nil && s.Answered:
		return yes
	case s.Problem == nil:
		return is(Unknown, because(verbatim, ErrUnanswered.Error()))
	case apierrors.IsForbidden(s.Problem):
		return s.whenForbidden()
	case s.history.answered, isServerError(s.Problem), !s.IsRoot():
		// The release itself may bring the conversion webhook that is failing.
		return is(Unknown, because(cannotBeRead, s.Problem.Error()))
	}
	return is(Undecidable, because(verbatim, s.Problem.Error()))
}

func (s *subject) isIgnoredByLister() bool {
	return s.Link == Listed && s.Snapshot != nil && s.Snapshot.marks.IgnoredBy == s.parent.Ref.Kind.Kind
}

func (s *subject) whenForbidden() answer {
	exemption := s.goal.exemption(s.Node)
	switch {
	case !s.IsRoot():
		return finally(Skipped, because(mayNotBeRead))
	case s.Target.awaitedID() != "" && s.arrival.hidden:
		return is(Undecidable, because(noIDMayBeRead, s.Problem.Error()))
	case !exemption.isZero():
		return finally(Skipped, exemption)
	case s.goal.isOptional(s.Node):
		return finally(Unverified, because(crdsMayNotBeRead))
	}
	return is(Undecidable, because(verbatim, s.Problem.Error()))
}

// isOptional reports a root that a release can be judged without. A deployer's role seldom covers Secrets or CRDs, and
// a CRD that is not established shows in its objects.
func (g Goal) isOptional(root *Node) bool {
	return !g.exemption(root).isZero() || root.Target.Origin != Named && root.Ref.Kind.Is(object.CRDs) && !g.Create
}

func isServerError(err error) bool {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	return answered && (status.ErrStatus.Code >= 500 || apierrors.IsTooManyRequests(err))
}
