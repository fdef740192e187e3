package handlers

import (
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/core/crdpolicy"
)

// response is an AdmissionResponse.
type response struct {
	UID              string           `json:"uid"`
	Allowed          bool             `json:"allowed"`
	Status           *status          `json:"status,omitzero"`
	Patch            []byte           `json:"patch,omitzero"`
	PatchType        string           `json:"patchType,omitzero"`
	AuditAnnotations auditAnnotations `json:"auditAnnotations,omitzero"`
	Warnings         []string         `json:"warnings,omitempty"`

	dryRun bool
}

type status struct {
	Code    int    `json:"code"`
	Reason  string `json:"reason"`
	Message string `json:"message"`
}

// auditAnnotations have no slash in their keys, since the API server puts the webhook's name before them.
type auditAnnotations struct {
	CorrelationID string `json:"correlation-id,omitzero"`
	Cause         string `json:"cause,omitzero"`
	Findings      string `json:"findings,omitzero"`
	Exemption     string `json:"exemption,omitzero"`
}

// forbidden and alreadyExists are the only statuses that genstamp denies with. Flux with force: true
// takes Invalid and Conflict as a reason to delete the object.
func forbidden(message string) *status {
	return &status{Code: http.StatusForbidden, Reason: "Forbidden", Message: message}
}

// alreadyExists is the API server's own answer to a second create, in its own words.
func alreadyExists(resource, name string) *status {
	return &status{Code: http.StatusConflict, Reason: "AlreadyExists", Message: crdpolicy.Defuse(fmt.Sprintf("%s %q already exists", resource, name))}
}

func (r *response) writeTo(w http.ResponseWriter) error {
	w.Header().Set("Content-Type", "application/json")
	return json.MarshalWrite(w, &struct {
		APIVersion string    `json:"apiVersion"`
		Kind       string    `json:"kind"`
		Response   *response `json:"response"`
	}{reviewAPIVersion, reviewKind, r}, jsontext.AllowInvalidUTF8(true))
}
