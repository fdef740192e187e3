package applier

import (
	"time"

	"genstamp.io/genstamp/internal/core/object"
)

// run is when a controller last read those of an object's inputs for which it records no version.
type run struct {
	began time.Time // of the last one that has ended
	// asked is the last write to the object itself, which makes its controller look.
	asked time.Time
	// busyAt is when one that has not ended last showed itself, or zero.
	busyAt time.Time
	// leavesNoTrace says that one which finds nothing new writes no status.
	leavesNoTrace bool
	// copy is a workload that the run wrote from its inputs. It tells better when they were read.
	copy *Listed
}

var runs = map[string]func(*object.Document) run{
	"Kustomization": kustomizationRun,
	"HelmRelease":   helmReleaseRun,
	"Canary":        canaryRun,
}

func fluxRun(d *object.Document, status fluxStatus) run {
	r := run{asked: d.Metadata.LastWrite().Time}
	switch ready := status.condition("Ready"); {
	case status.condition("Reconciling").Reason == "Progressing":
		r.busyAt = d.Object.StatusWritten
	case !ready.isWaiting():
		r.began = d.Object.StatusWritten
	}
	return r
}

// kustomizationRun goes by the history, which has every run that got past the build.
func kustomizationRun(d *object.Document) run {
	var k kustomizationStatus
	d.Status.Into(&k)
	r := fluxRun(d, k.fluxStatus)
	if len(k.History) > 0 && k.condition("Ready").Reason != "BuildFailed" {
		r.began = k.History[0].Ended.Add(-duration(k.History[0].Took))
	}
	return r
}

// helmReleaseRun allows for an upgrade, which may end minutes after it has read its values.
func helmReleaseRun(d *object.Document) run {
	var h struct {
		fluxStatus

		Took string `json:"lastAttemptedReleaseActionDuration"`
	}
	d.Status.Into(&h)
	r := fluxRun(d, h.fluxStatus)
	if ended := h.condition("Ready").Changed; !r.began.IsZero() && r.began.Sub(ended.Time) <= timeResolution {
		r.began = ended.Add(-duration(h.Took))
	}
	return r
}

// canaryRun goes by the last change of phase, since Flagger rewrites the rest of a failed status at each look.
// It does not look while it promotes, so a success is about the target as it was copied to the primary.
func canaryRun(d *object.Document) (r run) {
	var status fluxStatus
	var target reference
	d.Status.Into(&status)
	at(d, "spec.targetRef").Into(&target)
	promoted := status.condition("Promoted")
	r.began, r.leavesNoTrace = promoted.Updated.Time, true
	switch promoted.Reason {
	case "Initialized":
		r.asked = d.Metadata.Created
	case "Succeeded":
		primary := object.Key{Namespace: d.Metadata.Namespace, Name: target.Name + "-primary"}
		r.copy = &Listed{Group: object.WorkloadGroup, Kind: target.Kind, Key: primary}
	}
	return r
}
