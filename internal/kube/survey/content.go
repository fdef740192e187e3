package survey

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/content"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube"
)

// comparison is what came of confirming an object's differences from its manifest.
type comparison struct {
	release.Comparison

	of      string    // the version of the object
	retryAt time.Time // zero if there is no need
}

// learnManifests lets the parsers compare each root as it is read, so that no object need be kept whole.
func (r *Reader) learnManifests(roots []*release.Node) {
	isNew := false
	for _, n := range roots {
		if n.Judge != nil && r.Goal.Compares(n) {
			before, had := r.manifests.Swap(n.Ref, n.Target.Manifest)
			isNew = isNew || !had || !bytes.Equal(before.([]byte), n.Target.Manifest)
		}
	}
	if isNew {
		r.objects.Forget()
	}
}

// compare gives each root its differences from its manifest. It confirms them once for each generation.
func (r *Reader) compare(ctx context.Context, roots []*release.Node) {
	roots = slices.DeleteFunc(slices.Clone(roots), func(n *release.Node) bool { return !r.Goal.NeedsComparison(n) })
	results := make([]comparison, len(roots))
	var requests errgroup.Group
	requests.SetLimit(requestsAtOnce)
	for i, n := range roots {
		known := r.comparisons[n.Locator()]
		if results[i] = known; known.of == versionOf(n.Snapshot) && (known.retryAt.IsZero() || time.Now().Before(known.retryAt)) {
			continue
		}
		candidates := r.withoutPruned(ctx, n.Ref.Kind, n.Snapshot.Differences)
		requests.Go(func() error {
			results[i] = r.confirm(ctx, n, candidates)
			return nil
		})
	}
	_ = requests.Wait() // Each comparison has its own error.
	for i, n := range roots {
		n.Content, r.comparisons[n.Locator()] = results[i].Comparison, results[i]
	}
}

// versionOf changes with all that a dry run depends on. A ConfigMap has no generation.
func versionOf(s *release.Snapshot) string {
	if s.Generation == 0 {
		return fmt.Sprint(s.UID, s.ResourceVersion)
	}
	return fmt.Sprint(s.UID, s.Generation, s.Differences)
}

func (r *Reader) withoutPruned(ctx context.Context, kind object.Kind, differences []content.Difference) []content.Difference {
	if !slices.ContainsFunc(differences, func(d content.Difference) bool { return d.Absent }) {
		return differences
	}
	groupVersion := kind.Group + "/" + kind.Version
	if _, asked := r.definitions[groupVersion]; !asked {
		ctx, cancel := r.patiently(ctx)
		defer cancel()
		r.definitions[groupVersion], _ = r.client.Definitions(ctx, kind) // Without them, the dry run decides.
	}
	return r.definitions[groupVersion].WithoutPruned(kind.Kind, differences)
}

// confirm asks whether applying the manifest would change the object. Webhooks rewrite values, such as images.
func (r *Reader) confirm(ctx context.Context, n *release.Node, candidates []content.Difference) comparison {
	result := comparison{of: versionOf(n.Snapshot)}
	leftOver := slices.DeleteFunc(slices.Clone(candidates), func(d content.Difference) bool { return !d.LeftOver })
	if len(leftOver) == len(candidates) { // Only its own manager's apply would remove those.
		result.Differences = leftOver
		return result
	}
	patient, cancel := r.patiently(ctx)
	defer cancel()
	applied, err := r.client.DryRunApply(patient, n.Ref, n.Target.Manifest)
	switch {
	case err == nil:
		result.Differences = append(content.Confirm(n.Ref.Kind, candidates, applied.JSON, n.Snapshot.JSON), leftOver...)
	case apierrors.IsInvalid(err) && !kube.IsDenial(err): // It cannot become what the manifest has, as when a field is immutable.
		result.Differences = candidates
	case len(leftOver) > 0:
		result.Differences = leftOver
	default:
		result.Comparison = release.Comparison{Differences: candidates, Unconfirmed: err, NotAllowed: apierrors.IsForbidden(err) || kube.IsDenial(err)}
	}
	if ctx.Err() != nil {
		result.retryAt = time.Now()
	} else if kube.IsTemporary(err) {
		result.retryAt = time.Now().Add(Patience)
	}
	return result
}
