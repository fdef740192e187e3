package release

import (
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
)

// Unanswered is said of a read that is still under way.
const Unanswered = "the API server has not answered"

const (
	expired       = "not found; ttlSecondsAfterFinished may have removed it, however it ended"
	kindNotServed = "the cluster does not serve its kind"
)

// assessment holds one root to a goal.
type assessment struct {
	*Root
	goal    Goal
	arrival Arrival
	age     time.Duration // of the root's question
}

func (a assessment) result() Result {
	whySkipped, tagged := a.whySkipped(a.Judge, a.goal), a.deploymentID != ""
	switch {
	case tagged && a.arrival.Hidden:
		return Result{Undecidable, "no object with a deployment-id may be read, so nobody can tell whether the release has arrived: " + a.Problem.Error()}
	case a.isReplaced():
		return Result{Failed, fmt.Sprintf("%s was %s", a.releaseID(), a.Snapshot.Record.Replacement(a.releaseID()))}
	case whySkipped == "":
	case !tagged, a.hasArrived(a.arrival) && a.arrival.Begun:
		return Result{Skipped, whySkipped}
	case a.isForbiddenAndOptional(a.goal):
		return Result{Skipped, whySkipped + ", and you may not read its deployment-id"}
	}

	result := a.byLastReading()
	// What was decided on a good reading stays so. Nothing new is decided on one that may be out of date.
	decided := !result.Outcome.IsWaiting() && result.Outcome == a.Outcome
	if a.Problem != nil && !decided {
		return a.byProblem()
	}
	return result
}

func (a assessment) byProblem() Result {
	// The release itself may bring the conversion webhook that is failing.
	onItsWay := a.goal.Ready || a.goal.Create || a.arrival.Tagged
	switch {
	case a.goal.Ready && a.isForbiddenAndOptional(a.goal):
		return Result{Unverified, "you may not read CRDs"}
	case apierrors.IsForbidden(a.Problem):
	case a.Answered:
		return Result{NotReady, "the watch broke, trying again: " + a.Problem.Error()}
	case onItsWay && isServerError(a.Problem):
		return Result{NotReady, "it cannot be read, trying again: " + a.Problem.Error()}
	}
	return Result{Undecidable, a.Problem.Error()}
}

func isServerError(err error) bool {
	status, answered := errors.AsType[*apierrors.StatusError](err)
	return answered && (status.ErrStatus.Code >= 500 || apierrors.IsTooManyRequests(err))
}

func (a assessment) byLastReading() Result {
	switch {
	case !a.Answered:
		return Result{NotReady, Unanswered}
	case a.Snapshot == nil:
		return a.absent()
	}
	result := a.present(a.Snapshot)
	if a.goal.Address {
		result = withAddress(result, a.Snapshot)
	}
	// No release gives a kind a place for its generation.
	neverDecidable := result.Outcome == Undecidable && !a.Ref.Kind.DeclaredBelow
	if !a.hasArrived(a.arrival) && !neverDecidable {
		result = Result{NotReady, a.whyNotArrived()}
	}
	if result.Outcome == Done && !a.frozen && a.isFrozen() {
		result = Result{Unverified, result.Why + ", but Flux is told not to update it"}
	}
	if id := a.Snapshot.Record.ID; id != "" && result.Outcome != Skipped {
		result.Why += " [" + id + "]"
	}
	return result
}

func (a assessment) absent() Result {
	applied := a.arrival.Complete && a.arrival.Begun
	mayHaveRun := a.expires && applied && a.goal.Ready && !a.goal.Create
	why := "not found"
	if a.Judge == nil {
		why = kindNotServed
	}
	switch {
	case a.hook && !a.arrival.Complete:
		return Result{NotReady, restOfRelease}
	case a.hook:
		return Result{Skipped, "it is a hook, and is gone"}
	case a.last != nil:
		return a.deleted()
	case mayHaveRun && a.age < a.goal.Settle:
		return Result{NotReady, expired}
	case mayHaveRun:
		return Result{Unverified, expired}
	case a.goal.Create, a.arrival.Tagged:
		return Result{NotReady, why + " yet"}
	}
	return Result{Undecidable, why + "; --for=create would wait for it"}
}

// deleted lets a Job, or anything else that is removed once it has finished, stay done.
func (a assessment) deleted() Result {
	finishes := a.expires || a.Ref.Kind.Resource() == "jobs.batch"
	ours := a.hasOwnID(a.last) || a.deploymentID == "" && a.arrival.Complete
	last := *a.last
	last.Terminating = false
	result := a.present(&last)
	if finishes && ours && result.Outcome == Done {
		return result
	}
	return Result{NotReady, "it was deleted"}
}

func (a assessment) present(s *Snapshot) Result {
	v := a.verdictOn(s, a.goal)
	// The user who names a ConfigMap, or asks plain data for a condition, is told that it has no such status.
	askedOfPlainData := !a.InRelease && (len(a.goal.Conditions) > 0 || !a.goal.Ready && !a.Ref.Kind.IsCustom())
	switch {
	case a.whySkipped(s.Judge, a.goal) != "":
		return Result{Outcome: Skipped} // Only its deployment-id is awaited.
	case !a.goal.asksOfStatus() && a.goal.Create:
		return Result{Done, "it exists"}
	case !a.goal.asksOfStatus():
		return Result{Skipped, needsNoAddress}
	case !a.goal.Ready && a.isExempt(s):
		return Result{Skipped, NoGeneration}
	case v.PlainData && !askedOfPlainData:
		return Result{Skipped, s.Unjudged}
	case a.goal.Ready && a.hookID != "" && a.hookID != s.DeploymentID:
		return Result{Unverified, "it is a hook from another release, and has not run for this one"}
	}

	judge := a.seen
	if a.goal.Ready && !v.PlainData {
		judge = a.ready
	}
	result := judge(s, v)
	// A custom resource whose write the webhook missed may have kept its generation.
	unstamped := a.FoundByID != "" && a.Ref.Kind.IsCustom() && s.Record.MembershipOf(a.FoundByID) == Unstamped
	switch {
	case result.Outcome != Done:
	case unstamped:
		return Result{Unverified, result.Why + ", but the webhook did not stamp this write"}
	case s.Record.HasLostID(a.FoundByID):
		return Result{Unverified, result.Why + ", but it has changed and lost its deployment-id, as after a rollback"}
	}
	return result
}
