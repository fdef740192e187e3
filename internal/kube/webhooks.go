package kube

import (
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// The two kinds of webhook configuration.
var (
	MutatingWebhooks   = object.Kind{Group: admissionv1.GroupName, Version: "v1", Plural: "mutatingwebhookconfigurations"}
	ValidatingWebhooks = object.Kind{Group: admissionv1.GroupName, Version: "v1", Plural: "validatingwebhookconfigurations"}
)

// The names of genstamp's own webhooks.
const (
	StampWebhook = "stamp.genstamp.io"
	CRDWebhook   = "crds.genstamp.io"
)

// Webhooks is a webhook configuration of either kind. A mutating webhook has every field of a validating one.
type Webhooks struct {
	metav1.ObjectMeta `json:"metadata"`
	Webhooks          []admissionv1.ValidatingWebhook `json:"webhooks"`
}

// Named returns the webhook of that name, or the zero value.
func (c Webhooks) Named(name string) admissionv1.ValidatingWebhook {
	for _, webhook := range c.Webhooks {
		if webhook.Name == name {
			return webhook
		}
	}
	return admissionv1.ValidatingWebhook{}
}

// Foreign returns the webhooks that are not genstamp's own.
func (c Webhooks) Foreign() (foreign []stamp.ForeignWebhook) {
	for _, webhook := range c.Webhooks {
		if strings.HasSuffix(webhook.Name, ".genstamp.io") {
			continue
		}
		one := stamp.ForeignWebhook{Name: webhook.Name, Path: pathOf(webhook.ClientConfig)}
		for _, rule := range webhook.Rules {
			if slices.Contains(rule.Operations, admissionv1.Update) || slices.Contains(rule.Operations, admissionv1.OperationAll) {
				one.Updates = append(one.Updates, stamp.Rule{Groups: rule.APIGroups, Resources: rule.Resources})
			}
		}
		foreign = append(foreign, one)
	}
	return foreign
}

func pathOf(client admissionv1.WebhookClientConfig) string {
	if client.Service != nil {
		return ptr.Deref(client.Service.Path, "")
	}
	address, err := url.Parse(ptr.Deref(client.URL, ""))
	if err != nil {
		return ""
	}
	return address.Path
}
