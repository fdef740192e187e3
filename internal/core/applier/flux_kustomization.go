package applier

import (
	"cmp"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

type kustomizationStatus struct {
	fluxStatus

	LastAppliedRevision       string `json:"lastAppliedRevision"`
	LastAppliedOriginRevision string `json:"lastAppliedOriginRevision"`
	History                   []struct {
		Result   string      `json:"lastReconciledStatus"`
		Ended    object.Time `json:"lastReconciled"`
		Took     string      `json:"lastReconciledDuration"`
		Metadata struct {
			Revision       string `json:"revision"`
			OriginRevision string `json:"originRevision"`
		} `json:"metadata"`
	} `json:"history"` // newest first, in newer versions
}

func readKustomization(d *object.Document) *Status {
	var spec struct {
		fluxSpec

		SourceRef struct {
			Kind string `json:"kind"`
			object.Key
		} `json:"sourceRef"`
	}
	var k kustomizationStatus
	d.Spec.Into(&spec)
	d.Status.Into(&k)

	s := k.common(spec.fluxSpec)
	s.Past = k.past()
	revision := k.revisionInHand()
	stage, message := k.stage(revision, d.Metadata.Generation)
	s.Present = attemptAt(stage, message, revision, k.originOf(revision))
	s.Blocked = k.obstacle(stage)
	s.ChecksHealth = k.condition("Ready").Reason == "HealthCheckFailed" || strings.HasPrefix(k.condition("Reconciling").Message, "Running health checks")
	source := spec.SourceRef
	repository := source.Kind + "/" + cmp.Or(source.Namespace, d.Metadata.Namespace) + "/" + source.Name
	s.sources = map[branch]string{{repository: repository}: revision}
	return s
}

// revisionInHand prefers the progress message. That names a revision from the start, while
// lastAttemptedRevision is not set until the artifact has been fetched and the path found in it.
func (k kustomizationStatus) revisionInHand() string {
	_, rest, _ := strings.Cut(k.condition("Reconciling").Message, " for revision ")
	named, _, _ := strings.Cut(rest, " ")
	return cmp.Or(named, k.LastAttemptedRevision, k.LastAppliedRevision)
}

// stage passes over the periodic reconcile, during which Ready is Unknown although nothing is new.
func (k kustomizationStatus) stage(revision string, generation int64) (Stage, string) {
	ready := k.condition("Ready")
	// Conditions are written a moment before the other fields, so a true Ready is not enough.
	nothingNew := revision == k.LastAppliedRevision && k.ObservedGeneration >= generation
	switch {
	case k.hasFailed(generation):
		return Failed, ready.String()
	case nothingNew && ready.Status == "True":
		return Applied, ""
	case nothingNew && revision != "" && k.lastRunSucceeded():
		return Applied, ""
	}
	return Applying, k.activity()
}

func (k kustomizationStatus) lastRunSucceeded() bool {
	if k.condition("Healthy").Status == "False" {
		return false
	}
	return len(k.History) == 0 || k.History[0].Result == succeeded
}

const succeeded = "ReconciliationSucceeded"

func (k kustomizationStatus) past() (attempts []Attempt) {
	for _, run := range k.History {
		attempt := attemptAt(Failed, run.Result, run.Metadata.Revision, run.Metadata.OriginRevision)
		if run.Result == succeeded {
			attempt.Stage, attempt.Message = Applied, ""
		}
		attempts = append(attempts, attempt)
	}
	return append(attempts, attemptAt(Applied, "", k.LastAppliedRevision, k.LastAppliedOriginRevision))
}

func (k kustomizationStatus) originOf(revision string) string {
	if revision == k.LastAppliedRevision {
		return k.LastAppliedOriginRevision
	}
	for _, run := range k.History {
		if run.Metadata.Revision == revision {
			return run.Metadata.OriginRevision
		}
	}
	return ""
}
