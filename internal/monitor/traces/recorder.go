// Package traces exports a trace for each correlation ID, with a span for each object that received it.
// A span is handed to OpenTelemetry only once it has ended, with the times that were noted on the way.
package traces

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/util/wait"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
)

// Recorder follows deploys over all kinds, since an owner and what it owns are of different ones.
type Recorder struct {
	exporter *Exporter

	mu      sync.Mutex
	deploys *deploys
}

// NewRecorder returns a Recorder for a monitor that begins to lead now. It needs Run, and a Sink for each kind.
func NewRecorder(exporter *Exporter, grace time.Duration, registry prometheus.Registerer) *Recorder {
	registry.MustRegister(exporter.results)
	return &Recorder{exporter: exporter, deploys: newDeploys(grace, time.Now())}
}

// Run passes spans on as they end, until ctx does. Those that are open then are left to the next leader.
func (r *Recorder) Run(ctx context.Context) {
	wait.Until(r.sweep, time.Second, ctx.Done())
	r.sweep()
}

func (r *Recorder) sweep() {
	r.edit(func(d *deploys, now time.Time) {
		for _, s := range d.sweep(now) {
			r.exporter.enqueue(s)
		}
		r.exporter.count(dropped, d.dropped)
		d.dropped = 0
	})
}

func (r *Recorder) edit(change func(d *deploys, now time.Time)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(r.deploys, time.Now())
}

// Sink returns the way in for the objects of j's kind. What the Recorder learns outlives the sink, so a
// change to a CRD repeats no span.
func (r *Recorder) Sink(j *health.Judge) kube.Sink[object.Object] { return sink{r, j} }

type sink struct {
	*Recorder
	judge *health.Judge
}

func (s sink) Replace(objects []object.Object) {
	s.edit(func(d *deploys, now time.Time) { d.replace(s.judge, objects, now) })
}

func (s sink) Update(o object.Object) {
	s.edit(func(d *deploys, now time.Time) { d.see(s.judge, o, true, now) })
}

func (s sink) Delete(o object.Object) {
	s.edit(func(d *deploys, now time.Time) { d.delete(o.UID, now) })
}

func (s sink) Fail(error) {
	s.edit(func(d *deploys, _ time.Time) { delete(d.readable, s.judge.Kind().Resource()) })
}
