package certs

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/tools/cache"
)

// retry is the pause before a broken watch is tried again. An informer's grows to a minute, and
// differs between replicas: after an outage, one could retire a CA before the other had heard of its
// successor. So this one does not grow, which a few requests for single objects can afford.
var retry = wait.Backoff{Duration: time.Second, Jitter: 0.5}

// minOverlap lets a replica catch up once the API server is back. That can take a pause to
// reconnect, another to list anew, and more while the server warms up.
const minOverlap = 10 * time.Second

var errNotSynced = errors.New("waiting for the API server")

// watches follows single objects by name, which is all that genstamp's RBAC allows.
type watches struct {
	attempts []func(context.Context) // each runs one object's watch until it breaks
	changed  chan struct{}
	observer func() // may be nil
}

func newWatches() *watches { return &watches{changed: make(chan struct{}, 1)} }

func (w *watches) start(ctx context.Context) {
	for _, attempt := range w.attempts {
		go wait.JitterUntilWithContext(ctx, attempt, retry.Duration, retry.Jitter, true)
	}
}

func (w *watches) notify() {
	if w.observer != nil {
		w.observer()
	}
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// watched is the last known state of one object.
type watched[T runtime.Object] struct{ last atomic.Pointer[lookup[T]] }

// lookup is an object, or why it could not be read.
type lookup[T runtime.Object] struct {
	object T
	err    error
}

func watch[T runtime.Object](w *watches, client cache.Getter, resource, namespace, name string, example T) *watched[T] {
	source := cache.NewListWatchFromClient(client, resource, namespace, fields.OneTermEqualSelector("metadata.name", name))
	return follow(w, source, resource+" "+name, example)
}

func follow[T runtime.Object](w *watches, source cache.ListerWatcher, what string, example T) *watched[T] {
	one := &watched[T]{}
	one.last.Store(&lookup[T]{err: errNotSynced})
	store := cache.NewUndeltaStore(func(objects []any) {
		var seen lookup[T]
		if len(objects) > 0 {
			seen.object = objects[0].(T)
		}
		one.last.Store(&seen)
		w.notify()
	}, cache.MetaNamespaceKeyFunc)
	reflector := cache.NewReflectorWithOptions(source, example, store, cache.ReflectorOptions{Name: what, Backoff: &retry})
	w.attempts = append(w.attempts, func(ctx context.Context) {
		if err := reflector.ListAndWatchWithContext(ctx); err != nil {
			one.last.Store(&lookup[T]{err: fmt.Errorf("watching %s: %w", what, err)})
		}
	})
	return one
}

// get returns the object, which must not be changed, or nil if there is none. While the API server
// refuses the watch, it returns why.
func (w *watched[T]) get() (T, error) {
	last := w.last.Load()
	return last.object, last.err
}
