package monitor

import (
	"slices"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/monitor/wake"
	"genstamp.io/genstamp/pkg/config"
)

// watched is what one watch reads of an object, for all who share that watch. A list holds one for every object of a kind at once.
type watched struct {
	observation *observation
	detail      *wake.Participant // nil unless traces or a wake rule need it
}

func (m *Monitor) parser(j *health.Judge) kube.Parser[watched] {
	parse := wake.Parser(m.Config, j.Kind().Resource(), j.Parse)
	needsDetail := m.traces != nil || m.isInWakeRule(j.Kind().Resource())
	return func(data []byte) (watched, error) {
		o, err := parse(data)
		w := watched{observation: observe(j, o.Object)}
		if needsDetail {
			keepOnlyGenerations(&o.Freshness)
			w.detail = new(o)
		}
		return w, err
	}
}

// keepOnlyGenerations frees most of an object's memory, and changes no verdict: readiness has been read by now.
func keepOnlyGenerations(o *freshness.Object) {
	ready, _ := o.Condition("Ready")
	var newest int64
	for _, c := range o.Conditions {
		if c.ObservedGeneration != 0 && (newest == 0 || c.ObservedGeneration > newest) {
			newest = c.ObservedGeneration
		}
	}
	o.Conditions = []freshness.Condition{{ObservedGeneration: newest}, {Type: "Ready", ObservedGeneration: ready.ObservedGeneration}}
	for i := range o.Entries {
		o.Entries[i].Conditions = nil
	}
}

func (m *Monitor) isInWakeRule(resource string) bool {
	return slices.ContainsFunc(m.Config.Wake, func(rule config.WakeRule) bool { return rule.When == resource || rule.Redeploy == resource })
}

// sinks share one watch.
type sinks []kube.Sink[watched]

// sinksOf returns those who follow a kind besides its tracker.
func (m *Monitor) sinksOf(j *health.Judge) (all sinks) {
	if m.isInWakeRule(j.Kind().Resource()) {
		all = append(all, view[wake.Participant]{m.waker.Sink(j.Kind()), func(w watched) wake.Participant { return *w.detail }})
	}
	if m.traces != nil {
		all = append(all, view[object.Object]{m.traces.Sink(j), func(w watched) object.Object { return w.detail.Object }})
	}
	return all
}

func (all sinks) each(call func(kube.Sink[watched])) {
	for _, sink := range all {
		call(sink)
	}
}

func (all sinks) Replace(list []watched) { all.each(func(s kube.Sink[watched]) { s.Replace(list) }) }
func (all sinks) Update(w watched)       { all.each(func(s kube.Sink[watched]) { s.Update(w) }) }
func (all sinks) Delete(w watched)       { all.each(func(s kube.Sink[watched]) { s.Delete(w) }) }
func (all sinks) Fail(err error)         { all.each(func(s kube.Sink[watched]) { s.Fail(err) }) }

// view shows a sink its part of each object.
type view[T any] struct {
	kube.Sink[T]
	part func(watched) T
}

func (v view[T]) Replace(list []watched) {
	parts := make([]T, len(list))
	for i, w := range list {
		parts[i] = v.part(w)
	}
	v.Sink.Replace(parts)
}

func (v view[T]) Update(w watched) { v.Sink.Update(v.part(w)) }
func (v view[T]) Delete(w watched) { v.Sink.Delete(v.part(w)) }
