package kube

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Describe returns a kind with its Schema. A deployer's role seldom covers CRDs, and an aggregated
// API has none; then the schema is the published one.
func (c *Client) Describe(ctx context.Context, kind Kind) (Kind, error) {
	if !stamp.IsCustom(kind.Group) {
		kind.Schema = BuiltInSchema(kind.Resource())
		return kind, nil
	}
	switch definition, err := Get(ctx, c, Ref{Kind: CRDs, Key: Key{Name: kind.Resource()}}, ParseDefinition); {
	case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		kind.Schema = c.PublishedSchema(ctx, kind)
	case err != nil:
		return kind, fmt.Errorf("reading the CRD %s: %w", kind.Resource(), err)
	default:
		kind.Schema = definition.At(kind.Version).Schema
	}
	return kind, nil
}

// PublishedSchema reads a kind's schema from the OpenAPI document, which every user may read. It is
// not Known where that fails, as in the first moments of a CRD.
func (c *Client) PublishedSchema(ctx context.Context, kind Kind) Schema {
	document, err := c.do(ctx, c.rest.Get().AbsPath("/openapi/v3/apis", kind.Group, kind.Version)).Raw()
	if err != nil {
		return Schema{}
	}
	var schema Schema
	subresource := false
	r := jsonscan.NewReader(document)
	for name := range r.Members() {
		switch string(name) {
		case "paths":
			for path := range r.Members() {
				subresource = subresource || strings.HasSuffix(string(path), "/"+kind.Plural+"/{name}/status")
			}
		case "components":
			r.Member("schemas", func() { r.Member(publishedName(kind), func() { schema = object.ReadSchema(r) }) })
		}
	}
	if r.Close() != nil || !schema.Known {
		return Schema{}
	}
	schema.Published, schema.NoSubresource = true, !subresource
	return schema
}

// publishedName is the name of a custom resource's schema, such as com.example.v1.Widget.
func publishedName(kind Kind) string {
	parts := strings.Split(kind.Group, ".")
	slices.Reverse(parts)
	return strings.Join(append(parts, kind.Version, kind.Kind), ".")
}
