// Package traceid derives the IDs of a deploy's trace from what is on its objects. So every
// monitor and every controller finds the same ones, and they need not talk to each other.
//
// Controllers compile this in, and are upgraded apart from the monitor: the derivation must never change.
package traceid

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"

	"go.opentelemetry.io/otel/trace"
)

// traceparent is the W3C header: version, trace, parent and flags. A later version may add fields.
var traceparent = regexp.MustCompile(`^([0-9a-f]{2})-([0-9a-f]{32})-([0-9a-f]{16})-([0-9a-f]{2})(-.*)?$`)

// Caller returns the span that a correlation ID names if it is a W3C traceparent, and else an invalid one.
func Caller(id string) trace.SpanContext {
	fields := traceparent.FindStringSubmatch(id)
	if fields == nil || fields[1] == "ff" || fields[1] == "00" && fields[5] != "" {
		return trace.SpanContext{}
	}
	// The digits are checked above, and an ID of zeros is caught below.
	traceID, _ := trace.TraceIDFromHex(fields[2])
	spanID, _ := trace.SpanIDFromHex(fields[3])
	flags, _ := hex.DecodeString(fields[4])
	if !traceID.IsValid() || !spanID.IsValid() {
		return trace.SpanContext{}
	}
	return trace.NewSpanContext(trace.SpanContextConfig{
		TraceID: traceID, SpanID: spanID, TraceFlags: trace.TraceFlags(flags[0]) & (trace.FlagsSampled | trace.FlagsRandom), Remote: true,
	})
}

// Span returns the span of the deploy that gave an object a correlation ID. occasion tells it from
// others with that ID, such as a rollback: it is the value of genstamp.io/stamped-for.
func Span(id, uid, occasion string) trace.SpanContext {
	span := Caller(id)
	if !span.IsValid() {
		// A UUID is hashed too: its fixed bits lie where samplers expect chance.
		digest := sha256.Sum256([]byte(id))
		span = trace.NewSpanContext(trace.SpanContextConfig{TraceID: trace.TraceID(digest[:16]), TraceFlags: trace.FlagsSampled, Remote: true})
	}
	digest := sha256.Sum256([]byte(id + "\n" + uid + "\n" + occasion))
	return span.WithSpanID(trace.SpanID(digest[:8]))
}
