package release

import (
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// Target is an object that was selected. Of its kind, only Group, Version and Kind need be set.
type Target struct {
	Ref object.Ref
	// InRelease says that the user named a whole release and not this object, so it is skipped if it has nothing to report.
	InRelease bool
	FoundByID string // the ID by which it was found, if it was

	// The rest comes from its manifest.

	deploymentID string
	hookID       string // the deployment-id of a hook, which is not waited for
	frozen       bool   // its applier creates it, and never updates it
	hook         bool   // whoever ran it may have deleted it
	expires      bool   // it is deleted some time after it has finished
	skip         string // why it is not judged
}

const (
	helmHookKey = "helm.sh/hook"
	argoHookKey = "argocd.argoproj.io/hook"
)

// TargetOf returns the target that a manifest describes. It has no name if the manifest needs one and has none.
func TargetOf(ref object.Ref, d *object.Document) Target {
	annotations := d.Metadata.Annotations
	events := annotations[helmHookKey]
	t := Target{Ref: ref, InRelease: true, hook: events != "" || annotations[argoHookKey] != ""}
	if t.hook { // One that this release did not run again keeps its old ID.
		t.hookID = annotations[stamp.DeploymentIDKey]
	} else {
		t.deploymentID = annotations[stamp.DeploymentIDKey]
	}
	t.frozen = applier.MarksOf(d.Metadata.Labels, annotations).Frozen
	var spec struct {
		TTL object.Raw `json:"ttlSecondsAfterFinished"`
	}
	d.Spec.Into(&spec)
	t.expires = spec.TTL != nil

	ignored := strings.TrimSpace(annotations[health.IgnoreKey])
	switch {
	case events != "" && !strings.Contains(events, "-install") && !strings.Contains(events, "-upgrade"):
		t.skip = "it is a hook that no install or upgrade runs"
	case t.hook && ref.Name == "":
		t.Ref.Name, t.skip = d.Metadata.GenerateName, "it is a hook with no fixed name"
	case ignored != "":
		t.skip = "it is plain data: " + ignored
	}
	return t
}

func (t Target) isSecret() bool { return t.Ref.Kind.Group == "" && t.Ref.Kind.Kind == "Secret" }

// NoGeneration is why a built-in kind is left out of a release.
const NoGeneration = "its kind reports no generation"

// NeverReports tells a built-in kind, such as a Service or a Job, whose status names no generation by design.
func NeverReports(kind object.Kind) bool {
	return !kind.IsCustom() && (object.BuiltInSchema(kind.Resource()).NoStatus ||
		slices.Contains([]string{"Job", "PersistentVolumeClaim", "Node", "APIService", object.CRDs.Kind}, kind.Kind))
}

// ReportsNothing is NeverReports for an object that has been read. Whether a Pod names a generation depends on the cluster.
func ReportsNothing(kind object.Kind, o object.Object) bool {
	return !kind.IsCustom() && !object.BuiltInSchema(kind.Resource()).Declared && freshness.Judge(o.Freshness, freshness.Terms{}).Observed == nil
}

// whySkipped says why the target is not judged whatever it holds, or is empty. Its judge is nil until its kind is found.
func (t Target) whySkipped(j *health.Judge, goal Goal) string {
	switch {
	case t.skip != "" && (t.hook || !goal.Create):
		return t.skip
	case j == nil, !t.InRelease, goal.Create, goal.Address && MayHaveAddress(j.Kind()):
		return ""
	case !goal.asksOfStatus():
		return needsNoAddress
	case !goal.Ready && NeverReports(j.Kind()) && !goal.asksConditionsOf(j.Kind()):
		return NoGeneration
	case j.AllPlainData():
		return "it is plain data"
	}
	return ""
}
