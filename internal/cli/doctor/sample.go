package doctor

import (
	"slices"
	"strings"
)

// sampler picks the objects of one kind to dry-run. A policy or a webhook often covers only some, so
// it prefers those that admission's selectors treat differently, then those of another shape, then
// those of other namespaces.
type sampler struct {
	limit     int
	selectors []selectors

	seenMatches, namespaces                       map[string]bool
	shapes                                        map[shape]bool
	byMatches, byShape, byNamespace, extra, owned []*summary
}

// shape is what else makes admission treat objects differently. EMQX refuses the stamp only on a broker with spec.persistent.
type shape struct {
	specFields   uint64
	specManagers string
	holdsKeys    bool
}

// extraSamples is how many objects that add no variety are tried, in case the first is special.
const extraSamples = 2

func newSampler(limit int, all []selectors) *sampler {
	return &sampler{limit: limit, selectors: all, seenMatches: map[string]bool{}, namespaces: map[string]bool{}, shapes: map[shape]bool{}}
}

func (s *sampler) offer(o *summary) {
	keep := func(list *[]*summary, limit int) {
		if len(*list) < limit {
			*list = append(*list, o)
		}
	}
	if o.controlled {
		keep(&s.owned, extraSamples)
		return
	}
	selectorMatches := s.selectorMatches(o)
	itsShape := shape{o.specFields, strings.Join(o.specManagers, "\n"), o.holdsKeys()}
	switch {
	case !s.seenMatches[selectorMatches]:
		keep(&s.byMatches, s.limit)
	case !s.shapes[itsShape] && len(s.byShape) < s.limit/2:
		s.byShape = append(s.byShape, o)
	case !s.namespaces[o.Namespace]:
		keep(&s.byNamespace, s.limit)
	default:
		keep(&s.extra, extraSamples)
	}
	s.seenMatches[selectorMatches], s.shapes[itsShape], s.namespaces[o.Namespace] = true, true, true
}

// selectorMatches says which selectors match an object.
func (s *sampler) selectorMatches(o *summary) string {
	matches := make([]byte, len(s.selectors))
	for i, selector := range s.selectors {
		if selector.match(o) {
			matches[i] = 1
		}
	}
	return string(matches)
}

// picked has an object with a controller owner only if there is no other: it is never stamped, but can be bumped.
func (s *sampler) picked() []*summary {
	all := slices.Concat(s.byMatches, s.byShape, s.byNamespace, s.extra)
	if len(all) == 0 {
		all = s.owned
	}
	return all[:min(len(all), s.limit)]
}
