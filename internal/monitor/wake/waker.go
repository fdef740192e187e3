// Package wake runs the wake rules: when an object comes, changes or goes, it redeploys the
// counterparts whose controller does not watch that kind.
package wake

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"
	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/workqueue"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/kube/redeploy"
	"genstamp.io/genstamp/internal/monitor/events"
	"genstamp.io/genstamp/pkg/config"
)

// Over all rules together.
const (
	wakesPerSecond = 5
	wakeBurst      = 10
)

// The results of an attempt to wake a counterpart.
const (
	redeployed = "redeployed"
	unnoticed  = "unnoticed" // the annotation landed, but brought no new generation or ID
	failed     = "failed"
	throttled  = "throttled" // delayed for so long that the rule is probably part of a loop
)

// Waker runs every rule of a configuration.
type Waker struct {
	config *config.Config
	client *kube.Client
	events *events.Recorder
	log    *zap.Logger
	queue  workqueue.TypedRateLimitingInterface[counterpartKey]
	wakes  *prometheus.CounterVec
	ready  *prometheus.GaugeVec

	mu       sync.Mutex
	pending  *pendingWakes
	readable map[string]object.Kind // by <plural>.<group>
}

// New returns a Waker. It needs Run, and a Sink for each kind.
func New(config *config.Config, client *kube.Client, recorder *events.Recorder, registry prometheus.Registerer, log *zap.Logger) *Waker {
	w := &Waker{
		config: config, client: client, events: recorder, log: log, readable: map[string]object.Kind{},
		queue: workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[counterpartKey](100*time.Millisecond, 5*time.Minute)),
		wakes: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "genstamp_monitor_wakes_total", Help: "Attempts to redeploy the counterpart of a wake rule, by result.",
		}, []string{"redeploy", "result"}),
		ready: promauto.With(registry).NewGaugeVec(prometheus.GaugeOpts{
			Name: "genstamp_monitor_wake_rule_ready", Help: "1 while both kinds of a wake rule exist and can be read.",
		}, []string{"when", "redeploy"}),
	}
	w.pending = newPendingWakes(w.queue.Add)
	for _, rule := range config.Wake {
		for _, result := range []string{redeployed, unnoticed, failed, throttled} {
			w.wakes.WithLabelValues(rule.Redeploy, result)
		}
		w.ready.WithLabelValues(rule.When, rule.Redeploy)
	}
	return w
}

func (w *Waker) setReadable(kind object.Kind, readable bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if readable {
		w.readable[kind.Resource()] = kind
	} else {
		delete(w.readable, kind.Resource())
	}
	for _, rule := range w.config.Wake {
		ready := 0.0
		if w.readable[rule.When].Plural != "" && w.readable[rule.Redeploy].Plural != "" {
			ready = 1
		}
		w.ready.WithLabelValues(rule.When, rule.Redeploy).Set(ready)
	}
}

// Run redeploys the counterparts that have a wake pending, until ctx ends.
func (w *Waker) Run(ctx context.Context) {
	context.AfterFunc(ctx, w.queue.ShutDown)
	afterRefusal := workqueue.NewTypedItemExponentialFailureRateLimiter[counterpartKey](10*time.Second, 5*time.Minute)
	for limiter := rate.NewLimiter(wakesPerSecond, wakeBurst); limiter.Wait(ctx) == nil; {
		key, closed := w.queue.Get()
		if closed {
			return
		}
		switch err := w.serve(ctx, key); {
		case err == nil:
			w.queue.Forget(key)
			afterRefusal.Forget(key)
		// A 404 may be about the version. If the object is gone, the watch takes its wake away.
		case apierrors.IsConflict(err) || apierrors.IsNotFound(err) || ctx.Err() != nil:
			w.queue.AddRateLimited(key)
		default:
			w.wakes.WithLabelValues(key.resource, failed).Inc()
			w.logAbout(key).Warn("cannot wake; trying again", zap.Error(err))
			if redeploy.IsRefusal(err) {
				w.queue.AddAfter(key, afterRefusal.When(key))
			} else {
				w.queue.AddRateLimited(key)
			}
		}
		w.queue.Done(key)
	}
}

// serve redeploys a counterpart once for all its pending changes. It reads the record afresh and writes
// on condition that nothing has changed since, so that of two leaders only one succeeds.
func (w *Waker) serve(ctx context.Context, key counterpartKey) error {
	c, kind := w.next(key)
	if c == nil {
		return nil
	}
	ref := object.Ref{Kind: kind, Key: key.Key}
	before, err := kube.Get(ctx, w.client, ref, Parser(w.config, key.resource, object.Parse))
	if err != nil {
		return err
	}
	w.mu.Lock()
	pending := maps.Clone(c.pending)
	due, record := w.pending.plan(before, pending)
	w.mu.Unlock()
	if len(due) > 0 && !before.Terminating {
		if err := w.wake(ctx, ref, before, due[0], record); err != nil {
			return err
		}
		c.throttle.woke(time.Now())
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	c.served(pending)
	return nil
}

// next returns a counterpart that may be woken now. One that is throttled goes back in the queue.
// One whose kind cannot be read is queued again by the kind's next list.
func (w *Waker) next(key counterpartKey) (*counterpart, object.Kind) {
	w.mu.Lock()
	defer w.mu.Unlock()
	c := w.pending.counterparts[key]
	kind, readable := w.readable[key.resource]
	if c == nil || len(c.pending) == 0 || !readable {
		return nil, object.Kind{}
	}
	if delay := c.throttle.delay(time.Now()); delay > 0 {
		level := zap.InfoLevel
		if c.throttle.looksLikeALoop() {
			level = zap.WarnLevel
			w.wakes.WithLabelValues(key.resource, throttled).Inc()
		}
		w.logAbout(key).Log(level, "delaying a wake, as its source keeps changing", zap.Stringer("delay", delay))
		w.queue.AddAfter(key, delay)
		return nil, object.Kind{}
	}
	return c, kind
}

func (w *Waker) wake(ctx context.Context, ref object.Ref, counterpart Participant, cause change, next record) error {
	resource, before := ref.Kind.Resource(), counterpart.Object
	request := redeploy.Request(before, cause.id())
	leftAsSent := counterpart.Treatment == stamp.LeftAsSent
	if !leftAsSent {
		request.Values[RecordKey] = next.String()
	}
	after, err := redeploy.Send(ctx, w.client, ref, w.config, before, request)
	if redeploy.IsRefusal(err) {
		w.events.Record(events.Event{
			Kind: ref.Kind, Object: before, Reason: "WakeFailed", Warning: true, Occasion: cause.id(), Note: "a wake rule could not redeploy it: " + err.Error(),
		})
	}
	if err != nil {
		return err
	}

	if leftAsSent { // A stamp that is left over is not the ID that it is known by.
		after.ID = before.ID
	}
	result := redeployed
	// Where the bump is off, a new ID is all that a wake can bring. An unstamped kind does not get even that.
	bumpExpected := leftAsSent || ref.Kind.IsCustom() && w.config.StampSettingsOf(resource).GenerationBump
	idMissing := !after.Owned && after.CorrelationID == before.CorrelationID
	repeated := before.Redeploy == cause.id()
	obstacle := redeploy.Obstacle(ref.Kind, cause.id(), before, after)
	if obstacle != "" && !repeated && (bumpExpected || idMissing) {
		result = unnoticed
		w.events.Record(events.Event{
			Kind: ref.Kind, Object: after, Reason: "WakeUnnoticed", Warning: true, Occasion: cause.id(),
			Note: "a wake rule did not raise the generation: " + obstacle,
		})
	}
	w.wakes.WithLabelValues(resource, result).Inc()
	w.logAbout(counterpartKey{resource, ref.Key}).Info("woke", zap.String("result", result), zap.String("correlationID", cause.id()),
		zap.String("when", cause.Resource), zap.Stringer("source", object.Key{Namespace: cause.Namespace, Name: cause.Name}), zap.Bool("gone", cause.Gone))
	return nil
}

func (w *Waker) logAbout(key counterpartKey) *zap.Logger {
	return w.log.With(zap.String("resource", key.resource), zap.String("namespace", key.Namespace), zap.String("name", key.Name))
}
