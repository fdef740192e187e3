package survey

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/text/safetext"
)

var errUnanswered = errors.New(release.Unanswered)

// Unlisted is where objects of a release may have been missed.
type Unlisted struct {
	Forbidden []object.Kind
	Failed    []string // kinds, each with its error, and group versions that do not answer

	workloads error // why a kind of workload is among the Failed
}

func (u *Unlisted) note(kind object.Kind, answered bool, err error) {
	const longestError = 120
	if !answered {
		err = cmp.Or(err, errUnanswered)
	}
	switch {
	case err == nil:
	case apierrors.IsForbidden(err):
		u.Forbidden = append(u.Forbidden, kind)
	default:
		u.Failed = append(u.Failed, fmt.Sprintf("%s (%s)", kind.Resource(), safetext.Clip(err.Error(), longestError)))
		if kind.IsWorkload() {
			u.workloads = fmt.Errorf("listing %s: %w", kind.Resource(), err)
		}
	}
}

// Add takes up what another search missed.
func (u *Unlisted) Add(more Unlisted) {
	u.Forbidden, u.Failed = append(u.Forbidden, more.Forbidden...), append(u.Failed, more.Failed...)
}

// Warning returns one line that is safe to print, or nothing if every kind was listed.
func (u Unlisted) Warning() string {
	const maxForbidden, maxFailed = 20, 5
	var parts, forbidden []string
	for _, kind := range slices.SortedFunc(slices.Values(u.Forbidden), likeliestFirst) {
		forbidden = append(forbidden, kind.Resource())
	}
	if len(forbidden) > 0 {
		parts = append(parts, "you may not list "+safetext.FirstOf(slices.Compact(forbidden), maxForbidden))
	}
	if len(u.Failed) > 0 {
		parts = append(parts, "could not list "+safetext.FirstOf(slices.Compact(slices.Sorted(slices.Values(u.Failed))), maxFailed))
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
