package release

import (
	"maps"
	"slices"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
)

const cronJobs = "cronjobs.batch"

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
		e.uid = e.ref().String()
	}
	return e
}

func (e *Entry) ref() object.Ref { return object.Ref{Kind: *e.kind, Key: e.Key} }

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

// Targets returns the objects of an ID that have no controller above them which has it too, by namespace, kind and name.
func (x Index) Targets(id string) (targets []Target) {
	holders := map[*Entry]bool{}
	for _, e := range x.byID[id] {
		holders[x.sourceOf(e)] = true
	}
	for e := range holders {
		if !x.isControlledFrom(e, holders) {
			targets = append(targets, Target{Ref: e.ref(), Origin: FoundByID, ID: id})
		}
	}
	slices.SortFunc(targets, func(a, b Target) int { return compareRefs(a.Ref, b.Ref) })
	return targets
}

// sourceOf returns the object that e has its annotations from. An old ReplicaSet keeps those that
// its Deployment once had, which shows that the Deployment was part of the release even with no history.
func (x Index) sourceOf(e *Entry) *Entry {
	for _, copier := range []object.Kind{workload.Pods, workload.ReplicaSets} {
		if owner := x.byUID[e.controller]; owner != nil && e.kind.Is(copier) {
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

// Placed holds the objects that a forest has, as each appears once: an applier may list itself, or one above it.
type Placed map[Locator]bool

// Attach puts beneath some nodes what they own, at any depth, and returns those new nodes. An object with several owners
// goes beneath its controller if that is there, and else beneath the first other.
func (x Index) Attach(owners []*Node, placed Placed, goal Goal) (added []*Node) {
	var adopt func(n *Node, weakest Link)
	adopt = func(n *Node, weakest Link) {
		kind, uid := n.Ref.Kind, n.uid
		if n.Snapshot != nil {
			uid = n.Snapshot.UID
		}
		if goal.IsSkipped(n.Ref) || kind.Resource() == cronJobs || kind.Is(workload.Pods) {
			return
		}
		for _, e := range x.byOwner[uid] {
			child := &Node{Ref: e.ref(), Link: Owned, uid: e.uid}
			if e.controller == uid {
				child.Link = Controlled
			}
			isFoundBySelector := workload.MakesPods(kind) && (e.kind.Is(workload.Pods) || e.kind.Is(workload.ReplicaSets))
			if child.Link <= weakest && !isFoundBySelector && !placed[child.Locator()] {
				placed[child.Locator()] = true
				n.Children, added = append(n.Children, child), append(added, child)
			}
		}
		slices.SortFunc(n.Children, ByName)
		for _, child := range n.Children {
			if child.Link != Listed {
				adopt(child, weakest)
			}
		}
	}
	for _, link := range []Link{Controlled, Owned} {
		for _, owner := range owners {
			adopt(owner, link)
		}
	}
	return added
}

// Open puts beneath an applier what it lists, and returns those new nodes.
func (n *Node) Open(placed Placed) (added []*Node) {
	for _, listed := range n.Applier().Objects {
		if child := (&Node{Ref: listed.Ref(), Link: Listed}); !placed[child.Locator()] {
			placed[child.Locator()] = true
			added = append(added, child)
		}
	}
	n.Children = slices.SortedFunc(slices.Values(slices.Concat(n.Children, added)), ByName)
	return added
}
