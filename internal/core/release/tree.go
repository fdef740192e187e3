package release

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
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
	Listed                 // in the status of an applier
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

	uid     string
	why     string          // the grounds of Outcome, where Verdict does not give them
	lister  string          // the kind of the applier that lists it
	opened  bool            // what it lists is beneath it
	failure applier.Attempt // as a Root's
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
	n.Snapshot, n.uid = s, cmp.Or(n.uid, s.UID)
	n.Verdict = s.verdict(health.Terms{StatusChanged: s.StatusWritten.After(s.Written)})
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
	case len(child.Children) > 0, child.Link == Listed:
		return false
	case child.Ref.Kind.Resource() != pods:
		return ready && child.Snapshot.scaledToZero
	}
	// Kubernetes' own controllers count their Pods, and leave evicted ones and a Job's failed attempts lying about.
	readyWithoutIt := !n.Ref.Kind.IsCustom() && n.Verdict.Readiness == readiness.Ready
	return ready || readyWithoutIt && (child.Outcome == Failed || child.Snapshot.Terminating)
}

// Worst returns the node that decides the outcome of n's tree, which is n unless one beneath it counts and does not pass.
//
// These count: workloads that are reached by controller references, custom resources that have failed, and whatever is listed.
// The rest only supplies causes, so that last night's failed Job holds up no release.
func (n *Node) Worst() *Node { return n.worst(true, true) }

func (n *Node) worst(counts, controlled bool) (worst *Node) {
	if counts && n.Snapshot != nil {
		worst = cmp.Or(n.failedPod(), n)
	}
	for _, child := range n.Children {
		controlled := child.Link == Listed || controlled && child.Link == Controlled
		counts := child.Link == Listed || controlled && child.Ref.Kind.IsWorkload() || child.hasFailedAsCustom()
		found := child.worst(counts, controlled)
		if found != nil && !found.Outcome.Passes() && (worst == nil || found.Outcome > worst.Outcome) {
			worst = found
		}
	}
	return worst
}

// hasFailedAsCustom counts an applier's failed attempt too, although its readiness allows for another try.
func (n *Node) hasFailedAsCustom() bool {
	return n.Ref.Kind.IsCustom() && n.Outcome == Failed || n.IsApplier() && n.applier().Present.Stage == applier.Failed
}

// failedPod returns one that keeps a workload from being ready. A Pod of an older spec may be what this one is meant to cure.
func (n *Node) failedPod() *Node {
	if n.Outcome != NotReady || !n.Ref.Kind.IsWorkload() || n.Snapshot == nil {
		return nil
	}
	for _, child := range n.Children {
		switch {
		case child.Snapshot == nil:
		case child.isFailedPod() && !child.Snapshot.Created.Before(n.Snapshot.Written):
			return child
		case child.Ref.Kind.Resource() == replicaSets && child.Snapshot.revision == n.Snapshot.revision:
			if i := slices.IndexFunc(child.Children, (*Node).isFailedPod); i >= 0 {
				return child.Children[i]
			}
		}
	}
	return nil
}

func (n *Node) isFailedPod() bool { return n.Ref.Kind.Resource() == pods && n.Outcome == Failed }

// OutcomeFor returns what a root and its tree come to, as part of the release with this ID. An empty ID asks of no release.
func (n *Node) OutcomeFor(id string) Outcome {
	record, outcome := n.Snapshot.Record, n.Worst().Outcome
	switch {
	case id == "":
	case record.IsRolledBack(id):
		return RolledBack
	case record.IsReplaced(id):
		return Replaced
	case record.MembershipOf(id) == Unstamped, record.HasLostID(id):
		return max(outcome, Unverified)
	}
	if n.firstUnverified() != nil {
		return max(outcome, Unverified)
	}
	return outcome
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
