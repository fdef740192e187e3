// Package survey reads a release from a cluster: the objects that are named, those of an ID, and what lies beneath them.
//
// No API server can select by annotation or by owner. So it lists the metadata of each kind, keeps a small entry for each
// object, and reads in full only those of the release. A caller that follows one asks again and again, and watches answer.
package survey

import (
	"cmp"
	"context"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/content"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

// Patience is how long a Reader that follows waits for an API server that says nothing.
const Patience = 5 * time.Second

// Options say how a Reader is used.
type Options struct {
	Config *config.Config
	Goal   release.Goal
	// IDs returns those of an object's IDs that Index is to find it by. Nil finds none.
	IDs func(release.Record) []string
	// Follow says that Await will be called, so that no read need outlast Patience.
	Follow bool
}

// Reader is for one goroutine.
type Reader struct {
	Options

	client  *kube.Client
	objects *kube.Mirror[*release.Snapshot]
	entries *kube.Mirror[*release.Entry]
	events  *kube.Mirror[workload.Event]
	changed chan struct{}
	read    int // objects since the last Await

	discovery    *kube.Discovery
	discoveredAt time.Time
	undiscovered error                        // why the last discovery failed, so that the one before stands
	kinds        map[object.Kind]*description // by the kind as it was asked for
	judges       map[object.Kind]*health.Judge
	classes      map[string]storageClass

	manifests   sync.Map // by object.Ref, for the parsers
	comparisons map[release.Locator]comparison
	definitions map[string]content.Definitions // by group and version
}

// NewReader returns a Reader that has read nothing yet. What it follows ends with ctx.
func NewReader(ctx context.Context, client *kube.Client, options Options) *Reader {
	r := &Reader{
		Options: options, client: client, changed: make(chan struct{}, 1),
		kinds: map[object.Kind]*description{}, judges: map[object.Kind]*health.Judge{}, classes: map[string]storageClass{},
		comparisons: map[release.Locator]comparison{}, definitions: map[string]content.Definitions{},
	}
	patience := time.Duration(0)
	if options.Follow {
		patience = Patience
	}
	eventParser := func(object.Kind) kube.Parser[workload.Event] { return workload.ParseEvent }
	r.objects = kube.NewMirror(ctx, client, r.snapshotParser, r.changed, patience)
	r.entries = kube.NewMirror(ctx, client, r.entryParser, r.changed, patience)
	r.events = kube.NewMirror(ctx, client, eventParser, r.changed, patience)
	return r
}

// Read returns all that the goal needs to know of the targets. What has not been answered when ctx ends is marked so.
func (r *Reader) Read(ctx context.Context, targets []release.Target) release.Forest {
	p := &pass{Reader: r, placed: release.Placed{}}
	roots := release.Roots(targets, r.Goal)
	r.describe(ctx, roots)
	r.learnManifests(roots)
	p.grow(ctx, roots)
	p.readLabelled(ctx, release.All(roots))
	inputs := p.readInputs(ctx, release.All(roots))
	withPods := append(inputs.Workloads(), roots...)
	p.readPods(ctx, release.All(withPods))
	p.readBackends(ctx, r.Goal.StrayServices(roots))
	all := release.All(withPods)
	p.readEvents(ctx, append(all, p.readRelated(ctx, all)...))
	r.compare(ctx, roots)
	return release.Forest{Roots: roots, Inputs: inputs, Gaps: p.gaps}
}

// Await follows what was read since it was last called. It returns once some of that has changed, or after a time.
func (r *Reader) Await(ctx context.Context, longest time.Duration) {
	r.objects.Follow()
	r.entries.Follow()
	r.events.Follow()
	// The pause makes one round of a burst of changes, and keeps the rounds of a large release from taking a whole CPU.
	pause := 20*time.Millisecond + time.Duration(r.read)*100*time.Microsecond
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

// Forget makes the next Read ask the API server. A watch may have stalled without a sign, and one may lag behind another.
func (r *Reader) Forget() {
	r.objects.Forget()
	r.entries.Forget()
	r.events.Forget()
}

// patiently bounds a request that no mirror makes.
func (r *Reader) patiently(ctx context.Context) (context.Context, context.CancelFunc) {
	if !r.Follow {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, Patience)
}

// pass is one Read.
type pass struct {
	*Reader

	placed release.Placed
	gaps   release.Gaps
}

// observe reads as much of each node as the goal needs.
func (p *pass) observe(ctx context.Context, nodes []*release.Node) {
	asked := p.describe(ctx, nodes)
	p.read += len(nodes)
	var queries []kube.Query
	var places []int
	for i, n := range nodes {
		if need := p.Goal.Needs(n); n.Judge != nil && need != release.Nothing {
			queries = append(queries, kube.Query{Kind: n.Ref.Kind, Key: n.Ref.Key, MetadataOnly: need == release.Metadata})
			places = append(places, i)
		}
	}
	for q, listing := range p.objects.Read(ctx, queries) {
		n, d := nodes[places[q]], asked[places[q]]
		if apierrors.IsNotFound(listing.Err) { // Its CRD is gone, or serves another version now.
			d.retryAt = cmp.Or(d.retryAt, time.Now().Add(retryAfter))
			continue
		}
		n.Answered, n.Problem = listing.Answered, listing.Err
		n.Snapshot, n.Deleted = listing.Objects[n.Ref.Key], listing.Deleted[n.Ref.Key]
		if apierrors.IsForbidden(n.Problem) {
			p.gaps = p.gaps.With(n.Ref.Kind, n.Problem)
		}
		n.BindsLate = n.Snapshot != nil && p.bindsLate(ctx, n.Snapshot.UnusedClaimOf)
	}
}

// problemOf returns why a listing cannot be relied on, or nil.
func problemOf[T kube.Keyed](listing *kube.Listing[T]) error {
	if listing.Err == nil && !listing.Answered {
		return release.ErrUnanswered
	}
	return listing.Err
}

func (r *Reader) snapshotParser(kind object.Kind) kube.Parser[*release.Snapshot] {
	j := r.judgeOf(kind)
	return func(data []byte) (*release.Snapshot, error) {
		s, err := release.Parse(j, data)
		if err != nil {
			return nil, err
		}
		if manifest, has := r.manifests.Load(object.Ref{Kind: kind, Key: s.Key}); has {
			return s.ComparedWith(kind, manifest.([]byte), data), nil
		}
		return s, nil
	}
}
