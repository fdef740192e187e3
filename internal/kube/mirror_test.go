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

	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/core/object"
)

// fakeCluster serves one empty list to every query, and holds every watch open.
type fakeCluster struct {
	mu             sync.Mutex
	lists          map[string]int // by path and selector
	watched        []string
	inFlight, peak int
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
	c.edit(func() { c.inFlight-- })
	if !strings.HasPrefix(asked, "namespaces/") {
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

func TestAMirrorBoundsItsRequestsAndServesTheAwaitedFirst(t *testing.T) {
	cluster := &fakeCluster{lists: map[string]int{}}
	server := httptest.NewServer(cluster)
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	const namespaces = 1000 // Polled in turn, each would wait for over a minute.
	var queries []Query
	for i := range namespaces {
		queries = append(queries, Query{Kind: widgets.Kind, Key: object.Key{Namespace: fmt.Sprint(i), Name: "a"}})
	}
	m := &Mirror[object.Object]{Client: client, Parser: func(object.Kind) Parser[object.Object] { return object.Parse }}
	round := func(awaited Query) {
		if i := slices.IndexFunc(m.Read(t.Context(), queries), func(l *Listing[object.Object]) bool { return !l.Answered }); i >= 0 {
			t.Fatalf("query %d was not answered", i)
		}
		m.Hurry([]Query{awaited})
		m.Follow()
	}
	path := func(q Query) string { return "namespaces/" + q.Namespace + "/widgets/a" }

	round(queries[0])
	cluster.until(t, "every watch", func() bool { return len(cluster.watched) == maxWatches })
	var polled Query
	cluster.edit(func() {
		polled = queries[slices.IndexFunc(queries, func(q Query) bool { return !slices.Contains(cluster.watched, path(q)) })]
	})
	round(polled)
	cluster.until(t, "a poll of what is awaited", func() bool { return cluster.lists[path(polled)] > 1 })
	cluster.edit(func() {
		if !slices.Contains(cluster.watched, path(queries[0])) || len(cluster.watched) != maxWatches || cluster.peak > requestsAtOnce || cluster.lists["widgets"] != 1 {
			t.Errorf("%d watches, %d lists at once, and %d of the whole cluster", len(cluster.watched), cluster.peak, cluster.lists["widgets"])
		}
	})
}
