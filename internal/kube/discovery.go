package kube

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"

	"genstamp.io/genstamp/internal/core/object"
)

// ErrNoKind says that the cluster serves a kind at no version.
var ErrNoKind = errors.New("the cluster does not serve its kind")

// Discovery is the kinds that a cluster serves, without their schemas. Unlike kubectl's, it is kept in no cache that could be out of date.
type Discovery struct {
	Silent []schema.GroupVersion // aggregated APIs that are down

	kinds []servedKind // the preferred groups and versions first
}

type servedKind struct {
	object.Kind
	api metav1.APIResource
}

// Discover needs no rights.
func (c *Client) Discover(ctx context.Context) (*Discovery, error) {
	ctx, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	groups, lists, err := discovery.ServerGroupsAndResourcesWithContext(ctx, discovery.NewDiscoveryClient(c.rest))
	silent, partial := discovery.GroupDiscoveryFailedErrorGroups(err)
	if err != nil && !partial {
		return nil, fmt.Errorf("discovering the cluster's kinds: %w", err)
	}
	resources := map[string][]metav1.APIResource{}
	for _, list := range lists {
		resources[list.GroupVersion] = slices.DeleteFunc(list.APIResources, func(r metav1.APIResource) bool { return strings.Contains(r.Name, "/") })
	}
	d := &Discovery{Silent: slices.Collect(maps.Keys(silent))}
	for _, group := range groups {
		for _, v := range group.Versions {
			for _, r := range resources[v.GroupVersion] {
				d.kinds = append(d.kinds, servedKind{object.Kind{Group: group.Name, Version: v.Version, Plural: r.Name, Kind: r.Kind, Namespaced: r.Namespaced}, r})
			}
		}
	}
	return d, nil
}

// where returns the kinds that fit, each at the most preferred version that does.
func (d *Discovery) where(fits func(servedKind) bool) (kinds []object.Kind) {
	seen := map[string]bool{}
	for _, k := range d.kinds {
		if fits(k) && !seen[k.Resource()] {
			seen[k.Resource()] = true
			kinds = append(kinds, k.Kind)
		}
	}
	return kinds
}

// Listable returns every kind that can be listed and watched, Kubernetes' own too.
func (d *Discovery) Listable() []object.Kind {
	return d.where(func(k servedKind) bool {
		return slices.Contains(k.api.Verbs, "list") && slices.Contains(k.api.Verbs, "watch")
	})
}

// Find completes a kind of which Group and Kind are set. If its Version is not served, it takes the preferred one.
func (d *Discovery) Find(kind object.Kind) (object.Kind, error) {
	same := func(k servedKind) bool { return k.Group == kind.Group && k.api.Kind == kind.Kind }
	found := append(d.where(func(k servedKind) bool { return same(k) && k.Version == kind.Version }), d.where(same)...)
	switch {
	case len(found) > 0:
		return found[0], nil
	case slices.ContainsFunc(d.Silent, func(v schema.GroupVersion) bool { return v.Group == kind.Group }):
		return kind, apierrors.NewServiceUnavailable("the API group " + kind.Group + " does not answer")
	}
	return kind, ErrNoKind
}

// Named returns the kinds of a list such as "deploy,databases.example.com". As in kubectl, each is a plural, a singular
// or a short name, with or without its group or its version and group, or else a category.
func (d *Discovery) Named(list string) (kinds []object.Kind, err error) {
	for _, name := range strings.FieldsFunc(list, func(c rune) bool { return c == ',' }) {
		word, suffix, _ := strings.Cut(strings.ToLower(name), ".")
		byName := func(k servedKind) bool {
			return word == k.Plural || word == k.api.SingularName || word == strings.ToLower(k.api.Kind)
		}
		byShortName := func(k servedKind) bool { return slices.Contains(k.api.ShortNames, word) }
		fitting := slices.Concat(d.where(byName), d.where(byShortName))
		if suffix != "" {
			named := func(k servedKind) bool { return byName(k) || byShortName(k) }
			fitting = slices.Concat(
				d.where(func(k servedKind) bool { return named(k) && (suffix == k.Group || suffix == k.Version+"."+k.Group) }),
				d.where(func(k servedKind) bool { return named(k) && strings.HasPrefix(k.Group, suffix) }))
		}
		category := d.where(func(k servedKind) bool { return slices.Contains(k.api.Categories, name) })
		switch {
		case len(fitting) > 0:
			kinds = append(kinds, fitting[0])
		case len(category) > 0:
			kinds = append(kinds, category...)
		default:
			return nil, fmt.Errorf("the cluster has no kind %q", name)
		}
	}
	return d.where(func(k servedKind) bool { return slices.Contains(kinds, k.Kind) }), nil
}

// CustomKinds returns the kind of every served CRD. With an error come those read before it.
func (c *Client) CustomKinds(ctx context.Context) (kinds []object.Kind, err error) {
	_, err = List(ctx, c, Query{Kind: object.CRDs}, object.ParseCRD, func(d object.CRD) {
		if d.Served {
			kinds = append(kinds, d.Kind)
		}
	})
	return kinds, err
}
