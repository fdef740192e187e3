package survey

import (
	"context"
	"slices"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
)

// readInputs reads what the nodes of some trees read, and what that reads in turn.
func (p *pass) readInputs(ctx context.Context, trees []*release.Node) release.Inputs {
	inputs := release.Inputs{}
	for unread := inputs.Extend(trees, trees, p.Goal); len(unread) > 0; unread = inputs.Extend(unread, trees, p.Goal) {
		p.observe(ctx, unread)
	}
	return inputs
}

// readLabelled puts beneath each applier that has no list the workloads that name it. Helm writes none until it has waited.
func (p *pass) readLabelled(ctx context.Context, nodes []*release.Node) {
	var selections []selection
	for _, n := range nodes {
		if status := n.Applier(); status != nil && status.Labelled.Selector != "" && p.Goal.NeedsChildren(n) {
			for _, kind := range object.Workloads {
				selections = append(selections, selection{n, kind, status.Labelled.Selector, status.Labelled.Namespace})
			}
		}
	}
	for i, listing := range p.list(ctx, selections) {
		n := selections[i].node
		for _, s := range listing.Objects {
			if child := p.nodeOf(selections[i].kind, s); s.IsAppliedBy(n) && !p.placed[child.Locator()] {
				p.placed[child.Locator()], child.Link = true, release.Listed
				n.Children = append(n.Children, child)
			}
		}
		slices.SortFunc(n.Children, release.ByName)
	}
}
