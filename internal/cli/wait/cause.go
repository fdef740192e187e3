package wait

import (
	"context"
	"slices"

	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube/survey"
)

// findCauses looks beneath what has not passed, once the wait is over. It has a time and a reader of its own, as the wait's have run out.
func (w *waiter) findCauses(ctx context.Context) {
	var roots []*release.Root
	var culprits []*release.Node
	for _, root := range w.gate.With(release.NotReady, release.Behind, release.Failed) {
		if n := root.Culprit(w.Goal); n != nil {
			roots, culprits = append(roots, root), append(culprits, n)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, 2*survey.Patience)
	defer cancel()
	options := w.reader.Options
	options.Follow = true // so that one kind that hangs does not take all the time
	reader := survey.NewReader(w.client, options)
	deeper := slices.DeleteFunc(slices.Clone(culprits), func(n *release.Node) bool { return !n.MayHaveDeeperCause() })
	if len(deeper) > 0 {
		_, _ = reader.Grow(ctx, survey.ForCauses, deeper[:min(len(deeper), survey.MaxCauses)]) // What was read still says something.
	}
	for i, cause := range reader.Causes(ctx, culprits) {
		w.causes[roots[i]] = cause
	}
}
