package freshness

import (
	"context"

	"go.opentelemetry.io/otel/trace"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/core/traceid"
)

// SpanContext names the span that genstamp's monitor exports for the deploy that an object last
// received. It is invalid if the object has no correlation ID.
func SpanContext(object metav1.Object) trace.SpanContext {
	id := CorrelationID(object)
	if id == "" {
		return trace.SpanContext{}
	}
	return traceid.Span(id, string(object.GetUID()), object.GetAnnotations()[stamp.StampedForKey])
}

// WithTrace returns a context whose next span is a child of SpanContext(object), and so joins the
// deploy's trace. Without a correlation ID it returns ctx as it is.
//
// An object keeps its ID until the next deploy. Call this only while there is work to do for
// it, or every periodic reconcile will add to an old trace.
func WithTrace(ctx context.Context, object metav1.Object) context.Context {
	if span := SpanContext(object); span.IsValid() {
		return trace.ContextWithRemoteSpanContext(ctx, span)
	}
	return ctx
}
