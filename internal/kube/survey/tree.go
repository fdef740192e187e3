package survey

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube"
)

// newKindsWithin is how soon a Reader that follows finds the kinds that a release has installed.
const newKindsWithin = 5 * time.Second

// passedOver are Kubernetes' own bookkeeping, which is plentiful and says nothing of a release, and
// Secrets, whose metadata holds their data once kubectl has applied them.
var passedOver = []string{
	"secrets", "events", "events.events.k8s.io", "endpoints", "endpointslices.discovery.k8s.io", "controllerrevisions.apps",
	"leases.coordination.k8s.io", "ipaddresses.networking.k8s.io", "csinodes.storage.k8s.io", "csistoragecapacities.storage.k8s.io",
}

// Depth is which kinds are listed.
type Depth int

// The depths.
const (
	WhatCounts Depth = iota // workloads and custom resources
	DownToPods              // and what lies between a workload and its Pods
	ForCauses               // and Jobs and claims
	Everything
)

func (d Depth) covers(kind object.Kind) bool {
	beneathWorkloads := kind.Resource() == "replicasets.apps" || kind.Resource() == "pods"
	suppliesCauses := kind.Resource() == "jobs.batch" || kind.Resource() == "persistentvolumeclaims"
	return d == Everything || kind.IsWorkload() || kind.IsCustom() || d >= DownToPods && beneathWorkloads || d == ForCauses && suppliesCauses
}

// Index lists the objects of some namespaces. An empty one is all, and the cluster-scoped kinds. A kind that cannot be listed is no error.
func (r *Reader) Index(ctx context.Context, depth Depth, namespaces ...string) (release.Index, Unlisted, error) {
	discovered, err := r.discover(ctx, newKindsWithin)
	if err != nil {
		return release.Index{}, Unlisted{}, err
	}
	var unlisted Unlisted
	for _, version := range discovered.Silent {
		if depth == Everything { // It is an aggregated API, and so has no custom resources.
			unlisted.Failed = append(unlisted.Failed, version.String())
		}
	}
	var queries []kube.Query
	for _, kind := range discovered.Listable() {
		wanted := depth.covers(kind) && (!slices.Contains(passedOver, kind.Resource()) || r.Config.Stamp.EnablesByName(kind.Resource()))
		for _, namespace := range namespaces {
			if wanted && (kind.Namespaced || namespace == "") {
				queries = append(queries, kube.Query{Kind: kind, Key: object.Key{Namespace: namespace}, MetadataOnly: true})
			}
		}
	}
	var entries []*release.Entry
	taken := map[*kube.Listing[*release.Entry]]bool{} // One may answer for many namespaces.
	for i, listing := range r.entries.Read(ctx, queries) {
		if !taken[listing] && !apierrors.IsNotFound(listing.Err) { // Its CRD has just been deleted, and its objects with it.
			taken[listing] = true
			unlisted.note(queries[i].Kind, listing.Answered, listing.Err)
			entries = slices.AppendSeq(entries, maps.Values(listing.Objects))
		}
	}
	r.read += len(entries)
	return release.NewIndex(entries), unlisted, nil
}

// Grow puts beneath each node of a forest, which has been judged, what it lists and what it owns, and judges that too.
// The error says that something which counts may be missing, for another reason than a lack of rights.
func (r *Reader) Grow(ctx context.Context, depth Depth, forest []*release.Node) (unlisted Unlisted, err error) {
	for first := true; ; first = false { // What is owned may be an applier in turn.
		grew, unread := r.readListed(ctx, depth, forest, &unlisted)
		err = cmp.Or(err, unread)
		namespaces := depth.namespacesOf(forest)
		if !grew && !first || len(namespaces) == 0 {
			return unlisted, err
		}
		index, more, undiscovered := r.Index(ctx, depth, namespaces...)
		if undiscovered != nil {
			return unlisted, undiscovered
		}
		unlisted.Add(more)
		index.Attach(forest)
		err = cmp.Or(err, r.Judge(ctx, forest), more.workloads)
	}
}

// namespacesOf returns those in which the nodes of a forest may own something that matters.
func (d Depth) namespacesOf(forest []*release.Node) []string {
	namespaces := map[string]bool{}
	for _, n := range release.All(forest) {
		kind := n.Ref.Kind
		mayOwn := kind.IsCustom() || d != WhatCounts && kind.Namespaced && !n.Verdict.PlainData || d == Everything && n.Link != release.Listed
		if mayOwn && n.Snapshot != nil && !n.IsApplier() {
			namespaces[n.Ref.Namespace] = true // What a cluster-scoped object owns may be anywhere.
		}
	}
	return slices.Sorted(maps.Keys(namespaces))
}

func (r *Reader) entryParser(kind object.Kind) kube.Parser[*release.Entry] {
	stamping := health.NewStamping(r.Config, kind)
	return func(data []byte) (*release.Entry, error) {
		m, err := object.ParseMetadata(data)
		var ids []string
		if r.IDs != nil {
			ids = r.IDs(release.RecordOf(stamping, m, data))
		}
		return release.NewEntry(&kind, m, ids), err
	}
}

// Only is the Options.IDs of a search for one ID.
func Only(id string) func(release.Record) []string {
	return func(r release.Record) []string {
		if r.Holds(id) {
			return []string{id}
		}
		return nil
	}
}

// NoSuchID is the error for a search that found nothing.
func NoSuchID(id, namespace string) error {
	if namespace == "" {
		return fmt.Errorf("no object has the ID %q", id)
	}
	return fmt.Errorf("no object in namespace %q has the ID %q; -A searches every namespace", namespace, id)
}

// Judge reads and judges the nodes of a forest that have not been. Those that are gone are left without a snapshot.
func (r *Reader) Judge(ctx context.Context, forest []*release.Node) error {
	nodes := slices.DeleteFunc(release.All(forest), func(n *release.Node) bool { return n.Snapshot != nil || n.Link == release.Listed })
	refs := refsOf(nodes)
	for i, o := range r.Observe(ctx, refs, nil) {
		switch {
		case o.Snapshot != nil:
			nodes[i].See(o.Snapshot, time.Now())
		case !o.Answered:
			return fmt.Errorf("reading %s: %w", refs[i].Kind.Resource(), cmp.Or(o.Problem, errUnanswered))
		}
	}
	return nil
}
