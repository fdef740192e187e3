package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
)

// The two kinds of webhook configuration.
var (
	MutatingWebhooks   = Kind{Group: admissionv1.GroupName, Version: "v1", Plural: "mutatingwebhookconfigurations"}
	ValidatingWebhooks = Kind{Group: admissionv1.GroupName, Version: "v1", Plural: "validatingwebhookconfigurations"}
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
	Key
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
				found.Key = Key{Namespace: service.Namespace, Name: service.Name}
			}
		}
	}
	for _, kind := range []Kind{MutatingWebhooks, ValidatingWebhooks} {
		if _, err := List(ctx, c, Query{Kind: kind}, Decode[Webhooks], note); err != nil {
			return nil, fmt.Errorf("listing %s: %w", kind.Plural, err)
		}
	}
	if found.Stamp == nil && found.CRDs == nil {
		return nil, nil
	}
	return &found, nil
}

// InstalledConfig reads the configuration that the chart last installed.
func (c *Client) InstalledConfig(ctx context.Context, installed *Installation) (cfg *config.Config, err error) {
	configMap, err := Get(ctx, c, Ref{Kind: Kind{Version: "v1", Plural: "configmaps"}, Key: installed.Key}, Decode[corev1.ConfigMap])
	if err == nil {
		cfg, err = config.Parse([]byte(configMap.Data["config.yaml"]))
	}
	if err != nil {
		return nil, fmt.Errorf("reading ConfigMap %s: %w", installed.Key, err)
	}
	return cfg, nil
}

var celString = regexp.MustCompile(`"([^"]+)"`)

// GroupsIn reads back the groups and *.suffixes from which the chart made a match condition.
func GroupsIn(webhook admissionv1.ValidatingWebhook, condition string) (groups []string) {
	for _, c := range webhook.MatchConditions {
		if c.Name != condition {
			continue
		}
		for _, match := range celString.FindAllStringSubmatch(c.Expression, -1) {
			if strings.HasPrefix(match[1], ".") {
				match[1] = "*" + match[1]
			}
			groups = append(groups, match[1])
		}
	}
	return groups
}

// Bypass returns the groups and *.suffixes whose CRDs never reach the webhook.
func (i *Installation) Bypass() []string {
	if i.CRDs == nil {
		return []string{"*"}
	}
	return GroupsIn(i.CRDs.Webhooks[0], "not-bypassed")
}
