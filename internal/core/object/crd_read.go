package object

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// ReadCRD reads the apiextensions.k8s.io/v1 CRD that r is at, in one pass, as the webhook does for each write of
// one. The result aliases r's data, and lacks what ParseCRD adds: the Kind, and whether it is Served. Errors stay with r.
func ReadCRD(r *jsonscan.Reader) *CRD {
	crd := &CRD{}
	for name := range r.Members() {
		switch string(name) {
		case "metadata":
			readMetadata(r, crd)
		case "spec":
			readSpec(r, crd)
		case "status":
			crd.rawStatus = r.Raw()
		}
	}
	return crd
}

func readSpec(r *jsonscan.Reader, crd *CRD) {
	for name := range r.Members() {
		switch string(name) {
		case "group":
			crd.Kind.Group = r.Text()
		case "scope":
			crd.Kind.Namespaced = r.Text() == "Namespaced"
		case "names":
			crd.rawNames = r.Raw()
		case "versions":
			crd.RawVersions = r.Span(func() {
				for range r.Elements() {
					crd.Versions = append(crd.Versions, readVersion(r))
				}
			})
		}
	}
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
	v.schema.Known = true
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
					v.rawStatus = r.Span(func() { v.Status = readStatus(r) })
				}
			}
		case "x-kubernetes-validations":
			restrictsField = bytes.Contains(r.Raw(), []byte("status."+generationField))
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
			status.HasDefault = r.Peek() == jsontext.KindBeginObject
			if status.HasDefault {
				r.Member(generationField, func() { status.DefaultHoldsField = isSet(r) })
			}
		case "properties":
			readStatusProperties(r, status)
		case "allOf", "anyOf", "oneOf", "not", "x-kubernetes-validations":
			status.RestrictsField = status.RestrictsField || bytes.Contains(r.Raw(), []byte(generationField))
		}
	}
	return status
}

func readStatusProperties(r *jsonscan.Reader, status *Status) {
	for name := range r.Members() {
		if string(name) == generationField {
			readField(r, status)
			continue
		}
		status.OtherFields = append(status.OtherFields, string(name))
		if string(name) == "conditions" {
			r.Member("items", func() {
				if r.Peek() == jsontext.KindBeginObject { // JSON Schema also allows a list here.
					r.Member("properties", func() { r.Member(generationField, func() { status.InConditions = true }) })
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
