package kube

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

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

// ErrUnpublished means that the webhooks are not the chart's, so nothing in the cluster says how they are set.
var ErrUnpublished = errors.New("the webhook's settings are in no ConfigMap")

// InstalledConfig reads the configuration that the chart last installed. A newer chart's keys are no error.
func (c *Client) InstalledConfig(ctx context.Context, installed *Installation) (*config.Config, error) {
	text, err := c.installedFile(ctx, installed, configFile)
	if err != nil {
		return nil, err
	}
	cfg, err := config.ParseLenient(text)
	if err != nil {
		return nil, fmt.Errorf("reading ConfigMap %s: %w", installed.Key, err)
	}
	return cfg, nil
}

func (c *Client) installedFile(ctx context.Context, installed *Installation, name string) ([]byte, error) {
	if installed.Name == "" { // The webhooks are at a URL.
		return nil, ErrUnpublished
	}
	ref := object.Ref{Kind: object.Kind{Version: "v1", Plural: "configmaps"}, Key: installed.Key}
	configMap, err := Get(ctx, c, ref, Decode[corev1.ConfigMap])
	if err != nil && !apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("reading ConfigMap %s: %w", installed.Key, err)
	}
	text, found := configMap.Data[name]
	if !found {
		return nil, ErrUnpublished
	}
	return []byte(text), nil
}
