package await

import (
	"io"

	"genstamp.io/genstamp/internal/cli/audit"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/freshness"
)

type jsonObject struct {
	audit.Row

	Outcome outcome `json:"outcome"`
	Why     string  `json:"why"`
}

func writeJSON(w io.Writer, items []*item, goal Goal) error {
	var report struct {
		Objects []jsonObject `json:"objects"`
	}
	for _, it := range items {
		o, v := kube.Object{}, health.Verdict{Readiness: readiness.Unknown}
		switch {
		case it.object != nil:
			o, v = it.object.Object, it.verdict(goal)
		case it.standing.outcome == skipped && (it.skip != "" && !it.hook || it.judge != nil && it.judge.AllPlainData()):
			v.State, v.Readiness, v.PlainData = freshness.Unsupported, readiness.Ready, true
		}
		report.Objects = append(report.Objects, jsonObject{audit.NewRow(it.Ref, o, v), it.standing.outcome, it.standing.why})
	}
	return audit.Encode(w, report)
}
