package events

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	eventsv1 "k8s.io/api/events/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
)

func TestAnEventIsValidWhateverItsObject(t *testing.T) {
	object := object.Object{Key: object.Key{Name: strings.Repeat("a.", 126) + "a"}, CorrelationID: strings.Repeat("\n😀", 1000)}
	event := Event{Object: object, Note: "denied:\n\x1b[2J" + strings.Repeat("é", 2000)}.build("pod")
	if problems := validation.IsDNS1123Subdomain(event.Name); len(problems) > 0 {
		t.Errorf("name %s: %v", event.Name, problems)
	}
	const maxNoteLength = 1024
	if event.Namespace != "default" || len(event.Note) > maxNoteLength || strings.ContainsAny(event.Note, "\n\x1b") {
		t.Errorf("namespace %q, note %q", event.Namespace, event.Note)
	}
}

func TestTheOccasionAloneNamesAnEvent(t *testing.T) {
	name := func(occasion, instance string) string {
		return Event{Object: object.Object{Key: object.Key{Name: "a"}}, Occasion: occasion}.build(instance).Name
	}
	if name("1", "first") != name("1", "second") || name("1", "first") == name("2", "first") {
		t.Errorf("got %s, %s and %s", name("1", "first"), name("1", "second"), name("2", "first"))
	}
}

func TestARefusedEventIsTriedAgainAndHoldsUpNoOther(t *testing.T) {
	for _, code := range []int{http.StatusForbidden, http.StatusServiceUnavailable} {
		written := make(chan string, 2)
		var refused atomic.Bool
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !refused.Swap(true) {
				w.WriteHeader(code)
				return
			}
			body, _ := io.ReadAll(r.Body)
			event, _ := kube.Decode[eventsv1.Event](body)
			written <- event.Regarding.Name
		}))
		t.Cleanup(server.Close)
		client, err := kube.NewClient(&rest.Config{Host: server.URL})
		if err != nil {
			t.Fatal(err)
		}
		r := NewRecorder(client, prometheus.NewRegistry(), zap.NewNop())
		r.Record(Event{Object: object.Object{Key: object.Key{Name: "refused"}}})
		r.Record(Event{Object: object.Object{Key: object.Key{Name: "other"}}})
		go r.Run(t.Context())
		for _, want := range []string{"other", "refused"} {
			select {
			case got := <-written:
				if got != want {
					t.Fatalf("after a %d: wrote %s, want %s", code, got, want)
				}
			case <-time.After(time.Minute):
				t.Fatalf("after a %d: %s was never written", code, want)
			}
		}
	}
}

func TestAFloodLosesNoEvent(t *testing.T) {
	r := NewRecorder(nil, prometheus.NewRegistry(), zap.NewNop())
	for i := range busyLength + 1 {
		r.Record(Event{Occasion: fmt.Sprint(i)})
	}
	if !r.Busy() || r.queue.Len() != busyLength+1 {
		t.Errorf("%d are queued, and busy is %t", r.queue.Len(), r.Busy())
	}
}
