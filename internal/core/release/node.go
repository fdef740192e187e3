package release

import (
	"cmp"
	"slices"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/content"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
)

// Forest is one reading of a release.
type Forest struct {
	Roots  []*Node // one for each target
	Inputs Inputs
	Gaps   Gaps
}

// Node is an object of a release as it was read, with those beneath it.
type Node struct {
	Ref    object.Ref
	Target *Target // nil unless it is a root
	Link   Link

	Judge    *health.Judge // nil while its kind is not found
	Answered bool          // the API server has said whether it is there
	Problem  error         // why that may be out of date
	Snapshot *Snapshot     // nil if it is not there, or was not read
	Deleted  *Snapshot     // as it was last, if it has just been deleted
	Content  Comparison
	Events   []workload.Event
	// BindsLate says that the class of an unused claim is known to bind it only for a Pod.
	BindsLate bool

	Children []*Node
	// Related are read to judge it, and are not judged themselves: a pod's claims, the pods and workloads that a Service
	// may reach, and the applier that should bring it.
	Related []*Node
	// Unlisted says why Children, Related or Events may lack something. What the user may not read is in the Gaps instead.
	Unlisted   error
	PodsHidden bool // the user may not list them

	uid string
}

// Link is how an object comes to be beneath another.
type Link int

// The links, strongest first.
const (
	Controlled Link = iota // by its controller reference
	Owned                  // by another owner reference
	Listed                 // in the status of an applier
	Input                  // beneath none: another reads it
)

// Comparison is how an object stands to its manifest.
type Comparison struct {
	Differences []content.Difference
	// Unconfirmed says why no dry run showed that they are not a webhook's doing. Its text may quote the manifest.
	Unconfirmed error
	NotAllowed  bool // that is because the user may not make one
}

// Roots returns a node for each target, none of which has been read.
func Roots(targets []Target, goal Goal) []*Node {
	// To read a Secret for its ID would leave that in the audit log, so any other object's ID must do.
	spareSecrets := !goal.Create && slices.ContainsFunc(targets, func(t Target) bool {
		return t.awaitedID() != "" && !isSecret(t.Ref.Kind)
	})
	roots := make([]*Node, len(targets))
	for i, t := range targets {
		if spareSecrets && isSecret(t.Ref.Kind) {
			t.ID = ""
		}
		roots[i] = &Node{Ref: t.Ref, Target: &t}
	}
	return roots
}

// IsRoot reports whether the object was selected.
func (n *Node) IsRoot() bool { return n.Target != nil }

// All returns every node of some trees, each before those beneath it.
func All(roots []*Node) (all []*Node) {
	var add func([]*Node)
	add = func(nodes []*Node) {
		for _, n := range nodes {
			all = append(all, n)
			add(n.Children)
		}
	}
	add(roots)
	return all
}

// Locator names an object, whatever the version at which it is read.
type Locator struct {
	group, kind string
	object.Key
}

// Locator returns that of the node's object.
func (n *Node) Locator() Locator { return Locator{n.Ref.Kind.Group, n.Ref.Kind.Kind, n.Ref.Key} }

// Applier returns the node's status as an applier, or nil.
func (n *Node) Applier() *applier.Status {
	if n.Snapshot == nil {
		return nil
	}
	return n.Snapshot.Applier
}

func (n *Node) pod() *workload.Pod {
	if n.Snapshot == nil {
		return nil
	}
	return n.Snapshot.Pod
}

func (n *Node) workload() *workload.Workload {
	if n.Snapshot == nil {
		return nil
	}
	return n.Snapshot.Workload
}

// ByName orders nodes by namespace, kind and name.
func ByName(a, b *Node) int { return compareRefs(a.Ref, b.Ref) }

func compareRefs(a, b object.Ref) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind.Kind, b.Kind.Kind),
		cmp.Compare(a.Kind.Group, b.Kind.Group), cmp.Compare(a.Name, b.Name))
}
