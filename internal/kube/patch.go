package kube

import (
	"context"
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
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

// SetOwner makes an object of the core group the only owner.
func SetOwner(kind, name, uid string) Operation {
	owner := metav1.OwnerReference{APIVersion: "v1", Kind: kind, Name: name, UID: types.UID(uid)}
	return Add("/metadata/ownerReferences", []metav1.OwnerReference{owner})
}

// PatchVersion patches an object if it is still at this resource version, and conflicts otherwise.
func (c *Client) PatchVersion(ctx context.Context, ref object.Ref, resourceVersion, manager string, patch []Operation) error {
	return c.Patch(ctx, ref, manager, append([]Operation{Add("/metadata/resourceVersion", resourceVersion)}, patch...))
}

// Patch patches an object, whatever its resource version.
func (c *Client) Patch(ctx context.Context, ref object.Ref, manager string, patch []Operation) error {
	body, err := json.Marshal(patch)
	if err == nil {
		_, err = send(ctx, c, addressOf(ref, c.rest.Patch(types.JSONPatchType)).Param("fieldManager", manager).Body(body), Decode[struct{}])
	}
	return err
}
