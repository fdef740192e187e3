package object

import (
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/text/safetext"
)

// Kind is a kind of object, at the version in which it is read.
type Kind struct {
	Group, Version, Plural, Kind string

	Namespaced bool
	Schema
}

// Resource returns <plural>.<group>, the name that the configuration uses.
func (k Kind) Resource() string {
	if k.Group == "" {
		return k.Plural
	}
	return k.Plural + "." + k.Group
}

// Is reports whether two kinds are the same, whatever their versions.
func (k Kind) Is(other Kind) bool { return k.Group == other.Group && k.Kind == other.Kind }

// IsCustom reports whether the kind is not one of Kubernetes' own.
func (k Kind) IsCustom() bool { return stamp.IsCustom(k.Group) }

// IsWorkload reports whether the kind is one of Workloads.
func (k Kind) IsWorkload() bool {
	return k.Group == WorkloadGroup && slices.Contains(stamp.Workloads, k.Plural)
}

// WorkloadGroup is the API group of Workloads.
const WorkloadGroup = "apps"

// Workloads are the built-in kinds that are judged beside the custom resources.
var Workloads = []Kind{
	{Group: WorkloadGroup, Version: "v1", Plural: "daemonsets", Kind: "DaemonSet", Namespaced: true, Schema: declaring},
	{Group: WorkloadGroup, Version: "v1", Plural: "deployments", Kind: "Deployment", Namespaced: true, Schema: declaring},
	{Group: WorkloadGroup, Version: "v1", Plural: "statefulsets", Kind: "StatefulSet", Namespaced: true, Schema: declaring},
}

// CRDs is the kind that defines the others.
var CRDs = Kind{Group: "apiextensions.k8s.io", Version: "v1", Plural: "customresourcedefinitions", Kind: "CustomResourceDefinition"}

// Namespaces is the kind of a namespace.
var Namespaces = Kind{Version: "v1", Plural: "namespaces", Kind: "Namespace"}

// Key names an object within its kind.
type Key struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

func (k Key) String() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

// Ref names an object.
type Ref struct {
	Kind Kind
	Key
}

// String spells the object as kubectl accepts it.
func (r Ref) String() string {
	name := strings.TrimSuffix(strings.ToLower(r.Kind.Kind)+"."+r.Kind.Group, ".") + "/" + r.Name
	if r.Namespace != "" {
		name += " -n " + r.Namespace
	}
	return safetext.Line(name)
}

// As returns the reference with its kind in full. An object of a cluster-scoped kind is in no namespace, whatever was asked for.
func (r Ref) As(kind Kind) Ref {
	r.Kind = kind
	if !kind.Namespaced {
		r.Namespace = ""
	}
	return r
}

// ObjectKey gives the key of whatever embeds one.
func (k Key) ObjectKey() Key { return k }
