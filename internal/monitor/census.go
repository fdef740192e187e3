package monitor

import (
	"maps"
	"slices"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/pkg/freshness"
)

// Past mostNamespaces with faults in one kind, the rest share a label that no namespace can have.
const mostNamespaces, otherNamespaces = 100, "_other"

// census counts the objects of one kind.
type census struct {
	states    map[freshness.State]int
	readiness map[readiness.Readiness]int
	faults    map[string]int // by namespace
}

func newCensus() census {
	return census{states: map[freshness.State]int{}, readiness: map[readiness.Readiness]int{}, faults: map[string]int{}}
}

func (c census) count(namespace string, verdict health.Verdict) {
	c.states[verdict.State]++
	c.readiness[verdict.Readiness]++
	if verdict.Fault {
		c.faults[namespace]++
	}
}

// boundNamespaces keeps the sum of the faults, under a bounded number of labels. A namespace that
// was shown before keeps its place, or its alert would end while its fault lasts.
func boundNamespaces(faults, shown map[string]int) map[string]int {
	if len(faults) <= mostNamespaces {
		return faults
	}
	bounded := map[string]int{}
	for namespace := range shown {
		if faults[namespace] > 0 {
			bounded[namespace] = faults[namespace]
		}
	}
	others := 0
	for _, namespace := range slices.Sorted(maps.Keys(faults)) {
		if len(bounded) < mostNamespaces {
			bounded[namespace] = faults[namespace]
		} else if bounded[namespace] == 0 {
			others += faults[namespace]
		}
	}
	bounded[otherNamespaces] = others
	return bounded
}
