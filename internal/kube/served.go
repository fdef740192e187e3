package kube

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// ServedKinds returns every kind that can be listed and watched, Kubernetes' own too, each at its preferred
// version and without a Schema. It needs no rights. The silent group versions are aggregated APIs that are down.
func (c *Client) ServedKinds(ctx context.Context) (kinds []Kind, silent []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	lists, err := discovery.ServerPreferredResourcesWithContext(ctx, discovery.NewDiscoveryClient(c.rest))
	failed, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, nil, err
	}
	for version := range failed {
		silent = append(silent, version.String())
	}
	for _, list := range lists {
		version, err := schema.ParseGroupVersion(list.GroupVersion)
		if err != nil {
			return nil, nil, err
		}
		for _, r := range list.APIResources {
			if slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "watch") {
				kinds = append(kinds, Kind{Group: version.Group, Version: version.Version, Plural: r.Name, Kind: r.Kind, Namespaced: r.Namespaced})
			}
		}
	}
	return kinds, silent, nil
}

// CustomKinds returns the kind of every served CRD. With an error come those read before it.
func (c *Client) CustomKinds(ctx context.Context) (kinds []Kind, err error) {
	_, err = List(ctx, c, Query{Kind: CRDs}, ParseDefinition, func(d Definition) {
		if d.Served {
			kinds = append(kinds, d.Kind)
		}
	})
	return kinds, err
}
