package release

import (
	"cmp"
	"maps"
	"slices"

	"genstamp.io/genstamp/internal/core/object"
)

const (
	pods        = "pods"
	replicaSets = "replicasets.apps"
	cronJobs    = "cronjobs.batch"
)

// Entry is the little that is kept of each object in the cluster, to find those of a release.
type Entry struct {
	object.Key

	kind *object.Kind
	uid  string
	*ties
}

// ties are apart from the Entry, so that the many objects which have none share one value.
type ties struct {
	owners     []string // UIDs
	controller string   // the UID of the controller among them
	ids        []string
}

var noTies = &ties{}

// NewEntry returns the entry of an object, given those of the IDs that are searched for to which it belongs.
func NewEntry(kind *object.Kind, m object.Metadata, ids []string) *Entry {
	e := &Entry{Key: m.Key, kind: kind, uid: m.UID, ties: noTies}
	if len(m.Owners)+len(ids) > 0 {
		e.ties = &ties{owners: m.OwnerUIDs(), controller: m.Controller().UID, ids: ids}
	}
	if e.uid == "" { // An aggregated API need not give one.
		e.uid = e.node(Controlled).Ref.String()
	}
	return e
}

func (e *Entry) node(link Link) *Node {
	return &Node{Ref: object.Ref{Kind: *e.kind, Key: e.Key}, Link: link, uid: e.uid}
}

// Index holds entries by their UID, their owners and their IDs.
type Index struct {
	byUID         map[string]*Entry
	byOwner, byID map[string][]*Entry
}

// NewIndex indexes entries. Of two kinds that serve one object, such as OpenShift's Projects and Namespaces, the first counts.
func NewIndex(entries []*Entry) Index {
	x := Index{make(map[string]*Entry, len(entries)), map[string][]*Entry{}, map[string][]*Entry{}}
	for _, e := range entries {
		if x.byUID[e.uid] != nil {
			continue
		}
		x.byUID[e.uid] = e
		for _, owner := range e.owners {
			x.byOwner[owner] = append(x.byOwner[owner], e)
		}
		for _, id := range e.ids {
			x.byID[id] = append(x.byID[id], e)
		}
	}
	return x
}

// IDs returns every ID that the entries were given.
func (x Index) IDs() []string { return slices.Sorted(maps.Keys(x.byID)) }

// Roots returns the objects of an ID that have no controller above them which has it too, by namespace, kind and name.
func (x Index) Roots(id string) (roots []*Node) {
	holders := map[*Entry]bool{}
	for _, e := range x.byID[id] {
		holders[x.sourceOf(e)] = true
	}
	for e := range holders {
		if !x.isControlledFrom(e, holders) {
			roots = append(roots, e.node(Controlled))
		}
	}
	slices.SortFunc(roots, byName)
	return roots
}

// sourceOf returns the object that e has its annotations from. An old ReplicaSet keeps those that
// its Deployment once had, which shows that the Deployment was part of the release even with no history.
func (x Index) sourceOf(e *Entry) *Entry {
	for _, copier := range []string{pods, replicaSets} {
		if owner := x.byUID[e.controller]; owner != nil && e.kind.Resource() == copier {
			e = owner
		}
	}
	return e
}

// isControlledFrom reports whether one of holders is above e. Objects that control each other have none above them.
func (x Index) isControlledFrom(e *Entry, holders map[*Entry]bool) (found bool) {
	seen := map[*Entry]bool{}
	for owner := x.byUID[e.controller]; owner != nil && !seen[owner]; owner = x.byUID[owner.controller] {
		seen[owner], found = true, found || holders[owner]
	}
	return found && !seen[e]
}

// Attach puts beneath each node of a forest what it owns. Each object appears once, whatever
// its owners: beneath its controller if that is there, and else beneath the first other.
func (x Index) Attach(forest []*Node) {
	placed := map[string]bool{}
	for _, n := range All(forest) {
		placed[n.uid] = true
	}
	for _, link := range []Link{Controlled, Owned} {
		for _, root := range forest {
			x.adopt(root, link, placed)
		}
	}
}

func (x Index) adopt(n *Node, weakest Link, placed map[string]bool) {
	for _, e := range x.byOwner[n.uid] {
		link := Owned
		if e.controller == n.uid {
			link = Controlled
		}
		if link <= weakest && !placed[e.uid] {
			placed[e.uid] = true
			n.Children = append(n.Children, e.node(link))
		}
	}
	slices.SortFunc(n.Children, byName)
	for _, child := range n.Children {
		x.adopt(child, weakest, placed)
	}
}

func byName(x, y *Node) int {
	a, b := x.Ref, y.Ref
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind.Kind, b.Kind.Kind), cmp.Compare(a.Kind.Group, b.Kind.Group), cmp.Compare(a.Name, b.Name))
}
