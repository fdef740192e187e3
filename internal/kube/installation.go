package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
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

// Decode is the Parser for a type that encoding/json can fill.
func Decode[T any](data []byte) (object T, err error) {
	err = json.Unmarshal(data, &object)
	return object, err
}

// Installation is genstamp as a cluster runs it.
type Installation struct {
	// Key is that of its Service, and of its ConfigMap.
	object.Key
	// The configurations that hold StampWebhook and CRDWebhook. One of them may be nil.
	Stamp, CRDs *Webhooks
}

// Installation finds genstamp by its webhooks. It returns nil if the cluster has neither.
func (c *Client) Installation(ctx context.Context) (*Installation, error) {
	var found Installation
	note := func(configuration Webhooks) {
		for _, webhook := range configuration.Webhooks {
			switch webhook.Name {
			case StampWebhook:
				found.Stamp = &configuration
			case CRDWebhook:
				found.CRDs = &configuration
			default:
				continue
			}
			if service := webhook.ClientConfig.Service; service != nil {
				found.Key = object.Key{Namespace: service.Namespace, Name: service.Name}
			}
		}
	}
	for _, kind := range []object.Kind{MutatingWebhooks, ValidatingWebhooks} {
		if _, err := List(ctx, c, Query{Kind: kind}, Decode[Webhooks], note); err != nil {
			return nil, fmt.Errorf("listing %s: %w", kind.Plural, err)
		}
	}
	if found.Stamp == nil && found.CRDs == nil {
		return nil, nil
	}
	return &found, nil
}

const configFile = "config.yaml"

// InstalledConfig reads the configuration that the chart last installed. A newer chart's keys are no error.
func (c *Client) InstalledConfig(ctx context.Context, installed *Installation) (*config.Config, error) {
	files, err := c.installedFiles(ctx, installed)
	if err != nil {
		return nil, err
	}
	cfg, err := config.ParseLenient([]byte(files[configFile]))
	if err != nil {
		return nil, fmt.Errorf("reading ConfigMap %s: %w", installed.Key, err)
	}
	return cfg, nil
}

func (c *Client) installedFiles(ctx context.Context, installed *Installation) (map[string]string, error) {
	ref := object.Ref{Kind: object.Kind{Version: "v1", Plural: "configmaps"}, Key: installed.Key}
	configMap, err := Get(ctx, c, ref, Decode[corev1.ConfigMap])
	if err != nil {
		return nil, fmt.Errorf("reading ConfigMap %s: %w", installed.Key, err)
	}
	return configMap.Data, nil
}
