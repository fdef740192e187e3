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

// Index lists the objects of a namespace. An empty one is all, and the cluster-scoped kinds. A kind that cannot be listed is no error.
func (r *Reader) Index(ctx context.Context, namespace string) (release.Index, Unlisted, error) {
	discovered, err := r.discover(ctx, newKindsWithin)
	if err != nil {
		return release.Index{}, Unlisted{}, err
	}
	var unlisted Unlisted
	for _, version := range discovered.Silent {
		unlisted.Failed = append(unlisted.Failed, version.String())
	}
	var queries []kube.Query
	for _, kind := range discovered.Listable() {
		wanted := !slices.Contains(passedOver, kind.Resource()) || r.Config.Stamp.EnablesByName(kind.Resource())
		if wanted && (kind.Namespaced || namespace == "") {
			queries = append(queries, kube.Query{Kind: kind, Key: object.Key{Namespace: namespace}, MetadataOnly: true})
		}
	}
	var entries []*release.Entry
	for i, listing := range r.entries.Read(ctx, queries) {
		unlisted.note(queries[i].Kind, listing.Answered, listing.Err)
		if !apierrors.IsNotFound(listing.Err) {
			entries = slices.AppendSeq(entries, maps.Values(listing.Objects))
		}
	}
	r.read += len(entries)
	return release.NewIndex(entries), unlisted, ctx.Err()
}

func (r *Reader) entryParser(kind object.Kind) kube.Parser[*release.Entry] {
	stamping := health.NewStamping(r.Config.Stamp, r.Known, kind)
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
	nodes := slices.DeleteFunc(release.All(forest), func(n *release.Node) bool { return n.Snapshot != nil })
	refs := make([]object.Ref, len(nodes))
	for i, n := range nodes {
		refs[i] = n.Ref
	}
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
