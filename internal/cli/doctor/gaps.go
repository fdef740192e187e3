package doctor

import (
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/kube"
)

// reason says why something was not checked.
type reason string

const (
	mayNotRead       reason = "may-not-read"
	mayNotWrite      reason = "may-not-dry-run"
	requestFailed    reason = "request-failed"
	refusesAnyWrite  reason = "refuses-any-write"
	refusesDryRuns   reason = "refuses-dry-runs"
	nothingToTrace   reason = "no-annotation-to-trace"
	bumpNeedsInstall reason = "bump-needs-install"
	noObject         reason = "no-object"
)

// reasons are in the order of the report.
var reasons = []struct {
	reason reason
	text   string
	// incomplete is true if another user, or another try, would see more.
	incomplete bool
}{
	{mayNotRead, "You may not read these", true},
	{mayNotWrite, "You may not dry-run writes for these; a dry run needs the rights of the real write", true},
	{requestFailed, "Requests for these failed", true},
	{refusesAnyWrite, "Admission refused a write to these even without the stamp", false},
	{refusesDryRuns, "A webhook with side effects refuses dry runs on these", false},
	{nothingToTrace, "These own workloads, but have no annotation that would show copying", false},
	{bumpNeedsInstall, "Another webhook takes updates of these, so their bump will be withheld; run doctor again once genstamp answers", false},
	{noObject, "No object of these kinds could be tried, so a policy might still refuse the stamp on them", false},
}

// gap is one thing that was not checked.
type gap struct {
	reason  reason
	subject string
	err     error // nil if no request failed
}

func readGap(subject string, err error) gap {
	if apierrors.IsForbidden(err) {
		return gap{mayNotRead, subject, err}
	}
	return gap{requestFailed, subject, err}
}

func tryGap(subject string, err error) gap {
	switch {
	case kube.IsDenial(err):
		return gap{refusesAnyWrite, subject, err}
	case statusContains(err, "does not support dry run"):
		return gap{refusesDryRuns, subject, err}
	case apierrors.IsForbidden(err):
		return gap{mayNotWrite, subject, err}
	case apierrors.IsInvalid(err): // It was stored under a laxer schema.
		return gap{refusesAnyWrite, subject, err}
	default:
		return gap{requestFailed, subject, err}
	}
}

// unchecked sums up the gaps that have one reason.
type unchecked struct {
	Reason   reason   `json:"reason"`
	Message  string   `json:"message"`
	Subjects []string `json:"subjects"`
	Example  string   `json:"example,omitempty"` // one of the errors

	incomplete bool
}

func groupByReason(gaps []gap) []unchecked {
	groups := []unchecked{}
	for _, r := range reasons {
		group := unchecked{Reason: r.reason, Message: r.text, incomplete: r.incomplete}
		for _, g := range gaps {
			if g.reason != r.reason {
				continue
			}
			group.Subjects = append(group.Subjects, g.subject)
			if group.Example == "" && g.err != nil {
				group.Example = g.err.Error()
			}
		}
		slices.Sort(group.Subjects)
		if len(group.Subjects) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}
