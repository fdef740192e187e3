package object

import (
	"slices"

	"k8s.io/apimachinery/pkg/version"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// ExemptAnnotation on a CRD, with a reason as its value, admits the CRD as it is.
const ExemptAnnotation = "genstamp.io/exempt"

// CRD is what genstamp needs of a CustomResourceDefinition: to judge it, and to read its objects.
type CRD struct {
	Name         string // <plural>.<group>
	ExemptReason string // the value of ExemptAnnotation
	Terminating  bool
	Versions     []Version
	RawVersions  []byte // spec.versions as JSON, to tell whether an update touched it

	// Kind is at the storage version if that is served, as reading it needs no conversion webhook
	// and no other version can hold a field that it lacks.
	Kind Kind
	// Served is false for a CRD that is not established yet, or that serves no version.
	Served bool

	rawNames, rawStatus Raw
}

// Version is one entry of spec.versions.
type Version struct {
	Name              string
	Served, Storage   bool
	StatusSubresource bool
	HasSpec           bool
	OpaqueRoot        bool    // the root schema preserves unknown fields
	Status            *Status // nil if the schema has no status property

	schema    Schema
	rawStatus Raw
}

// Status is the schema of the status property.
type Status struct {
	Opaque            bool     // it preserves unknown fields
	Field             *Field   // nil if observedGeneration is not declared
	OtherFields       []string // the names of its other properties
	InConditions      bool     // conditions[].observedGeneration is declared
	HasDefault        bool
	DefaultHoldsField bool // its default sets observedGeneration
	RestrictsField    bool // something other than the field's minimum, such as a CEL rule, limits its values
}

// Field is the schema of status.observedGeneration.
type Field struct {
	Type             string
	IntOrString      bool
	HasDefault       bool
	Minimum          *float64
	ExclusiveMinimum bool
}

// Field returns the schema of status.observedGeneration, or nil if the version does not declare it.
func (v Version) Field() *Field {
	if v.Status == nil {
		return nil
	}
	return v.Status.Field
}

// ParseCRD reads a CRD with its Kind. The result shares no memory with data, and so has no RawVersions.
func ParseCRD(data []byte) (CRD, error) {
	r := jsonscan.NewReader(data)
	crd := ReadCRD(r)
	var names struct {
		Plural string `json:"plural"`
		Kind   string `json:"kind"`
	}
	crd.rawNames.Into(&names)
	crd.Kind.Plural, crd.Kind.Kind = names.Plural, names.Kind

	var best *Version
	for i, v := range crd.Versions {
		crd.Versions[i].schema, crd.Versions[i].rawStatus = v.describe(), nil
		if v.Served && (best == nil || v.readsBetterThan(*best)) {
			best = &crd.Versions[i]
		}
	}
	if best != nil {
		crd.Kind, crd.Served = crd.At(best.Name), isEstablished(crd.rawStatus)
	}
	crd.RawVersions, crd.rawNames, crd.rawStatus = nil, nil, nil
	return *crd, r.Close()
}

func (v Version) readsBetterThan(other Version) bool {
	if v.Storage != other.Storage {
		return v.Storage
	}
	return version.CompareKubeAwareVersionStrings(v.Name, other.Name) > 0
}

func isEstablished(rawStatus Raw) bool {
	type condition struct {
		Type   string `json:"type"`
		Status string `json:"status"`
	}
	var status struct {
		Conditions []condition `json:"conditions"`
	}
	rawStatus.Into(&status)
	return slices.Contains(status.Conditions, condition{"Established", "True"})
}

// At returns the kind at one of its versions.
func (c CRD) At(version string) Kind {
	kind := c.Kind
	kind.Version, kind.Schema = version, Schema{}
	for _, v := range c.Versions {
		if v.Name == version {
			kind.Schema = v.schema
		}
	}
	return kind
}

// MayHaveSpec reports whether some version has room for a spec.
func (c CRD) MayHaveSpec() bool {
	return slices.ContainsFunc(c.Versions, func(v Version) bool { return v.HasSpec || v.OpaqueRoot })
}
