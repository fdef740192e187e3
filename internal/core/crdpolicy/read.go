package crdpolicy

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

const preserveUnknown = "x-kubernetes-preserve-unknown-fields"

// Parse reads an apiextensions.k8s.io/v1 CRD from JSON. The result aliases data.
func Parse(data []byte) (*CRD, error) {
	r := jsonscan.NewReader(data)
	crd := Read(r)
	return crd, r.Close()
}

// Read reads the CRD that r is at. Errors stay with r.
func Read(r *jsonscan.Reader) *CRD {
	crd := &CRD{}
	for name := range r.Members() {
		switch string(name) {
		case "metadata":
			readMetadata(r, crd)
		case "spec":
			r.Member("versions", func() {
				crd.RawVersions = r.Span(func() {
					for range r.Elements() {
						crd.Versions = append(crd.Versions, readVersion(r))
					}
				})
			})
		}
	}
	return crd
}

func readMetadata(r *jsonscan.Reader, crd *CRD) {
	for name := range r.Members() {
		switch string(name) {
		case "name":
			crd.Name = r.Text()
		case "deletionTimestamp":
			crd.Terminating = isSet(r)
		case "annotations":
			r.Member(ExemptAnnotation, func() { crd.ExemptReason = r.Text() })
		}
	}
}

func readVersion(r *jsonscan.Reader) (v Version) {
	for name := range r.Members() {
		switch string(name) {
		case "name":
			v.Name = r.Text()
		case "served":
			v.Served = r.Bool()
		case "storage":
			v.Storage = r.Bool()
		case "subresources":
			r.Member("status", func() { v.StatusSubresource = isSet(r) })
		case "schema":
			r.Member("openAPIV3Schema", func() { readRoot(r, &v) })
		}
	}
	return v
}

func readRoot(r *jsonscan.Reader, v *Version) {
	restrictsField := false
	for name := range r.Members() {
		switch string(name) {
		case preserveUnknown:
			v.OpaqueRoot = r.Bool()
		case "properties":
			for name := range r.Members() {
				switch string(name) {
				case "spec":
					v.HasSpec = true
				case "status":
					v.Status = readStatus(r)
				}
			}
		case "x-kubernetes-validations":
			restrictsField = bytes.Contains(r.Raw(), []byte("status."+fieldName))
		}
	}
	if restrictsField && v.Status != nil {
		v.Status.RestrictsField = true
	}
}

func readStatus(r *jsonscan.Reader) *Status {
	status := &Status{}
	for name := range r.Members() {
		switch string(name) {
		case preserveUnknown:
			status.Opaque = r.Bool()
		case "default":
			if status.HasDefault = r.Peek() == jsontext.KindBeginObject; status.HasDefault {
				r.Member(fieldName, func() { status.DefaultHoldsField = isSet(r) })
			}
		case "properties":
			readStatusProperties(r, status)
		case "allOf", "anyOf", "oneOf", "not", "x-kubernetes-validations":
			status.RestrictsField = status.RestrictsField || bytes.Contains(r.Raw(), []byte(fieldName))
		}
	}
	return status
}

func readStatusProperties(r *jsonscan.Reader, status *Status) {
	for name := range r.Members() {
		if string(name) == fieldName {
			readField(r, status)
			continue
		}
		status.OtherFields = append(status.OtherFields, string(name))
		if string(name) == "conditions" {
			r.Member("items", func() {
				if r.Peek() == jsontext.KindBeginObject { // JSON Schema also allows a list here.
					r.Member("properties", func() { r.Member(fieldName, func() { status.InConditions = true }) })
				}
			})
		}
	}
}

func readField(r *jsonscan.Reader, status *Status) {
	field := &Field{}
	for name := range r.Members() {
		switch string(name) {
		case "type":
			field.Type = r.Text()
		case "x-kubernetes-int-or-string":
			field.IntOrString = r.Bool()
		case "default":
			field.HasDefault = isSet(r)
		case "minimum":
			if minimum, ok := r.Float(); ok {
				field.Minimum = &minimum
			}
		case "exclusiveMinimum":
			field.ExclusiveMinimum = r.Bool()
		case "allOf", "anyOf", "oneOf", "not", "x-kubernetes-validations", "enum", "multipleOf":
			status.RestrictsField = status.RestrictsField || isSet(r)
		case "format": // The controller could not decode a negative value.
			status.RestrictsField = status.RestrictsField || bytes.HasPrefix(r.Raw(), []byte(`"uint`))
		}
	}
	status.Field = field
}

func isSet(r *jsonscan.Reader) bool { return r.Peek() != jsontext.KindNull }
