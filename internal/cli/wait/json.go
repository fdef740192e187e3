package wait

import (
	"io"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
)

type jsonObject struct {
	output.Row

	Outcome string `json:"outcome"`
	Why     string `json:"why"`
	Cause   string `json:"cause,omitempty"`
}

func writeJSON(w io.Writer, gate *release.Gate, causes map[*release.Root]release.Cause) error {
	var report struct {
		Objects []jsonObject `json:"objects"`
		Cause   string       `json:"cause,omitempty"`
	}
	var inOrder []release.Cause
	for _, root := range gate.Roots {
		var o object.Object
		if root.Snapshot != nil {
			o = root.Snapshot.Object
			o.ID = root.Snapshot.Record.ID
		}
		outcome := root.Outcome.String()
		if root.Outcome.IsWaiting() {
			outcome = "waiting"
		}
		report.Objects = append(report.Objects, jsonObject{output.NewRow(root.Ref, o, root.Verdict(gate.Goal)), outcome, root.Why, causes[root].Text})
		inOrder = append(inOrder, causes[root])
	}
	report.Cause = release.FirstCause(inOrder)
	return output.JSON(w, report)
}
