package monitor

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
)

func TestFaultsByNamespaceAreBoundedAndKeepTheirPlace(t *testing.T) {
	registry := prometheus.NewRegistry()
	m, c := newMetrics(registry), newCensus()
	var shown census
	publish := func() (series map[string]int, sum int) {
		c.states[freshness.Stale] = 1
		shown = m.publish(object.Kind{Group: "example.com", Kind: "Widget"}, c, shown)
		families, err := registry.Gather()
		if err != nil {
			t.Fatal(err)
		}
		series = map[string]int{}
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				if family.GetName() == "genstamp_monitor_namespace_faults" {
					series[metric.GetLabel()[2].GetValue()] = int(metric.GetGauge().GetValue())
					sum += int(metric.GetGauge().GetValue())
				}
			}
		}
		return series, sum
	}

	c.faults["zoo"] = 3
	publish()
	c = newCensus()
	c.faults["zoo"] = 3
	for n := range 5000 {
		c.faults[fmt.Sprint("team-", n)] = 2
	}
	for range 2 {
		if series, sum := publish(); len(series) != maxNamespaces+1 || sum != 10_003 || series["zoo"] != 3 {
			t.Errorf("%d series hold %d faults, %d of them in zoo", len(series), sum, series["zoo"])
		}
	}
	c = newCensus()
	c.faults["team-999"] = 1
	if series, _ := publish(); len(series) != 1 || series["team-999"] != 1 {
		t.Errorf("after the others recovered, the series are %v", series)
	}
}

func TestOnlyAKindWithObjectsHasSeries(t *testing.T) {
	registry := prometheus.NewRegistry()
	m := newMetrics(registry)
	var last census
	publish := func(states ...freshness.State) map[string]float64 {
		c := newCensus()
		for _, state := range states {
			c.count(&observation{readiness: readiness.NotReady}, state, true)
		}
		last = m.publish(widgets.Kind(), c, last)
		families, err := registry.Gather()
		if err != nil {
			t.Fatal(err)
		}
		sums := map[string]float64{}
		for _, family := range families {
			for _, metric := range family.GetMetric() {
				sums[strings.TrimPrefix(family.GetName(), "genstamp_monitor_")] += metric.GetGauge().GetValue()
			}
		}
		return sums
	}
	want := map[string]float64{"objects": 4, "readiness": 4, "faults": 1, "namespace_faults": 1, "namespace_unready": 2, "observation_seconds": 0}
	before, with, after := publish(), publish(freshness.Current, freshness.Current, freshness.Stale, freshness.Suspended), publish()
	if len(before) > 0 || !maps.Equal(with, want) || len(after) > 0 {
		t.Errorf("got %v, then %v, then %v", before, with, after)
	}
}
