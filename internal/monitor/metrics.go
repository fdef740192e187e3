package monitor

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
)

// metrics are labelled by kind, never by object, so that their number does not grow with a cluster's use.
// Those with a namespace are held to maxNamespaces.
type metrics struct {
	objects, readiness      *prometheus.GaugeVec
	faults, namespaceFaults *prometheus.GaugeVec
	namespaceUnready        *prometheus.GaugeVec
	up, groupKinds          *prometheus.GaugeVec
	observation             *prometheus.HistogramVec
}

func newMetrics(registry prometheus.Registerer) metrics {
	factory := promauto.With(registry)
	gauge := func(name, help string, more ...string) *prometheus.GaugeVec {
		return factory.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, append([]string{"group", "kind"}, more...))
	}
	return metrics{
		objects:          gauge("genstamp_monitor_objects", "Objects by the state of their status.", "state"),
		faults:           gauge("genstamp_monitor_faults", "Objects at fault. With status.faults: by-level, 0 for a kind whose level is warn or off."),
		namespaceFaults:  gauge("genstamp_monitor_namespace_faults", "Objects at fault, in each namespace that has any.", "namespace"),
		namespaceUnready: gauge("genstamp_monitor_namespace_unready", "Objects that are current and not ready, in each namespace that has any.", "namespace"),
		readiness:        gauge("genstamp_monitor_readiness", "Objects by their readiness.", "readiness"),
		up:               gauge("genstamp_monitor_kind_up", "1 while the monitor can list and watch the kind."),
		groupKinds: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "genstamp_monitor_group_kinds", Help: "Kinds that are watched in each of the monitor's API groups.",
		}, []string{"group"}),
		observation: factory.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "genstamp_monitor_observation_seconds",
			Help:    "Time from a new generation until the status describes it.",
			Buckets: []float64{0.1, 0.5, 1, 5, 15, 60, 300, 900, 3600},
		}, []string{"group", "kind"}),
	}
}

func (m metrics) setUp(kind object.Kind, up bool) {
	value := 0.0
	if up {
		value = 1
	}
	m.up.WithLabelValues(kind.Group, kind.Kind).Set(value)
}

// publish sets a kind's series. It takes the census that was last published, and returns the one that now is.
// A kind with no object has none, since a cluster may have thousands of such kinds.
func (m metrics) publish(kind object.Kind, c, last census) census {
	if len(c.states) == 0 {
		if len(last.states) > 0 {
			m.forgetObjects(kind)
		}
		return c
	}
	for _, state := range freshness.States() {
		m.objects.WithLabelValues(kind.Group, kind.Kind, string(state)).Set(float64(c.states[state]))
	}
	for _, value := range readiness.Values() {
		m.readiness.WithLabelValues(kind.Group, kind.Kind, string(value)).Set(float64(c.readiness[value]))
	}
	faults := 0
	for _, count := range c.faults {
		faults += count
	}
	m.faults.WithLabelValues(kind.Group, kind.Kind).Set(float64(faults))
	m.observation.WithLabelValues(kind.Group, kind.Kind) // A rate misses the first observation of a series that starts with it.
	c.faults = setByNamespace(m.namespaceFaults, kind, c.faults, last.faults)
	c.unready = setByNamespace(m.namespaceUnready, kind, c.unready, last.unready)
	return c
}

// setByNamespace takes and returns the counts that have a series.
func setByNamespace(gauge *prometheus.GaugeVec, kind object.Kind, counts, shown byNamespace) byNamespace {
	counts = counts.bounded(shown)
	for namespace := range shown {
		if counts[namespace] == 0 {
			gauge.DeleteLabelValues(kind.Group, kind.Kind, namespace)
		}
	}
	for namespace, count := range counts {
		gauge.WithLabelValues(kind.Group, kind.Kind, namespace).Set(float64(count))
	}
	return counts
}

func (m metrics) forgetObjects(kind object.Kind) {
	for _, gauge := range []*prometheus.GaugeVec{m.objects, m.readiness, m.faults, m.namespaceFaults, m.namespaceUnready} {
		gauge.DeletePartialMatch(prometheus.Labels{"group": kind.Group, "kind": kind.Kind})
	}
	m.observation.DeleteLabelValues(kind.Group, kind.Kind)
}
