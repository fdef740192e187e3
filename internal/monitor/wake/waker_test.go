package wake

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/monitor/events"
	"genstamp.io/genstamp/pkg/config"
)

var workerKind = object.Kind{Group: "example.com", Version: "v1", Plural: "workers", Kind: "Worker", Namespaced: true}

// wakerWithOnePending talks to a server that answers 404 so many times, and then holds the worker.
func wakerWithOnePending(t *testing.T, notFound int32) (w *Waker, patched <-chan struct{}) {
	var requests atomic.Int32
	patches := make(chan struct{}, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= notFound {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, `{"metadata": {"namespace": "shop", "name": "w", "uid": "worker"}, "spec": {"link": "prod"}}`)
		if r.Method == http.MethodPatch && !r.URL.Query().Has("dryRun") {
			patches <- struct{}{}
		}
	}))
	t.Cleanup(server.Close)
	client, err := kube.NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	cfg, registry := config.Default(), prometheus.NewRegistry()
	cfg.Wake = []config.WakeRule{{When: links, Redeploy: workers, By: "spec.link"}}
	w = New(cfg, client, events.NewRecorder(client, registry, zap.NewNop()), registry, zap.NewNop())
	w.Sink(workerKind).Replace([]Participant{worker(nil)})
	w.Sink(object.Kind{Group: "example.com", Plural: "links"}).Replace([]Participant{link(2, noon)})
	return w, patches
}

// An API server also answers 404 for a version that it does not serve just now.
func TestAWakeOutlastsA404(t *testing.T) {
	w, patched := wakerWithOnePending(t, 1)
	go w.Run(t.Context())
	select {
	case <-patched:
	case <-time.After(time.Minute):
		t.Fatal("the wake was dropped")
	}
}

func TestAWakeWaitsForItsKindWithoutFailing(t *testing.T) {
	w, _ := wakerWithOnePending(t, 0)
	w.Sink(workerKind).Fail(errors.New("its CRD is changing"))
	key, _ := w.queue.Get()
	if err := w.serve(t.Context(), key); err != nil {
		t.Errorf("the wake failed: %v", err)
	}
	w.queue.Done(key)
	if w.Sink(workerKind).Replace([]Participant{worker(nil)}); w.queue.Len() != 1 {
		t.Error("the wake was not queued once its kind could be read")
	}
}
