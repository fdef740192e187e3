// Package survey reads a release from a cluster: the objects that are named, those of an ID, and what they own.
//
// No API server can select by annotation or by owner. So it lists the metadata of each kind, keeps a small entry for each
// object, and reads in full only those of the release. A caller that follows one asks again and again, and watches answer.
package survey

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

const (
	// Patience is how long a Reader that follows waits for an API server that says nothing.
	Patience   = 5 * time.Second
	retryAfter = time.Second
	// A new CRD's schema is published a little after the kind is served.
	maxTriesForSchema = 5
	describesAtOnce   = 8
)

// Options say how a Reader is used.
type Options struct {
	Config *config.Config
	// IDs returns those of an object's IDs that Index is to find it by. Nil finds none.
	IDs func(release.Record) []string
	// Follow says that Await will be called, so that no read need outlast Patience.
	Follow bool
	// Addresses says that the Ingresses and Services which appliers list are to be read too.
	Addresses bool
}

// Reader is for one goroutine. What it has begun to follow ends with the context of the call that began it.
type Reader struct {
	Options

	client  *kube.Client
	objects kube.Mirror[*release.Snapshot]
	entries kube.Mirror[*release.Entry]
	changed chan struct{}
	read    int // objects since the last Await

	discovery    *kube.Discovery
	discoveredAt time.Time
	kinds        map[object.Kind]*description // by the kind as it was asked for
	judges       map[object.Kind]*health.Judge
	classes      map[string]storageClass
}

// description is what came of looking a kind up. It has neither a judge nor an error if the kind is not served.
type description struct {
	judge   *health.Judge
	err     error
	tries   int
	retryAt time.Time // zero if there is no need
}

// NewReader returns a Reader that has read nothing yet.
func NewReader(client *kube.Client, options Options) *Reader {
	r := &Reader{Options: options, client: client, changed: make(chan struct{}, 1)}
	r.kinds, r.judges, r.classes = map[object.Kind]*description{}, map[object.Kind]*health.Judge{}, map[string]storageClass{}
	r.objects.Client, r.objects.Changed, r.objects.Parser = client, r.changed, r.snapshotParser
	r.entries.Client, r.entries.Changed, r.entries.Parser = client, r.changed, r.entryParser
	if options.Follow {
		r.objects.Patience, r.entries.Patience = Patience, Patience
	}
	return r
}

// Await follows what was read since it was last called. It returns once some of that has changed, or after a time.
func (r *Reader) Await(ctx context.Context, longest time.Duration) {
	r.objects.Follow()
	r.entries.Follow()
	// The pause makes one round of a burst of changes, and keeps the rounds of a large release from taking a whole CPU.
	pause := 20*time.Millisecond + time.Duration(r.read)*50*time.Microsecond
	r.read = 0
	select {
	case <-ctx.Done():
		return
	case <-time.After(longest):
	case <-r.changed:
	}
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
}

// Forget makes the next reads ask the API server. One kind's watch may lag behind another's, and a poll behind both.
func (r *Reader) Forget() {
	r.objects.Forget()
	r.entries.Forget()
	r.discoveredAt = time.Time{}
}

// Observe returns what is known of each object. One that needed turns down is not read; nil turns down none.
func (r *Reader) Observe(ctx context.Context, refs []object.Ref, needed func(i int, j *health.Judge) bool) []release.Observation {
	r.describe(ctx, refs)
	r.read += len(refs)
	observations := make([]release.Observation, len(refs))
	var queries []kube.Query
	var places []int
	for i, ref := range refs {
		d := r.kinds[ref.Kind]
		observations[i] = release.Observation{Judge: d.judge, Answered: d.tries > 0 && d.err == nil, Problem: d.err}
		if d.judge != nil && (needed == nil || needed(i, d.judge)) {
			queries = append(queries, queryFor(ref, d.judge))
			places = append(places, i)
		}
	}
	for n, listing := range r.objects.Read(ctx, queries) {
		o, key := &observations[places[n]], queries[n].Key
		o.Answered, o.Snapshot, o.Deleted, o.Problem = listing.Answered, listing.Objects[key], listing.Deleted[key], listing.Err
		if apierrors.IsNotFound(listing.Err) { // Its CRD is gone, or serves another version now.
			*o = release.Observation{Judge: o.Judge, Answered: true}
			d := r.kinds[refs[places[n]].Kind]
			d.retryAt = cmp.Or(d.retryAt, time.Now().Add(retryAfter))
		}
		if o.Snapshot != nil && r.bindsLate(ctx, o.Snapshot.UnusedClaimOf) {
			o.Snapshot = o.Snapshot.BindingLate()
		}
	}
	return observations
}

func queryFor(ref object.Ref, j *health.Judge) kube.Query {
	ref = ref.As(j.Kind())
	return kube.Query{Kind: ref.Kind, Key: ref.Key, MetadataOnly: j.AllPlainData() && !release.MayHaveAddress(ref.Kind)}
}

// Hurry names the roots that the next Await is for. In a release that is too large to watch whole, they come first.
func (r *Reader) Hurry(roots []*release.Root) {
	var queries []kube.Query
	for _, root := range roots {
		if root.Judge != nil {
			queries = append(queries, queryFor(root.Ref, root.Judge))
		}
	}
	r.objects.Hurry(queries)
}

// Polls reports whether some object is followed by polling.
func (r *Reader) Polls() bool { return r.objects.Polls() }

func (r *Reader) snapshotParser(kind object.Kind) kube.Parser[*release.Snapshot] {
	j, stamping := r.judges[kind], health.NewStamping(r.Config, kind)
	return func(data []byte) (*release.Snapshot, error) { return release.Parse(j, stamping, data) }
}

// discover returns the cluster's kinds as they were no longer ago than maxAge.
func (r *Reader) discover(ctx context.Context, maxAge time.Duration) (*kube.Discovery, error) {
	if r.discovery != nil && time.Since(r.discoveredAt) < maxAge {
		return r.discovery, nil
	}
	discovered, err := r.client.Discover(ctx)
	r.discovery, r.discoveredAt = cmp.Or(discovered, r.discovery), time.Now()
	if r.discovery != nil { // If the API server is away, each query says so.
		return r.discovery, nil
	}
	return nil, err
}

// describe finds a judge for each kind that lacks one, or may have changed.
func (r *Reader) describe(ctx context.Context, refs []object.Ref) {
	due := map[object.Kind]*description{}
	for _, ref := range refs {
		d := r.kinds[ref.Kind]
		if d == nil {
			d = &description{retryAt: time.Now()}
			r.kinds[ref.Kind] = d
		}
		if !d.retryAt.IsZero() && !d.retryAt.After(time.Now()) {
			due[ref.Kind] = d
		}
	}
	if len(due) == 0 {
		return
	}
	discovered, undiscovered := r.discover(ctx, retryAfter)
	var requests errgroup.Group
	requests.SetLimit(describesAtOnce)
	for kind, d := range due {
		requests.Go(func() error {
			err := undiscovered
			if !kind.IsCustom() { // An older version may lack the status, as autoscaling/v1 does.
				kind.Version = ""
			}
			if err == nil {
				kind, err = discovered.Find(kind)
			}
			if err == nil {
				kind, err = r.client.Describe(ctx, kind)
			}
			if ctx.Err() == nil {
				d.take(r.Config, kind, err)
			}
			return nil
		})
	}
	_ = requests.Wait() // Each description has its own error.
	for _, d := range due {
		if d.judge != nil {
			r.judges[d.judge.Kind()] = d.judge
		}
	}
}

func (d *description) take(cfg *config.Config, kind object.Kind, err error) {
	*d = description{err: err, tries: d.tries + 1, retryAt: time.Now().Add(retryAfter)}
	switch {
	case errors.Is(err, kube.ErrNoKind):
		d.err = nil
	case err == nil:
		d.judge = health.New(cfg, kind)
		if kind.Known || d.tries > maxTriesForSchema {
			d.retryAt = time.Time{}
		}
	}
}
