package monitor

import (
	"context"
	"errors"
	"slices"
	"sync"

	"go.uber.org/zap"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
)

// errCRDDeleted is why a tracker is stopped when its objects are gone too.
var errCRDDeleted = errors.New("the CRD was deleted")

// kindSet runs one tracker for each served CRD of some API groups, as CRDs come, change and go.
type kindSet struct {
	*Monitor
	start   func(object.Kind, histories) (stop func(cause error))
	running map[string]runningKind // by <plural>.<group>
}

type runningKind struct {
	kind    object.Kind
	objects histories // the next tracker takes them over when the CRD changes
	stop    func(cause error)
}

func (s *kindSet) Replace(crds []object.CRD) {
	listed := map[string]bool{}
	for _, crd := range crds {
		listed[crd.Kind.Resource()] = true
		s.Update(crd)
	}
	for name := range s.running {
		if !listed[name] {
			s.stop(name, errCRDDeleted)
		}
	}
	s.metrics.setUp(object.CRDs, true)
	for _, group := range s.Groups {
		if group != object.WorkloadGroup && !slices.ContainsFunc(crds, func(crd object.CRD) bool { return crd.Kind.Group == group }) {
			s.Log.Warn("no CRD is in this API group yet", zap.String("group", group))
		}
	}
}

func (s *kindSet) Update(crd object.CRD) {
	name, wanted := crd.Kind.Resource(), crd.Served && slices.Contains(s.Groups, crd.Kind.Group)
	last, found := s.running[name]
	if wanted && last.kind == crd.Kind {
		return
	}
	s.stop(name, nil)
	if !wanted {
		return
	}
	if !found {
		last.objects = histories{}
	}
	s.running[name] = runningKind{kind: crd.Kind, objects: last.objects, stop: s.start(crd.Kind, last.objects)}
}

func (s *kindSet) Delete(crd object.CRD) { s.stop(crd.Kind.Resource(), errCRDDeleted) }

func (s *kindSet) Fail(err error) { s.cannotRead(object.CRDs, err) }

func (s *kindSet) stop(name string, cause error) {
	if running, found := s.running[name]; found {
		running.stop(cause)
		delete(s.running, name)
	}
}

// followKinds tracks every kind that is to be watched, until ctx ends.
func (m *Monitor) followKinds(ctx context.Context) {
	set := &kindSet{Monitor: m, running: map[string]runningKind{}}
	set.start = func(kind object.Kind, objects histories) func(error) {
		m.Log.Info("following", zap.String("resource", kind.Resource()), zap.String("version", kind.Version))
		m.metrics.groupKinds.WithLabelValues(kind.Group).Inc()
		ctx, cancel := context.WithCancelCause(ctx)
		var running sync.WaitGroup
		running.Go(func() { m.track(ctx, kind, objects) })
		return func(cause error) {
			cancel(cause)
			running.Wait() // The kind's next tracker will use the same metrics.
			m.metrics.groupKinds.WithLabelValues(kind.Group).Dec()
		}
	}
	for _, group := range m.Groups {
		m.metrics.groupKinds.WithLabelValues(group).Set(0)
	}
	if slices.Contains(m.Groups, object.WorkloadGroup) {
		for _, kind := range object.Workloads {
			defer set.start(kind, histories{})(nil)
		}
	}
	m.metrics.setUp(object.CRDs, false)
	kube.Follow(ctx, m.Client, kube.Query{Kind: object.CRDs}, object.ParseCRD, set)
	for name := range set.running {
		set.stop(name, nil)
	}
}
