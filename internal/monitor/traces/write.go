package traces

import (
	"cmp"
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/core/traceid"
	"genstamp.io/genstamp/internal/text/safetext"
)

const longestMessage = 600

// write replays a span that has ended to the SDK.
func (s *span) write(tracer trace.Tracer) {
	_, out := s.begin(tracer)
	out.SetAttributes(s.attributes()...)
	if !s.observed.IsZero() {
		out.AddEvent("observed", trace.WithTimestamp(s.observed))
	}
	switch {
	case s.outcome == ready:
		out.AddEvent("ready", trace.WithTimestamp(s.end))
		out.SetStatus(codes.Ok, "")
	case s.outcome == unobserved:
		out.SetStatus(codes.Error, safetext.Clip(s.verdict.String(), longestMessage))
	case s.outcome.isError():
		out.SetStatus(codes.Error, safetext.Clip(cmp.Or(s.verdict.Message, string(s.outcome)), longestMessage))
	}
	out.End(trace.WithTimestamp(s.end))
}

// begin starts the spans of the owners too, so that it inherits the sampler's decision on them. They
// are not ended here, and so not exported again. It reads only what is fixed once a span is a parent.
func (s *span) begin(tracer trace.Tracer) (context.Context, trace.Span) {
	ctx := trace.ContextWithRemoteSpanContext(context.Background(), traceid.Caller(s.id))
	if s.parent != nil {
		ctx, _ = s.parent.begin(tracer)
	}
	ctx = context.WithValue(ctx, derivedIDs{}, traceid.Span(s.id, s.uid, s.occasion))
	return tracer.Start(ctx, "deploy "+s.kind.Kind+"."+s.kind.Group, trace.WithTimestamp(s.start))
}

// attributes clips each text that a user wrote: one that is huge or not UTF-8 would cost its whole batch.
func (s *span) attributes() []attribute.KeyValue {
	attributes := []attribute.KeyValue{
		attribute.String("genstamp.group", s.kind.Group),
		attribute.String("genstamp.kind", s.kind.Kind),
		attribute.String("genstamp.name", s.key.Name),
		attribute.String("genstamp.uid", s.uid),
		attribute.Int64("genstamp.generation", s.generation),
		attribute.String("genstamp.outcome", string(s.outcome)),
		attribute.String("genstamp.state", string(s.verdict.State)),
		attribute.String("genstamp.readiness", string(s.verdict.Readiness)),
		attribute.Bool("genstamp.verified", s.verdict.Evidence == health.NamesGeneration),
		attribute.Bool("genstamp.estimated", s.estimated),
	}
	addText := func(key, text string, limit int) {
		if text != "" {
			attributes = append(attributes, attribute.String(key, safetext.Clip(text, limit)))
		}
	}
	addText("k8s.namespace.name", s.key.Namespace, longestMessage)
	addText("genstamp.correlation_id", s.id, stamp.MaxIDLength)
	addText("genstamp.superseded_by", s.supersededBy, stamp.MaxIDLength)
	addText("genstamp.reason", s.verdict.Reason, longestMessage)
	addText("genstamp.message", s.verdict.Message, longestMessage)
	return attributes
}

// derivedIDs makes the SDK use the IDs that the context holds under this key, in place of random ones.
type derivedIDs struct{}

func (key derivedIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	ids := ctx.Value(key).(trace.SpanContext)
	return ids.TraceID(), ids.SpanID()
}

func (key derivedIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	_, id := key.NewIDs(ctx)
	return id
}
