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
	Ref    object.Ref
	Origin Origin
	// ID is that of its release: the one by which it was found, or the deployment-id of its manifest. It may be empty.
	ID string

	// The rest comes from its manifest.

	Manifest []byte // as JSON; nil for a Secret
	frozen   bool   // its applier creates it, and never updates it
	hook     bool   // whoever ran it may have deleted it, or may not have run it again
	expires  bool   // it is deleted some time after it has finished
	exempt   Reason // why nothing is asked of its status
}

// Origin is how a target was selected. One that was not Named is part of a whole, and is skipped if it has nothing to report.
type Origin int

// The origins.
const (
	Named Origin = iota
	InManifest
	FoundByID
)

const (
	helmHookKey = "helm.sh/hook"
	argoHookKey = "argocd.argoproj.io/hook"
)

// TargetOf returns the target that a manifest describes. It has no name if the manifest needs one and has none.
func TargetOf(ref object.Ref, d *object.Document) Target {
	annotations := d.Metadata.Annotations
	var spec struct {
		TTL object.Raw `json:"ttlSecondsAfterFinished"`
	}
	d.Spec.Into(&spec)
	events := annotations[helmHookKey]
	t := Target{
		Ref: ref, Origin: InManifest, ID: annotations[stamp.DeploymentIDKey], expires: spec.TTL != nil,
		hook: events != "" || annotations[argoHookKey] != "", frozen: applier.MarksOf(d.Metadata.Labels, annotations).Frozen,
	}
	if !isSecret(ref.Kind) {
		t.Manifest = slices.Clone(d.JSON)
	}
	ignored := strings.TrimSpace(annotations[health.IgnoreKey])
	switch {
	case events != "" && !strings.Contains(events, "-install") && !strings.Contains(events, "-upgrade"):
		t.exempt = because(hookIsNotRun)
	case t.hook && ref.Name == "":
		t.Ref.Name, t.exempt = d.Metadata.GenerateName, because(hookHasNoName)
	case ignored != "":
		t.exempt = because(markedAsPlainData, ignored)
	}
	return t
}

// awaitedID returns the deployment-id that must arrive. A hook that this release did not run again keeps its old one.
func (t *Target) awaitedID() string {
	if t == nil || t.Origin != InManifest || t.hook {
		return ""
	}
	return t.ID
}

func isSecret(kind object.Kind) bool { return kind.Group == "" && kind.Kind == "Secret" }

// NoGeneration is why a built-in kind is left out of a release.
const NoGeneration = string(reportsNoGeneration)

// NeverReports tells a built-in kind, such as a Service or a Job, whose status names no generation by design.
func NeverReports(kind object.Kind) bool {
	return !kind.IsCustom() && (object.BuiltInSchema(kind.Resource()).NoStatus ||
		slices.Contains([]string{"Job", "PersistentVolumeClaim", "Node", "APIService", object.CRDs.Kind}, kind.Kind))
}

// ReportsNothing is NeverReports for an object that has been read. Whether a Pod names a generation depends on the cluster.
func ReportsNothing(kind object.Kind, o object.Object) bool {
	return !kind.IsCustom() && !object.BuiltInSchema(kind.Resource()).Declared &&
		freshness.Judge(o.Freshness, freshness.Terms{}).Observed == nil
}
