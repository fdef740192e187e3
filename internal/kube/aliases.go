package kube

import "genstamp.io/genstamp/internal/core/object"

// Other names for those of package object.
type (
	Kind       = object.Kind
	Key        = object.Key
	Ref        = object.Ref
	Object     = object.Object
	Schema     = object.Schema
	Reading    = object.Reading
	Definition = object.CRD
)

// WorkloadGroup is that of package object.
const WorkloadGroup = object.WorkloadGroup

// Other names for those of package object.
var (
	CRDs            = object.CRDs
	Workloads       = object.Workloads
	WorkloadPlurals = object.WorkloadPlurals
	ParseObject     = object.Parse
	ParseDefinition = object.ParseCRD
	BuiltInSchema   = object.BuiltInSchema
)
