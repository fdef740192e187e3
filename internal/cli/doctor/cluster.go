package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

var (
	policies = object.Kind{Group: admissionv1.GroupName, Version: "v1", Plural: "validatingadmissionpolicies"}
	bindings = object.Kind{Group: admissionv1.GroupName, Version: "v1", Plural: "validatingadmissionpolicybindings"}
)

// cluster is what is known before any object is read.
type cluster struct {
	crds       []object.CRD
	namespaces map[string]labels.Set
	webhooks   []foreignWebhook
	selectors  []selectors // each distinct one of the webhooks and the admission policies

	installed *kube.Installation // nil if genstamp is not
	// config is the configuration to examine. running is the webhook's, which differs under --config or --own-groups.
	config, running *config.Config
	scope           scope
	values          kube.ChartValues
	// groupsNamed is false until the user has said which groups are their own.
	groupsNamed bool
	// settingsErr says why the installed settings are not known. Values would then erase some.
	settingsErr error

	kubectlFlags []string // those by which the user named the cluster
	gaps         []gap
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
func readCluster(
	ctx context.Context, client *kube.Client, cfg factory.Configuration, own factory.OwnGroups,
) (*cluster, error) {
	c := &cluster{namespaces: map[string]labels.Set{}, values: kube.DefaultValues(), config: cfg.Config, running: cfg.Config}
	_, err := kube.List(ctx, client, kube.Query{Kind: object.CRDs}, object.ParseCRD, func(d object.CRD) { c.crds = append(c.crds, d) })
	if err != nil {
		return nil, fmt.Errorf("cannot list the CRDs: %w", err)
	}
	readAll(ctx, client, c, object.Namespaces, func(n metav1.PartialObjectMetadata) { c.namespaces[n.Name] = n.Labels })
	c.readAdmission(ctx, client)

	c.settingsErr = c.readInstallation(ctx, client, cfg.Source)
	if c.settingsErr != nil {
		c.gaps = append(c.gaps, readGap("genstamp's settings", c.settingsErr))
	}
	c.scope = newScope(c.values, c.installed)
	c.groupsNamed = own != nil || cfg.NamesOwnGroups()
	if own != nil || !c.groupsNamed && c.installed == nil { // The chart installs nothing without the value.
		c.config = cfg.WithOwnGroups(own)
	}
	return c, nil
}

func readAll[T any](ctx context.Context, client *kube.Client, c *cluster, kind object.Kind, each func(T)) {
	if _, err := kube.List(ctx, client, kube.Query{Kind: kind}, kube.Decode[T], each); err != nil {
		c.gaps = append(c.gaps, readGap(kind.Resource(), err))
	}
}

func (c *cluster) readAdmission(ctx context.Context, client *kube.Client) {
	distinct := map[string]bool{}
	note := func(s selectors) {
		text := s.namespaces.String() + ";" + s.objects.String()
		if !distinct[text] {
			distinct[text], c.selectors = true, append(c.selectors, s)
		}
	}
	for _, kind := range []object.Kind{kube.MutatingWebhooks, kube.ValidatingWebhooks} {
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

func (c *cluster) readInstallation(ctx context.Context, client *kube.Client, source factory.Source) (err error) {
	c.installed, err = client.Installation(ctx)
	if c.installed == nil {
		return err
	}
	if source == factory.FromFile {
		running, _ := client.InstalledConfig(ctx, c.installed) // The file can stand in for it.
		c.running = cmp.Or(running, c.config)
	}
	c.values, err = client.InstalledValues(ctx, c.installed) // They are in one ConfigMap with the configuration.
	return err
}

// hasStampWebhook reports whether the stamp webhook is installed.
func (c *cluster) hasStampWebhook() bool { return c.installed != nil && c.installed.Stamp != nil }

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
