package trial

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/pkg/config"
)

// listTimeout bounds the wait for a kind that is of little account, and whose conversion webhook may be hanging.
const listTimeout = 10 * time.Second

// recorder keeps every write to the kinds that a controller may own.
type recorder struct {
	started time.Time
	lenient atomic.Bool // a watch that fails is expected to recover

	mu     sync.Mutex
	writes []*record.Write
}

func (r *recorder) now() time.Duration { return time.Since(r.started) }

// snapshot returns the writes so far. None of them changes afterwards.
func (r *recorder) snapshot() []*record.Write {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.writes)
}

type watch struct {
	kube.Query
	essential bool // the checks cannot do without it
}

// watches returns what to watch.
func watches(ctx context.Context, c *Cluster, sample object.Ref) ([]watch, error) {
	served, err := c.Client.Discover(ctx)
	if err != nil {
		return nil, err
	}
	namespace := sample.Namespace
	if c.Throwaway {
		namespace = ""
	}
	crowded := !c.Throwaway && namespace == ""
	all := []watch{{kube.Query{Kind: sample.Kind, Key: object.Key{Namespace: sample.Namespace}}, true}}
	for _, kind := range served.Listable() {
		query := kube.Query{Kind: kind, Key: object.Key{Namespace: namespace}}
		switch resource := kind.Resource(); {
		case resource == sample.Kind.Resource(), namespace != "" && !kind.Namespaced:
		case kind.IsWorkload(), resource == record.Jobs, resource == record.Services:
			all = append(all, watch{query, true})
		case c.Throwaway && (resource == record.Pods || resource == record.CronJobs):
			all = append(all, watch{query, true})
		case kind.Plural == "events" && !kind.IsCustom(), resource == "leases.coordination.k8s.io": // They are meant to be written often.
		case kind.IsCustom(), c.Throwaway, !crowded && slices.Contains([]string{record.Pods, "configmaps", "secrets"}, resource):
			query.MetadataOnly = !c.Throwaway || !kind.Namespaced && !kind.IsCustom()
			all = append(all, watch{query, false})
		}
	}
	return all, nil
}

// start returns once the kinds have been listed. It records until ctx ends, and calls abort if it loses sight of a kind that matters.
func (r *recorder) start(ctx context.Context, c *Cluster, cfg *config.Config, sample object.Ref, abort func(error)) error {
	all, err := watches(ctx, c, sample)
	if err != nil {
		return err
	}
	var listing sync.WaitGroup
	for _, query := range all {
		following, stop := context.WithCancel(ctx)
		listed := make(chan struct{})
		s := &sink{recorder: r, last: map[string]*record.Write{}, listed: sync.OnceFunc(func() { close(listed) }), hideOld: !c.Throwaway}
		s.fail = func(err error) {
			if query.essential && !r.lenient.Load() {
				abort(fmt.Errorf("watching %s: %w", query.Kind.Resource(), err))
			} else if apierrors.IsForbidden(err) {
				stop()
			}
		}
		judge := health.New(cfg.ForKind(query.Kind))
		go kube.Follow(following, c.Client, query.Query, func(data []byte) (record.Write, error) {
			return record.Read(judge, data)
		}, s)
		var limit <-chan time.Time
		if !query.essential {
			limit = time.After(listTimeout)
		}
		listing.Go(func() {
			select {
			case <-listed:
			case <-limit:
			case <-ctx.Done():
			}
		})
	}
	listing.Wait()
	return context.Cause(ctx)
}

// sink records one kind.
type sink struct {
	*recorder
	last   map[string]*record.Write // by UID
	listed func()
	fail   func(error)

	hideOld bool            // leave out what was there before the run
	hidden  map[string]bool // by UID; nil until the first list
}

func (s *sink) Replace(objects []record.Write) {
	defer s.listed()
	present := map[string]bool{}
	for _, w := range objects {
		present[w.UID] = true
	}
	if s.hideOld && s.hidden == nil {
		s.hidden = present
	}
	for _, w := range objects {
		if last := s.last[w.UID]; last == nil || last.Revision != w.Revision {
			s.Update(w)
		}
	}
	for uid, last := range s.last {
		if !present[uid] {
			s.Delete(*last)
		}
	}
}

func (s *sink) Update(w record.Write) {
	if s.hidden[w.UID] {
		return
	}
	w.Previous = s.last[w.UID]
	if w.Previous != nil && w.Spec == w.Previous.Spec { // A controller in a loop writes thousands of times. Keep the text once.
		w.Spec, w.Template = w.Previous.Spec, w.Previous.Template
	}
	s.last[w.UID] = &w
	s.mu.Lock()
	defer s.mu.Unlock()
	w.At = s.now()
	s.writes = append(s.writes, &w)
}

func (s *sink) Delete(w record.Write) {
	w.Deleted = true
	s.Update(w)
	delete(s.last, w.UID)
}

func (s *sink) Fail(err error) {
	s.fail(err)
	s.listed()
}
