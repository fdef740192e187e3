package applier

import (
	"cmp"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

// fluxSpec and fluxStatus are what Flux's appliers have in common.
type fluxSpec struct {
	Suspend    bool      `json:"suspend"`
	KubeConfig *struct{} `json:"kubeConfig"`
}

type fluxStatus struct {
	ObservedGeneration    int64       `json:"observedGeneration"`
	LastAttemptedRevision string      `json:"lastAttemptedRevision"`
	Conditions            []condition `json:"conditions"`
	Inventory             *struct {
		Entries []struct {
			ID      string `json:"id"`
			Version string `json:"v"`
		} `json:"entries"`
	} `json:"inventory"`
}

// condition keeps its whole message, where other readers keep the start.
type condition struct {
	Type               string `json:"type"`
	Status             string `json:"status"`
	Reason             string `json:"reason"`
	Message            string `json:"message"`
	ObservedGeneration int64  `json:"observedGeneration"`
}

// waitingReasons make Ready false although nothing has been tried and failed.
var waitingReasons = []string{"DependencyNotReady", "HealthCheckCanceled", "SourceNotReady"}

func (c condition) String() string { return strings.TrimPrefix(c.Reason+": "+c.Message, ": ") }

func (f fluxStatus) condition(conditionType string) condition {
	i := slices.IndexFunc(f.Conditions, func(c condition) bool { return c.Type == conditionType })
	if i < 0 {
		return condition{}
	}
	return f.Conditions[i]
}

// hasFailed goes by Ready alone, since lastAttemptedRevision is set before each try.
func (f fluxStatus) hasFailed(generation int64) bool {
	ready := f.condition("Ready")
	isOld := ready.ObservedGeneration != 0 && ready.ObservedGeneration < generation
	return ready.Status == "False" && !isOld && !slices.Contains(waitingReasons, ready.Reason)
}

// obstacle says what an applier waits for, such as its source, where nothing has failed.
func (f fluxStatus) obstacle(stage Stage) string {
	if ready := f.condition("Ready"); ready.Status == "False" && stage != Failed {
		return ready.String()
	}
	return ""
}

// activity says what an applier that is not done is busy with.
func (f fluxStatus) activity() string {
	if ready := f.condition("Ready"); ready.Status == "False" {
		return ready.String()
	}
	return f.condition("Reconciling").Message
}

func (f fluxStatus) common(spec fluxSpec) *Status {
	s := &Status{Suspended: spec.Suspend}
	switch {
	case spec.KubeConfig != nil:
		s.Alone = elsewhere
	case f.Inventory == nil:
		s.Alone = unlisted
	default:
		for _, entry := range f.Inventory.Entries {
			if listed, ok := parseInventoryID(entry.ID); ok {
				listed.Version = entry.Version
				s.Objects = append(s.Objects, listed)
			}
		}
	}
	return s
}

// parseInventoryID reads <namespace>_<name>_<group>_<kind>. In the name of a role, two underscores stand for a colon.
func parseInventoryID(id string) (Listed, bool) {
	parts := strings.Split(id, "_")
	if len(parts) < 4 {
		return Listed{}, false
	}
	last := len(parts) - 1
	name := strings.ReplaceAll(strings.Join(parts[1:last-1], "_"), "__", ":")
	return Listed{Group: parts[last-1], Kind: parts[last], Key: object.Key{Namespace: parts[0], Name: name}}, name != ""
}

type kustomizationStatus struct {
	fluxStatus

	LastAppliedRevision       string `json:"lastAppliedRevision"`
	LastAppliedOriginRevision string `json:"lastAppliedOriginRevision"`
	History                   []struct {
		Result   string `json:"lastReconciledStatus"`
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
	s.Sources = map[string]string{source.Kind + "/" + cmp.Or(source.Namespace, d.Metadata.Namespace) + "/" + source.Name: revision}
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

// helmSnapshot is one revision of a Helm release.
type helmSnapshot struct {
	Version      int    `json:"version"`
	Status       string `json:"status"`
	ChartVersion string `json:"chartVersion"`
	OCIDigest    string `json:"ociDigest"`
	TestHooks    map[string]struct {
		Phase string `json:"phase"`
	} `json:"testHooks"`
}

func readHelmRelease(d *object.Document) *Status {
	var spec struct {
		fluxSpec

		Test struct {
			IgnoreFailures bool `json:"ignoreFailures"`
		} `json:"test"`
	}
	var h struct {
		fluxStatus

		LastAttemptedRevisionDigest string         `json:"lastAttemptedRevisionDigest"`
		History                     []helmSnapshot `json:"history"`
	}
	d.Spec.Into(&spec)
	d.Status.Into(&h)

	s := h.common(spec.fluxSpec)
	slices.SortFunc(h.History, func(a, b helmSnapshot) int { return cmp.Compare(b.Version, a.Version) })
	for _, snapshot := range h.History {
		s.Past = append(s.Past, snapshot.attempt(spec.Test.IgnoreFailures))
	}
	var latest helmSnapshot
	if len(h.History) > 0 {
		latest = h.History[0]
	}
	// After a rollback the latest snapshot is the old chart again, and the attempted one is what failed.
	version := cmp.Or(h.LastAttemptedRevision, latest.ChartVersion)
	s.Present = attemptAt(Applying, h.activity(), version, h.LastAttemptedRevisionDigest)
	// Ready stays true through a periodic reconcile, and for a moment after a new chart is attempted.
	nothingNew := (len(h.History) == 0 || version == latest.ChartVersion) && h.ObservedGeneration >= d.Metadata.Generation
	switch ready := h.condition("Ready"); {
	case h.hasFailed(d.Metadata.Generation):
		s.Present.Stage, s.Present.Message = Failed, helmFailure(h.fluxStatus)
	case ready.Status == "True" && nothingNew:
		s.Present.Stage, s.Present.Message = Applied, ""
	}
	s.Blocked = h.obstacle(s.Present.Stage)
	// Helm waits for what it has written, and its error says only that time ran out.
	s.ChecksHealth = s.Present.Stage != Applied && version == latest.ChartVersion && latest.Status == "failed"
	return s
}

// helmFailure puts the error first. After a rollback or an uninstall, Ready says only that the remedy worked.
func helmFailure(f fluxStatus) string {
	ready := f.condition("Ready")
	for _, step := range []condition{f.condition("Released"), f.condition("TestSuccess")} {
		if step.Status == "False" && strings.HasSuffix(ready.Reason, "Succeeded") {
			return step.String() + "\n" + ready.String()
		}
	}
	return ready.String()
}

func (s helmSnapshot) attempt(ignoreTests bool) Attempt {
	attempt := attemptAt(Applying, "", s.ChartVersion, s.OCIDigest)
	switch s.Status {
	case "deployed", "superseded":
		attempt.Stage = Applied
	case "failed", "uninstalled":
		attempt.Stage, attempt.Message = Failed, "its Helm release is "+s.Status
	}
	for _, hook := range s.TestHooks {
		if hook.Phase == "Failed" && !ignoreTests {
			attempt.Stage, attempt.Message = Failed, "its Helm tests failed"
		}
	}
	return attempt
}
