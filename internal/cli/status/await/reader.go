package await

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/kube"
)

const (
	// A watch by name suits a role that lists resourceNames. Past this many, one watch takes the namespace.
	mostWatchesByName = 20
	mostGetsOfAKind   = 8
	retryAfter        = time.Second
	// A new CRD's schema is published a little after the kind is served.
	mostTriesForSchema = 5
)

// sighting is what a reader has learned about one target: a problem, or else the object or its absence.
type sighting struct {
	target  int
	judge   *health.Judge // nil if the kind is not served
	object  *snapshot
	problem error
}

// reader follows the targets of one kind, through any change of the versions that are served.
type reader struct {
	client    *kube.Client
	options   Options
	kind      kube.Kind
	targets   map[int]Target
	sightings chan<- sighting
}

func (r *reader) run(ctx context.Context) {
	for round := 0; ctx.Err() == nil; round++ {
		j, err := r.describe(ctx)
		if errors.Is(err, kube.ErrNoKind) {
			err = nil
		}
		wanted := map[kube.Key][]int{}
		for i, t := range r.targets {
			if j == nil || !t.needsReading(j, r.options.Goal) {
				r.send(ctx, sighting{target: i, judge: j, problem: err})
				continue
			}
			if !j.Kind().Namespaced {
				t.Ref.Namespace = ""
			}
			wanted[t.Ref.Key] = append(wanted[t.Ref.Key], i)
		}
		if round == 0 {
			for _, key := range r.get(ctx, j, wanted) { // Asking again would only fill the audit log.
				for _, i := range wanted[key] {
					delete(r.targets, i)
				}
				delete(wanted, key)
			}
		}
		if r.options.Timeout == 0 || j != nil && len(wanted) == 0 {
			return
		}
		if j != nil {
			r.follow(ctx, j, wanted, !j.Kind().Known && round < mostTriesForSchema)
		}
		select {
		case <-ctx.Done():
		case <-time.After(retryAfter):
		}
	}
}

func (r *reader) describe(ctx context.Context) (*health.Judge, error) {
	kind, err := r.client.Locate(ctx, r.kind)
	if err == nil {
		kind, err = r.client.Describe(ctx, kind)
	}
	if err != nil {
		return nil, err
	}
	return health.New(r.options.Config, kind), nil
}

func (r *reader) send(ctx context.Context, s sighting) {
	if ctx.Err() != nil { // Its problem would only be that the wait has ended.
		return
	}
	select {
	case r.sightings <- s:
	case <-ctx.Done():
	}
}

// get looks once. For objects that are done already, the right to get them is thus enough.
func (r *reader) get(ctx context.Context, j *health.Judge, wanted map[kube.Key][]int) (forbidden []kube.Key) {
	var gets sync.WaitGroup
	var mu sync.Mutex
	turns := semaphore.NewWeighted(mostGetsOfAKind)
	for key, targets := range wanted {
		if turns.Acquire(ctx, 1) != nil {
			break
		}
		gets.Go(func() {
			defer turns.Release(1)
			o, err := kube.Get(ctx, r.client, kube.Ref{Kind: j.Kind(), Key: key}, snapshotParser(j))
			if apierrors.IsNotFound(err) {
				err = nil
			} else if apierrors.IsForbidden(err) {
				mu.Lock()
				forbidden = append(forbidden, key)
				mu.Unlock()
			}
			for _, i := range targets {
				r.send(ctx, sighting{i, j, o, err})
			}
		})
	}
	gets.Wait()
	return forbidden
}

// follow returns once the kind must be looked up again.
func (r *reader) follow(ctx context.Context, j *health.Judge, wanted map[kube.Key][]int, briefly bool) {
	watching, stop := context.WithCancel(ctx)
	defer stop()
	if briefly {
		defer time.AfterFunc(retryAfter, stop).Stop()
	}
	byNamespace := map[string][]kube.Key{}
	for key := range wanted {
		byNamespace[key.Namespace] = append(byNamespace[key.Namespace], key)
	}
	var watches sync.WaitGroup
	start := func(query kube.Key, keys ...kube.Key) {
		w := &watch{keys: keys, unserved: stop, tell: func(key kube.Key, o *snapshot, problem error) {
			for _, i := range wanted[key] {
				r.send(ctx, sighting{i, j, o, problem})
			}
		}}
		watches.Go(func() { kube.Follow(watching, r.client, kube.Query{Kind: j.Kind(), Key: query}, snapshotParser(j), w) })
	}
	for namespace, keys := range byNamespace {
		if len(keys) > mostWatchesByName {
			start(kube.Key{Namespace: namespace}, keys...)
			continue
		}
		for _, key := range keys {
			start(key, key)
		}
	}
	watches.Wait()
}

// watch is the kube.Sink of one query.
type watch struct {
	keys     []kube.Key
	tell     func(kube.Key, *snapshot, error)
	unserved func()
}

func (w *watch) Replace(objects []*snapshot) {
	listed := make(map[kube.Key]*snapshot, len(objects))
	for _, o := range objects {
		listed[o.Key] = o
	}
	for _, key := range w.keys {
		w.tell(key, listed[key], nil)
	}
}

func (w *watch) Update(o *snapshot) { w.tell(o.Key, o, nil) }
func (w *watch) Delete(o *snapshot) { w.tell(o.Key, nil, nil) }

func (w *watch) Fail(err error) {
	for _, key := range w.keys {
		w.tell(key, nil, err)
	}
	if apierrors.IsNotFound(err) {
		w.unserved()
	}
}
