package doctor

import (
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/glob"
)

// selectors narrow a webhook or a policy to some objects.
type selectors struct{ namespaces, objects labels.Selector }

func newSelectors(namespaces, objects *metav1.LabelSelector) selectors {
	return selectors{newSelector(namespaces), newSelector(objects)}
}

func newSelector(spec *metav1.LabelSelector) labels.Selector {
	selector, err := metav1.LabelSelectorAsSelector(spec)
	if spec == nil || err != nil {
		return labels.Everything()
	}
	return selector
}

// match follows admission, where no namespace selector excludes a cluster-scoped object.
func (s selectors) match(o *summary) bool {
	return (o.Namespace == "" || s.namespaces.Matches(o.namespaceLabels)) && s.objects.Matches(o.labels)
}

// scope says which objects reach the stamp webhook.
type scope struct {
	rules         []admissionv1.Rule
	skippedGroups []string
	selectors
}

// newScope takes the selectors of the chart's default values unless the stamp webhook is installed.
func newScope(values kube.ChartValues, installed *kube.Installation) scope {
	webhook := admissionv1.ValidatingWebhook{NamespaceSelector: &metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{{
		Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: []string{metav1.NamespaceSystem, corev1.NamespaceNodeLease},
	}}}}
	if installed != nil && installed.Stamp != nil {
		webhook = installed.Stamp.Named(kube.StampWebhook)
	}
	return scope{values.StampRules, values.SkipGroups, newSelectors(webhook.NamespaceSelector, webhook.ObjectSelector)}
}

// takes reports whether a kind's objects reach the webhook, if the selectors let them. A rule for
// every group takes only custom resources that have a spec.
func (s scope) takes(kind object.Kind, hasSpec bool) bool {
	return !glob.Any(s.skippedGroups, kind.Group) && slices.ContainsFunc(s.rules, func(rule admissionv1.Rule) bool {
		byWildcard := slices.Contains(rule.APIGroups, "*") && kind.IsCustom() && hasSpec
		return glob.Any(rule.Resources, kind.Plural) && (byWildcard || slices.Contains(rule.APIGroups, kind.Group))
	})
}
