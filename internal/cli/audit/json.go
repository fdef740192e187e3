package audit

import (
	"io"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/health/freshness"
)

type jsonReport struct {
	Objects     []output.Row            `json:"objects"`
	Unready     []output.Row            `json:"unready"`
	Controllers []jsonController        `json:"controllers"`
	Unlisted    []jsonUnlisted          `json:"unlisted"`
	States      map[freshness.State]int `json:"states"`
	Faults      int                     `json:"faults"`
}

type jsonKind struct {
	Group string `json:"group"`
	Kind  string `json:"kind"`
}

type jsonController struct {
	jsonKind
	Objects       int   `json:"objects"`
	Fault         bool  `json:"fault"`
	BehindSeconds int64 `json:"behindSeconds"`
}

type jsonUnlisted struct {
	jsonKind
	Error string `json:"error"`
}

// WriteJSON writes the report for programs.
func (r *Report) WriteJSON(w io.Writer) error {
	out := jsonReport{
		Objects: []output.Row{}, Unready: []output.Row{}, Controllers: []jsonController{}, Unlisted: []jsonUnlisted{},
		States: r.states(), Faults: r.Faults(),
	}
	for _, k := range r.Kinds {
		kind := jsonKind{k.Kind.Group, k.Kind.Kind}
		out.Objects = append(out.Objects, k.Rows...)
		out.Unready = append(out.Unready, k.Unready...)
		if objects, longest, stuck := k.stuck(); stuck {
			out.Controllers = append(out.Controllers, jsonController{kind, objects, k.Enforced, int64(longest.Seconds())})
		}
		if k.Err != nil {
			out.Unlisted = append(out.Unlisted, jsonUnlisted{kind, k.Err.Error()})
		}
	}
	return output.JSON(w, out)
}

func (r *Report) states() map[freshness.State]int {
	states := map[freshness.State]int{}
	for _, k := range r.Kinds {
		for state, count := range k.Counts {
			states[state] += count
		}
	}
	return states
}
