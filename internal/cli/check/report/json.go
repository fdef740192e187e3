package report

import (
	"io"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/crdpolicy"
)

type jsonReport struct {
	Findings []jsonFinding `json:"findings"`
	Checked  int           `json:"checked"`
}

type jsonFinding struct {
	File    string           `json:"file"`
	Line    int              `json:"line"`
	CRD     string           `json:"crd"`
	Version string           `json:"version"`
	Rule    crdpolicy.RuleID `json:"rule"`
	Level   crdpolicy.Level  `json:"level"`
	Message string           `json:"message"`
}

// JSON writes one entry for each rule that a version breaks, in the order of the input.
func JSON(w io.Writer, r Report) error {
	out := jsonReport{Findings: []jsonFinding{}, Checked: len(r.CRDs)}
	for _, crd := range r.CRDs {
		for _, f := range crd.Findings {
			out.Findings = append(out.Findings, jsonFinding{crd.File, crd.Lines[f.Violation], crd.Name, f.Version, f.Rule.ID, f.Level(), f.Message + f.Note()})
		}
	}
	return output.JSON(w, out)
}
