package crdpolicy

import (
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

// RuleID names a rule in configuration, output and metrics.
type RuleID string

// Level says what a finding does to a write.
type Level string

// The levels, from lowest to highest.
const (
	Off  Level = "off"
	Warn Level = "warn"
	Deny Level = "deny"
)

// Rule is one requirement: its check, its fix, and the text that denials, the CLI and the docs share.
type Rule struct {
	ID      RuleID
	Default Level
	Summary string // what is wrong, short enough for a warning
	Why     string
	Fix     Fix

	Path          string     // the key that a finding points at, below the entry of spec.versions
	Adds          []Addition // what `check --fix` writes; with none, it leaves the finding to the author
	WhyManual     string     // optional: why there is nothing in Adds
	WorseThanRest bool       // the ratchet does not let a version that breaks another rule start to break this one

	brokenBy func(object.Version) bool
	tailor   func(object.Version, *Violation) // optional: fits the violation to the version at hand
}

// Fix tells an author how to meet a rule.
type Fix struct {
	Advice      string
	YAML        string // to merge into the entry of spec.versions
	Kubebuilder string
}

// Addition is something that `check --fix` writes into an entry of spec.versions.
type Addition struct {
	Name string // as in "added ..."
	// YAML starts at the entry. --fix follows the first key of each level, and writes the first one
	// that the entry lacks, with all that is below it.
	YAML    string
	Warning string // optional: what else the author must now do
}

// Violation is one rule that one version breaks.
type Violation struct {
	Version string
	Rule    *Rule
	Message string // the rule's summary, with what is particular to this version; one safe line
	Fix     Fix

	PlainData bool // the version seems to hold plain data, for which an exemption is better than a fix
}

// ControllerDuty goes with every fix, since a schema alone reports nothing.
const ControllerDuty = "The controller must set status.observedGeneration to the metadata.generation that it has acted on."

// Text lays the fix out for a terminal, with each line indented.
func (f Fix) Text(indent string) string {
	code := func(text string) string { return strings.ReplaceAll("\n"+text, "\n", "\n    ") }
	text := f.Advice + "\nIn the entry of spec.versions:" + code(f.YAML) + "\nWith kubebuilder:" + code(f.Kubebuilder)
	return indent + strings.ReplaceAll(text, "\n", "\n"+indent) + "\n"
}

// Lookup returns the rule with this ID, or nil.
func Lookup(id RuleID) *Rule {
	i := slices.IndexFunc(Rules, func(r *Rule) bool { return r.ID == id })
	if i >= 0 {
		return Rules[i]
	}
	return nil
}

// IDs lists the rule IDs, for messages.
func IDs() (ids []string) {
	for _, rule := range Rules {
		ids = append(ids, string(rule.ID))
	}
	return ids
}

// Check returns every rule that v breaks, whether or not v is served and whatever the rule's level.
func Check(v object.Version) (violations []Violation) {
	for _, rule := range Rules {
		if rule.brokenBy(v) {
			violation := Violation{Version: v.Name, Rule: rule, Message: rule.Summary, Fix: rule.Fix, PlainData: isPlainData(v)}
			if rule.tailor != nil {
				rule.tailor(v, &violation)
			}
			violations = append(violations, violation)
		}
	}
	return violations
}
