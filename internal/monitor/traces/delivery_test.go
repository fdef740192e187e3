package traces

import (
	"testing"
	"time"

	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"genstamp.io/genstamp/internal/testutil/collector"
)

var protocols = []string{"http/protobuf", "grpc"}

// send queues three spans and closes the Exporter, without waiting for it.
func send(t *testing.T, answer collector.Answer, variables ...string) *Exporter {
	e, err := exporterWith(t, append(variables, endpoint, collector.StartWith(t, answer).URL)...)
	if err != nil {
		t.Fatal(err)
	}
	for range 3 {
		e.enqueue(&span{id: "r1"})
	}
	close(e.closing)
	return e
}

func TestAPartialSuccessFailsOnlyTheRejectedSpans(t *testing.T) {
	for _, name := range protocols {
		for _, rejected := range []int{0, 1} {
			e := send(t, func() (*service.ExportTracePartialSuccess, error) {
				return &service.ExportTracePartialSuccess{RejectedSpans: int64(rejected), ErrorMessage: "too old\n(3 spans rejected)"}, nil
			}, protocol, name)
			<-e.flushed
			if got := counts(t, e); got[undelivered] != rejected || got[exported] != 3-rejected {
				t.Errorf("%s, %d rejected: the counts are %v", name, rejected, got)
			}
		}
	}
}

func TestABatchOutlastsAnOutageOfOverTenSeconds(t *testing.T) {
	back := time.Now().Add(11 * time.Second)
	answer := func() (*service.ExportTracePartialSuccess, error) {
		if time.Now().Before(back) {
			return nil, status.Error(codes.Unavailable, "restarting")
		}
		return nil, nil
	}
	wantExported := map[*Exporter]int{}
	for _, name := range protocols {
		wantExported[send(t, answer, protocol, name)] = 3
		wantExported[send(t, answer, protocol, name, "OTEL_EXPORTER_OTLP_TIMEOUT", "500")] = 0
	}
	for e, want := range wantExported {
		<-e.flushed
		if got := counts(t, e); got[exported] != want || got[undelivered] != 3-want {
			t.Errorf("the counts are %v, want %d exported", got, want)
		}
	}
}
