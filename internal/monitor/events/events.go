// Package events writes Kubernetes Events about objects, each once. client-go's recorder would
// not do: it names an Event by the clock, so a restart repeats it, and it drops Events in a burst.
package events

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/safetext"
)

const (
	perSecond  = 10
	busyLength = 10_000
	maxRetries = 35 // about an hour, which is how long the API server keeps an Event
)

var eventKind = object.Kind{Group: eventsv1.GroupName, Version: "v1", Plural: "events", Kind: "Event", Namespaced: true}

// Event is something to say about an object.
type Event struct {
	Kind    object.Kind
	Object  object.Object
	Reason  string
	Warning bool
	Note    string // the object's correlation ID is added to it
	// Occasion tells this Event from others of the same object and reason. One that the API server
	// already holds is not written again.
	Occasion string

	at time.Time
}

func (e Event) build(instance string) *eventsv1.Event {
	o := e.Object
	digest := sha256.Sum256([]byte(o.UID + "/" + e.Reason + "/" + e.Occasion))
	const maxPrefixLength = 200 // of the 253 characters that a name may have
	const maxNoteLength = 480   // of 1,024 bytes, as the correlation ID may take over 500
	note := safetext.Line(e.Note)
	prefix := strings.TrimRight(o.Name[:min(len(o.Name), maxPrefixLength)], ".-")
	event := &eventsv1.Event{
		ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s.%x", prefix, digest[:8]), Namespace: cmp.Or(o.Namespace, metav1.NamespaceDefault)},
		Regarding: corev1.ObjectReference{
			APIVersion: e.Kind.Group + "/" + e.Kind.Version, Kind: e.Kind.Kind,
			Namespace: o.Namespace, Name: o.Name, UID: types.UID(o.UID),
		},
		EventTime:           metav1.NewMicroTime(e.at),
		ReportingController: "genstamp.io/monitor",
		ReportingInstance:   instance,
		Action:              "Monitor",
		Type:                corev1.EventTypeNormal,
		Reason:              e.Reason,
		Note:                strings.ToValidUTF8(note[:min(len(note), maxNoteLength)], ""),
	}
	if e.Warning {
		event.Type = corev1.EventTypeWarning
	}
	if o.CorrelationID != "" {
		event.Note += " [correlation ID " + safetext.Clip(o.CorrelationID, stamp.MaxIDLength) + "]"
	}
	return event
}

// Recorder writes Events at a bounded rate.
type Recorder struct {
	client  *kube.Client
	log     *zap.Logger
	queue   workqueue.TypedRateLimitingInterface[*Event]
	results *prometheus.CounterVec
}

// NewRecorder returns a Recorder that writes nothing until it runs.
func NewRecorder(client *kube.Client, registry prometheus.Registerer, log *zap.Logger) *Recorder {
	return &Recorder{
		client: client, log: log,
		queue: workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[*Event](time.Second, 2*time.Minute)),
		results: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "genstamp_monitor_events_total", Help: "Events, by whether they were written, already there, or failed.",
		}, []string{"result"}),
	}
}

// Record queues an Event. It never blocks.
func (r *Recorder) Record(e Event) {
	e.at = time.Now()
	r.queue.Add(&e)
}

// Busy reports a long queue. A caller that can come back later should.
func (r *Recorder) Busy() bool { return r.queue.Len() >= busyLength }

// Run writes Events until ctx ends. One that fails is tried again later, and holds up no other.
func (r *Recorder) Run(ctx context.Context) {
	context.AfterFunc(ctx, r.queue.ShutDown)
	host, _ := os.Hostname()
	limiter := rate.NewLimiter(perSecond, perSecond)
	for limiter.Wait(ctx) == nil {
		e, closed := r.queue.Get()
		if closed {
			return
		}
		result, err := "written", r.client.Create(ctx, eventKind, e.build(cmp.Or(host, "unknown")))
		r.queue.Done(e)
		if apierrors.IsAlreadyExists(err) {
			result = "duplicate"
		} else if err != nil {
			result = "failed"
			r.log.Warn("cannot write an Event", zap.Stringer("object", e.Object.Key), zap.Error(err))
			final := apierrors.IsInvalid(err) || apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
			if !final && r.queue.NumRequeues(e) < maxRetries {
				r.queue.AddRateLimited(e)
				continue
			}
		}
		r.queue.Forget(e)
		r.results.WithLabelValues(result).Inc()
	}
}
