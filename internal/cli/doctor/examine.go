package doctor

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
)

// kindsAtOnce hides round trips and slow webhooks, and is still little load for an API server.
const kindsAtOnce = 8

// otherWorkloads are read for their pod templates alone.
var otherWorkloads = []object.Kind{
	{Group: object.WorkloadGroup, Version: "v1", Plural: "replicasets", Kind: "ReplicaSet", Namespaced: true},
	{Group: "batch", Version: "v1", Plural: "cronjobs", Kind: "CronJob", Namespaced: true},
	{Group: "batch", Version: "v1", Plural: "jobs", Kind: "Job", Namespaced: true},
}

var pods = object.Kind{Version: "v1", Plural: "pods", Kind: "Pod", Namespaced: true}

// examiner is one run of doctor.
type examiner struct {
	client       *kube.Client
	namespace    string // empty for the whole cluster
	samples      int
	kubectlFlags []string // those by which the user named the cluster
	progress     func(text string)
}

// kindEvidence is what was learned about one kind.
type kindEvidence struct {
	object.Kind
	inScope bool // its objects reach the stamp webhook
	listErr error
	objects []*summary
	tried   int
	dryRunResult
}

func (e *examiner) run(ctx context.Context, cfg factory.Configuration, own factory.OwnGroups) (*report, error) {
	e.progress("reading CRDs, policies and webhooks")
	c, err := readCluster(ctx, e.client, cfg, own)
	if err != nil {
		return nil, err
	}
	c.kubectlFlags = e.kubectlFlags
	if err := e.client.CheckNamespace(ctx, e.namespace); err != nil {
		return nil, err
	}
	if user := skippedUser(ctx, e.client, c); user != "" {
		return nil, fmt.Errorf("the webhook leaves the writes of %q alone, as stamp.skipUsers says, so dry runs would show nothing; pass --as with a user whose writes are stamped", user)
	}

	e.progress("calling the webhooks")
	var answers webhookAnswers
	var crdErr, stampErr error
	answers.CRDs, crdErr = askCRDWebhook(ctx, e.client, c)
	answers.Stamp, stampErr = askStampWebhook(ctx, e.client, c, e.namespace)

	kinds := e.kinds(c)
	viaWebhook := answers.Stamp == answered || answers.Stamp == unknown
	if err := e.examineAll(ctx, c, kinds, viaWebhook); err != nil {
		return nil, err
	}
	if answers.Stamp == unknown {
		answers.Stamp = answerFromDryRuns(kinds, c)
	}
	if crdErr != nil {
		c.gaps = append(c.gaps, tryGap(kube.CRDWebhook, crdErr))
	}
	if stampErr != nil && answers.Stamp == unknown {
		c.gaps = append(c.gaps, tryGap(kube.StampWebhook, stampErr))
	}
	return diagnose(c, kinds, answers), nil
}

// kinds leaves out the custom kinds that are never stamped. Reports and network state are among
// them, and are most of the objects of a large cluster.
func (e *examiner) kinds(c *cluster) (kinds []*kindEvidence) {
	for _, kind := range slices.Concat(object.Workloads, otherWorkloads) {
		kinds = append(kinds, &kindEvidence{Kind: kind, inScope: c.scope.takes(kind, true)})
	}
	kinds = append(kinds, &kindEvidence{Kind: pods})
	for _, d := range c.crds {
		if d.Served && c.scope.takes(d.Kind, d.MayHaveSpec()) && (d.Kind.Namespaced || e.namespace == "") {
			kinds = append(kinds, &kindEvidence{Kind: d.Kind, inScope: true})
		}
	}
	return kinds
}

func (e *examiner) examineAll(ctx context.Context, c *cluster, kinds []*kindEvidence, viaWebhook bool) error {
	var (
		workers errgroup.Group
		mu      sync.Mutex
		done    int
	)
	workers.SetLimit(kindsAtOnce)
	for _, k := range kinds {
		workers.Go(func() error {
			samples := e.list(ctx, c, k)
			runner := dryRunner{client: e.client, viaWebhook: viaWebhook, settings: c.config.StampSettingsOf(k.Resource())}
			if !viaWebhook { // An owned object can show only the bump.
				samples = slices.DeleteFunc(samples, func(o *summary) bool { return o.controlled })
			}
			runner.try(ctx, samples)
			if k.inScope {
				runner.findLocks(ctx, k.objects)
			}
			k.dryRunResult, k.tried = runner.dryRunResult, len(samples)

			mu.Lock()
			defer mu.Unlock()
			done++
			e.progress(fmt.Sprintf("%d of %d kinds", done, len(kinds)))
			return ctx.Err()
		})
	}
	return workers.Wait()
}

// list reads a kind's objects, and returns those to dry-run.
func (e *examiner) list(ctx context.Context, c *cluster, k *kindEvidence) []*summary {
	sampler := newSampler(e.samples, c.selectors)
	query := kube.Query{Kind: k.Kind, Key: object.Key{Namespace: e.namespace}}
	parse := summarize
	if k.Kind == pods {
		query.MetadataOnly, parse = true, summarizePod
	}
	_, k.listErr = kube.List(ctx, e.client, query, parse, func(o *summary) {
		if o == nil {
			return
		}
		o.Kind, o.namespaceLabels = k.Kind, c.namespaceLabels(o.Namespace)
		o.reachesWebhook = k.inScope && !o.terminating && c.scope.takes(k.Kind, o.hasSpec) && c.scope.match(o)
		k.objects = append(k.objects, o)
		if o.reachesWebhook {
			sampler.offer(o)
		}
	})
	return sampler.picked()
}
