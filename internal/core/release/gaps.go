package release

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/internal/text/safetext"
)

// Gaps is where objects of a release may have been missed.
type Gaps struct {
	Forbidden []object.Kind
	Failed    []string // kinds, each with its error
	Silent    []string // aggregated APIs that do not answer. They serve no custom resources
}

// With returns the gaps after one more list, whose error may be nil.
func (g Gaps) With(kind object.Kind, err error) Gaps {
	const longestError = 120
	switch {
	case err == nil:
		return g
	case apierrors.IsForbidden(err):
		return g.And(Gaps{Forbidden: []object.Kind{kind}})
	}
	return g.And(Gaps{Failed: []string{fmt.Sprintf("%s (%s)", kind.Resource(), safetext.Clip(err.Error(), longestError))}})
}

// And returns the gaps of two searches.
func (g Gaps) And(more Gaps) Gaps {
	return Gaps{union(g.Forbidden, more.Forbidden, object.Kind.Is), union(g.Failed, more.Failed, strings.EqualFold),
		union(g.Silent, more.Silent, strings.EqualFold)}
}

func union[T any](some, more []T, same func(a, b T) bool) []T {
	for _, item := range more {
		if !slices.ContainsFunc(some, func(other T) bool { return same(item, other) }) {
			some = append(slices.Clip(some), item)
		}
	}
	return some
}

// Warning returns one line that is safe to print, or nothing if every kind was listed.
func (g Gaps) Warning() string {
	const maxForbidden, maxFailed = 20, 5
	var parts, forbidden []string
	for _, kind := range slices.SortedFunc(slices.Values(g.Forbidden), likeliestFirst) {
		forbidden = append(forbidden, kind.Resource())
	}
	if len(forbidden) > 0 {
		parts = append(parts, "you may not list "+safetext.FirstOf(forbidden, maxForbidden))
	}
	if slices.ContainsFunc(g.Forbidden, workload.Pods.Is) || slices.ContainsFunc(g.Forbidden, workload.ReplicaSets.Is) {
		parts = append(parts, "so nothing shows that pods keep running")
	}
	if failed := slices.Concat(g.Failed, g.Silent); len(failed) > 0 {
		parts = append(parts, "could not list "+safetext.FirstOf(slices.Sorted(slices.Values(failed)), maxFailed))
	}
	if len(parts) == 0 {
		return ""
	}
	return "warning: objects may be missing: " + strings.Join(parts, "; ")
}

// likeliestFirst orders kinds by how likely they are to be part of a release.
func likeliestFirst(a, b object.Kind) int {
	rank := func(k object.Kind) int {
		return slices.Index([]bool{k.IsCustom(), k.Group == object.WorkloadGroup, k.Namespaced, true}, true)
	}
	return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Resource(), b.Resource()))
}
