package release

import (
	"fmt"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
)

// Link is how an object comes to be beneath another.
type Link int

// The links, strongest first.
const (
	Controlled Link = iota // by its controller reference
	Owned                  // by another owner reference
)

// Node is an object of a release, with those beneath it.
type Node struct {
	Ref      object.Ref
	Link     Link
	Children []*Node

	// The rest is set by See.

	Snapshot *Snapshot // nil if it is not there
	Verdict  health.Verdict
	Outcome  Outcome // its own

	uid string
}

// All returns every node of a forest, each before those beneath it.
func All(forest []*Node) (all []*Node) {
	for _, n := range forest {
		all = append(append(all, n), All(n.Children)...)
	}
	return all
}

// See judges the node at one look. Only managedFields can then tell whether its status was written since its spec.
func (n *Node) See(s *Snapshot, now time.Time) {
	n.Snapshot = s
	n.Verdict = s.Judge.Judge(s.Object, health.Terms{StatusChanged: s.StatusWritten.After(s.Written)})
	n.Outcome = OutcomeOf(n.Verdict, now.Sub(s.Written) >= Settle)
}

// Prune drops the objects that have been deleted since they were listed, and the owned ones that say nothing of a release.
func Prune(forest []*Node) []*Node {
	forest = slices.DeleteFunc(forest, func(n *Node) bool { return n.Snapshot == nil })
	for _, n := range forest {
		n.Children = slices.DeleteFunc(Prune(n.Children), n.hides)
	}
	return forest
}

func (n *Node) hides(child *Node) bool {
	ready := child.Verdict.Readiness == readiness.Ready
	switch {
	case n.Ref.Kind.Resource() == cronJobs: // Its schedule starts them, and it keeps the last failure until there is another.
		return true
	case len(child.Children) > 0:
		return false
	case child.Ref.Kind.Resource() != pods:
		return ready && child.Snapshot.scaledToZero
	}
	// Kubernetes' own controllers count their Pods, and leave evicted ones and a Job's failed attempts lying about.
	readyWithoutIt := !n.Ref.Kind.IsCustom() && n.Verdict.Readiness == readiness.Ready
	return ready || readyWithoutIt && (child.Outcome == Failed || child.Snapshot.Terminating)
}

// Overall returns the worst outcome in the node's tree. An owner that is done vouches for what it owns and cannot be verified.
func (n *Node) Overall() Outcome {
	worst := n.Outcome
	for _, child := range n.Children {
		if outcome := child.Overall(); !outcome.Passes() {
			worst = max(worst, outcome)
		}
	}
	return worst
}

// CopyWarning is what to say of a root whose operator has copied its deployment-id into a pod template. Mostly it is empty.
func (n *Node) CopyWarning() string {
	for _, owned := range All(n.Children) {
		id := n.Snapshot.DeploymentID
		if n.Ref.Kind.IsCustom() && id != "" && owned.Snapshot != nil && owned.Snapshot.templateID == id {
			return fmt.Sprintf("warning: the deployment-id of %s is in the pod template of %s, so each new one restarts its pods; "+
				"leave this kind untagged, as genstamp tag --own-groups does", n.Ref, owned.Ref)
		}
	}
	return ""
}
