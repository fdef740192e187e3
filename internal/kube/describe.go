package kube

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/content"
	"genstamp.io/genstamp/internal/core/object"
)

// Describe returns a kind with its Schema. A deployer's role seldom covers object.CRDs, and an aggregated
// API has none; then the schema is the published one.
func (c *Client) Describe(ctx context.Context, kind object.Kind) (object.Kind, error) {
	if !kind.IsCustom() {
		kind.Schema = object.BuiltInSchema(kind.Resource())
		return kind, nil
	}
	crd, err := c.CRDOf(ctx, kind)
	switch {
	case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		kind.Schema = c.PublishedSchema(ctx, kind)
	case err != nil:
		return kind, fmt.Errorf("reading the CRD %s: %w", kind.Resource(), err)
	default:
		kind.Schema = crd.At(kind.Version).Schema
	}
	return kind, nil
}

// CRDOf reads the CRD that defines a kind.
func (c *Client) CRDOf(ctx context.Context, kind object.Kind) (object.CRD, error) {
	return Get(ctx, c, object.Ref{Kind: object.CRDs, Key: object.Key{Name: kind.Resource()}}, object.ParseCRD)
}

// PublishedSchema reads a kind's schema from the OpenAPI document, which every user may read. It is
// not Known where that fails, as in the first moments of a CRD.
func (c *Client) PublishedSchema(ctx context.Context, kind object.Kind) object.Schema {
	path := openAPIPath(kind)
	fetch, _ := c.openAPI.LoadOrStore(path, sync.OnceValue(func() (document openAPIDocument) {
		if text, err := c.do(ctx, c.rest.Get().AbsPath(path)).Raw(); err == nil {
			object.Raw(text).Into(&document)
		}
		return document
	}))
	document := fetch.(func() openAPIDocument)()
	schema := document.Components.Schemas[publishedName(kind)].Schema
	if !schema.Known {
		c.openAPI.Delete(path) // A later document may have it.
		return object.Schema{}
	}
	isSubresource := func(path string) bool { return strings.HasSuffix(path, "/"+kind.Plural+"/{name}/status") }
	schema.Published, schema.NoSubresource = true, !slices.ContainsFunc(slices.Collect(maps.Keys(document.Paths)), isSubresource)
	return schema
}

func openAPIPath(kind object.Kind) string {
	return "/openapi/v3" + groupPath(kind.Group) + "/" + kind.Version
}

// Definitions reads which fields the kinds of a group version have, from its OpenAPI document.
func (c *Client) Definitions(ctx context.Context, kind object.Kind) (content.Definitions, error) {
	return send(ctx, c, c.rest.Get().AbsPath(openAPIPath(kind)), func(text []byte) (content.Definitions, error) {
		var document struct {
			Components struct {
				Schemas content.Definitions `json:"schemas"`
			} `json:"components"`
		}
		object.Raw(text).Into(&document)
		return document.Components.Schemas, nil
	})
}

// openAPIDocument is what is kept of that of one group version, which may take megabytes.
type openAPIDocument struct {
	Paths      map[string]struct{} `json:"paths"`
	Components struct {
		Schemas map[string]object.RootSchema `json:"schemas"`
	} `json:"components"`
}

// publishedName is the name of a custom resource's schema, such as com.example.v1.Widget.
func publishedName(kind object.Kind) string {
	parts := strings.Split(kind.Group, ".")
	slices.Reverse(parts)
	return strings.Join(append(parts, kind.Version, kind.Kind), ".")
}
