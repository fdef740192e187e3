package kube

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/core/object"
)

// fakeCluster serves one empty list to every query, and holds every watch open.
type fakeCluster struct {
	mu             sync.Mutex
	lists          map[string]int // by path and selector
	watched        []string
	inFlight, peak int
	forbids        bool // in a namespace too
}

func (c *fakeCluster) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	asked := strings.TrimPrefix(r.URL.Path, "/apis/example.com/v1/") + strings.Replace(r.URL.Query().Get("fieldSelector"), "metadata.name=", "/", 1)
	if r.URL.Query().Has("watch") {
		c.edit(func() { c.watched = append(c.watched, asked) })
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		return
	}
	c.edit(func() { c.lists[asked]++; c.inFlight++; c.peak = max(c.peak, c.inFlight) })
	time.Sleep(time.Millisecond)
	forbidden := !strings.HasPrefix(asked, "namespaces/")
	c.edit(func() { c.inFlight--; forbidden = forbidden || c.forbids })
	if forbidden {
		w.WriteHeader(http.StatusForbidden)
	}
	fmt.Fprint(w, `{"metadata": {"resourceVersion": "1"}, "items": []}`)
}

func (c *fakeCluster) edit(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *fakeCluster) until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline, held := time.Now().Add(time.Minute), false; !held; time.Sleep(10 * time.Millisecond) {
		if c.edit(func() { held = holds() }); !held && time.Now().After(deadline) {
			t.Fatal("it never came to ", what)
		}
	}
}

func newTestMirror(t *testing.T, cluster *fakeCluster) *Mirror[object.Object] {
	server := httptest.NewServer(cluster)
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return NewMirror(t.Context(), client, func(object.Kind) Parser[object.Object] { return object.Parse }, nil, 0)
}

func TestAMirrorBoundsItsRequestsAndPollsWhatItCannotWatch(t *testing.T) {
	cluster := &fakeCluster{lists: map[string]int{}}
	m := newTestMirror(t, cluster)
	var queries []Query
	for i := range maxWatches + 5 {
		queries = append(queries, Query{Kind: widgets.Kind, Key: object.Key{Namespace: fmt.Sprint(i), Name: "a"}})
	}
	if i := slices.IndexFunc(m.Read(t.Context(), queries), func(l *Listing[object.Object]) bool { return !l.Answered }); i >= 0 {
		t.Fatalf("query %d was not answered", i)
	}
	m.Follow()
	cluster.until(t, "every watch, and a second list of each query", func() bool {
		return len(cluster.watched) == maxWatches &&
			!slices.ContainsFunc(queries, func(q Query) bool { return cluster.lists["namespaces/"+q.Namespace+"/widgets/a"] < 2 })
	})
	cluster.edit(func() {
		if cluster.peak > requestsAtOnce || cluster.lists["widgets"] != 1 {
			t.Errorf("%d lists at once, and %d of the whole cluster", cluster.peak, cluster.lists["widgets"])
		}
	})
}

func TestARightThatIsLostDoesNotPassForOneThatWasNeverThere(t *testing.T) {
	cluster := &fakeCluster{lists: map[string]int{}}
	m := newTestMirror(t, cluster)
	queries := []Query{{Kind: widgets.Kind, Key: object.Key{Namespace: "shop"}}}
	if err := m.Read(t.Context(), queries)[0].Err; err != nil {
		t.Fatal(err)
	}
	cluster.edit(func() { cluster.forbids = true })
	m.Forget()
	if err := m.Read(t.Context(), queries)[0].Err; err == nil || apierrors.IsForbidden(err) {
		t.Errorf("got %v", err)
	}
}

func TestTheClockIsTheAPIServers(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Date", time.Now().Add(-48*time.Hour).UTC().Format(http.TimeFormat))
	}))
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	_ = client.CheckNamespace(t.Context(), "any")
	if behind := time.Since(client.Now()).Round(time.Hour); behind != 48*time.Hour {
		t.Errorf("it is %s behind ours", behind)
	}
}
