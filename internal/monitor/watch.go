package monitor

import (
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/monitor/traces"
	"genstamp.io/genstamp/internal/monitor/wake"
)

// object is what one watch reads of an object, for all who share that watch.
type object struct {
	wake.Object
	marks traces.Marks // only while traces are on
}

func (o object) forTracker() kube.Object   { return o.Object.Object }
func (o object) forWakeRules() wake.Object { return o.Object }
func (o object) forTraces() traces.Object {
	return traces.Object{Object: o.forTracker(), Marks: o.marks}
}

func (m *Monitor) parser(j *health.Judge) kube.Parser[object] {
	parse := wake.Parser(m.Config, j.Kind().Resource(), j.Parse)
	return func(data []byte) (o object, err error) {
		if o.Object, err = parse(data); err == nil && m.traces != nil {
			o.marks = traces.ReadMarks(data)
		}
		return o, err
	}
}

// sinks share one watch.
type sinks []kube.Sink[object]

// sinksOf returns those who follow a kind besides its tracker.
func (m *Monitor) sinksOf(j *health.Judge) sinks {
	all := sinks{view[wake.Object]{m.waker.Sink(j.Kind()), object.forWakeRules}}
	if m.traces != nil {
		all = append(all, view[traces.Object]{m.traces.Sink(j), object.forTraces})
	}
	return all
}

func (all sinks) each(call func(kube.Sink[object])) {
	for _, sink := range all {
		call(sink)
	}
}

func (all sinks) Replace(objects []object) {
	all.each(func(s kube.Sink[object]) { s.Replace(objects) })
}
func (all sinks) Update(o object) { all.each(func(s kube.Sink[object]) { s.Update(o) }) }
func (all sinks) Delete(o object) { all.each(func(s kube.Sink[object]) { s.Delete(o) }) }
func (all sinks) Fail(err error)  { all.each(func(s kube.Sink[object]) { s.Fail(err) }) }

// view shows a sink its part of each object.
type view[T any] struct {
	kube.Sink[T]
	part func(object) T
}

func (v view[T]) Replace(objects []object) {
	parts := make([]T, len(objects))
	for i, o := range objects {
		parts[i] = v.part(o)
	}
	v.Sink.Replace(parts)
}

func (v view[T]) Update(o object) { v.Sink.Update(v.part(o)) }
func (v view[T]) Delete(o object) { v.Sink.Delete(v.part(o)) }
