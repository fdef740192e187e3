package release

import (
	"fmt"
	"slices"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
)

// seen asks whether the controller has seen the spec, however that went.
func (a assessment) seen(s *Snapshot, v health.Verdict) Result {
	switch {
	case a.goal.asksConditionsOf(a.Ref.Kind) && v.NamesNoGeneration():
		return a.withConditions(Result{Done, "it names no generation"}, s, v)
	case v.NamesNoGeneration() && v.State != freshness.Suspended:
		return Result{Undecidable, v.String()}
	case v.Resumed.State != freshness.Current:
		return Result{Behind, whyBehind(s, v)}
	}
	return a.withConditions(Result{Done, v.Resumed.String()}, s, v)
}

// ready asks whether that went well.
func (a assessment) ready(s *Snapshot, v health.Verdict) Result {
	settled := a.age >= a.goal.Settle
	leftBehind := v.State == freshness.Suspended && v.Resumed.State.IsBehind()
	// The controller of a paused Deployment still reports on it.
	mayStillReport := !a.Ref.Kind.IsCustom() && a.age < a.goal.moment()
	outcome := OutcomeOf(v, settled)
	switch {
	case a.goal.Strict && v.NamesNoGeneration() && v.Evidence != health.NamesGeneration:
		return Result{Undecidable, v.Resumed.String() + "; --strict lets nothing pass unverified"}
	case MustSettle(v) && !settled:
		return settling(v, a.goal)
	case outcome == Behind && leftBehind && !mayStillReport:
		return Result{Failed, v.String() + "; " + v.Resumed.String()}
	case outcome.Passes():
		return a.withConditions(Result{outcome, explain(s, v, outcome)}, s, v)
	}
	return Result{outcome, explain(s, v, outcome)}
}

// isExempt reports a built-in object of a release that names no generation, and need not have the conditions
// that are asked for. A Job need not be Ready, but an APIService that has an Available must be.
func (a assessment) isExempt(s *Snapshot) bool {
	has := func(c Condition) bool { _, found := s.Condition(c.Type); return found }
	answers := a.goal.asksConditionsOf(a.Ref.Kind) && slices.ContainsFunc(a.goal.Conditions, has)
	return a.InRelease && ReportsNothing(a.Ref.Kind, s.Object) && !answers
}

func settling(v health.Verdict, goal Goal) Result {
	return Result{NotReady, fmt.Sprintf("its status names no generation, so it is believed after its next write, or after %s: %s", goal.Settle, v.Message)}
}

func (a assessment) withConditions(result Result, s *Snapshot, v health.Verdict) Result {
	if a.isExempt(s) {
		return result
	}
	met := ""
	for _, c := range a.goal.Conditions {
		if obstacle := c.obstacle(s.Freshness, !v.NamesNoGeneration()); obstacle != "" {
			return Result{NotReady, result.Why + ", but " + obstacle}
		}
		met += fmt.Sprintf(", %s=%s", c.Type, c.Status)
	}
	return Result{result.Outcome, result.Why + met}
}

// explain words the outcome that OutcomeOf gave a verdict.
func explain(s *Snapshot, v health.Verdict, outcome Outcome) string {
	switch {
	case outcome == Done:
		return "ready: " + v.Message
	case outcome == Behind, v.State == freshness.Terminating:
		return whyBehind(s, v)
	case outcome == NotReady && v.State == freshness.Suspended:
		return "not ready: " + v.Message + "; " + v.String()
	case outcome != Unverified:
		return outcome.String() + ": " + v.Message
	case s.Reading.ProfileError:
		return "its readiness was not judged: " + s.Reading.Message
	case v.Evidence != health.NamesGeneration:
		return "its status names no generation: " + v.Message
	case v.NamesNoGeneration():
		return v.Message
	}
	return v.Resumed.String() + ", but " + v.Message
}

func whyBehind(s *Snapshot, v health.Verdict) string {
	why, said, kind := v.String(), s.Reading, s.Judge.Kind()
	switch {
	case v.State == freshness.Terminating:
	case v.Evidence == health.NamesGeneration, said.ProfileError: // It is known why the status has not caught up.
		why += "; " + v.Message
	case said.Reason != "" && said.Readiness != readiness.Ready:
		why += "; it last said: " + said.Message
	}
	switch {
	case s.ObservedGeneration != nil:
	case !kind.Known:
		why += " (its CRD cannot be read, and may not declare the field)"
	case kind.Published:
		why += " (by the published schema, as its CRD cannot be read)"
	}
	return why
}
