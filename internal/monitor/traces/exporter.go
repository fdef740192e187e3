package traces

import (
	"context"
	"regexp"
	"strconv"
	"time"

	"github.com/go-logr/zapr"
	"github.com/prometheus/client_golang/prometheus"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
	"go.uber.org/zap"

	"genstamp.io/genstamp/internal/process/buildinfo"
)

const (
	// queueLength holds a large release whole. The SDK's own queue is a tenth of it, and its spans are larger.
	queueLength  = 20_000
	flushTimeout = 2 * time.Second
)

// What becomes of a span.
const (
	exported    = "exported"
	undelivered = "failed"
	dropped     = "dropped"
)

// Exporter sends spans to a collector. Only its own goroutine ever waits for that collector.
type Exporter struct {
	queue            chan *span
	closing, flushed chan struct{}
	results          *prometheus.CounterVec
}

// NewExporter returns the Exporter that the standard OTEL_ variables describe, or nil if they turn none on.
func NewExporter(ctx context.Context, log *zap.Logger) (*Exporter, error) {
	otel.SetLogger(zapr.NewLogger(log))
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("cannot export traces", zap.Error(err)) }))
	otlp, err := otlpFromEnvironment(ctx)
	if otlp == nil || err != nil {
		return nil, err
	}
	service, err := resource.New(ctx, resource.WithTelemetrySDK(),
		resource.WithAttributes(attribute.String("service.name", "genstamp-monitor"), attribute.String("service.version", buildinfo.Version)),
		resource.WithFromEnv())
	if err != nil { // The other attributes hold, and a stray comma must not stop the monitor.
		log.Warn("ignoring part of OTEL_RESOURCE_ATTRIBUTES", zap.Error(err))
	}

	e := &Exporter{
		queue: make(chan *span, queueLength), closing: make(chan struct{}), flushed: make(chan struct{}),
		results: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "genstamp_monitor_spans_total", Help: "Spans, by whether they were exported, failed to be, or were dropped from a full queue.",
		}, []string{"result"}),
	}
	for _, result := range []string{exported, undelivered, dropped} {
		e.count(result, 0)
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithResource(service), sdktrace.WithIDGenerator(derivedIDs{}),
		sdktrace.WithBatcher(counted{otlp, e}, sdktrace.WithBlocking()))
	go func() {
		defer close(e.flushed)
		e.drain(provider.Tracer("genstamp.io/genstamp/monitor"))
		_ = provider.Shutdown(context.Background()) // A failed export goes to the handler above.
	}()
	log.Info("exporting traces")
	return e, nil
}

// drain returns once the Exporter is closing and its queue is empty. The queue itself stays open:
// after a lost Lease, the program ends without waiting for the Recorder.
func (e *Exporter) drain(tracer trace.Tracer) {
	for {
		select {
		case s := <-e.queue:
			s.write(tracer)
		case <-e.closing:
			if len(e.queue) == 0 {
				return
			}
		}
	}
}

// Close sends the spans that are waiting, and gives up after a moment.
func (e *Exporter) Close() {
	close(e.closing)
	select {
	case <-e.flushed:
	case <-time.After(flushTimeout):
	}
}

func (e *Exporter) enqueue(s *span) {
	select {
	case e.queue <- s:
	default:
		e.count(dropped, 1)
	}
}

func (e *Exporter) count(result string, spans int) {
	e.results.WithLabelValues(result).Add(float64(spans))
}

// counted counts what an OTLP exporter delivers.
type counted struct {
	sdktrace.SpanExporter
	in *Exporter
}

func (c counted) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	err := c.SpanExporter.ExportSpans(ctx, spans)
	rejected := countRejected(err, len(spans))
	c.in.count(undelivered, rejected)
	c.in.count(exported, len(spans)-rejected)
	return err
}

// partialSuccess reads the SDK's error for a batch that a collector took in part, or with a warning. Its type is internal.
var partialSuccess = regexp.MustCompile(`(?s)OTLP partial success: .*\((\d+) spans rejected\)`)

func countRejected(err error, sent int) int {
	if err == nil {
		return 0
	}
	match := partialSuccess.FindStringSubmatch(err.Error())
	if match == nil {
		return sent
	}
	rejected, _ := strconv.Atoi(match[1])
	return min(rejected, sent)
}
