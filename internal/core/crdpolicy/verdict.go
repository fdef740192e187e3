// Package crdpolicy decides whether a CRD is admitted. The rules say what a version needs to report
// status.observedGeneration. Judge gives each violation its level, and then applies the ratchet and the exemptions.
package crdpolicy

import (
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Write is the creation or update of a CRD.
type Write struct {
	CRD  *object.CRD
	Old  *object.CRD // nil on creation
	User string
}

// Policy is what the configuration says about one CRD.
type Policy struct {
	Level                 Level     // of CRDs that no override matches
	Override              *Override // the one that matches this CRD, if any
	Rules                 map[RuleID]Level
	AllowExemptAnnotation bool
	ExemptUsers           []string
}

// Override gives a CRD a level of its own.
type Override struct {
	Level  Level
	Reason string
}

// Outcome is what became of a finding. All but Denied admit the CRD with a warning.
type Outcome string

// The outcomes.
const (
	Denied    Outcome = "denied"
	Warned    Outcome = "warned"    // its level is warn
	Ratcheted Outcome = "ratcheted" // the installed CRD already fails
	Exempted  Outcome = "exempted"  // by the user or the annotation
)

// Finding is a violation whose rule is not at level off.
type Finding struct {
	Violation
	Outcome Outcome
}

// Level returns what the finding does to this write: deny or warn.
func (f Finding) Level() Level {
	if f.Outcome == Denied {
		return Deny
	}
	return Warn
}

// Source is where an exemption comes from.
type Source string

// The sources of exemptions.
const (
	ByOverride   Source = "override"
	ByUser       Source = "user"
	ByAnnotation Source = "annotation"
)

// Exemption is recorded only when it changed the outcome of a write.
type Exemption struct {
	Source Source
	Reason string // as its author wrote it
}

// Verdict is the judgement of one write.
type Verdict struct {
	CRD       string
	Findings  []Finding
	Exemption *Exemption

	annotationExempts bool
}

// Denied reports whether the write is refused.
func (v Verdict) Denied() bool {
	return slices.ContainsFunc(v.Findings, func(f Finding) bool { return f.Outcome == Denied })
}

// Judge returns the verdict on w.
func Judge(policy Policy, w Write) Verdict {
	silence := Verdict{CRD: w.CRD.Name, annotationExempts: policy.AllowExemptAnnotation}
	if w.Old != nil && (w.Old.Terminating || w.CRD.Terminating) {
		return silence
	}

	v := silence
	v.Findings = levels{policy.Rules, policy.Level}.judge(w)
	if override := policy.Override; override != nil {
		without := v.Findings
		v.Findings = levels{policy.Rules, override.Level}.judge(w)
		if softens(v.Findings, without) {
			v.Exemption = &Exemption{ByOverride, override.Reason}
		}
	}
	exemption := exemptionOf(policy, w)
	if exemption != nil && v.Denied() {
		v.Exemption = exemption
		for i := range v.Findings {
			if v.Findings[i].Outcome == Denied {
				v.Findings[i].Outcome = Exempted
			}
		}
	}

	// An update that leaves spec.versions alone is admitted in silence. This is tested last,
	// because comparing two large schemas costs more than judging them.
	reports := len(v.Findings) > 0 || v.Exemption != nil
	if w.Old != nil && reports && jsonscan.Equal(w.Old.RawVersions, w.CRD.RawVersions) {
		return silence
	}
	return v
}

// softens reports whether an override hid or lowered a finding that the write has without it.
func softens(with, without []Finding) bool {
	aboveWarn := func(f Finding) bool { return f.Outcome != Warned }
	return len(with) < len(without) || slices.ContainsFunc(without, aboveWarn) && !slices.ContainsFunc(with, aboveWarn)
}

func exemptionOf(policy Policy, w Write) *Exemption {
	if slices.Contains(policy.ExemptUsers, w.User) {
		return &Exemption{ByUser, w.User}
	}
	if !policy.AllowExemptAnnotation {
		return nil
	}
	// A rollback's manifest lacks the annotation, so one that `kubectl annotate` put on the installed CRD counts too.
	for _, crd := range []*object.CRD{w.CRD, w.Old} {
		if crd != nil && strings.TrimSpace(crd.ExemptReason) != "" {
			return &Exemption{ByAnnotation, crd.ExemptReason}
		}
	}
	return nil
}

// levels are the levels in force for one CRD.
type levels struct {
	rules map[RuleID]Level
	crd   Level
}

// of returns the lower of the rule's level and the CRD's.
func (l levels) of(rule *Rule) Level {
	level, configured := l.rules[rule.ID]
	if !configured {
		level = rule.Default
	}
	if level == Off || l.crd == Deny {
		return level
	}
	return l.crd
}

func (l levels) judge(w Write) []Finding {
	var findings []Finding
	for _, version := range w.CRD.Versions {
		if !version.Served {
			continue
		}
		for _, finding := range Check(version) {
			switch level := l.of(finding.Rule); {
			case level == Off:
			case level == Warn:
				findings = append(findings, Finding{finding, Warned})
			case w.Old != nil && l.ratchetAdmits(w.Old, finding):
				findings = append(findings, Finding{finding, Ratcheted})
			default:
				findings = append(findings, Finding{finding, Denied})
			}
		}
	}
	return findings
}
