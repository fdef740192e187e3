package release

import (
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/applier"
)

// Inputs are the objects that those of a release read, such as sources and ConfigMaps. Many may share one.
type Inputs map[Locator]*Node

// Extend adds what some nodes read. It returns the nodes that are yet to be read, which may have inputs in turn.
// One that the trees have whole is taken from there, and so are its own inputs.
func (in Inputs) Extend(readers, trees []*Node, goal Goal) (unread []*Node) {
	var whole map[Locator]*Node
	for _, reader := range readers {
		if !goal.of(reader).Current {
			continue
		}
		for _, listed := range reader.feed().Needs() {
			if whole == nil {
				whole = wholeOf(trees, goal)
			}
			n := &Node{Ref: listed.Ref(), Link: Input}
			switch id := n.Locator(); {
			case in[id] != nil:
			case whole[id] != nil:
				in[id] = whole[id]
			default:
				in[id], unread = n, append(unread, n)
			}
		}
	}
	return unread
}

func wholeOf(nodes []*Node, goal Goal) map[Locator]*Node {
	whole := map[Locator]*Node{}
	for _, n := range nodes {
		if n.feed() != nil && goal.Needs(n) == Whole {
			whole[n.Locator()] = n
		}
	}
	return whole
}

// Workloads returns those inputs whose pods may hold a cause, and are in no tree.
func (in Inputs) Workloads() []*Node {
	return slices.DeleteFunc(slices.SortedFunc(maps.Values(in), ByName), func(n *Node) bool {
		return n.Link != Input || n.workload() == nil
	})
}

func (in Inputs) of(listed applier.Listed) *Node { return in[(&Node{Ref: listed.Ref()}).Locator()] }

func (in Inputs) lagOf(n *Node, goal Goal, now time.Time) applier.Lag {
	if !goal.of(n).Current {
		return applier.Lag{}
	}
	return n.feed().Lag(func(listed applier.Listed) applier.Found {
		switch input := in.of(listed); {
		case goal.IsSkipped(listed.Ref()), input == nil && !listed.IsSecret():
			return applier.Found{Skipped: true}
		case input == nil:
			return applier.Found{}
		case apierrors.IsForbidden(input.Problem):
			return applier.Found{Forbidden: true}
		case input.Problem == nil && !input.Answered:
			return applier.Found{Problem: ErrUnanswered}
		default:
			return applier.Found{Feed: input.feed(), Problem: input.Problem}
		}
	}, now)
}

func (n *Node) feed() *applier.Feed {
	if n.Snapshot == nil {
		return nil
	}
	return n.Snapshot.feed
}

// hasInputs asks that an object has caught up with what its spec points at, which its generation does not cover.
func (s *subject) hasInputs() answer {
	lag := s.history.inputs
	if ofBranch := s.pins.Lag(s.applier, s.feed(), s.now); ofBranch.State > lag.State {
		lag = ofBranch
	}
	reason := because(inputLags, lag.Why)
	switch lag.State {
	case applier.CaughtUp:
		return yes
	case applier.Unproven:
		return is(Unverified, reason)
	case applier.Behind:
		return is(Behind, reason.and(s.appliersObstacle()))
	}
	return is(Unknown, reason)
}

// appliersObstacle says what keeps an applier from taking up anything new.
func (s *subject) appliersObstacle() Reason {
	if s.applier == nil {
		return Reason{}
	}
	return because(verbatim, firstLine(s.applier.Blocked))
}

// sourcesTrouble returns a line with the error of a source that brings nothing new, or "".
func (s *subject) sourcesTrouble() string {
	trouble := s.history.inputs.Trouble
	if trouble == nil {
		return ""
	}
	return trouble.Source.Ref().String() + ": " + trouble.Text + "\n"
}

// causesOfInputs returns those of the workloads that the object reads. A canary runs in its target's pods.
func (s *subject) causesOfInputs() (causes []Cause) {
	for _, listed := range s.feed().Needs() {
		if n := s.inputs.of(listed); n != nil && n.workload() != nil {
			if r := s.judge([]*Node{n}, s.Node, nil)[0]; r.Cause.IsNews && !r.isNoSuspect() {
				causes = append(causes, r.Cause)
			}
		}
	}
	return causes
}
