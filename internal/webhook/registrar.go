package webhook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.uber.org/zap"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/registration"
	"genstamp.io/genstamp/internal/kube"
)

const (
	rulesManager = "genstamp-rules"
	// serviceLag is how long a Service is given to take up a pod that has turned ready.
	serviceLag = time.Second
	// narrowingDelay is how long a group stays registered after its last CRD has gone. It spaces out
	// the rounds between this replica and one whose watch still shows that CRD.
	narrowingDelay = 5 * time.Second
)

// refusalBackoff spaces out the tries of a write that keeps failing, as one does that a platform forbids.
var refusalBackoff = wait.Backoff{Duration: 250 * time.Millisecond, Factor: 2, Steps: 7}

// ownConfiguration is one of genstamp's two webhook configurations.
type ownConfiguration = admissionv1.ValidatingWebhookConfiguration

// ownConfigurations is the watch on them, as certs.Provider has it.
type ownConfigurations interface {
	Configuration(resource string) (*ownConfiguration, error)
}

// changes has a value if anything changed since it was last read.
type changes chan struct{}

func newChanges() changes { return make(changes, 1) }

func (c changes) note() {
	select {
	case c <- struct{}{}:
	default:
	}
}

// registrar keeps the rules of genstamp's webhooks, where the configuration's annotation asks for that.
// It also gives each configuration an owner.
type registrar struct {
	view           *view
	own            ownConfigurations
	changed        changes // of a CRD, or of an own configuration
	log            *zap.Logger
	registered     *prometheus.GaugeVec
	narrowingDelay time.Duration

	probed       chan struct{} // closed when a readiness probe has passed
	notePassed   func()
	readySince   time.Time
	surplusSince map[object.Kind]time.Time // while the rules name a group that the watch does not show
	lastProblem  map[object.Kind]string
}

func newRegistrar(
	v *view, own ownConfigurations, changed changes, registry prometheus.Registerer, log *zap.Logger,
) *registrar {
	r := &registrar{
		view: v, own: own, changed: changed, log: log, narrowingDelay: narrowingDelay, probed: make(chan struct{}),
		surplusSince: map[object.Kind]time.Time{}, lastProblem: map[object.Kind]string{},
		registered: promauto.With(registry).NewGaugeVec(prometheus.GaugeOpts{
			Name: "genstamp_webhook_registered", Help: "0 while a webhook configuration lacks the rules that the replicas should write.",
		}, []string{"configuration"}),
	}
	r.notePassed = sync.OnceFunc(func() { close(r.probed) })
	return r
}

// run starts once the pod is ready, since a webhook that is registered before then could only fail.
func (r *registrar) run(ctx context.Context) {
	select {
	case <-ctx.Done():
		return
	case <-r.probed:
	}
	r.readySince = time.Now()
	for backoff := refusalBackoff; ; {
		roundBegan := time.Now()
		for _, kind := range []object.Kind{kube.MutatingWebhooks, kube.ValidatingWebhooks} {
			r.report(kind, r.tend(ctx, kind))
		}
		var again <-chan time.Time
		if len(r.lastProblem) == 0 {
			backoff = refusalBackoff
		}
		switch {
		case len(r.lastProblem) > 0:
			again = time.After(backoff.Step())
		case len(r.surplusSince) > 0 || roundBegan.Sub(r.readySince) <= serviceLag: // A change may be waiting out a delay.
			again = time.After(serviceLag / 4)
		}
		select {
		case <-ctx.Done():
			return
		case <-r.changed:
		case <-again:
		}
	}
}

// tend makes at most one write. The watch then brings the result, and with it the next round.
func (r *registrar) tend(ctx context.Context, kind object.Kind) error {
	stored, err := r.own.Configuration(kind.Plural)
	if err != nil {
		return err
	}
	wrote, ownerErr := giveOwner(ctx, r.view.client, kind, stored)
	if wrote || apierrors.IsConflict(ownerErr) {
		return nil
	}
	return cmp.Or(r.keepRules(ctx, kind, stored), ownerErr) // The rules matter more, so they do not wait for an owner.
}

func (r *registrar) keepRules(ctx context.Context, kind object.Kind, stored *ownConfiguration) error {
	if stored == nil || stored.Annotations[registration.Key] == "" {
		delete(r.surplusSince, kind)
		r.registered.DeleteLabelValues(kind.Plural)
		return nil
	}
	request, err := registration.Parse(stored.Annotations[registration.Key])
	if err != nil {
		return fmt.Errorf("reading the annotation %s: %w", registration.Key, err)
	}
	lacksRules := slices.ContainsFunc(stored.Webhooks, func(w admissionv1.ValidatingWebhook) bool { return len(w.Rules) == 0 })
	registered := 1.0
	if lacksRules && len(request.Expand(r.view.crdGroups())) > 0 {
		registered = 0
	}
	r.registered.WithLabelValues(kind.Plural).Set(registered)
	if err := r.view.crds.current(); err != nil {
		return err
	}

	groups, err := r.groupsToRegister(ctx, kind, request, stored)
	if err != nil {
		return err
	}
	patch := r.rulesPatch(stored, request.Expand(groups))
	if len(patch) == 0 {
		patch = withoutOwnership(stored)
	}
	if len(patch) == 0 {
		return nil
	}
	ref := object.Ref{Kind: kind, Key: object.Key{Name: stored.Name}}
	return r.view.client.PatchVersion(ctx, ref, stored.ResourceVersion, rulesManager, patch)
}

// groupsToRegister returns the groups of the installed CRDs. A replica's watch may lag behind the
// one that added a group, so a registered group stays until the API server itself says that it is gone.
func (r *registrar) groupsToRegister(ctx context.Context, kind object.Kind, request registration.Request, stored *ownConfiguration) ([]string, error) {
	watched := r.view.crdGroups()
	widened := slices.Clone(watched)
	for _, webhook := range stored.Webhooks {
		widened = append(widened, request.CRDGroupsIn(webhook.Rules)...)
	}
	since, waiting := r.surplusSince[kind]
	switch {
	case equality.Semantic.DeepEqual(request.Expand(widened), request.Expand(watched)):
		delete(r.surplusSince, kind)
	case !waiting:
		r.surplusSince[kind] = time.Now()
	case time.Since(since) > r.narrowingDelay:
		r.surplusSince[kind] = time.Now()
		return r.view.listCRDGroups(ctx)
	}
	return widened, nil
}

// rulesPatch sets the rules of each webhook that the API server can reach.
func (r *registrar) rulesPatch(stored *ownConfiguration, wanted registration.Rules) (patch []kube.Operation) {
	serviceCaughtUp := time.Since(r.readySince) > serviceLag
	for i, webhook := range stored.Webhooks {
		failsOpen := ptr.Deref(webhook.FailurePolicy, admissionv1.Fail) == admissionv1.Ignore
		reachable := len(webhook.ClientConfig.CABundle) > 0 && (failsOpen || serviceCaughtUp)
		if reachable && !equality.Semantic.DeepEqual(webhook.Rules, wanted) {
			patch = append(patch, kube.Add(fmt.Sprintf("/webhooks/%d/rules", i), wanted))
		}
	}
	return patch
}

// withoutOwnership takes the registrar out of managedFields. Helm 4's rollback to static rules would
// conflict with any manager that owned them.
func withoutOwnership(stored *ownConfiguration) []kube.Operation {
	others := slices.DeleteFunc(slices.Clone(stored.ManagedFields), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == rulesManager })
	if len(others) == 0 || len(others) == len(stored.ManagedFields) { // An empty list would be ignored.
		return nil
	}
	return []kube.Operation{kube.Add("/metadata/managedFields", others)}
}

// report logs a problem once. After a conflict, or a deletion, the watch brings the newer state.
func (r *registrar) report(kind object.Kind, err error) {
	switch {
	case err == nil:
		delete(r.lastProblem, kind)
	case !apierrors.IsConflict(err) && !apierrors.IsNotFound(err) && err.Error() != r.lastProblem[kind]:
		r.lastProblem[kind] = err.Error()
		r.log.Warn("cannot keep the webhooks' rules", zap.String("resource", kind.Resource()), zap.Error(err))
	}
}
