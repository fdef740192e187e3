package kube

import (
	"context"
	"maps"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"genstamp.io/genstamp/internal/core/object"
)

// replica holds the objects of one of a Mirror's queries.
type replica[T Keyed] struct {
	mirror *Mirror[T]
	query  Query
	parse  Parser[T]

	firstList    context.Context // ends once that has been answered, or has failed
	follow, stop func()
	used         bool
	mayOnlyGet   bool

	mu     sync.Mutex
	state  Listing[T]
	frozen *Listing[T] // a copy of state, or nil if that has changed
}

// newReplica lists at once. The context of the first Read is the replica's for life.
func newReplica[T Keyed](ctx context.Context, m *Mirror[T], q Query) *replica[T] {
	r := &replica[T]{mirror: m, query: q, parse: m.Parser(q.Kind)}
	ctx, r.stop = context.WithCancel(ctx)
	firstList, listed := context.WithCancel(ctx)
	idle, follow := context.WithCancel(ctx)
	r.firstList, r.follow = firstList, follow
	m.hear()
	go func() {
		err := r.list(ctx)
		m.hear()
		listed()
		<-idle.Done()
		if !apierrors.IsForbidden(err) { // Asking again would only fill the audit log.
			r.watch(ctx)
			r.poll(ctx)
		}
	}()
	return r
}

// takeTurn waits until a request may be sent. Its result ends the turn.
func (r *replica[T]) takeTurn() func() {
	r.mirror.requests <- struct{}{}
	return sync.OnceFunc(func() { <-r.mirror.requests })
}

func (r *replica[T]) list(ctx context.Context) (err error) {
	defer r.takeTurn()()
	var objects []T
	if !r.mayOnlyGet {
		_, err = List(ctx, r.mirror.Client, r.query, r.parse, func(o T) {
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
	return err
}

func (r *replica[T]) get(ctx context.Context) ([]T, error) {
	o, err := Get(ctx, r.mirror.Client, object.Ref{Kind: r.query.Kind, Key: r.query.Key}, r.parse)
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return []T{o}, err
}

// watch returns when ctx ends, or if the query cannot be watched.
func (r *replica[T]) watch(ctx context.Context) {
	select {
	case r.mirror.watches <- struct{}{}:
		defer func() { <-r.mirror.watches }()
	default:
		return
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	endTurn := r.takeTurn()
	defer endTurn()
	Follow(ctx, r.mirror.Client, r.query, r.parse, watcher[T]{r, endTurn, stop})
}

func (r *replica[T]) poll(ctx context.Context) {
	r.mirror.polled.Add(1)
	defer r.mirror.polled.Add(-1)
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait.Jitter(max(pollInterval, time.Duration(r.mirror.polled.Load())*pollSpacing), 0.5)):
		}
		if apierrors.IsForbidden(r.list(ctx)) {
			return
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

func (r *replica[T]) Fail(err error) { r.edit(func(l *Listing[T]) { l.Err = err }) }

// edit changes a copy of the maps if a listing shares them.
func (r *replica[T]) edit(change func(*Listing[T])) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.frozen != nil || r.state.Deleted == nil {
		r.frozen, r.state.Objects, r.state.Deleted = nil, maps.Clone(r.state.Objects), map[object.Key]T{}
	}
	change(&r.state)
	select {
	case r.mirror.Changed <- struct{}{}:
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
