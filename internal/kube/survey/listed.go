package survey

import (
	"cmp"
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
)

// readListed reads what the appliers of a forest list, and reports whether there was any.
// Nested appliers go first, so that no object is read before the applier that has just changed it.
func (r *Reader) readListed(ctx context.Context, depth Depth, forest []*release.Node, unlisted *Unlisted) (grew bool, err error) {
	var others []*release.Node
	for added := release.OpenAppliers(forest); len(added) > 0; added = release.OpenAppliers(forest) {
		var nested []*release.Node
		for _, n := range added {
			if applier.Is(n.Ref.Kind) {
				nested = append(nested, n)
			} else {
				others = append(others, n)
			}
		}
		grew, err = true, cmp.Or(err, r.judgeListed(ctx, depth, nested, unlisted))
	}
	return grew, cmp.Or(err, r.judgeListed(ctx, depth, others, unlisted))
}

func (r *Reader) judgeListed(ctx context.Context, depth Depth, nodes []*release.Node, unlisted *Unlisted) (err error) {
	// Plain data is read only to be shown, or for what it owns.
	needed := func(_ int, j *health.Judge) bool {
		kind := j.Kind()
		shown := depth == Everything && kind.Resource() != "secrets"
		return !j.AllPlainData() || kind.IsCustom() || shown || r.Addresses && release.MayHaveAddress(kind)
	}
	for i, o := range r.Observe(ctx, refsOf(nodes), needed) {
		switch {
		case apierrors.IsForbidden(o.Problem) && o.Judge != nil:
			unlisted.note(o.Judge.Kind(), true, o.Problem)
		case !o.Answered || o.Problem != nil:
			err = cmp.Or(err, fmt.Errorf("reading %s: %w", nodes[i].Ref, cmp.Or(o.Problem, errUnanswered)))
		default:
			nodes[i].SeeListed(o, time.Now())
		}
	}
	return err
}

func refsOf(nodes []*release.Node) []object.Ref {
	refs := make([]object.Ref, len(nodes))
	for i, n := range nodes {
		refs[i] = n.Ref
	}
	return refs
}
