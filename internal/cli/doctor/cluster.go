package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

var (
	namespaceKind = kube.Kind{Version: "v1", Plural: "namespaces"}
	clusterRoles  = kube.Kind{Group: rbacv1.GroupName, Version: "v1", Plural: "clusterroles"}
	policies      = kube.Kind{Group: admissionv1.GroupName, Version: "v1", Plural: "validatingadmissionpolicies"}
	bindings      = kube.Kind{Group: admissionv1.GroupName, Version: "v1", Plural: "validatingadmissionpolicybindings"}
)

// cluster is what is known before any object is read.
type cluster struct {
	definitions []kube.Definition
	namespaces  map[string]labels.Set
	webhooks    []foreignWebhook
	selectors   []selectors // each distinct one of the webhooks and the admission policies

	installed *kube.Installation // nil if genstamp is not
	// config is the user's configuration. running is the webhook's, which also has what the chart adds.
	config, running *config.Config
	scope           scope
	bypass          []string
	monitorGroups   []string // those of the installed monitor
	// cannotRegister is true if the installed webhook could not write its own rules.
	cannotRegister bool
	// unreadSettings says why the installed settings are not known. Values would then erase some.
	unreadSettings error

	gaps []gap
}

// foreignWebhook is another project's admission webhook.
type foreignWebhook struct {
	rules []stamp.ForeignWebhook
	selectors
	// conditional is true if the API server may pass over it for a write that its selectors take.
	conditional bool
}

func newForeignWebhook(webhook admissionv1.ValidatingWebhook) foreignWebhook {
	namesVersions := func(rule admissionv1.RuleWithOperations) bool { return !slices.Contains(rule.APIVersions, "*") }
	exact := ptr.Deref(webhook.MatchPolicy, "") == admissionv1.Exact && slices.ContainsFunc(webhook.Rules, namesVersions)
	return foreignWebhook{
		rules:       kube.Webhooks{Webhooks: []admissionv1.ValidatingWebhook{webhook}}.Foreign(),
		selectors:   newSelectors(webhook.NamespaceSelector, webhook.ObjectSelector),
		conditional: exact || len(webhook.MatchConditions) > 0,
	}
}

// readCluster fails only if the CRDs cannot be listed. Anything else that it cannot read is a gap.
func readCluster(ctx context.Context, client *kube.Client, given *config.Config) (*cluster, error) {
	c := &cluster{namespaces: map[string]labels.Set{}, scope: defaultScope(), bypass: catalogue.PlatformCRDs.Groups()}
	_, err := kube.List(ctx, client, kube.Query{Kind: kube.CRDs}, kube.ParseDefinition, func(d kube.Definition) { c.definitions = append(c.definitions, d) })
	if err != nil {
		return nil, fmt.Errorf("cannot list the CRDs: %w", err)
	}
	readAll(ctx, client, c, namespaceKind, func(n metav1.PartialObjectMetadata) { c.namespaces[n.Name] = n.Labels })
	c.readAdmission(ctx, client)

	if c.unreadSettings = c.readInstallation(ctx, client, given); c.unreadSettings != nil {
		c.gaps = append(c.gaps, readGap("genstamp's settings", c.unreadSettings))
	}
	switch {
	case given != nil:
		c.config = given
	case c.running != nil:
		c.config = withoutChartOverrides(*c.running)
	default:
		c.config = config.Default()
	}
	if c.installed == nil && c.config.CRDs.Level == config.Deny { // It is a file's default too, and most third-party CRDs would be denied.
		c.config.CRDs.Level = config.Warn
	}
	c.running = cmp.Or(c.running, c.config)
	return c, nil
}

func readAll[T any](ctx context.Context, client *kube.Client, c *cluster, kind kube.Kind, each func(T)) {
	if _, err := kube.List(ctx, client, kube.Query{Kind: kind}, kube.Decode[T], each); err != nil {
		c.gaps = append(c.gaps, readGap(kind.Resource(), err))
	}
}

func (c *cluster) readAdmission(ctx context.Context, client *kube.Client) {
	distinct := map[string]bool{}
	note := func(s selectors) {
		if text := s.namespaces.String() + ";" + s.objects.String(); !distinct[text] {
			distinct[text], c.selectors = true, append(c.selectors, s)
		}
	}
	for _, kind := range []kube.Kind{kube.MutatingWebhooks, kube.ValidatingWebhooks} {
		readAll(ctx, client, c, kind, func(configuration kube.Webhooks) {
			for _, webhook := range configuration.Webhooks {
				foreign := newForeignWebhook(webhook)
				c.webhooks = append(c.webhooks, foreign)
				note(foreign.selectors)
			}
		})
	}
	noteMatch := func(match *admissionv1.MatchResources) {
		if match != nil {
			note(newSelectors(match.NamespaceSelector, match.ObjectSelector))
		}
	}
	readAll(ctx, client, c, policies, func(p admissionv1.ValidatingAdmissionPolicy) { noteMatch(p.Spec.MatchConstraints) })
	readAll(ctx, client, c, bindings, func(b admissionv1.ValidatingAdmissionPolicyBinding) { noteMatch(b.Spec.MatchResources) })
}

func (c *cluster) readInstallation(ctx context.Context, client *kube.Client, given *config.Config) (err error) {
	if c.installed, err = client.Installation(ctx); c.installed == nil {
		return err
	}
	if c.installed.Stamp != nil {
		c.scope = installedScope(c.installed.Stamp)
	}
	var configErr error
	if c.running, configErr = client.InstalledConfig(ctx, c.installed); given != nil {
		configErr = nil
	}
	if c.installed.CRDs != nil {
		c.bypass = c.installed.Bypass()
	}
	return errors.Join(configErr, c.readWebhookRights(ctx, client), c.readMonitor(ctx, client))
}

// readWebhookRights tells the first release, and one with no rights, by its not watching CRDs.
func (c *cluster) readWebhookRights(ctx context.Context, client *kube.Client) error {
	rules, err := readRole(ctx, client, c.installed.Name)
	c.cannotRegister = !slices.ContainsFunc(rules, func(rule rbacv1.PolicyRule) bool { return slices.Contains(rule.Resources, kube.CRDs.Plural) })
	return err
}

// readRole returns the rules of a ClusterRole, or none if it does not exist.
func readRole(ctx context.Context, client *kube.Client, name string) ([]rbacv1.PolicyRule, error) {
	role, err := kube.Get(ctx, client, kube.Ref{Kind: clusterRoles, Key: kube.Key{Name: name}}, kube.Decode[rbacv1.ClusterRole])
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return role.Rules, err
}

// readMonitor takes the monitor's groups from its rights, which the chart makes from them.
func (c *cluster) readMonitor(ctx context.Context, client *kube.Client) error {
	rules, err := readRole(ctx, client, c.installed.Name+"-monitor")
	for _, rule := range rules {
		if slices.Contains(rule.Verbs, "watch") && !slices.Contains(rule.Resources, kube.CRDs.Plural) {
			c.monitorGroups = append(c.monitorGroups, rule.APIGroups...)
		}
	}
	return err
}

// firstChartOverrides are what the first release's chart appended to the user's overrides. The
// catalogue has taken their place, and would lose to them if they became the user's own.
var firstChartOverrides = []config.StampOverride{
	{Match: config.Match{"*.knative.dev", "*.tekton.dev"}, GenerationBump: new(false)},
	{Match: config.Match{"*.opentelemetry.io"}, Enabled: new(false)},
}

func withoutChartOverrides(cfg config.Config) *config.Config {
	overrides := cfg.Stamp.Overrides
	if own := len(overrides) - len(firstChartOverrides); own >= 0 && reflect.DeepEqual(overrides[own:], firstChartOverrides) {
		cfg.Stamp.Overrides = overrides[:own]
	}
	return &cfg
}

// stamping reports whether the stamp webhook is installed.
func (c *cluster) stamping() bool { return c.installed != nil && c.installed.Stamp != nil }

// namespaceLabels returns nil for a cluster-scoped object. Every namespace has its name as a label,
// so that much is known even if namespaces could not be listed.
func (c *cluster) namespaceLabels(name string) labels.Set {
	if known, found := c.namespaces[name]; found || name == "" {
		return known
	}
	return labels.Set{corev1.LabelMetadataName: name}
}

// splitNamespaces returns the namespaces that the stamp webhook takes and those that it does not, sorted.
func (c *cluster) splitNamespaces() (stamped, unstamped []string) {
	for name, set := range c.namespaces {
		if c.scope.namespaces.Matches(set) {
			stamped = append(stamped, name)
		} else {
			unstamped = append(unstamped, name)
		}
	}
	slices.Sort(stamped)
	slices.Sort(unstamped)
	return stamped, unstamped
}
