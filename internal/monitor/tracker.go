package monitor

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/wait"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/monitor/events"
)

// sweepEvery is how late a fault can be noticed: the end of a grace period brings no watch event.
const sweepEvery = time.Second

type histories map[object.Key]*history

// tracker keeps the history of every object of one kind.
type tracker struct {
	*Monitor
	kind  object.Kind
	judge *health.Judge

	mu      sync.Mutex
	objects histories
	synced  bool // false while the kind cannot be read, when nothing is known of its objects
	warned  bool // of the present failure

	published census
}

// track runs until ctx ends, and then takes the kind's metrics away.
func (m *Monitor) track(ctx context.Context, kind object.Kind, objects histories) {
	t := &tracker{Monitor: m, kind: kind, objects: objects, judge: health.New(m.Config.ForKind(kind))}
	others := m.sinksOf(t.judge)
	m.metrics.setUp(kind, false)

	var sweeping sync.WaitGroup
	sweeping.Go(func() {
		wait.Until(func() {
			t.mu.Lock()
			defer t.mu.Unlock()
			t.sweep(time.Now())
		}, sweepEvery, ctx.Done())
	})
	kube.Follow(ctx, m.Client, kube.Query{Kind: kind}, m.parser(t.judge), append(others, t))
	sweeping.Wait()

	if errors.Is(context.Cause(ctx), errCRDDeleted) { // The watch may not have told of every deletion.
		others.Replace(nil)
	}
	others.Fail(context.Canceled)
	m.metrics.forgetObjects(kind)
	m.metrics.up.DeleteLabelValues(kind.Group, kind.Kind)
}

func (t *tracker) Replace(list []watched) {
	t.mu.Lock()
	defer t.mu.Unlock()
	listed, now := make(map[object.Key]bool, len(list)), time.Now()
	for _, w := range list {
		listed[w.observation.Key] = true
		t.see(w.observation, false, now)
	}
	maps.DeleteFunc(t.objects, func(key object.Key, _ *history) bool { return !listed[key] })
	t.synced, t.warned = true, false
	t.sweep(now)
}

func (t *tracker) Update(w watched) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	h := t.see(w.observation, true, now)
	// A sweep would miss a recovery that the next deploy follows at once.
	t.review(h, t.Config.CountsFaults(t.kind.Resource(), now), now)
}

func (t *tracker) Delete(w watched) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.objects, w.observation.Key)
}

func (t *tracker) Fail(err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.warned {
		t.metrics.forgetObjects(t.kind)
		t.cannotRead(t.kind, err)
	}
	t.synced, t.warned = false, true
}

func (t *tracker) see(o *observation, live bool, now time.Time) *history {
	h := t.objects[o.Key]
	if h == nil {
		h = &history{}
	}
	t.objects[o.Key] = h // An old key is replaced too, so that it shares its text with o.
	for _, took := range h.see(o, live, now) {
		t.metrics.observation.WithLabelValues(t.kind.Group, t.kind.Kind).Observe(took.Seconds())
	}
	return h
}

// sweep reviews every object and publishes the counts. It needs t.mu.
func (t *tracker) sweep(now time.Time) {
	if !t.synced {
		return
	}
	c, countsFaults := newCensus(), t.Config.CountsFaults(t.kind.Resource(), now)
	for _, h := range t.objects {
		c.count(h.latest, t.review(h, countsFaults, now), countsFaults)
	}
	t.published = t.metrics.publish(t.kind, c, t.published)
	t.metrics.setUp(t.kind, true)
}

// review returns an object's state, and writes an Event if a fault has begun or ended. While Events are
// backed up, a new fault is left for a later sweep to find again.
func (t *tracker) review(h *history, countsFaults bool, now time.Time) freshness.State {
	state, o := h.state(t.Grace, now), h.latest
	if h.needsEvent(state, countsFaults) && (h.reportedStale || !t.events.Busy()) {
		reason, occasion := h.report()
		t.events.Record(events.Event{
			Kind: t.kind, Object: object.Object{Key: o.Key, UID: o.uid, CorrelationID: o.correlationID},
			Reason: reason, Warning: h.reportedStale, Note: o.verdict.String(), Occasion: occasion,
		})
		t.Log.Info(reason, zap.String("resource", t.kind.Resource()), zap.String("namespace", o.Namespace),
			zap.String("name", o.Name), zap.Stringer("verdict", o.verdict), zap.String("correlationID", o.correlationID))
	}
	return state
}
