package release

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
)

// Cause is the deepest reason why an object does not pass. Its texts are not safe to print as they are.
type Cause struct {
	// Failure is an applier's whole error, which may have several lines.
	Failure string
	// Of is the object that the rest is about.
	Of object.Ref
	workload.Cause
	// IsNews says that it tells more than the result's Reason does.
	IsNews bool
}

func (c Cause) String() string {
	if c.Text == "" {
		return c.Failure
	}
	return strings.TrimPrefix(c.Failure+"\n"+c.Of.String()+": "+c.Describe(), "\n")
}

// cause returns that of an answer, which is zero if it passes.
func (s *subject) cause(a answer, by question) Cause {
	switch {
	case a.outcome.Passes():
		return Cause{}
	case a.culprit != nil:
		return a.culprit.Cause
	}
	// Beneath an object that is behind is the release before. But an applier that waits for health has written this one.
	var c Cause
	if by >= ready && s.applier == nil || s.applier != nil && s.listsPresentObjects(a, by) {
		c = s.deepestCause()
	}
	if reverted, found := s.revertedBreakage(); found {
		return reverted.cause
	}
	if by == arrived && c.Text == "" {
		c.Failure = s.sourcesTrouble() + c.Failure
	}
	c.Failure = s.failedAttempts() + c.Failure
	c.IsNews = c.Failure != "" || c.Text != ""
	if !c.IsNews {
		c.Of, c.Text = s.Ref, a.reason.String()
	}
	c.Failure = strings.TrimSpace(c.Failure)
	return c
}

func (s *subject) listsPresentObjects(a answer, by question) bool {
	return s.applier.ChecksHealth || by >= ready && a.outcome != Behind && s.applier.Present.Stage == applier.Applied
}

// failedAttempts returns the errors of the object as an applier, and of the applier that should bring it.
func (s *subject) failedAttempts() (lines string) {
	for _, n := range append([]*Node{s.Node}, s.Related...) {
		status := s.memory.applierOf(n)
		if status == nil {
			continue
		}
		attempt := status.Present
		if n == s.Node {
			if lost, isLost := s.lostAttempt(); isLost {
				attempt = lost
			}
		}
		if attempt.Stage == applier.Failed {
			lines += n.Ref.String() + ": " + strings.TrimSpace(attempt.Message) + "\n"
		}
	}
	return lines
}

func (s *subject) deepestCause() Cause {
	switch {
	case s.pod() != nil:
		return s.causeOfPod(s.Node)
	case s.workload() != nil:
		return s.causeOfWorkload()
	case s.Ref.Kind.Is(workload.Claims):
		return causeOfClaim(s.Node)
	}
	suspects := slices.DeleteFunc(counting(s.beneath), (*Result).isNoSuspect)
	if len(suspects) == 0 {
		suspects = slices.DeleteFunc(slices.Clone(s.beneath), (*Result).isNoSuspect)
	}
	slices.SortStableFunc(suspects, func(a, b *Result) int { return newestFirst(a.Node, b.Node) })
	causes := s.causesOfInputs()
	for _, r := range suspects {
		causes = append(causes, r.Cause)
	}
	return deepest(append(causes, warningOf(s.Node))...)
}

// isNoSuspect reports a child that passes, is on its way out, or only needs more uptime.
func (r *Result) isNoSuspect() bool {
	return r.Outcome.Passes() || r.Snapshot != nil && r.Snapshot.Terminating || r.question == running && !r.Cause.IsNews
}

// causeOfWorkload looks at the pods of the present revision first. An old one may be what this release is meant to cure.
func (s *subject) causeOfWorkload() Cause {
	present, old := s.pods()
	causes := append(s.causesOfPods(present), s.history.lastCrash)
	for _, n := range append([]*Node{s.Node}, s.Children...) {
		if n.workload() != nil && n.workload().Revision == s.workload().Revision && n.isUnready() {
			causes = append(causes, warningOf(n))
		}
	}
	if c := deepest(causes...); c.Depth != workload.None {
		return c
	}
	old = slices.DeleteFunc(old, func(n *Node) bool {
		// A Deployment replaces a broken pod, so only one that will not go can hold it up.
		return !n.Snapshot.Terminating && (n.pod().Ready || s.Ref.Kind.Kind == "Deployment")
	})
	c := deepest(s.causesOfPods(old)...)
	if c.Depth >= workload.Warned && s.workload().ReplacesOnlyReadyPods {
		c.Text = because(stuckOnOldPod, c.Of.Name, c.Of.Namespace, c.Text).String()
	}
	return c
}

func (s *subject) causesOfPods(pods []*Node) (causes []Cause) {
	for _, n := range slices.SortedStableFunc(slices.Values(pods), newestFirst) {
		// Kubernetes leaves evicted pods lying about.
		isLeftOver := n.pod().IsOver() && !n.Snapshot.Terminating && n.Snapshot.Created.Before(s.Snapshot.Written)
		if !isLeftOver || s.Ref.Kind.Is(workload.Jobs) {
			causes = append(causes, s.causeOfPod(n))
		}
	}
	return causes
}

func (s *subject) causeOfPod(n *Node) Cause {
	causes := []Cause{{Of: n.Ref, Cause: n.pod().Cause(n.Events, s.now)}}
	for _, claim := range n.Related {
		c := causeOfClaim(claim)
		if c.Depth != workload.None && n.pod().WaitsForClaim() { // The scheduler says only that some claim is not bound.
			c.Depth = workload.Stuck
			return c
		}
		causes = append(causes, c)
	}
	return deepest(causes...)
}

// crashBeneath returns how a container of one of a node's pods has ended, to be told once that pod and its log are gone.
func (n *Node) crashBeneath(now time.Time) Cause {
	for _, child := range n.Children {
		if child.pod() == nil {
			continue
		}
		if c := child.pod().Cause(child.Events, now); c.Depth == workload.Stuck && c.Run.Container != "" {
			return Cause{Of: child.Ref, Cause: workload.Cause{Depth: c.Depth, Text: c.Text}}
		}
	}
	return Cause{}
}

// causeOfClaim takes any Event, as a claim that has no class, or no provisioner, gets no warning.
func causeOfClaim(n *Node) Cause {
	last := workload.Newest(n.Events, func(workload.Event) bool { return true })
	if last == nil {
		return Cause{}
	}
	return deepest(
		Cause{Of: n.Ref, Cause: workload.OfEvents(n.Events, time.Time{})},
		Cause{Of: n.Ref, Cause: workload.Cause{Depth: workload.Starting, Text: last.String()}})
}

func warningOf(n *Node) Cause {
	return Cause{Of: n.Ref, Cause: workload.OfEvents(n.Events, n.Snapshot.Written)}
}

// deepest returns the first of the deepest causes that say anything.
func deepest(causes ...Cause) Cause {
	causes = slices.DeleteFunc(causes, func(c Cause) bool { return c.Text == "" && c.Failure == "" })
	return slices.MaxFunc(append(causes, Cause{}), func(a, b Cause) int { return cmp.Compare(a.Depth, b.Depth) })
}

func newestFirst(a, b *Node) int {
	created := func(n *Node) time.Time { return cmp.Or(n.Snapshot, &Snapshot{}).Created }
	return created(b).Compare(created(a))
}
