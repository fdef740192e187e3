// Package collector is an OTLP receiver for tests. It speaks HTTP and gRPC on one loopback port.
package collector

import (
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"
)

// Span is a span as it was received. IDs are in hexadecimal.
type Span struct {
	Name, Trace, ID, Parent string
	Start, End              time.Time
	Events                  map[string]time.Time
	Attributes              map[string]string // with those of its resource
	Status, Message         string            // Status is UNSET, OK or ERROR
}

// Collector keeps all that it receives.
type Collector struct {
	service.UnimplementedTraceServiceServer
	URL    string
	answer Answer

	mu                  sync.Mutex
	spans               []Span
	path, authorization string
}

// Answer decides a request. With an error, nothing of it is kept.
type Answer func() (*service.ExportTracePartialSuccess, error)

// Start runs a Collector that takes everything, until the test ends.
func Start(t testing.TB) *Collector {
	return StartWith(t, func() (*service.ExportTracePartialSuccess, error) { return nil, nil })
}

// StartWith runs a Collector that may refuse.
func StartWith(t testing.TB, answer Answer) *Collector {
	c, rpc := &Collector{answer: answer}, grpc.NewServer()
	service.RegisterTraceServiceServer(rpc, c)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		c.mu.Lock()
		c.path, c.authorization = r.URL.Path, r.Header.Get("Authorization")
		c.mu.Unlock()
		if strings.HasPrefix(r.Header.Get("Content-Type"), "application/grpc") {
			rpc.ServeHTTP(w, r)
			return
		}
		var request service.ExportTraceServiceRequest
		if body, err := io.ReadAll(r.Body); err != nil || proto.Unmarshal(body, &request) != nil {
			http.Error(w, "not OTLP", http.StatusBadRequest)
			return
		}
		response, err := c.Export(r.Context(), &request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		body, _ := proto.Marshal(response)
		w.Header().Set("Content-Type", "application/x-protobuf")
		_, _ = w.Write(body)
	}))
	server.Config.Protocols = &http.Protocols{}
	server.Config.Protocols.SetHTTP1(true)
	server.Config.Protocols.SetUnencryptedHTTP2(true)
	server.Start()
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

// Export is the one call of OTLP's trace service.
func (c *Collector) Export(_ context.Context, request *service.ExportTraceServiceRequest) (*service.ExportTraceServiceResponse, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	partial, err := c.answer()
	if err != nil {
		return nil, err
	}
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				c.spans = append(c.spans, convert(span, resource.GetResource().GetAttributes()))
			}
		}
	}
	return &service.ExportTraceServiceResponse{PartialSuccess: partial}, nil
}

// Spans returns what has arrived so far.
func (c *Collector) Spans() []Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.spans)
}

// LastRequest returns the path and the Authorization header of the latest request.
func (c *Collector) LastRequest() (path, authorization string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.path, c.authorization
}

func convert(span *otlp.Span, ofResource []*common.KeyValue) Span {
	at := func(nanoseconds uint64) time.Time { return time.Unix(0, int64(nanoseconds)) }
	s := Span{
		Name: span.GetName(), Trace: hex.EncodeToString(span.GetTraceId()),
		ID: hex.EncodeToString(span.GetSpanId()), Parent: hex.EncodeToString(span.GetParentSpanId()),
		Start: at(span.GetStartTimeUnixNano()), End: at(span.GetEndTimeUnixNano()),
		Status: strings.TrimPrefix(span.GetStatus().GetCode().String(), "STATUS_CODE_"), Message: span.GetStatus().GetMessage(),
		Events: map[string]time.Time{}, Attributes: map[string]string{},
	}
	for _, event := range span.GetEvents() {
		s.Events[event.GetName()] = at(event.GetTimeUnixNano())
	}
	for _, a := range slices.Concat(ofResource, span.GetAttributes()) {
		switch value := a.GetValue().GetValue().(type) {
		case *common.AnyValue_IntValue:
			s.Attributes[a.GetKey()] = fmt.Sprint(value.IntValue)
		case *common.AnyValue_BoolValue:
			s.Attributes[a.GetKey()] = fmt.Sprint(value.BoolValue)
		default:
			s.Attributes[a.GetKey()] = a.GetValue().GetStringValue()
		}
	}
	return s
}
