package factory

import (
	"k8s.io/apimachinery/pkg/api/meta"

	"genstamp.io/genstamp/internal/core/object"
)

// KindOf returns the kind of a mapping.
func KindOf(mapping *meta.RESTMapping) object.Kind {
	gvr := mapping.Resource
	return object.Kind{
		Group: gvr.Group, Version: gvr.Version, Plural: gvr.Resource, Kind: mapping.GroupVersionKind.Kind,
		Namespaced: mapping.Scope.Name() == meta.RESTScopeNameNamespace,
	}
}
