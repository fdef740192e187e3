package wait

import (
	"cmp"
	"strings"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
)

type jsonReport struct {
	Objects []jsonObject `json:"objects"`
	Cause   string       `json:"cause,omitempty"`
}

type jsonObject struct {
	output.Row

	Outcome string `json:"outcome"`
	Why     string `json:"why"`
	Cause   string `json:"cause,omitempty"`
	Logs    string `json:"logs,omitempty"`
}

func (p *printer) writeJSON(report release.Report) error {
	document := jsonReport{Objects: []jsonObject{}, Cause: cmp.Or(report.Cause(), p.failure)}
	for _, root := range report.Roots {
		var o object.Object
		if root.Snapshot != nil {
			o = root.Snapshot.Object
		}
		row := jsonObject{
			Row: output.NewRow(root.Ref, o, root.Verdict), Outcome: outcomeName(root.Outcome), Why: root.Why(), Cause: root.Cause.String(),
		}
		if p.Logs { // A terminal is no reason here, as the document goes elsewhere.
			row.Logs = strings.Join(p.words(root.Cause), "\n")
		}
		document.Objects = append(document.Objects, row)
	}
	return output.JSON(p.Out, document)
}
