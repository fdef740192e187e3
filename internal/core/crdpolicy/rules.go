package crdpolicy

import (
	"fmt"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/text/safetext"
)

// Rules lists every rule, in the order in which findings are reported. To add one, add a value here
// and run `go generate ./...`. Default it to Off, so that an upgrade denies nothing new.
var Rules = []*Rule{
	{
		ID: "wrong-type", Default: Deny, Path: statusPath + ".properties.observedGeneration",
		Summary:       "status.observedGeneration is not an integer",
		Why:           "kstatus fails on any other type, so Flux reports an error and helm --wait hangs.",
		Fix:           Fix{"Declare it as an integer, and migrate stored values of the old type.", fieldYAML, fieldGo},
		WhyManual:     "a declared type is never changed, as stored values need migrating",
		WorseThanRest: true, // Without the field a wait passes too early; with a wrong type it hangs.
		brokenBy:      func(v object.Version) bool { return v.Field() != nil && !isInteger(v.Field()) },
		tailor:        nameDeclaredType,
	},
	{
		ID: "no-status", Default: Deny, Path: statusPath,
		Summary:  "the schema has no status",
		Why:      "Without a status, an object looks ready from the moment it is written.",
		Fix:      Fix{"Add a status with the field, and turn the status subresource on.", fieldYAML + "\n" + subresourceYAML, subresourceGo + "\n" + fieldGo},
		Adds:     []Addition{addField(""), addSubresource},
		brokenBy: func(v object.Version) bool { return v.Status == nil && !v.OpaqueRoot },
	},
	{
		ID: "opaque-status", Default: Deny, Path: statusPath,
		Summary: "status is free-form and declares no observedGeneration",
		Why:     "Nothing promises that the controller reports a generation, so an old condition can outlive its spec.",
		Fix: Fix{
			Advice:      "Declare the field, and keep the rest of status free-form.",
			YAML:        statusYAML + "\n        " + preserveUnknown + ": true" + propertyYAML,
			Kubebuilder: "// above the kind's Status field\n// +kubebuilder:pruning:PreserveUnknownFields\n" + fieldGo,
		},
		Adds: []Addition{addField(preserveUnknown + ": true")}, // Or a new status would prune what controllers store in it.
		brokenBy: func(v object.Version) bool {
			return v.Status == nil && v.OpaqueRoot || v.Status != nil && v.Status.Opaque && v.Field() == nil
		},
	},
	{
		ID: "conditions-only", Default: Deny, Path: statusPath,
		Summary:  "observedGeneration is declared only in conditions",
		Why:      "kstatus, which Flux and helm --wait use, reads only status.observedGeneration.",
		Fix:      Fix{"Declare it at the top of status as well.", fieldYAML, fieldGo},
		Adds:     []Addition{addField("")},
		brokenBy: func(v object.Version) bool { return omitsField(v) && v.Status.InConditions },
	},
	{
		ID: "missing", Default: Deny, Path: statusPath,
		Summary:  "status.observedGeneration is not declared",
		Why:      "Clients cannot tell whether the status describes this spec or an older one.",
		Fix:      Fix{"Declare the field.", fieldYAML, fieldGo},
		Adds:     []Addition{addField("")},
		brokenBy: func(v object.Version) bool { return omitsField(v) && !v.Status.InConditions },
		tailor:   nameNearMiss,
	},
	{
		ID: "no-subresource", Default: Deny, Path: "subresources",
		Summary: "the status subresource is off",
		Why:     "Each status write then raises metadata.generation, so observedGeneration never catches up.",
		Fix: Fix{"Turn it on. The controller must then write status through /status, as other writes ignore it, and the root must not require status.",
			subresourceYAML, subresourceGo},
		Adds:     []Addition{addSubresource},
		brokenBy: func(v object.Version) bool { return !v.StatusSubresource && (v.Status != nil || v.OpaqueRoot) },
	},
	{
		ID: "no-initial-value", Default: Off, Path: statusPath,
		Summary:   "status.observedGeneration has no initial value",
		Why:       "kstatus takes an object with no observedGeneration for ready, so a wait on a new one passes at once.",
		Fix:       defaultTo(-1, " Use 0 instead if the field has a minimum, or anything else that refuses a negative value."),
		WhyManual: "a default for status must also meet the rest of its schema",
		brokenBy: func(v object.Version) bool {
			return v.Field() != nil && isInteger(v.Field()) && !hasInitialValue(v.Status)
		},
		tailor: chooseInitialValue,
	},
}

// The pieces that several rules share.
const (
	preserveUnknown = "x-kubernetes-preserve-unknown-fields"
	statusPath      = "schema.openAPIV3Schema.properties.status"
	statusYAML      = "schema:\n  openAPIV3Schema:\n    properties:\n      status:\n        type: object"
	propertyYAML    = "\n        properties:\n          observedGeneration: {type: integer, format: int64}"
	fieldYAML       = statusYAML + propertyYAML
	fieldGo         = "// in the status struct\nObservedGeneration int64 `json:\"observedGeneration,omitempty\"`"
	subresourceYAML = "subresources: {status: {}}"
	subresourceGo   = "// above the kind's type\n// +kubebuilder:subresource:status"
	maxEchoLength   = 60 // of a name or type from the CRD, in a message
)

var addSubresource = Addition{"the status subresource", subresourceYAML,
	"Warning: with the status subresource on, the controller must write status through /status " +
		"(Status().Update or Status().Patch) and needs RBAC for it. Other writes ignore status."}

// addField keeps keys in alphabetical order, as controller-gen does. ifNew goes into a status that is not there yet.
func addField(ifNew string) Addition {
	const status = "properties: {observedGeneration: {format: int64, type: integer}}, type: object, "
	return Addition{Name: "status.observedGeneration", YAML: "schema: {openAPIV3Schema: {properties: {status: {" + status + ifNew + "}}}}"}
}

// isPlainData reports a kind that no controller seems to report on: it has no room for a status, or
// it has neither a spec nor the status subresource. A free-form root could hold anything.
func isPlainData(v object.Version) bool {
	return !v.OpaqueRoot && (v.Status == nil || !v.HasSpec && !v.StatusSubresource)
}

func isInteger(f *object.Field) bool { return f.Type == "integer" && !f.IntOrString }

// allows reports whether value meets the field's minimum.
func allows(f *object.Field, value float64) bool {
	return f.Minimum == nil || value > *f.Minimum || value == *f.Minimum && !f.ExclusiveMinimum
}

// omitsField reports a status that lists its fields and leaves observedGeneration out.
func omitsField(v object.Version) bool {
	return v.Status != nil && !v.Status.Opaque && v.Status.Field == nil
}

// hasInitialValue needs a default on status itself: the field's own default applies only once status exists.
func hasInitialValue(s *object.Status) bool {
	return s.DefaultHoldsField || s.HasDefault && s.Field.HasDefault
}

func defaultTo(value int, caveat string) Fix {
	return Fix{
		Advice:      fmt.Sprintf("Give status a default of %d, which is below every generation.%s", value, caveat),
		YAML:        fmt.Sprintf("%s\n        default: {observedGeneration: %d}", statusYAML, value),
		Kubebuilder: fmt.Sprintf("// above the kind's Status field\n// +kubebuilder:default={\"observedGeneration\":%d}", value),
	}
}

// chooseInitialValue advises -1 only where the API server is sure to accept it. The message carries
// any other advice, since most output formats show no fix beside a finding.
func chooseInitialValue(v object.Version, f *Violation) {
	switch field := v.Field(); {
	case !allows(field, 0):
		f.Message += " (lower its minimum, and start at 0)"
		f.Fix = defaultTo(0, " Lower the field's minimum so that it allows 0.")
	case !allows(field, -1) || v.Status.RestrictsField:
		f.Message += " (its schema restricts it, so start at 0)"
		f.Fix = defaultTo(0, "")
	default:
		f.Fix = defaultTo(-1, "")
	}
}

func nameDeclaredType(v object.Version, f *Violation) {
	switch field := v.Field(); {
	case field.IntOrString:
		f.Message += " (it is int-or-string)"
	case field.Type == "":
		f.Message += " (it has no type)"
	default:
		f.Message += fmt.Sprintf(" (its type is %s)", safetext.Clip(field.Type, maxEchoLength))
	}
}

func nameNearMiss(v object.Version, f *Violation) {
	names := slices.Sorted(slices.Values(v.Status.OtherFields))
	for _, hint := range []string{"observedgen", "generation"} {
		i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(strings.ToLower(name), hint) })
		if i >= 0 {
			f.Message += fmt.Sprintf(" (status.%s is close, but clients read only the exact name)", safetext.Clip(names[i], maxEchoLength))
			return
		}
	}
}
