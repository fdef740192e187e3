package crdpolicy

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/text/safetext"
)

// warningLength is the length that Kubernetes asks warnings to keep to.
const warningLength = 120

// Denial returns the message that refuses the write.
func (v Verdict) Denial() string {
	crd := safetext.Line(v.CRD)
	var fixes strings.Builder
	for _, g := range Groups(v.Findings) {
		if g.Outcome == Denied {
			fmt.Fprintf(&fixes, "\n%s [%s]: %s.\n  %s\n%s", safetext.Line(g.Versions), g.Rule.ID, g.Message, g.Rule.Why, g.Fix.Text("  "))
		}
	}
	fixes.WriteString("\n" + ControllerDuty)
	exempt := "To exempt this CRD, "
	if v.annotationExempts {
		exempt += "annotate it with " + object.ExemptAnnotation + ": <reason>, or "
	}
	exempt += "add {match: [" + crd + "], level: warn, reason: <reason>} to crds.overrides in genstamp's config."

	text := "CRD " + crd + " cannot report which spec its status describes.\n"
	if DeniesPlainData(v.Findings) {
		return Defuse(text + "It looks like plain data, which no controller reports on. If so, it needs an exemption and no fix.\n" +
			exempt + "\n\nIf a controller does act on it:\n" + fixes.String())
	}
	return Defuse(text + fixes.String() + "\n" + exempt)
}

// DeniesPlainData reports whether a CRD is denied, and only for versions that seem to hold plain data.
func DeniesPlainData(findings []Finding) bool {
	denied := func(f Finding) bool { return f.Outcome == Denied }
	return slices.ContainsFunc(findings, denied) && !slices.ContainsFunc(findings, func(f Finding) bool { return denied(f) && !f.PlainData })
}

var (
	isImmutable    = regexp.MustCompile(`(?i)(is)\s+(immutable)`)
	immutableField = regexp.MustCompile(`(?i)(immutable)\s+(field)`)
)

// Defuse breaks up "is immutable" and "immutable field" in text that goes to a client as an error.
// Flux with force: true answers either by deleting the object, and a CRD takes its resources with it.
func Defuse(text string) string {
	return immutableField.ReplaceAllString(isImmutable.ReplaceAllString(text, "$1-$2"), "$1-$2")
}

// Warnings returns one short line for each rule that is broken without denying the write.
func (v Verdict) Warnings() []string {
	var warnings []string
	for _, g := range Groups(v.Findings) {
		if g.Outcome == Denied {
			continue
		}
		tail := fmt.Sprintf(" %s [%s]%s", safetext.Clip(g.Versions, 30), g.Rule.ID, g.Note())
		const head = "genstamp: "
		warning := head + safetext.Clip(v.CRD, warningLength-len(head)-len(tail)) + tail
		explained := warning + ": " + g.Rule.Summary
		if len(explained) <= warningLength {
			warning = explained
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// Note says why a finding at deny level is admitted, to follow its message. For any other it is empty.
func (f Finding) Note() string {
	return map[Outcome]string{Ratcheted: " (already failing)", Exempted: " (exempt)"}[f.Outcome]
}

// Group is a finding that one or more versions share.
type Group struct {
	Finding         // of the first of them
	Versions string // such as "v1, v2"
}

// Groups joins the findings that differ only in their version.
func Groups(findings []Finding) (groups []Group) {
	for _, f := range findings {
		same := func(g Group) bool { return g.Outcome == f.Outcome && g.Message == f.Message && g.Fix == f.Fix }
		if i := slices.IndexFunc(groups, same); i >= 0 {
			groups[i].Versions += ", " + f.Version
		} else {
			groups = append(groups, Group{f, f.Version})
		}
	}
	return groups
}
