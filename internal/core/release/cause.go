package release

import (
	"cmp"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/cause"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
)

// Cause is the deepest reason why a tree does not pass. Its text may have several lines, and is not safe to print as it is.
type Cause struct {
	Text string
	// IsNews says that it tells more than the status of the object that holds the gate.
	IsNews bool
}

// FirstCause returns the text of the first cause that is news, or else of the first that there is.
func FirstCause(causes []Cause) (text string) {
	for _, c := range causes {
		if c.IsNews {
			return c.Text
		}
		text = cmp.Or(text, c.Text)
	}
	return text
}

// Culprit returns a new node for the object that keeps the root from passing, for its tree to be read anew. It is nil if there is none.
func (r *Root) Culprit(goal Goal) *Node {
	switch {
	case r.Outcome.Passes(), r.Snapshot == nil:
		return nil
	case r.culprit != nil:
		c := r.culprit
		return &Node{Ref: c.Ref, Snapshot: c.Snapshot, Verdict: c.Verdict, Outcome: c.Outcome, uid: c.uid, why: c.why, failure: c.failure}
	}
	n := r.node(goal)
	if !r.question.arrived || n.Verdict.Readiness == readiness.Ready || n.IsApplier() || r.isReplaced() {
		n.why = r.Why // Its readiness is not the reason.
	}
	if r.isReplaced() || !r.question.arrived { // What is beneath it is another release.
		n.Outcome = Behind
	}
	return n
}

// MayHaveDeeperCause reports whether the node's tree is of the spec that is asked about.
func (n *Node) MayHaveDeeperCause() bool {
	if status := n.applier(); status != nil {
		return status.ChecksHealth || n.Outcome != Behind && status.Present.Stage == applier.Applied
	}
	return n.Snapshot.UID != "" && (n.Outcome == NotReady || n.Outcome == Failed)
}

// Suspects returns the unready leaves of the tree of a node that does not pass, newest first.
// Those beneath what counts come before the rest, such as the Pod of an old Job.
func (n *Node) Suspects() []*Node {
	if !n.MayHaveDeeperCause() {
		return nil
	}
	counted, others := n.worstBelow(), n.unreadyLeaves()
	if counted != nil {
		others = counted.unreadyLeaves()
	}
	slices.SortStableFunc(others, func(a, b *Node) int { return b.Snapshot.Created.Compare(a.Snapshot.Created) })
	return others
}

func (n *Node) worstBelow() *Node { return n.worst(false, true) }

func (n *Node) unreadyLeaves() (leaves []*Node) {
	for _, child := range n.Children {
		isLeftover := child.Snapshot == nil || child.Snapshot.Terminating || n.hides(child) || child.Outcome.Passes() && !child.Ref.Kind.IsCustom()
		if !isLeftover {
			leaves = append(leaves, child.unreadyLeaves()...)
		}
	}
	if len(leaves) == 0 && !n.Outcome.Passes() {
		return []*Node{n}
	}
	return leaves
}

// NeedsEvents reports whether Events could say more than the suspects' own statuses do.
func NeedsEvents(suspects []*Node) bool {
	return !slices.ContainsFunc(suspects, func(n *Node) bool { return n.Snapshot.podCause.Depth > cause.Warned })
}

// Cause returns that of a node that does not pass, given the Warning Events in the namespaces of its suspects.
func (n *Node) Cause(events []cause.Event) Cause {
	var lines []string
	if failure := n.failedAttempt(); failure != "" {
		lines = append(lines, n.Ref.String()+": "+failure)
	}
	leaf, deepest := n, cause.Cause{}
	for i, suspect := range n.Suspects() {
		found := suspect.Snapshot.podCause
		warned := cause.OfEvents(events, suspect.Snapshot.UID)
		if warned.Depth > found.Depth && !suspect.IsApplier() {
			found = warned
		}
		if i == 0 || found.Depth > deepest.Depth {
			leaf, deepest = suspect, found
		}
	}
	isNews := len(lines) > 0 || leaf != n || deepest.Depth != cause.None
	if leaf != n || len(lines) == 0 {
		lines = append(lines, leaf.Ref.String()+": "+cmp.Or(deepest.Text, leaf.failedAttempt(), leaf.explain()))
	}
	return Cause{strings.Join(lines, "\n"), isNews}
}

// failedAttempt returns an applier's whole error, or "".
func (n *Node) failedAttempt() string {
	attempt := n.failure
	if attempt.Stage != applier.Failed && n.IsApplier() {
		attempt = n.applier().Present
	}
	if attempt.Stage != applier.Failed {
		return ""
	}
	return strings.TrimSpace(attempt.Message)
}

// AwaitedAppliers returns those that the objects name whose deployment-id has not arrived. Once they have been read, call Blame.
func (g *Gate) AwaitedAppliers() (refs []object.Ref) {
	for _, r := range g.Roots {
		if by := r.awaitedApplier(); by != nil && !slices.Contains(refs, by.Ref()) {
			refs = append(refs, by.Ref())
		}
	}
	return refs
}

func (r *Root) awaitedApplier() *applier.Listed {
	if r.Snapshot == nil || r.deploymentID == "" || !r.lacksID() || !r.Outcome.IsWaiting() {
		return nil
	}
	return r.Snapshot.marks.AppliedBy
}

// Blame adds to each object whose deployment-id has not arrived that its applier has failed, or is suspended.
// That may be about an earlier commit, so it never ends the wait.
func (g *Gate) Blame(refs []object.Ref, observations []Observation) {
	for _, r := range g.Roots {
		by := r.awaitedApplier()
		if by == nil {
			continue
		}
		s := g.remember(observations[slices.Index(refs, by.Ref())].Snapshot)
		switch {
		case s == nil || s.Applier == nil:
		case s.isSuspended():
			r.Why += "; " + by.Ref().String() + " is suspended"
		case s.Applier.Present.Stage == applier.Failed:
			r.Why += "; " + by.Ref().String() + " failed: " + firstLine(s.Applier.Present.Message)
			r.culprit = &Node{Ref: by.Ref(), Snapshot: s, Outcome: Behind, uid: s.UID}
		}
	}
}
