package audit

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
)

// listsAtOnce hides round trips and a kind that hangs, and is still little load for an API server.
const listsAtOnce = 4

// Progress is how far an audit has come.
type Progress struct{ KindsDone, Kinds, Objects int }

// Run audits the named kinds or, if there are none, the custom resources and the workloads. It calls progress after
// each kind. A kind that cannot be listed is part of the report; the error is for a cluster that cannot be asked.
func Run(ctx context.Context, client *kube.Client, named []object.Kind, options Options, progress func(Progress)) (*Report, error) {
	report := &Report{Options: options}
	kinds, err := chooseKinds(ctx, client, named, options.Namespace)
	_, unreachable := errors.AsType[*url.Error](err)
	if unreachable || apierrors.IsUnauthorized(err) {
		return nil, err
	}
	if err := client.CheckNamespace(ctx, options.Namespace); err != nil {
		return nil, err
	}
	if err != nil {
		report.Kinds = append(report.Kinds, &KindReport{Kind: object.CRDs, Err: err})
	}

	var (
		lists errgroup.Group
		mu    sync.Mutex
		sofar = Progress{Kinds: len(kinds)}
	)
	progress(sofar)
	lists.SetLimit(listsAtOnce)
	for _, kind := range kinds {
		lists.Go(func() error {
			k := auditKind(ctx, client, kind, options)

			mu.Lock()
			defer mu.Unlock()
			report.Kinds = append(report.Kinds, k)
			sofar.KindsDone++
			for _, count := range k.Counts {
				sofar.Objects += count
			}
			progress(sofar)
			return ctx.Err()
		})
	}
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	report.sort()
	return report, nil
}

func chooseKinds(ctx context.Context, client *kube.Client, named []object.Kind, namespace string) (kinds []object.Kind, err error) {
	if len(named) > 0 {
		return atStorageVersions(ctx, client, named), nil
	}
	kinds, err = client.CustomKinds(ctx)
	if apierrors.IsForbidden(err) {
		var discovered *kube.Discovery
		discovered, err = client.Discover(ctx)
		if err == nil { // A silent group is an aggregated API, and so has no CRD.
			kinds = slices.DeleteFunc(discovered.Listable(), func(k object.Kind) bool { return !k.IsCustom() })
		}
	}
	return slices.DeleteFunc(append(kinds, object.Workloads...), func(k object.Kind) bool { return namespace != "" && !k.Namespaced }), err
}

// atStorageVersions has each kind read as a full audit reads it, if its CRD can be had.
func atStorageVersions(ctx context.Context, client *kube.Client, named []object.Kind) []object.Kind {
	kinds := slices.Clone(named)
	for i, kind := range kinds {
		crd, err := client.CRDOf(ctx, kind)
		if err == nil && crd.Served {
			kinds[i] = crd.Kind
		}
	}
	return kinds
}

func auditKind(ctx context.Context, client *kube.Client, kind object.Kind, options Options) *KindReport {
	// Most kinds have no objects, or are forbidden, and need no schema.
	judgeOf := sync.OnceValue(func() *health.Judge {
		described := kind
		if !kind.Known && kind.IsCustom() {
			described.Schema = client.PublishedSchema(ctx, kind)
		}
		return health.New(options.Config.ForKind(described))
	})
	query := kube.Query{Kind: kind, Selector: options.Selector}
	if kind.Namespaced {
		query.Namespace = options.Namespace
	}
	k := newKindReport(kind, options, time.Now())
	parse := func(data []byte) (object.Object, error) { return judgeOf().Parse(data) }
	_, k.Err = kube.List(ctx, client, query, parse, func(o object.Object) { k.add(judgeOf(), o, time.Now()) })
	return k
}
