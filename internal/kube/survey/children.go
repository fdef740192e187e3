package survey

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/release"
)

// grow reads the roots, and then what they list and own. It goes from the top down, so that no object is read before
// the applier or the custom resource that has just changed it.
func (p *pass) grow(ctx context.Context, roots []*release.Node) {
	for _, n := range roots {
		p.placed[n.Locator()] = true
	}
	searched := map[*release.Node]bool{} // What is owned comes with all that it owns in turn.
	for unread := slices.Clone(roots); len(unread) > 0; {
		top := rank(slices.MinFunc(unread, func(a, b *release.Node) int { return cmp.Compare(rank(a), rank(b)) }))
		batch := slices.DeleteFunc(slices.Clone(unread), func(n *release.Node) bool { return rank(n) != top })
		unread = slices.DeleteFunc(unread, func(n *release.Node) bool { return rank(n) == top })
		p.observe(ctx, batch)

		var owners []*release.Node
		for _, n := range batch {
			if n.Applier() != nil && p.Goal.NeedsChildren(n) {
				unread = append(unread, n.Open(p.placed)...)
			}
			if p.Goal.MayOwn(n) && !searched[n] {
				owners = append(owners, n)
			}
		}
		for _, owned := range p.attachOwned(ctx, owners) {
			searched[owned], unread = true, append(unread, owned)
		}
	}
	for _, n := range release.All(roots) {
		n.Children = slices.DeleteFunc(n.Children, p.isGone)
	}
}

func rank(n *release.Node) int {
	return slices.Index([]bool{applier.Is(n.Ref.Kind), n.Ref.Kind.IsCustom(), true}, true)
}

// isGone reports an owned object that was deleted after the index was made.
func (p *pass) isGone(n *release.Node) bool {
	return n.Link != release.Listed && n.Answered && n.Problem == nil && n.Snapshot == nil && p.Goal.Needs(n) != release.Nothing
}

func (p *pass) attachOwned(ctx context.Context, owners []*release.Node) []*release.Node {
	if len(owners) == 0 {
		return nil
	}
	namespaces := map[string]bool{}
	for _, n := range owners {
		namespaces[n.Ref.Namespace] = true // What a cluster-scoped object owns may be anywhere.
	}
	found, err := p.Index(ctx, slices.Sorted(maps.Keys(namespaces))...)
	p.gaps = p.gaps.And(found.Gaps)
	for _, n := range owners {
		if n.Ref.Kind.IsCustom() {
			n.Unlisted = cmp.Or(err, found.Incomplete)
		}
	}
	return found.Attach(owners, p.placed, p.Goal)
}
