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
	Cause         string              `json:"cause,omitempty"`
	Children      []jsonObject        `json:"children"`
}

func (r *report) writeJSON(w io.Writer) error {
	objects := jsonObjects(r.roots)
	for i, root := range r.roots {
		objects[i].Superseded = r.membershipOf(root) == release.Superseded
		objects[i].Replaced = r.isReplaced(root)
		objects[i].Cause = r.causes[i].Text
	}
	return output.JSON(w, struct {
		Objects []jsonObject `json:"objects"`
		Cause   string       `json:"cause,omitempty"`
	}{objects, release.FirstCause(r.causes)})
}

func jsonObjects(nodes []*release.Node) []jsonObject {
	objects := make([]jsonObject, len(nodes))
	for i, n := range nodes {
		record := n.Snapshot.Record
		objects[i] = jsonObject{
			Group: n.Ref.Kind.Group, Kind: n.Ref.Kind.Kind, Namespace: n.Ref.Namespace, Name: n.Ref.Name,
			State: n.Verdict.State, Readiness: n.Verdict.Readiness,
			CorrelationID: record.ID, DeployedBy: record.DeployerOf(record.ID), Children: jsonObjects(n.Children),
		}
	}
	return objects
}
