package survey

import (
	"cmp"
	"context"

	"genstamp.io/genstamp/internal/core/cause"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube"
)

// MaxCauses bounds the requests for causes. The next fault of a large release mostly has the cause of an earlier one.
const MaxCauses = 20

var events = object.Kind{Version: "v1", Plural: "events", Namespaced: true}

// Causes returns the cause of each node, none of which passes, and whose trees have been read.
// What cannot be read only makes a cause less deep.
func (r *Reader) Causes(ctx context.Context, culprits []*release.Node) []release.Cause {
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	var warnings []cause.Event
	listed := map[string]bool{}
	causes := make([]release.Cause, len(culprits))
	for i, n := range culprits {
		suspects := n.Suspects()
		if i >= MaxCauses || !release.NeedsEvents(suspects) {
			suspects = nil
		}
		for _, suspect := range suspects {
			namespace := cmp.Or(suspect.Ref.Namespace, "default") // where the Events of cluster-scoped objects are
			if !listed[namespace] {
				listed[namespace] = true
				warnings = append(warnings, r.warningsIn(ctx, namespace)...)
			}
		}
		causes[i] = n.Cause(warnings)
	}
	return causes
}

func (r *Reader) warningsIn(ctx context.Context, namespace string) (warnings []cause.Event) {
	query := kube.Query{Kind: events, Key: object.Key{Namespace: namespace}, Fields: "type=Warning"}
	_, _ = kube.List(ctx, r.client, query, cause.ParseEvent, func(e cause.Event) { warnings = append(warnings, e) })
	return warnings
}
