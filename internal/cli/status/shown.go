package status

import (
	"slices"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/workload"
)

// shownBeneath leaves out the children that say nothing of a release.
func shownBeneath(parent *release.Result) []*release.Result {
	return slices.DeleteFunc(slices.Clone(parent.Beneath), func(child *release.Result) bool {
		switch pod := podOf(child); {
		case child.Snapshot == nil:
			return child.Outcome == release.Skipped
		case child.Link == release.Listed:
			return false
		case pod == nil:
			isOldReplicaSet := child.Ref.Kind.Is(workload.ReplicaSets) && child.Snapshot.Workload.ScaledToZero
			return isOldReplicaSet && child.Outcome.Passes() && len(shownBeneath(child)) == 0
		default:
			// Kubernetes' own controllers count their Pods, and leave evicted ones and a Job's failed attempts lying about.
			isReadyWithoutIt := !parent.Ref.Kind.IsCustom() && parent.Verdict.Readiness == readiness.Ready
			return child.Outcome.Passes() && pod.Restarts() == 0 || isReadyWithoutIt && pod.IsOver()
		}
	})
}

// recordOf is empty for a listed object that is missing.
func recordOf(r *release.Result) release.Record {
	if r.Snapshot == nil {
		return release.Record{}
	}
	return r.Snapshot.Record
}

func podOf(r *release.Result) *workload.Pod {
	if r.Snapshot == nil {
		return nil
	}
	return r.Snapshot.Pod
}

func restartsOf(r *release.Result) int {
	if pod := podOf(r); pod != nil {
		return pod.Restarts()
	}
	return 0
}
