package kube

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
)

// replica holds the objects of one of a Mirror's queries.
type replica[T Keyed] struct {
	mirror *Mirror[T]
	query  Query
	parse  Parser[T]

	life      context.Context
	stop      func()
	firstList context.Context // ends once that has been answered, or has failed

	used, followed bool // these are the Mirror's
	wasAllowed     bool // before this replica began
	mayOnlyGet     bool

	mu     sync.Mutex
	state  Listing[T]
	frozen *Listing[T] // a copy of state, or nil if that has changed
}

// newReplica lists at once.
func newReplica[T Keyed](m *Mirror[T], q Query) *replica[T] {
	r := &replica[T]{mirror: m, query: q, parse: m.parser(q.Kind), wasAllowed: m.allowed[q]}
	r.life, r.stop = context.WithCancel(m.life)
	firstList, listed := context.WithCancel(context.Background())
	r.firstList = firstList
	m.hear()
	go func() {
		defer listed()
		r.list(r.life)
		m.hear()
	}()
	return r
}

// follow begins to watch if there is room for another watch, and otherwise to poll.
func (r *replica[T]) follow() {
	if r.followed || r.isForbidden() {
		return
	}
	r.followed = true
	watches := false
	select {
	case r.mirror.watches <- struct{}{}:
		watches = true
	default:
	}
	go func() {
		<-r.firstList.Done()
		if watches {
			r.watch(r.life)
			<-r.mirror.watches
		}
		r.poll(r.life)
	}()
}

// isForbidden reports a query that is not sent again, as that would only fill the audit log.
func (r *replica[T]) isForbidden() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return apierrors.IsForbidden(r.state.Err)
}

// takeTurn waits until a request may be sent. Its result ends the turn.
func (r *replica[T]) takeTurn() func() {
	r.mirror.requests <- struct{}{}
	return sync.OnceFunc(func() { <-r.mirror.requests })
}

func (r *replica[T]) list(ctx context.Context) {
	defer r.takeTurn()()
	var objects []T
	var err error
	if !r.mayOnlyGet {
		_, err = List(ctx, r.mirror.client, r.query, r.parse, func(o T) {
			objects = append(objects, o)
			if r.firstList.Err() == nil {
				r.mirror.hear()
			}
		})
	}
	refused := err != nil && !IsTemporary(err) && !apierrors.IsNotFound(err)
	if r.query.Name != "" && (refused || r.mayOnlyGet) {
		r.mayOnlyGet = true
		objects, err = r.get(ctx)
	}
	switch {
	case ctx.Err() != nil: // Its problem would only be that the caller has left.
	case err != nil:
		r.Fail(err)
	default:
		r.Replace(objects)
	}
}

func (r *replica[T]) get(ctx context.Context) ([]T, error) {
	o, err := Get(ctx, r.mirror.client, object.Ref{Kind: r.query.Kind, Key: r.query.Key}, r.parse)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return []T{o}, err
}

// watch returns when ctx ends, or if the query cannot be watched.
func (r *replica[T]) watch(ctx context.Context) {
	if r.mayOnlyGet || r.isForbidden() {
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	endTurn := r.takeTurn()
	defer endTurn()
	Follow(ctx, r.mirror.client, r.query, r.parse, watcher[T]{r, endTurn, stop})
}

func (r *replica[T]) poll(ctx context.Context) {
	r.mirror.polled.Add(1)
	defer r.mirror.polled.Add(-1)
	stretch := 1 + rand.Float64()/2 // It keeps the polls apart.
	for !r.isForbidden() {
		interval := max(pollInterval, time.Duration(r.mirror.polled.Load())*pollSpacing)
		select {
		case <-ctx.Done():
			return
		case <-time.After(time.Duration(stretch * float64(interval))):
			r.list(ctx)
		}
	}
}

// watcher is the Sink of a replica's watch.
type watcher[T Keyed] struct {
	*replica[T]
	endTurn, giveUp func()
}

func (w watcher[T]) Replace(objects []T) {
	w.endTurn()
	w.replica.Replace(objects)
}

func (w watcher[T]) Fail(err error) {
	w.endTurn()
	if IsTemporary(err) {
		w.replica.Fail(err)
	} else {
		w.giveUp()
	}
}

func (r *replica[T]) Replace(objects []T) {
	r.edit(func(l *Listing[T]) {
		l.Answered, l.Objects, l.Err = true, make(map[object.Key]T, len(objects)), nil
		for _, o := range objects {
			l.Objects[o.ObjectKey()] = o
		}
	})
}

func (r *replica[T]) Update(o T) { r.edit(func(l *Listing[T]) { l.Objects[o.ObjectKey()] = o }) }

func (r *replica[T]) Delete(o T) {
	r.edit(func(l *Listing[T]) {
		delete(l.Objects, o.ObjectKey())
		l.Deleted[o.ObjectKey()] = o
	})
}

// Fail keeps a right that was taken away from passing for one that was never there, which callers may do without.
func (r *replica[T]) Fail(err error) {
	r.edit(func(l *Listing[T]) {
		if l.Err = err; apierrors.IsForbidden(err) && (l.Answered || r.wasAllowed) {
			l.Err = errors.New("access was lost: " + err.Error())
		}
	})
}

// edit changes a copy of the maps if a listing shares them.
func (r *replica[T]) edit(change func(*Listing[T])) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.frozen != nil || r.state.Deleted == nil {
		r.frozen, r.state.Objects, r.state.Deleted = nil, maps.Clone(r.state.Objects), map[object.Key]T{}
	}
	change(&r.state)
	select {
	case r.mirror.changed <- struct{}{}:
	default:
	}
}

func (r *replica[T]) listing() *Listing[T] {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.frozen == nil {
		r.frozen = new(r.state)
	}
	return r.frozen
}
