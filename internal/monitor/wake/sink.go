package wake

import (
	"slices"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

// Sink returns the way in for the objects of a kind. What the Waker learns outlives the sink, so a
// CRD's move to a new version wakes nothing.
func (w *Waker) Sink(kind object.Kind) kube.Sink[Participant] {
	resource := kind.Resource()
	return sink{
		Waker: w, kind: kind, resource: resource,
		isSource:      slices.ContainsFunc(w.config.Wake, func(r config.WakeRule) bool { return r.When == resource }),
		isCounterpart: slices.ContainsFunc(w.config.Wake, func(r config.WakeRule) bool { return r.Redeploy == resource }),
	}
}

type sink struct {
	*Waker
	kind                    object.Kind
	resource                string
	isSource, isCounterpart bool
}

func (s sink) Replace(objects []Participant) {
	s.setReadable(s.kind, true)
	s.edit(func() { s.pending.replaceSources(s.resource, objects) }, func() { s.pending.replaceCounterparts(s.resource, objects) })
}

func (s sink) Update(o Participant) {
	s.edit(func() { s.pending.updateSource(s.resource, o) }, func() { s.pending.updateCounterpart(s.resource, o) })
}

func (s sink) Delete(o Participant) {
	s.edit(func() { s.pending.deleteSource(sourceOf(s.resource, o.Key)) }, func() { s.pending.deleteCounterpart(counterpartKey{s.resource, o.Key}) })
}

func (s sink) Fail(error) { s.setReadable(s.kind, false) }

func (s sink) edit(asSource, asCounterpart func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isSource {
		asSource()
	}
	if s.isCounterpart {
		asCounterpart()
	}
}
