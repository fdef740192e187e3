package monitor

import (
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/monitor/wake"
)

// sinks share one watch.
type sinks []kube.Sink[wake.Object]

// sinksOf returns those who follow a kind besides its tracker.
func (m *Monitor) sinksOf(j *health.Judge) sinks {
	all := sinks{m.waker.Sink(j.Kind())}
	if m.traces != nil {
		all = append(all, withoutWakeRecord{m.traces.Sink(j)})
	}
	return all
}

func (all sinks) each(call func(kube.Sink[wake.Object])) {
	for _, sink := range all {
		call(sink)
	}
}

func (all sinks) Replace(objects []wake.Object) {
	all.each(func(s kube.Sink[wake.Object]) { s.Replace(objects) })
}
func (all sinks) Update(o wake.Object) { all.each(func(s kube.Sink[wake.Object]) { s.Update(o) }) }
func (all sinks) Delete(o wake.Object) { all.each(func(s kube.Sink[wake.Object]) { s.Delete(o) }) }
func (all sinks) Fail(err error)       { all.each(func(s kube.Sink[wake.Object]) { s.Fail(err) }) }

// withoutWakeRecord shows a sink each object without what the wake rules add to it.
type withoutWakeRecord struct{ kube.Sink[object.Object] }

func (v withoutWakeRecord) Replace(objects []wake.Object) {
	plain := make([]object.Object, len(objects))
	for i, o := range objects {
		plain[i] = o.Object
	}
	v.Sink.Replace(plain)
}

func (v withoutWakeRecord) Update(o wake.Object) { v.Sink.Update(o.Object) }
func (v withoutWakeRecord) Delete(o wake.Object) { v.Sink.Delete(o.Object) }
