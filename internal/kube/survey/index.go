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

// Search is an index, with what it may lack.
type Search struct {
	release.Index

	Gaps release.Gaps
	// Incomplete is the error of the first list that failed, other than for want of rights.
	Incomplete error
}

// Index lists the kinds that matter to the goal in some namespaces. An empty one is all, and the cluster-scoped kinds.
// The error says that the cluster has never answered.
func (r *Reader) Index(ctx context.Context, namespaces ...string) (found Search, err error) {
	discovered, err := r.discover(ctx, newKindsWithin)
	if err != nil {
		return found, err
	}
	for _, version := range discovered.Silent {
		if r.Goal.Overview {
			found.Gaps.Silent = append(found.Gaps.Silent, version.String())
		}
	}
	var queries []kube.Query
	for _, kind := range discovered.Listable() {
		isPassedOver := slices.Contains(passedOver, kind.Resource()) && !r.Config.Stamp.EnablesByName(kind.Resource())
		for _, namespace := range namespaces {
			if r.Goal.MayBeOwned(kind, namespace) && !isPassedOver && (kind.Namespaced || namespace == "") {
				queries = append(queries, kube.Query{Kind: kind, Key: object.Key{Namespace: namespace}, MetadataOnly: true})
			}
		}
	}
	var entries []*release.Entry
	taken := map[*kube.Listing[*release.Entry]]bool{} // One may answer for many namespaces.
	for i, listing := range r.entries.Read(ctx, queries) {
		kind, err := queries[i].Kind, problemOf(listing)
		if taken[listing] || apierrors.IsNotFound(err) { // Its CRD has just been deleted, and its objects with it.
			continue
		}
		taken[listing], found.Gaps = true, found.Gaps.With(kind, err)
		if err != nil && !apierrors.IsForbidden(err) {
			found.Incomplete = cmp.Or(found.Incomplete, fmt.Errorf("listing %s: %w", kind.Resource(), err))
		}
		entries = slices.AppendSeq(entries, maps.Values(listing.Objects))
	}
	r.read += len(entries)
	found.Index = release.NewIndex(entries)
	return found, nil
}

func (r *Reader) entryParser(kind object.Kind) kube.Parser[*release.Entry] {
	stamping := health.NewStamping(r.Config.ForKind(kind))
	return func(data []byte) (*release.Entry, error) {
		m, err := object.ParseMetadata(data)
		var ids []string
		if r.IDs != nil {
			ids = r.IDs(release.RecordOf(stamping.Identify(m, data), m))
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
