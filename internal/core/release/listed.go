package release

import (
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
)

// applier returns the node's status as an applier, or nil.
func (n *Node) applier() *applier.Status {
	if n.Snapshot == nil {
		return nil
	}
	return n.Snapshot.Applier
}

// IsApplier reports whether the node has been read, and is an applier.
func (n *Node) IsApplier() bool { return n.applier() != nil }

// OpenAppliers puts beneath each applier of a forest what it lists, and returns those new nodes, which are yet to be read.
// Each object appears once, as an applier may list itself or one above it.
func OpenAppliers(forest []*Node) (added []*Node) {
	all := All(forest)
	closed := slices.DeleteFunc(slices.Clone(all), func(n *Node) bool { return !n.IsApplier() || n.opened })
	if len(closed) == 0 {
		return nil
	}
	placed := map[applier.Listed]bool{}
	for _, n := range all {
		placed[applier.Listed{Group: n.Ref.Kind.Group, Kind: n.Ref.Kind.Kind, Key: n.Ref.Key}] = true
	}
	for _, n := range closed {
		n.opened = true
		for _, listed := range n.applier().Objects {
			child := &Node{Ref: listed.Ref(), Link: Listed, lister: n.Ref.Kind.Kind}
			listed.Version = ""
			if !placed[listed] {
				placed[listed] = true
				n.Children, added = append(n.Children, child), append(added, child)
			}
		}
		slices.SortFunc(n.Children, byName)
	}
	return added
}

// SeeListed judges a node that an applier lists, and that the API server has answered for.
// It leaves out, without a snapshot, what does not count.
func (n *Node) SeeListed(o Observation, now time.Time) {
	if o.Judge != nil {
		n.Ref = n.Ref.As(o.Judge.Kind())
	}
	switch {
	case o.Snapshot != nil && o.Snapshot.marks.IgnoredBy == n.lister:
	case o.Snapshot != nil:
		n.See(o.Snapshot, now)
		n.passIfSuspended()
	case o.Judge == nil:
		n.seeMissing(NotReady, kindNotServed)
	case o.Judge.AllPlainData(): // As in a manifest, it is not waited for.
	case n.Ref.Kind.Resource() == "jobs.batch":
		n.seeMissing(Unverified, expired)
	default:
		n.seeMissing(NotReady, "not found")
	}
}

func (n *Node) seeMissing(outcome Outcome, why string) {
	n.Snapshot = &Snapshot{Object: object.Object{Key: n.Ref.Key}}
	n.Verdict = health.Verdict{Readiness: readiness.Unknown, Message: why}
	n.Outcome, n.why = outcome, why
}

// passIfSuspended lets an applier pass that was suspended on purpose, and so will never report on its spec.
func (n *Node) passIfSuspended() {
	status := n.applier()
	if status != nil && n.Snapshot.isSuspended() && n.Outcome.IsWaiting() && status.Present.Stage != applier.Failed {
		n.Outcome, n.why = Unverified, "it is suspended"
	}
}

func (s *Snapshot) isSuspended() bool { return s.Suspended || s.Applier != nil && s.Applier.Suspended }

// firstUnverified returns a listed object in n's tree that passes only as unverified, or nil.
// An owner vouches for what it owns, but an applier knows no more of an object than its status says.
func (n *Node) firstUnverified() *Node {
	for _, below := range All(n.Children) {
		if below.Link == Listed && below.Outcome == Unverified {
			return below
		}
	}
	return nil
}

// Alone says why an applier that has applied is judged without its objects. For any other node it is empty.
func (n *Node) Alone() string {
	status := n.applier()
	if status != nil && status.Alone != "" && status.Present.Stage == applier.Applied {
		return "it is judged alone, as " + status.Alone
	}
	return ""
}

// weighListed holds what the appliers in n's tree list to the goal. Pins are the revisions that the appliers above are at.
// It returns a nested applier at which the release failed for good, or nil.
func (g *Gate) weighListed(n *Node, pins pins) (lost *Node) {
	if status := n.applier(); status != nil {
		if n.Link == Listed && g.holdNested(n, pins) {
			return n
		}
		if n.Outcome == Behind || status.Present.Stage != applier.Applied && !n.Outcome.Passes() {
			n.Children = nil // They are the release before, whose failures must not end the wait.
		}
		pins = pins.with(status, g.Goal.Revisions)
	}
	for _, child := range n.Children {
		if child.Link == Controlled && child.IsApplier() && len(pins.of(child.applier())) > 0 {
			child.Link = Listed // It reads the release's source, as an ApplicationSet's Applications do.
		}
		if child.Link == Listed && child.Snapshot != nil && child.why == "" {
			g.holdListed(child)
		}
		if lost := g.weighListed(child, pins); lost != nil {
			return lost
		}
	}
	return nil
}

// holdListed asks of a listed object what is asked of a root, beyond one look at its readiness.
func (g *Gate) holdListed(n *Node) {
	s, result := n.Snapshot, Result{n.Outcome, ""}
	provenByRevision := n.IsApplier() && len(g.Goal.Revisions) > 0
	if MustSettle(n.Verdict) && !provenByRevision {
		// The API server's clock may be ahead of ours, so the time since the spec was first seen counts too.
		q := question{uid: s.UID, spec: s.specDigest}
		if g.firstSeen[q].IsZero() {
			g.firstSeen[q] = g.now
		}
		settled := max(g.now.Sub(s.Written), g.now.Sub(g.firstSeen[q])) >= g.Goal.Settle
		result = Result{OutcomeOf(n.Verdict, settled), ""}
		if !settled {
			result = settling(n.Verdict, g.Goal)
		}
	}
	if g.Goal.Address {
		result = withAddress(result, s)
	}
	n.Outcome = result.Outcome
	if !result.Outcome.Passes() {
		n.why = result.Why
	}
}
