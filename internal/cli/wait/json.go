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
}

func writeJSON(w io.Writer, gate *release.Gate) error {
	var report struct {
		Objects []jsonObject `json:"objects"`
	}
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
		report.Objects = append(report.Objects, jsonObject{output.NewRow(root.Ref, o, root.Verdict(gate.Goal)), outcome, root.Why})
	}
	return output.JSON(w, report)
}
