package await

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/freshness"
)

// outcome is printed by -o json.
type outcome string

const (
	waiting    outcome = "waiting"
	done       outcome = "done"
	unverified outcome = "unverified" // it passes, without proof that it is ready with the present spec
	skipped    outcome = "skipped"
	failed     outcome = "failed"
	hopeless   outcome = "error" // nobody can tell
)

func (o outcome) passes() bool { return o == done || o == unverified || o == skipped }

// standing is where one object stands, and why. The text is not safe to print as it is.
type standing struct {
	outcome outcome
	why     string
	timed   bool // time alone may change it
}

func stands(o outcome, why string) standing { return standing{outcome: o, why: why} }

// Unanswered is said of a read that is still under way.
const Unanswered = "the API server has not answered; a conversion webhook may be hanging"

// assess says where an item stands.
func assess(it *item, goal Goal, r release, now time.Time) standing {
	var s standing
	switch unjudged := it.whyUnjudged(it.judge, goal); {
	case it.deploymentID != "" && r.unseeable:
		return stands(hopeless, "no object with a deployment-id may be read, so nobody can tell whether the release has arrived: "+it.problem.Error())
	case unjudged != "" && it.deploymentID != "" && it.excused(goal) && !it.arrived(release{}):
		return stands(skipped, unjudged+", and you may not read its deployment-id")
	case unjudged != "" && (it.deploymentID == "" || it.arrived(r) && r.anyFound):
		return stands(skipped, unjudged)
	case !it.read:
		s = stands(waiting, Unanswered)
	case it.object == nil:
		s = assessAbsent(it, goal, r, now)
	default:
		s = assessPresent(it, goal, r, now)
		if id := it.object.CorrelationID; id != "" && s.outcome != skipped {
			s.why += " [" + id + "]"
		}
	}
	// What was decided on a good reading stays so. Nothing new is decided on one that may be out of date.
	if it.problem == nil || s.outcome != waiting && s.outcome == cmp.Or(it.standing.outcome, s.outcome) {
		return s
	}
	return assessProblem(it, goal, r)
}

func assessProblem(it *item, goal Goal, r release) standing {
	// The release itself may bring the conversion webhook that is failing.
	mayRecover := (goal.Ready || goal.Create || r.tagged) && kube.IsTemporary(it.problem) && errors.As(it.problem, new(*apierrors.StatusError))
	switch {
	case it.excused(goal) && goal.Ready:
		return stands(unverified, "you may not read CRDs")
	case apierrors.IsForbidden(it.problem), !it.read && !mayRecover:
		return stands(hopeless, it.problem.Error())
	case !it.read:
		return stands(waiting, "it cannot be read, trying again: "+it.problem.Error())
	}
	return stands(waiting, "the watch broke, trying again: "+it.problem.Error())
}

const restOfRelease = "it has no deployment-id, so it is judged once the rest of the release has arrived"

func assessAbsent(it *item, goal Goal, r release, now time.Time) standing {
	why := "not found"
	if it.judge == nil {
		why = kube.ErrNoKind.Error()
	}
	switch {
	case it.hook && !r.arrived:
		return stands(waiting, restOfRelease)
	case it.hook:
		return stands(skipped, "it is a hook, and is gone")
	case it.standing.outcome == done && (it.expires || it.Ref.Kind.Resource() == "jobs.batch"):
		return it.standing
	case it.existed:
		return stands(waiting, "it was deleted")
	case it.expires && goal.Ready && !goal.Create && r.arrived && r.anyFound:
		const gone = "not found; ttlSecondsAfterFinished may have removed it, however it ended"
		if now.Sub(it.asked) < goal.Settle {
			return standing{waiting, gone, true}
		}
		return stands(unverified, gone)
	case goal.Create, r.tagged:
		return stands(waiting, why+" yet")
	}
	return stands(hopeless, why+"; --for=create would wait for it")
}

func assessPresent(it *item, goal Goal, r release, now time.Time) standing {
	o, kind := it.object.Object, it.judge.Kind()
	v := it.verdict(goal)
	var s standing
	switch {
	case it.whyUnjudged(it.judge, goal) != "":
		s = stands(skipped, "") // Only its deployment-id is awaited.
	case goal.onlyExistence():
		s = stands(done, "it exists")
	case !goal.Ready && it.InRelease && ReportsNothing(kind, o):
		s = stands(skipped, NoGeneration)
	case v.PlainData && (it.InRelease || len(goal.Conditions) == 0 && (goal.Ready || stamp.IsCustom(kind.Group))):
		s = stands(skipped, o.Unjudged)
	case goal.Ready && it.hookID != "" && it.hookID != o.DeploymentID:
		s = stands(unverified, "it is a hook from another release, and has not run for this one")
	case !goal.Ready, v.PlainData:
		s = assessSeen(it, v, goal)
	default:
		s = assessReady(it, v, goal, now)
	}
	if s.outcome == done && it.Unstamped && stamp.IsCustom(kind.Group) && !goal.onlyExistence() {
		s = stands(unverified, s.why+", but the webhook did not stamp this write")
	}
	switch {
	case it.arrived(r), s.outcome == hopeless && !kind.DeclaredBelow: // No release gives a kind a place for its generation.
		return s
	case it.deploymentID == "":
		return stands(waiting, restOfRelease)
	case o.DeploymentID == "":
		return stands(waiting, fmt.Sprintf("deployment-id %s has not arrived: it has none", it.deploymentID))
	}
	return stands(waiting, fmt.Sprintf("deployment-id %s has not arrived: it has %s", it.deploymentID, o.DeploymentID))
}

func (it *item) verdict(goal Goal) health.Verdict {
	o := it.object.Object
	v := it.judge.Judge(o, health.Terms{})
	if !it.judge.Kind().Known && !v.KnowsGeneration && (!goal.Ready || goal.Strict) { // It names no generation, but may yet.
		o.Unanswered = true
		return it.judge.Judge(o, health.Terms{})
	}
	return v
}

func namesNoGeneration(v health.Verdict) bool {
	return v.Resumed.State == freshness.Unsupported || v.Resumed.State == freshness.WrongType
}

// assessSeen asks whether the controller has seen the spec, however that went.
func assessSeen(it *item, v health.Verdict, goal Goal) standing {
	switch {
	case namesNoGeneration(v) && !v.Suspended:
		return stands(hopeless, v.String())
	case v.Resumed.State != freshness.Current:
		return stands(waiting, whyBehind(it, v))
	}
	return withConditions(stands(done, v.Resumed.String()), it, goal.Conditions, true)
}

func assessReady(it *item, v health.Verdict, goal Goal, now time.Time) standing {
	builtIn := !stamp.IsCustom(it.Ref.Kind.Group)
	switch state := v.Resumed.State; {
	case namesNoGeneration(v) && !v.Verified:
		return assessUndated(it, v, goal, now)
	case v.Readiness == readiness.Failed:
		return stands(failed, "failed: "+v.Message)
	case v.Suspended && state.IsBehind():
		if builtIn && now.Sub(it.asked) < goal.moment() { // The controller of a paused Deployment still reports on it.
			return standing{waiting, whyBehind(it, v), true}
		}
		return stands(failed, v.String()+"; "+v.Resumed.String())
	case state != freshness.Current && state != freshness.Unsupported:
		return stands(waiting, whyBehind(it, v))
	case v.Readiness == readiness.NotReady:
		return stands(waiting, whyNotReady(v))
	}
	s, conditions := stands(done, "ready: "+v.Message), goal.Conditions
	if v.Readiness == readiness.Unknown {
		s = unverifiedAs(v.Resumed.String()+", but "+v.Message, it)
	}
	if it.InRelease && ReportsNothing(it.Ref.Kind, it.object.Object) {
		conditions = nil // As without --for=ready, a release's Jobs and the like need not have them.
	}
	return withConditions(s, it, conditions, !namesNoGeneration(v))
}

// assessUndated judges a status that may be left from an older spec.
func assessUndated(it *item, v health.Verdict, goal Goal, now time.Time) standing {
	switch {
	case goal.Strict:
		return stands(hopeless, v.Resumed.String()+"; --strict lets nothing pass unverified")
	case v.Readiness == readiness.NotReady:
		return stands(waiting, whyNotReady(v))
	case !it.statusWritten && now.Sub(it.asked) < goal.Settle:
		why := fmt.Sprintf("its status names no generation, so it is believed after its next write, or after %s: %s", goal.Settle, v.Message)
		return standing{waiting, why, true}
	case v.Readiness == readiness.Failed:
		return stands(failed, "failed: "+v.Message)
	}
	return withConditions(unverifiedAs("its status names no generation: "+v.Message, it), it, goal.Conditions, false)
}

// unverifiedAs blames the profile instead of the status, if that is what failed.
func unverifiedAs(why string, it *item) standing {
	if said := it.object.Reading; said.ProfileError {
		why = "its readiness was not judged: " + said.Message
	}
	return stands(unverified, why)
}

func withConditions(s standing, it *item, conditions []Condition, dated bool) standing {
	met := ""
	for _, c := range conditions {
		if obstacle := c.obstacle(it.object.Object.Object, dated); obstacle != "" {
			return stands(waiting, s.why+", but "+obstacle)
		}
		met += fmt.Sprintf(", %s=%s", c.Type, c.Status)
	}
	return stands(s.outcome, s.why+met)
}

func whyNotReady(v health.Verdict) string {
	if v.Suspended {
		return "not ready: " + v.Message + "; " + v.String()
	}
	return "not ready: " + v.Message
}

func whyBehind(it *item, v health.Verdict) string {
	why := v.String()
	switch said := it.object.Reading; {
	case v.State == freshness.Terminating:
	case v.Verified, said.ProfileError: // It is known why the status has not caught up.
		why += "; " + v.Message
	case said.Reason != "" && said.Readiness != readiness.Ready:
		why += "; it last said: " + said.Message
	}
	switch kind := it.judge.Kind(); {
	case it.object.ObservedGeneration != nil:
	case !kind.Known:
		why += " (its CRD cannot be read, and may not declare the field)"
	case kind.Published:
		why += " (by the published schema, as its CRD cannot be read)"
	}
	return why
}
