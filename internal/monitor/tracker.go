package monitor

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/util/wait"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/monitor/events"
	"genstamp.io/genstamp/internal/monitor/wake"
)

// sweepEvery is how late a fault can be noticed: the end of a grace period brings no watch event.
const sweepEvery = time.Second

type histories map[kube.Key]*history

// tracker keeps the history of every object of one kind.
type tracker struct {
	*Monitor
	kind  kube.Kind
	judge *health.Judge
	took  prometheus.Observer

	mu      sync.Mutex
	objects histories
	synced  bool // false while the kind cannot be read, when nothing is known of its objects
	warned  bool // of the present failure

	shownFaults map[string]int // by namespace, as last published
}

// track runs until ctx ends, and then takes the kind's metrics away.
func (m *Monitor) track(ctx context.Context, kind kube.Kind, objects histories) {
	t := &tracker{
		Monitor: m, kind: kind, objects: objects,
		judge: health.New(m.Config, kind), took: m.metrics.observation.WithLabelValues(kind.Group, kind.Kind),
	}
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
	kube.Follow(ctx, m.Client, kube.Query{Kind: kind}, wake.Parser(m.Config, kind.Resource(), t.judge.Parse), append(others, withoutWakeRecord{t}))
	sweeping.Wait()

	if errors.Is(context.Cause(ctx), errCRDDeleted) { // The watch may not have told of every deletion.
		others.Replace(nil)
	}
	others.Fail(context.Canceled)
	m.metrics.forget(kind)
}

func (t *tracker) Replace(objects []kube.Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	listed, now := make(map[kube.Key]bool, len(objects)), time.Now()
	for _, o := range objects {
		listed[o.Key] = true
		t.see(o, false, now)
	}
	maps.DeleteFunc(t.objects, func(key kube.Key, _ *history) bool { return !listed[key] })
	t.synced, t.warned = true, false
	t.sweep(now)
}

func (t *tracker) Update(o kube.Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Now()
	h := t.see(o, true, now)
	// A sweep would miss a recovery that the next deployment follows at once.
	t.review(h, now)
}

func (t *tracker) Delete(o kube.Object) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.objects, o.Key)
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

func (t *tracker) see(o kube.Object, live bool, now time.Time) *history {
	h := t.objects[o.Key]
	if h == nil {
		h = &history{}
		t.objects[o.Key] = h
	}
	for _, took := range h.see(o, t.judge, live, now) {
		t.took.Observe(took.Seconds())
	}
	return h
}

// sweep judges every object and publishes the counts. It needs t.mu.
func (t *tracker) sweep(now time.Time) {
	if !t.synced {
		return
	}
	c := newCensus()
	for key, h := range t.objects {
		c.count(key.Namespace, t.review(h, now))
	}
	t.shownFaults = t.metrics.setObjects(t.kind, c, t.shownFaults)
	t.metrics.setUp(t.kind, true)
}

// review judges an object, and writes an Event if a fault has begun or ended. While Events are
// backed up, a new fault is left for a later sweep to find again.
func (t *tracker) review(h *history, now time.Time) health.Verdict {
	verdict := h.judge(t.judge, t.Grace, now)
	if h.needsEvent(verdict) && (h.reportedStale || !t.events.Busy()) {
		o := h.object
		reason, occasion := h.report(verdict.Verdict)
		t.events.Record(events.Event{Kind: t.kind, Object: o, Reason: reason, Warning: h.reportedStale, Note: verdict.String(), Occasion: occasion})
		t.Log.Info(reason, zap.String("resource", t.kind.Resource()), zap.String("namespace", o.Namespace),
			zap.String("name", o.Name), zap.Stringer("verdict", verdict), zap.String("correlationID", o.CorrelationID))
	}
	return verdict
}
