package survey

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/internal/kube"
)

// selection is a list that one node needs.
type selection struct {
	node     *release.Node
	kind     object.Kind
	selector string
	// namespace is the node's own, unless it is given.
	namespace string
}

// list returns a listing for each selection, and notes on its node what went wrong. A listing may hold more than was asked for.
func (p *pass) list(ctx context.Context, selections []selection) []*kube.Listing[*release.Snapshot] {
	queries := make([]kube.Query, len(selections))
	for i, s := range selections {
		namespace := object.Key{Namespace: cmp.Or(s.namespace, s.node.Ref.Namespace)}
		queries[i] = kube.Query{Kind: p.judgeOf(s.kind).Kind(), Key: namespace, Selector: s.selector}
	}
	listings := p.objects.Read(ctx, queries)
	for i, s := range selections {
		p.note(s.node, s.kind, problemOf(listings[i]))
	}
	return listings
}

func (p *pass) note(n *release.Node, kind object.Kind, err error) {
	switch {
	case apierrors.IsForbidden(err):
		p.gaps, n.PodsHidden = p.gaps.With(kind, err), n.PodsHidden || kind.Is(workload.Pods)
	case err != nil:
		n.Unlisted = cmp.Or(n.Unlisted, fmt.Errorf("listing %s: %w", kind.Resource(), err))
	}
}

func (p *pass) nodeOf(kind object.Kind, s *release.Snapshot) *release.Node {
	p.read++
	judge := p.judgeOf(kind)
	return &release.Node{Ref: object.Ref{Kind: judge.Kind(), Key: s.Key}, Judge: judge, Answered: true, Snapshot: s}
}

// readPods puts its pods beneath each workload, and a Deployment's beneath its ReplicaSets. Those are read first.
func (p *pass) readPods(ctx context.Context, nodes []*release.Node) {
	workloads := slices.DeleteFunc(nodes, func(n *release.Node) bool { return !p.Goal.NeedsPods(n) })
	for _, kind := range []object.Kind{workload.ReplicaSets, workload.Pods} {
		var selections []selection
		for _, n := range workloads {
			if (kind.Is(workload.Pods) || n.Ref.Kind.Kind == "Deployment") && !p.Goal.IsSkipped(object.Ref{Kind: kind}) {
				selections = append(selections, selection{node: n, kind: kind, selector: n.Snapshot.Workload.Selector})
			}
		}
		byController := map[*kube.Listing[*release.Snapshot]]map[string][]*release.Snapshot{}
		for i, listing := range p.list(ctx, selections) {
			if byController[listing] == nil {
				byController[listing] = groupBy(listing, func(s *release.Snapshot) string { return s.ControllerUID })
			}
			p.adopt(selections[i].node, kind, byController[listing])
		}
	}
}

func (p *pass) adopt(n *release.Node, kind object.Kind, byController map[string][]*release.Snapshot) {
	for _, child := range n.Children {
		if child.Ref.Kind.Is(workload.ReplicaSets) && child.Snapshot != nil {
			p.adopt(child, kind, byController)
		}
	}
	for _, s := range byController[n.Snapshot.UID] {
		n.Children = append(n.Children, p.nodeOf(kind, s))
	}
	slices.SortFunc(n.Children, release.ByName)
}

func groupBy[T kube.Keyed, K comparable](listing *kube.Listing[T], key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, o := range listing.Objects {
		groups[key(o)] = append(groups[key(o)], o)
	}
	return groups
}

// readBackends gives each Service the pods that it selects, and the workloads that would make such pods.
func (p *pass) readBackends(ctx context.Context, services []*release.Node) {
	var selections []selection
	for _, n := range services {
		selections = append(selections, selection{node: n, kind: workload.Pods, selector: n.Snapshot.Service.Selector.String()})
		for _, kind := range object.Workloads {
			selections = append(selections, selection{node: n, kind: kind})
		}
	}
	for i, listing := range p.list(ctx, selections) {
		n := selections[i].node
		for _, s := range listing.Objects {
			if s.Namespace == n.Ref.Namespace && s.IsSelectedBy(n.Snapshot.Service) {
				n.Related = append(n.Related, p.nodeOf(selections[i].kind, s))
			}
		}
	}
}

// readRelated gives each node the objects that may explain it, and returns them.
func (p *pass) readRelated(ctx context.Context, nodes []*release.Node) (related []*release.Node) {
	for _, n := range nodes {
		more := p.Goal.NeedsRelated(n)
		n.Related, related = append(n.Related, more...), append(related, more...)
	}
	p.observe(ctx, related)
	return related
}

func (p *pass) readEvents(ctx context.Context, nodes []*release.Node) {
	var queries []kube.Query
	var subjects []*release.Node
	for _, n := range nodes {
		namespace := object.Key{Namespace: cmp.Or(n.Ref.Namespace, "default")} // where the Events of cluster-scoped objects are
		for _, selector := range p.Goal.NeedsEvents(n) {
			queries = append(queries, kube.Query{Kind: workload.Events, Key: namespace, Fields: selector})
			subjects = append(subjects, n)
		}
	}
	bySubject := map[*kube.Listing[workload.Event]]map[workload.Subject][]workload.Event{}
	for i, listing := range p.events.Read(ctx, queries) {
		if bySubject[listing] == nil {
			bySubject[listing] = groupBy(listing, func(e workload.Event) workload.Subject { return e.About })
		}
		n := subjects[i]
		p.note(n, workload.Events, problemOf(listing))
		for _, e := range bySubject[listing][workload.Subject{Kind: n.Ref.Kind.Kind, Key: n.Ref.Key}] {
			if n.Snapshot == nil || e.UID == n.Snapshot.UID { // A StatefulSet's pods share their names.
				n.Events = append(n.Events, e)
			}
		}
	}
}
