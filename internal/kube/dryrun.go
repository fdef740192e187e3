package kube

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// Prediction is what the API server says would come of a write.
type Prediction struct {
	object.Document
	Warnings []string
}

// DryRunPatch passes a merge patch through admission, and stores nothing.
func (c *Client) DryRunPatch(ctx context.Context, ref object.Ref, patch []byte) (Prediction, error) {
	return c.dryRun(ctx, addressOf(ref, c.rest.Patch(types.MergePatchType)).Body(patch))
}

// DryRunApply passes a forced server-side apply through admission, and stores nothing.
func (c *Client) DryRunApply(ctx context.Context, ref object.Ref, manifest []byte) (Prediction, error) {
	return c.dryRun(ctx, addressOf(ref, c.rest.Patch(types.ApplyYAMLPatchType)).Param("force", "true").Body(manifest))
}

// DryRunCreate passes a new object through admission, and stores nothing.
func (c *Client) DryRunCreate(ctx context.Context, kind object.Kind, namespace string, manifest []byte) (Prediction, error) {
	return c.dryRun(ctx, c.post(kind, namespace, manifest))
}

// User returns whom the API server takes the client for. That needs no rights.
func (c *Client) User(ctx context.Context) (authenticationv1.UserInfo, error) {
	reviews := object.Kind{Group: authenticationv1.GroupName, Version: "v1", Plural: "selfsubjectreviews"}
	reply, err := c.DryRunCreate(ctx, reviews, "", []byte("{}"))
	var status authenticationv1.SelfSubjectReviewStatus
	reply.Status.Into(&status)
	return status.UserInfo, err
}

func (c *Client) dryRun(ctx context.Context, request *rest.Request) (p Prediction, err error) {
	result := c.do(ctx, request.Param("dryRun", metav1.DryRunAll).Param("fieldManager", stamp.FieldManager))
	for _, warning := range result.Warnings() {
		p.Warnings = append(p.Warnings, warning.Text)
	}
	document, err := parseResult(result, object.Decode)
	if err == nil {
		p.Document = *document
	}
	return p, err
}
