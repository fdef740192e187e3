package follow

import (
	"encoding/json"
	"io"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/pkg/freshness"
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
	Children      []jsonObject        `json:"children"`
}

// WriteJSON writes the report for programs.
func (r *Report) WriteJSON(w io.Writer) error {
	return writeJSON(w, struct {
		Objects []jsonObject `json:"objects"`
	}{jsonObjects(r.objects)})
}

func jsonObjects(nodes []node) []jsonObject {
	objects := make([]jsonObject, len(nodes))
	for i, n := range nodes {
		objects[i] = jsonObject{
			Group: n.Kind.Group, Kind: n.Kind.Kind, Namespace: n.Namespace, Name: n.Name,
			State: n.verdict.State, Readiness: n.verdict.Readiness,
			CorrelationID: n.correlationID, DeployedBy: n.deployerOf(n.correlationID), Superseded: n.superseded,
			Children: jsonObjects(n.children),
		}
	}
	return objects
}

func writeJSON[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
