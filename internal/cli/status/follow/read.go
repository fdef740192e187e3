package follow

import (
	"context"
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Past this many objects of one kind in one namespace, one list is cheaper than a request for each.
const mostReadByName = 20

// reading is an object that has been read in full, and judged.
type reading struct {
	Record
	of            revision
	verdict       health.Verdict
	correlationID string
	scaledToZero  bool
}

// reader reads the members of a forest, each again only once it has changed.
type reader struct {
	Search

	mu     sync.Mutex
	judges map[kube.Kind]*health.Judge
	read   map[revision]reading
}

func newReader(s Search) *reader { return &reader{Search: s, judges: map[kube.Kind]*health.Judge{}} }

type revision struct{ uid, resourceVersion string }

func (e *entry) revision() revision { return revision{e.uid, e.resourceVersion} }

// readAll leaves out the objects that have been deleted since they were listed.
func (r *reader) readAll(ctx context.Context, wanted index) (map[revision]reading, error) {
	earlier := r.read
	r.read = map[revision]reading{}
	unread := map[kube.Query]map[string]*entry{}
	for _, e := range wanted {
		if known, ok := earlier[e.revision()]; ok {
			r.read[e.revision()] = known
			continue
		}
		query := kube.Query{Kind: *e.kind, Key: kube.Key{Namespace: e.Namespace}}
		if unread[query] == nil {
			unread[query] = map[string]*entry{}
		}
		unread[query][e.Name] = e
	}

	requests, ctx := errgroup.WithContext(ctx)
	requests.SetLimit(requestsAtOnce)
	judges := map[kube.Kind]func() (*health.Judge, error){}
	for query, byName := range unread {
		if judges[query.Kind] == nil {
			judges[query.Kind] = sync.OnceValues(func() (*health.Judge, error) { return r.judgeOf(ctx, query.Kind) })
		}
		for _, query := range narrow(query, byName) {
			judgeOfKind := judges[query.Kind]
			requests.Go(func() error {
				j, err := judgeOfKind()
				if err != nil {
					return err
				}
				return r.list(ctx, query, j, byName)
			})
		}
	}
	return r.read, requests.Wait()
}

// narrow asks by name with a list too, so that no more rights are needed than to find the object.
func narrow(query kube.Query, byName map[string]*entry) (queries []kube.Query) {
	if len(byName) > mostReadByName {
		return []kube.Query{query}
	}
	for query.Name = range byName {
		queries = append(queries, query)
	}
	return queries
}

func (r *reader) judgeOf(ctx context.Context, kind kube.Kind) (*health.Judge, error) {
	r.mu.Lock()
	j := r.judges[kind]
	r.mu.Unlock()
	if j != nil && j.Kind().Known { // A new CRD's schema takes a moment to be published.
		return j, nil
	}
	described, err := r.Client.Describe(ctx, kind)
	if err != nil {
		return nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.judges[kind] = health.New(r.Config, described)
	return r.judges[kind], nil
}

func (r *reader) list(ctx context.Context, query kube.Query, j *health.Judge, byName map[string]*entry) error {
	query.MetadataOnly = j.AllPlainData()
	parse := func(data []byte) (*reading, error) {
		o, err := j.Parse(data)
		e := byName[o.Name]
		if err != nil || e == nil || o.UID != "" && o.UID != e.uid {
			return nil, err
		}
		record, err := ParseRecord(data)
		return &reading{
			Record: record, of: e.revision(), verdict: j.Judge(o, health.Terms{}), correlationID: o.CorrelationID,
			scaledToZero: e.is(replicaSets) && wantsNoReplicas(data),
		}, err
	}
	keep := func(one *reading) {
		if one != nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.read[one.of] = *one
		}
	}
	if _, err := kube.List(ctx, r.Client, query, parse, keep); err != nil && !apierrors.IsNotFound(err) {
		return fmt.Errorf("reading %s: %w", query.Kind.Resource(), err)
	}
	return nil
}

func wantsNoReplicas(replicaSet []byte) (none bool) {
	r := jsonscan.NewReader(replicaSet)
	r.Member("spec", func() { r.Member("replicas", func() { none = r.Int() == 0 }) })
	return none
}
