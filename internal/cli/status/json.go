package status

import (
	"io"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/release"
)

// The JSON of status is interface.
type jsonObject struct {
	Group         string              `json:"group"`
	Kind          string              `json:"kind"`
	Namespace     string              `json:"namespace"`
	Name          string              `json:"name"`
	State         freshness.State     `json:"state"`
	Readiness     readiness.Readiness `json:"readiness"`
	CorrelationID string              `json:"correlationID"`
	DeployedBy    string              `json:"deployedBy"` // who gave it CorrelationID
	Superseded    bool                `json:"superseded"`
	Replaced      bool                `json:"replaced"`
	Restarts      int                 `json:"restarts,omitempty"` // of a pod
	Cause         string              `json:"cause,omitempty"`
	Children      []jsonObject        `json:"children"`
}

func (r *report) writeJSON(w io.Writer) error {
	objects := jsonObjects(r.roots)
	for i, root := range r.roots {
		objects[i].Superseded = r.membershipOf(root) == release.Superseded
		objects[i].Replaced = isReplaced(root)
	}
	return output.JSON(w, struct {
		Objects []jsonObject `json:"objects"`
		Cause   string       `json:"cause,omitempty"`
	}{objects, r.cause})
}

func jsonObjects(results []*release.Result) []jsonObject {
	objects := make([]jsonObject, len(results))
	for i, n := range results {
		record := recordOf(n)
		objects[i] = jsonObject{
			Group: n.Ref.Kind.Group, Kind: n.Ref.Kind.Kind, Namespace: n.Ref.Namespace, Name: n.Ref.Name,
			State: n.Verdict.State, Readiness: n.Verdict.Readiness, Restarts: restartsOf(n), Cause: n.Cause.String(),
			CorrelationID: record.ID, DeployedBy: record.DeployerOf(record.ID), Children: jsonObjects(shownBeneath(n)),
		}
	}
	return objects
}
