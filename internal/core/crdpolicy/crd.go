package crdpolicy

// ExemptAnnotation on a CRD, with a reason as its value, admits the CRD as it is.
const ExemptAnnotation = "genstamp.io/exempt"

const fieldName = "observedGeneration"

// CRD is the part of a CustomResourceDefinition that genstamp judges.
type CRD struct {
	Name         string // <plural>.<group>
	ExemptReason string // the value of ExemptAnnotation
	Terminating  bool
	Versions     []Version
	RawVersions  []byte // spec.versions as JSON, to tell whether an update touched it
}

// Version is one entry of spec.versions.
type Version struct {
	Name              string
	Served, Storage   bool
	StatusSubresource bool
	HasSpec           bool
	OpaqueRoot        bool    // the root schema preserves unknown fields
	Status            *Status // nil if the schema has no status property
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

// isPlainData reports a kind that no controller seems to report on: it has no room for a status, or
// it has neither a spec nor the status subresource. A free-form root could hold anything.
func (v Version) isPlainData() bool {
	return !v.OpaqueRoot && (v.Status == nil || !v.HasSpec && !v.StatusSubresource)
}

func (f *Field) isInteger() bool { return f.Type == "integer" && !f.IntOrString }

// allows reports whether value meets the field's minimum.
func (f *Field) allows(value float64) bool {
	return f.Minimum == nil || value > *f.Minimum || value == *f.Minimum && !f.ExclusiveMinimum
}
