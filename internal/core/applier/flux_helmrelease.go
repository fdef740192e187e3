package applier

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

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

var helmAtWork = regexp.MustCompile(`^Running '(install|upgrade)' action`)

func readHelmRelease(d *object.Document) *Status {
	var spec struct {
		fluxSpec

		TargetNamespace string `json:"targetNamespace"`
		Test            struct {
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
	s.Labelled.Namespace = cmp.Or(spec.TargetNamespace, d.Metadata.Namespace)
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
	waitedInVain := version == latest.ChartVersion && latest.Status == "failed"
	s.ChecksHealth = s.Present.Stage != Applied && (waitedInVain || helmAtWork.MatchString(s.Present.Message))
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
