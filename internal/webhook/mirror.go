package webhook

import (
	"context"
	"fmt"
	"sync"

	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/kube"
)

// named is what is kept of one cluster-scoped object.
type named[T any] struct {
	name  string
	value T
}

// mirror holds the objects of one kind. While they cannot be read, it keeps the last that it saw.
type mirror[T any] struct {
	query   kube.Query
	parse   kube.Parser[named[T]]
	changed func()
	log     *zap.Logger

	mu      sync.RWMutex
	objects map[string]T // nil until they have been listed
	failure error
}

func newMirror[T any](query kube.Query, parse kube.Parser[named[T]], changed func(), log *zap.Logger) *mirror[T] {
	return &mirror[T]{query: query, parse: parse, changed: changed, log: log.With(zap.String("resource", query.Kind.Resource()))}
}

func (m *mirror[T]) follow(ctx context.Context, client *kube.Client) {
	kube.Follow(ctx, client, m.query, m.parse, m)
}

func (m *mirror[T]) Replace(objects []named[T]) {
	m.change(func() {
		m.objects, m.failure = make(map[string]T, len(objects)), nil
		for _, o := range objects {
			m.objects[o.name] = o.value
		}
	})
}

func (m *mirror[T]) Update(o named[T]) { m.change(func() { m.objects[o.name] = o.value }) }
func (m *mirror[T]) Delete(o named[T]) { m.change(func() { delete(m.objects, o.name) }) }

func (m *mirror[T]) change(edit func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	edit()
	m.changed()
}

func (m *mirror[T]) Fail(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.failure == nil {
		m.log.Warn("cannot read a kind; going by what is known of it", zap.Error(err))
	}
	m.failure = err
}

// ready does not wait for a kind that the webhook has no right to read.
func (m *mirror[T]) ready() error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.objects == nil && !apierrors.IsForbidden(m.failure) {
		return fmt.Errorf("%s have not been listed yet", m.query.Kind.Plural)
	}
	return nil
}

// current says why the objects may be out of date, or returns nil.
func (m *mirror[T]) current() error {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.failure
}

func (m *mirror[T]) get(name string) (value T, found bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	value, found = m.objects[name]
	return value, found
}

// all iterates over the objects by name.
func (m *mirror[T]) all(yield func(string, T) bool) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for name, value := range m.objects {
		if !yield(name, value) {
			return
		}
	}
}
