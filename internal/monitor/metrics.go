package monitor

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/freshness"
)

// metrics are labelled by kind, never by object, so that their number does not grow with a cluster's use.
// The one with a namespace is held to mostNamespaces.
type metrics struct {
	objects, readiness      *prometheus.GaugeVec
	faults, namespaceFaults *prometheus.GaugeVec
	up, groupKinds          *prometheus.GaugeVec
	observation             *prometheus.HistogramVec
}

func newMetrics(registry prometheus.Registerer) metrics {
	factory := promauto.With(registry)
	gauge := func(name, help string, more ...string) *prometheus.GaugeVec {
		return factory.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, append([]string{"group", "kind"}, more...))
	}
	return metrics{
		objects:         gauge("genstamp_monitor_objects", "Objects by the state of their status.", "state"),
		faults:          gauge("genstamp_monitor_faults", "Objects at fault. With status.faults: by-level, 0 for a kind whose level is warn or off."),
		namespaceFaults: gauge("genstamp_monitor_namespace_faults", "Objects at fault, in each namespace that has any.", "namespace"),
		readiness:       gauge("genstamp_monitor_readiness", "Objects by their readiness.", "readiness"),
		up:              gauge("genstamp_monitor_kind_up", "1 while the monitor can list and watch the kind."),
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

func (m metrics) setUp(kind kube.Kind, up bool) {
	value := 0.0
	if up {
		value = 1
	}
	m.up.WithLabelValues(kind.Group, kind.Kind).Set(value)
}

// setObjects publishes a census. It takes and returns the faults by namespace that have a series.
func (m metrics) setObjects(kind kube.Kind, c census, shown map[string]int) map[string]int {
	for _, state := range freshness.States() {
		m.objects.WithLabelValues(kind.Group, kind.Kind, string(state)).Set(float64(c.states[state]))
	}
	for _, value := range readiness.Values() {
		m.readiness.WithLabelValues(kind.Group, kind.Kind, string(value)).Set(float64(c.readiness[value]))
	}
	byNamespace, total := boundNamespaces(c.faults, shown), 0
	for namespace := range shown {
		if byNamespace[namespace] == 0 {
			m.namespaceFaults.DeleteLabelValues(kind.Group, kind.Kind, namespace)
		}
	}
	for namespace, faults := range byNamespace {
		m.namespaceFaults.WithLabelValues(kind.Group, kind.Kind, namespace).Set(float64(faults))
		total += faults
	}
	m.faults.WithLabelValues(kind.Group, kind.Kind).Set(float64(total))
	return byNamespace
}

func (m metrics) forgetObjects(kind kube.Kind) {
	for _, gauge := range []*prometheus.GaugeVec{m.objects, m.readiness, m.faults, m.namespaceFaults} {
		gauge.DeletePartialMatch(prometheus.Labels{"group": kind.Group, "kind": kind.Kind})
	}
}

func (m metrics) forget(kind kube.Kind) {
	m.forgetObjects(kind)
	m.up.DeleteLabelValues(kind.Group, kind.Kind)
	m.observation.DeleteLabelValues(kind.Group, kind.Kind)
}
