package survey

import (
	"cmp"
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube"
)

const (
	retryAfter = time.Second
	// A new CRD's schema is published a little after the kind is served.
	maxTriesForSchema = 5
	requestsAtOnce    = 8
)

// description is what came of looking a kind up. It has neither a judge nor an error if the kind is not served.
type description struct {
	judge   *health.Judge
	err     error
	tries   int
	retryAt time.Time // zero if there is no need
}

// discover returns the cluster's kinds as they were no longer ago than maxAge.
func (r *Reader) discover(ctx context.Context, maxAge time.Duration) (*kube.Discovery, error) {
	if r.discovery == nil {
		var err error
		r.discovery, err = r.client.Discover(ctx)
		r.discoveredAt = time.Now()
		return r.discovery, err
	}
	if time.Since(r.discoveredAt) >= maxAge {
		ctx, cancel := r.patiently(ctx)
		defer cancel()
		discovered, err := r.client.Discover(ctx) // If the API server is away, each query says so.
		r.discovery, r.discoveredAt, r.undiscovered = cmp.Or(discovered, r.discovery), time.Now(), err
	}
	return r.discovery, nil
}

// describe gives each node its kind in full and its judge, or says why not. It returns the description of each.
func (r *Reader) describe(ctx context.Context, nodes []*release.Node) []*description {
	descriptions, due := make([]*description, len(nodes)), map[object.Kind]*description{}
	for i, n := range nodes {
		kind := n.Ref.Kind
		if n.IsRoot() {
			kind = n.Target.Ref.Kind
		}
		d := r.kinds[kind]
		if d == nil {
			d = &description{retryAt: time.Now()}
			r.kinds[kind] = d
		}
		if descriptions[i] = d; n.Judge == nil && !d.retryAt.IsZero() && !d.retryAt.After(time.Now()) {
			due[kind] = d
		}
	}
	r.lookUp(ctx, due)
	for i, n := range nodes {
		if d := descriptions[i]; n.Judge == nil {
			n.Judge, n.Answered, n.Problem = d.judge, d.tries > 0 && d.err == nil, d.err
		}
		if n.Judge != nil {
			n.Ref = n.Ref.As(n.Judge.Kind())
		}
	}
	return descriptions
}

func (r *Reader) lookUp(ctx context.Context, due map[object.Kind]*description) {
	if len(due) == 0 {
		return
	}
	discovered, undiscovered := r.discover(ctx, retryAfter)
	var requests errgroup.Group
	requests.SetLimit(requestsAtOnce)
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
				r.take(d, kind, err)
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

func (r *Reader) take(d *description, kind object.Kind, err error) {
	*d = description{err: err, tries: d.tries + 1, retryAt: time.Now().Add(retryAfter)}
	switch {
	case errors.Is(err, kube.ErrNoKind):
		d.err = r.undiscovered
	case err == nil:
		d.judge = health.New(r.Config.ForKind(kind))
		if kind.Known || d.tries > maxTriesForSchema {
			d.retryAt = time.Time{}
		}
	}
}

// judgeOf takes a kind that has been described, or a built-in one.
func (r *Reader) judgeOf(kind object.Kind) *health.Judge {
	if r.judges[kind] == nil {
		r.judges[kind] = health.New(r.Config.ForKind(kind))
	}
	return r.judges[kind]
}
