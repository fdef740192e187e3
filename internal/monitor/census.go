package monitor

import (
	"maps"
	"slices"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
)

// Past maxNamespaces in one kind, the rest share a label that no namespace can have.
const maxNamespaces, otherNamespaces = 100, "_other"

// byNamespace counts objects.
type byNamespace map[string]int

// census counts the objects of one kind.
type census struct {
	states          map[freshness.State]int
	readiness       map[readiness.Readiness]int
	faults, unready byNamespace
}

func newCensus() census {
	return census{map[freshness.State]int{}, map[readiness.Readiness]int{}, byNamespace{}, byNamespace{}}
}

func (c census) count(o *observation, state freshness.State, countsFaults bool) {
	c.states[state]++
	c.readiness[o.readiness]++
	if countsFaults && state.IsFault() {
		c.faults[o.Namespace]++
	}
	if health.IsUnready(state, o.readiness) {
		c.unready[o.Namespace]++
	}
}

// bounded keeps the sum, under a bounded number of labels. A namespace that was shown before keeps
// its place, or its alert would end while the cause lasts.
func (counts byNamespace) bounded(shown byNamespace) byNamespace {
	if len(counts) <= maxNamespaces {
		return counts
	}
	bounded := byNamespace{}
	for namespace := range shown {
		if counts[namespace] > 0 {
			bounded[namespace] = counts[namespace]
		}
	}
	others := 0
	for _, namespace := range slices.Sorted(maps.Keys(counts)) {
		if len(bounded) < maxNamespaces {
			bounded[namespace] = counts[namespace]
		} else if bounded[namespace] == 0 {
			others += counts[namespace]
		}
	}
	bounded[otherNamespaces] = others
	return bounded
}
