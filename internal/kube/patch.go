package kube

import (
	"context"
	"encoding/json"

	"k8s.io/apimachinery/pkg/types"

	"genstamp.io/genstamp/internal/core/object"
)

// Operation is one step of a JSON patch.
type Operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value"`
}

// Add sets the value at a path. The value is of one of Kubernetes' types, which always encode.
func Add[T any](path string, value T) Operation {
	encoded, _ := json.Marshal(value)
	return Operation{"add", path, encoded}
}

// PatchVersion patches an object if it is still at this resource version, and conflicts otherwise.
func (c *Client) PatchVersion(ctx context.Context, ref object.Ref, resourceVersion, manager string, patch []Operation) error {
	body, err := json.Marshal(append([]Operation{Add("/metadata/resourceVersion", resourceVersion)}, patch...))
	if err == nil {
		_, err = send(ctx, c, addressOf(ref, c.rest.Patch(types.JSONPatchType)).Param("fieldManager", manager).Body(body), Decode[struct{}])
	}
	return err
}
