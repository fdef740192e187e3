package release

import (
	"cmp"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/object"
)

// Arrival is how far the cluster has the release that the manifests describe.
type Arrival struct {
	Tagged   bool // some manifest has a deployment-id
	Hidden   bool // the user may read none of the objects that have one
	Begun    bool // some object shows that the release was applied
	Complete bool // every deployment-id is in the cluster
}

// arrivalOf looks at every root afresh, as a rollback undoes an arrival.
func arrivalOf(roots []*Root, goal Goal) Arrival {
	tagged := slices.DeleteFunc(slices.Clone(roots), func(r *Root) bool { return r.deploymentID == "" })
	if len(tagged) == 0 {
		return Arrival{Begun: slices.ContainsFunc(roots, func(r *Root) bool { return r.last != nil }), Complete: true}
	}
	begun := slices.ContainsFunc(tagged, func(r *Root) bool { return r.hadID })
	readable := slices.DeleteFunc(tagged, func(r *Root) bool { return r.isForbiddenAndOptional(goal) })
	hidden := len(readable) == 0 && !begun
	return Arrival{Tagged: true, Hidden: hidden, Begun: begun, Complete: !hidden && !slices.ContainsFunc(readable, (*Root).lacksID)}
}

func (r *Root) hasOwnID(s *Snapshot) bool {
	return r.deploymentID != "" && s != nil && s.DeploymentID == r.deploymentID
}

// mayHaveExpired reports an object that is missing, perhaps because it has finished.
func (r *Root) mayHaveExpired() bool { return r.expires && r.Answered && r.Snapshot == nil }

// isFrozen reports an object that is there, and to which its applier is told not to bring the deployment-id.
func (r *Root) isFrozen() bool {
	s := r.Snapshot
	return s != nil && r.deploymentID != "" && !r.hasOwnID(s) && (r.frozen || s.marks.Frozen)
}

func (r *Root) lacksID() bool { return !r.hasOwnID(r.Snapshot) && !r.mayHaveExpired() && !r.isFrozen() }

// hasArrived reports whether the cluster has the object as its manifest describes it. One without a
// deployment-id, as of a kind that must hold none, is taken to come with the others. So is one that may have come and gone.
func (r *Root) hasArrived(a Arrival) bool {
	if r.deploymentID == "" || r.isFrozen() || r.mayHaveExpired() && r.last == nil {
		return a.Complete
	}
	return r.hasOwnID(r.Snapshot)
}

func (r *Root) releaseID() string { return cmp.Or(r.deploymentID, r.FoundByID) }

// isReplaced reports an object that had the release, and has another now. A manifest's ID may be on
// its way for a second time, so there only what was seen during the wait counts, and not the history.
func (r *Root) isReplaced() bool {
	switch s := r.Snapshot; {
	case s == nil, s.DeploymentID == r.releaseID():
		return false
	case s.DeploymentID == "": // A manifest's ID is waited for again. One that was found would not be.
		return r.FoundByID != "" && r.first.DeploymentID == r.FoundByID && s.specDigest != r.first.specDigest
	case r.hadID:
		return true
	case r.FoundByID == "":
		return false
	}
	// Its first version shows the most, as a later write may drop the ID from an object with no history.
	return r.Snapshot.DeploymentID != r.first.DeploymentID || r.first.Record.IsReplaced(r.FoundByID)
}

const restOfRelease = "it has no deployment-id, so it is judged once the rest of the release has arrived"

func (r *Root) whyNotArrived() string {
	switch {
	case r.deploymentID == "":
		return restOfRelease
	case r.isFrozen():
		return "Flux is told not to update it, so it is judged once the rest of the release has arrived"
	}
	return fmt.Sprintf("deployment-id %s has not arrived: it has %s", r.deploymentID, cmp.Or(r.Snapshot.DeploymentID, "none"))
}

// isForbiddenAndOptional reports an object that may not be read, and that a release can be judged without. A deployer's
// role seldom covers Secrets or CRDs, and a CRD that is not established shows in its objects.
func (r *Root) isForbiddenAndOptional(goal Goal) bool {
	optionalCRD := r.InRelease && r.Ref.Kind.Resource() == object.CRDs.Resource() && !goal.Create
	return apierrors.IsForbidden(r.Problem) && (optionalCRD || r.whySkipped(r.Judge, goal) != "")
}
