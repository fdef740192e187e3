// Package report writes the results of `genstamp check` for people and for machines.
package report

import (
	"fmt"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/manifest"
)

// Report is the result of one run.
type Report struct {
	CRDs     []CRD
	Problems []*manifest.Problem
}

// CRD is one CRD that was judged.
type CRD struct {
	Name     string
	File     string // empty for one in a cluster
	Findings []crdpolicy.Finding
	Lines    map[crdpolicy.Violation]int // nil in a cluster
}

// Tally counts CRDs by their worst finding.
type Tally struct{ Denied, Warned, Passed int }

// Tally counts the report's CRDs.
func (r Report) Tally() Tally {
	var tally Tally
	for _, crd := range r.CRDs {
		switch {
		case crd.has(crdpolicy.Denied):
			tally.Denied++
		case len(crd.Findings) > 0:
			tally.Warned++
		default:
			tally.Passed++
		}
	}
	return tally
}

func (t Tally) String() string {
	return fmt.Sprintf("%s checked: %d denied, %d admitted with warnings, %d passed.",
		output.Count(t.Denied+t.Warned+t.Passed, "CRD"), t.Denied, t.Warned, t.Passed)
}

func (c CRD) has(outcome crdpolicy.Outcome) bool {
	return slices.ContainsFunc(c.Findings, func(f crdpolicy.Finding) bool { return f.Outcome == outcome })
}

func (c CRD) group() string {
	_, group, _ := strings.Cut(c.Name, ".")
	return group
}

// isRealFile reports whether a tool that reads the report could open the file.
func isRealFile(file string) bool { return file != "" && file != manifest.StdinName }

// severity is the level in the words of SARIF and GitHub.
func severity(level crdpolicy.Level) string {
	if level == crdpolicy.Warn {
		return "warning"
	}
	return "error"
}
