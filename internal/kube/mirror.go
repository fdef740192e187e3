package kube

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
)

const (
	// requestsAtOnce hides round trips and a kind that hangs, and is still little load for an API server.
	requestsAtOnce = 8
	// Past this many names or selectors in a namespace, or namespaces, one list is cheaper than a request for each.
	maxNarrowQueries = 8
	// Past this many watches, queries are polled.
	maxWatches = 128
	// A query is polled every pollInterval, or less often if that would make more than one request every pollSpacing.
	pollInterval, pollSpacing = time.Second, 100 * time.Millisecond
)

// Keyed is whatever embeds an object.Key.
type Keyed interface{ ObjectKey() object.Key }

// Listing is what a query has found. It does not change.
type Listing[T Keyed] struct {
	Answered bool // Objects were listed at some time
	Objects  map[object.Key]T
	Deleted  map[object.Key]T // since the listing before, as they were last
	// Err says why Objects may be out of date. It is Forbidden only if the query was never allowed.
	Err error
}

// Mirror answers queries again and again at little cost. A new one is listed, and from the next Follow it is kept up to date.
// Its methods are for one goroutine.
type Mirror[T Keyed] struct {
	client   *Client
	parser   func(object.Kind) Parser[T]
	life     context.Context
	changed  chan<- struct{}
	patience time.Duration

	replicas          map[Query]*replica[T]
	allowed           map[Query]bool // at some time, by replicas that are gone
	requests, watches chan struct{}
	polled            atomic.Int64
	lastHeard         atomic.Pointer[time.Time]
}

// NewMirror returns one that follows until ctx ends. It sends to changed, if that has room, whenever a listing changes.
// A Read ends once nothing has been heard for the time of patience; zero is for ever.
func NewMirror[T Keyed](ctx context.Context, c *Client, parser func(object.Kind) Parser[T], changed chan<- struct{},
	patience time.Duration,
) *Mirror[T] {
	return &Mirror[T]{
		client: c, parser: parser, life: ctx, changed: changed, patience: patience,
		replicas: map[Query]*replica[T]{}, allowed: map[Query]bool{},
		requests: make(chan struct{}, requestsAtOnce), watches: make(chan struct{}, maxWatches),
	}
}

// Read returns, for each query, a listing that holds what it selects, and perhaps more. It returns early if ctx ends.
func (m *Mirror[T]) Read(ctx context.Context, queries []Query) []*Listing[T] {
	listings := make([]*Listing[T], len(queries))
	choices := widen(queries, func(q Query) bool { return m.replicas[q] != nil && m.replicas[q].used })
	for unanswered := true; unanswered; {
		unanswered = false
		for _, choice := range choices {
			if len(choice) > 0 {
				m.start(choice[0])
			}
		}
		for i, choice := range choices {
			if len(choice) == 0 {
				continue
			}
			listings[i], choices[i] = m.await(ctx, m.replicas[choice[0]]), nil
			if len(choice) > 1 && apierrors.IsForbidden(listings[i].Err) {
				choices[i], unanswered = choice[1:], true
			}
		}
	}
	return listings
}

func wholeNamespace(q Query) Query { q.Name, q.Selector = "", ""; return q }
func wholeCluster(q Query) Query   { q.Key, q.Selector = object.Key{}, ""; return q }

// widen returns the ways to answer each query, the cheapest first. The last is the query itself, which needs the fewest
// rights. A wider query that is being read anyway costs nothing.
func widen(queries []Query, isRead func(Query) bool) [][]Query {
	asked, narrow, namespaces := map[Query]bool{}, map[Query]int{}, map[Query]int{}
	for _, q := range queries {
		if !asked[q] {
			asked[q] = true
			narrow[wholeNamespace(q)]++
		}
	}
	for q := range narrow {
		namespaces[wholeCluster(q)]++
	}
	choices := make([][]Query, len(queries))
	for i, q := range queries {
		// Nobody's Secrets are read unasked, and a cluster's Pods are too many.
		isSecret, isPod := q.Kind.Resource() == "secrets", q.Kind.Resource() == "pods"
		cluster, namespace := wholeCluster(q), wholeNamespace(q)
		if asked[cluster] || isRead(cluster) || namespaces[cluster] > maxNarrowQueries && !isSecret && !isPod {
			choices[i] = append(choices[i], cluster)
		}
		if asked[namespace] || isRead(namespace) || narrow[namespace] > maxNarrowQueries && !isSecret {
			choices[i] = append(choices[i], namespace)
		}
		choices[i] = slices.Compact(append(choices[i], q))
	}
	return choices
}

func (m *Mirror[T]) start(q Query) {
	if m.replicas[q] == nil {
		m.replicas[q] = newReplica(m, q)
	}
	m.replicas[q].used = true
}

func (m *Mirror[T]) hear() { m.lastHeard.Store(new(time.Now())) }

func (m *Mirror[T]) await(ctx context.Context, r *replica[T]) *Listing[T] {
	patience := cmp.Or(m.patience, time.Hour)
	for r.firstList.Err() == nil && ctx.Err() == nil && time.Since(*m.lastHeard.Load()) < patience {
		select {
		case <-r.firstList.Done():
		case <-ctx.Done():
		case <-time.After(pollSpacing):
		}
	}
	return r.listing()
}

// Forget makes the next Read ask again, except where it was forbidden.
func (m *Mirror[T]) Forget() {
	for _, r := range m.replicas {
		if !r.isForbidden() {
			m.drop(r)
		}
	}
}

func (m *Mirror[T]) drop(r *replica[T]) {
	r.stop()
	if r.listing().Answered {
		m.allowed[r.query] = true
	}
	delete(m.replicas, r.query)
}

// Follow keeps up to date the queries that were read since it was last called, and drops the others.
func (m *Mirror[T]) Follow() {
	for _, r := range m.replicas {
		if r.used {
			r.used = false
			r.follow()
		} else {
			m.drop(r)
		}
	}
}
