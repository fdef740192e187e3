package kube

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
)

const (
	// requestsAtOnce hides round trips and a kind that hangs, and is still little load for an API server.
	requestsAtOnce = 8
	// Past this many names in a namespace, or namespaces, one list is cheaper than a request for each.
	maxNarrowQueries = 8
	// Past this many watches, queries are polled.
	maxWatches = 128
	// A query is polled every pollInterval, or less often if that would make more than one request every pollSpacing.
	// Those that are awaited are spaced apart from the others.
	pollInterval, pollSpacing = time.Second, 100 * time.Millisecond
)

// Keyed is whatever embeds an object.Key.
type Keyed interface{ ObjectKey() object.Key }

// Listing is what a query has found. It does not change.
type Listing[T Keyed] struct {
	Answered bool // Objects were listed at some time
	Objects  map[object.Key]T
	Deleted  map[object.Key]T // since the listing before, as they were last
	Err      error            // why Objects may be out of date
}

// Mirror answers queries again and again at little cost. A new one is listed, and from the next Follow it is kept up to date.
// Its methods are for one goroutine.
type Mirror[T Keyed] struct {
	Client *Client
	Parser func(object.Kind) Parser[T]
	// Changed is sent to whenever a listing changes, if it has room.
	Changed chan<- struct{}
	// Patience ends a Read when nothing has been heard for so long. Zero is for ever.
	Patience time.Duration

	replicas          map[Query]*replica[T]
	requests, watches chan struct{}
	lastHeard         atomic.Pointer[time.Time]
}

// Read returns, for each query, a listing that holds what it selects, and perhaps more. It returns early if ctx ends.
func (m *Mirror[T]) Read(ctx context.Context, queries []Query) []*Listing[T] {
	if m.replicas == nil {
		m.replicas, m.requests, m.watches = map[Query]*replica[T]{}, make(chan struct{}, requestsAtOnce), make(chan struct{}, maxWatches)
	}
	listings, choices := make([]*Listing[T], len(queries)), widen(queries)
	for unanswered := true; unanswered; {
		unanswered = false
		for _, choice := range choices {
			if len(choice) > 0 {
				m.start(ctx, choice[0])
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

func wholeNamespace(q Query) Query { q.Name = ""; return q }
func wholeCluster(q Query) Query   { q.Key = object.Key{}; return q }

// widen returns the ways to answer each query, the cheapest first. The last is the query itself, which needs the fewest rights.
func widen(queries []Query) [][]Query {
	names, namespaces := map[Query]int{}, map[Query]int{}
	for _, q := range queries {
		names[wholeNamespace(q)]++
	}
	for q := range names {
		namespaces[wholeCluster(q)]++
	}
	choices := make([][]Query, len(queries))
	for i, q := range queries {
		// Nobody's Secrets are read unasked, and a cluster's Pods are too many.
		isSecret, isPod := q.Kind.Resource() == "secrets", q.Kind.Resource() == "pods" && !q.MetadataOnly
		clusterIsCheaper := namespaces[wholeCluster(q)] > maxNarrowQueries || names[wholeCluster(q)] > 0
		if q.Namespace != "" && clusterIsCheaper && !isSecret && !isPod {
			choices[i] = append(choices[i], wholeCluster(q))
		}
		if q.Name != "" && names[wholeNamespace(q)] > maxNarrowQueries && !isSecret {
			choices[i] = append(choices[i], wholeNamespace(q))
		}
		choices[i] = append(choices[i], q)
	}
	return choices
}

func (m *Mirror[T]) start(ctx context.Context, q Query) {
	if m.replicas[q] == nil {
		m.replicas[q] = newReplica(ctx, m, q)
	}
	m.replicas[q].used = true
}

func (m *Mirror[T]) hear() { m.lastHeard.Store(new(time.Now())) }

func (m *Mirror[T]) await(ctx context.Context, r *replica[T]) *Listing[T] {
	patience := cmp.Or(m.Patience, time.Hour)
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
	maps.DeleteFunc(m.replicas, func(_ Query, r *replica[T]) bool {
		r.stop()
		return !r.isForbidden()
	})
}

// Hurry names the queries whose changes are awaited. The next Follow watches them first, or else polls them sooner.
func (m *Mirror[T]) Hurry(queries []Query) {
	for _, q := range queries {
		for _, covering := range []Query{q, wholeNamespace(q), wholeCluster(q)} {
			if r := m.replicas[covering]; r != nil {
				r.awaited = true
			}
		}
	}
}

// Follow keeps up to date the queries that were read since it was last called, and drops the others.
func (m *Mirror[T]) Follow() {
	var awaited, others []*replica[T]
	for q, r := range m.replicas {
		switch {
		case !r.used:
			r.stop()
			delete(m.replicas, q)
		case r.awaited, q.Kind.IsWorkload() && q.MetadataOnly:
			awaited = append(awaited, r)
		default:
			others = append(others, r)
		}
		r.used, r.awaited = false, false
	}
	for _, group := range [][]*replica[T]{awaited, others} {
		var polled []*replica[T]
		for _, r := range group {
			r.follow()
			if r.polls.Load() {
				polled = append(polled, r)
			}
		}
		for _, r := range polled {
			r.interval.Store(int64(max(pollInterval, time.Duration(len(polled))*pollSpacing)))
		}
	}
}

// Polls reports whether some listing is kept up to date by polling, and so may be some time behind.
func (m *Mirror[T]) Polls() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.replicas)), func(r *replica[T]) bool { return r.polls.Load() })
}
