package await

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/jsonscan"
	"genstamp.io/genstamp/pkg/freshness"
)

// Target is an object to wait for. Of its kind, only Group, Version and Kind need be set.
type Target struct {
	Ref kube.Ref
	// InRelease says that the user named a whole release and not this object, so it is skipped if it has nothing to report.
	InRelease bool
	// Unstamped says that the webhook missed its write, so a custom resource may have kept its generation.
	Unstamped bool

	// The rest comes from its manifest.

	deploymentID string
	hookID       string // the deployment-id of a hook, which is not waited for
	hook         bool   // whoever ran it may have deleted it
	expires      bool   // it is deleted some time after it has finished
	skip         string // why it is not judged
}

const (
	helmHookKey = "helm.sh/hook"
	argoHookKey = "argocd.argoproj.io/hook"
)

// FromManifest returns the target that a manifest describes. It is in namespace unless it names another.
func FromManifest(manifest manifest.Object, namespace string) Target {
	t := Target{InRelease: true, Ref: kube.Ref{
		Kind: kube.Kind{Group: manifest.Group, Version: manifest.Version, Kind: manifest.Kind},
		Key:  kube.Key{Namespace: cmp.Or(manifest.Namespace, namespace), Name: manifest.Name},
	}}
	annotations := manifest.Annotations
	events := annotations[helmHookKey]
	// A hook that this release did not run again keeps its old ID.
	if t.hook = events != "" || annotations[argoHookKey] != ""; t.hook {
		t.hookID = annotations[stamp.DeploymentIDKey]
	} else {
		t.deploymentID = annotations[stamp.DeploymentIDKey]
	}
	r := jsonscan.NewReader(manifest.JSON)
	r.Member("spec", func() { r.Member("ttlSecondsAfterFinished", func() { t.expires = r.Peek() != jsontext.KindNull }) })

	switch reason := strings.TrimSpace(annotations[health.IgnoreKey]); {
	case events != "" && !strings.Contains(events, "-install") && !strings.Contains(events, "-upgrade"):
		t.skip = "it is a hook that no install or upgrade runs"
	case t.hook && t.Ref.Name == "":
		t.Ref.Name, t.skip = manifest.GenerateName, "it is a hook with no fixed name"
	case reason != "":
		t.skip = "it is plain data: " + reason
	}
	return t
}

// sparingSecrets forgets the deployment-ids of Secrets if another object's can show that the release has arrived.
// To read one for its ID would fetch its data, and leave that in the audit log.
func sparingSecrets(targets []Target, goal Goal) []Target {
	isSecret := func(t Target) bool { return t.Ref.Kind.Group == "" && t.Ref.Kind.Kind == "Secret" }
	if goal.Create || !slices.ContainsFunc(targets, func(t Target) bool { return t.deploymentID != "" && !isSecret(t) }) {
		return targets
	}
	targets = slices.Clone(targets)
	for i, t := range targets {
		if isSecret(t) {
			targets[i].deploymentID = ""
		}
	}
	return targets
}

// NoGeneration is why a built-in kind is left out of a release.
const NoGeneration = "its kind reports no generation"

// NeverReports tells a built-in kind, such as a Service or a Job, whose status names no generation by design.
func NeverReports(kind kube.Kind) bool {
	return !stamp.IsCustom(kind.Group) && (kube.BuiltInSchema(kind.Resource()).NoStatus ||
		slices.Contains([]string{"Job", "PersistentVolumeClaim", "Node", "APIService", kube.CRDs.Kind}, kind.Kind))
}

// ReportsNothing is NeverReports for an object that has been read. Whether a Pod names a generation depends on the cluster.
func ReportsNothing(kind kube.Kind, o kube.Object) bool {
	return !stamp.IsCustom(kind.Group) && !kube.BuiltInSchema(kind.Resource()).Declared &&
		freshness.Judge(o.Object, freshness.Terms{}).Observed == nil
}

// needsReading reports whether the target must be fetched: to be judged, or else for its deployment-id.
func (t Target) needsReading(j *health.Judge, goal Goal) bool {
	return t.deploymentID != "" || t.whyUnjudged(j, goal) == ""
}

// whyUnjudged says why the target is skipped whatever it holds, or is empty. Its judge is nil until its kind is found.
func (t Target) whyUnjudged(j *health.Judge, goal Goal) string {
	switch {
	case t.skip != "" && (t.hook || !goal.Create):
		return t.skip
	case j == nil, !t.InRelease, goal.Create:
		return ""
	case !goal.Ready && NeverReports(j.Kind()):
		return NoGeneration
	case j.AllPlainData():
		return "it is plain data"
	}
	return ""
}
