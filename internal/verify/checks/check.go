// Package checks holds what verify asks of a controller. Each judgement is a pure function of the recorded run.
//
// A false alarm is worse than a skip. So a check fails only on writes that prove its own fault, and is
// skipped where another check's fault would explain them as well.
package checks

import (
	"fmt"
	"slices"

	"genstamp.io/genstamp/internal/verify/record"
)

// The IDs of the checks.
const (
	Schema             = "schema"
	ObservesCreate     = "observes-create"
	ObservesChange     = "observes-change"
	ObservesRedeploy   = "observes-redeploy"
	ObservesFailure    = "observes-failure"
	NotEarly           = "not-early"
	Repairs            = "repairs"
	WatchesDependency  = "watches-dependency"
	KeepsAnnotations   = "keeps-annotations"
	RedeployIsHarmless = "redeploy-is-harmless"
	Rests              = "rests"
	SurvivesRestart    = "survives-restart"
)

// Check is one demand on a controller, with the text that the report, explain and the docs share.
type Check struct {
	ID        string
	FailsWhen string
	Why       string
	How       string
	Fix       string
	Incident  string // optional: a project that had this fault

	// Actions are those that a run takes for this check, beyond creating the sample.
	Actions []record.Action
	judge   func(*record.Run) Finding
}

// Result is how a check came out.
type Result string

// The results.
const (
	Pass Result = "pass"
	Fail Result = "fail"
	Skip Result = "skip" // it could not be decided
)

// Finding is a result with its grounds. The texts quote the controller: print them through safetext.
type Finding struct {
	Result  Result
	Message string
	Writes  []string // those that prove a failure or explain a skip, in order
}

// Judge returns the check's finding on a run.
func (c *Check) Judge(run *record.Run) Finding {
	if slices.Contains(run.Skipped, c.ID) {
		return skip("left out by --skip")
	}
	return c.judge(run)
}

// Unproved lists the checks that a run must decide before it may pass, and that this one has not.
func Unproved(run *record.Run) []string {
	return slices.DeleteFunc([]string{ObservesCreate, ObservesChange, ObservesRedeploy}, func(id string) bool {
		return slices.Contains(run.Skipped, id) || Lookup(id).Judge(run).Result != Skip
	})
}

// Lookup returns the check with this ID, or nil.
func Lookup(id string) *Check {
	if i := slices.IndexFunc(All, func(c *Check) bool { return c.ID == id }); i >= 0 {
		return All[i]
	}
	return nil
}

// IDs lists the IDs of all checks.
func IDs() (ids []string) {
	for _, check := range All {
		ids = append(ids, check.ID)
	}
	return ids
}

// Wanted reports whether a check that is not skipped needs an action.
func Wanted(run *record.Run, action record.Action) bool {
	return slices.ContainsFunc(All, func(c *Check) bool {
		return slices.Contains(c.Actions, action) && !slices.Contains(run.Skipped, c.ID)
	})
}

func pass(format string, args ...any) Finding {
	return Finding{Result: Pass, Message: fmt.Sprintf(format, args...)}
}

func skip(format string, args ...any) Finding {
	return Finding{Result: Skip, Message: fmt.Sprintf(format, args...)}
}

func fail(writes []string, format string, args ...any) Finding {
	return Finding{Result: Fail, Message: fmt.Sprintf(format, args...), Writes: writes}
}

// undecided is a skip that shows what the operator did.
func undecided(span record.Span, format string, args ...any) Finding {
	return Finding{Result: Skip, Message: fmt.Sprintf(format, args...), Writes: span.Story(span.OfSample())}
}

// unanswered is the failure for something that the operator left undone, unless the sandbox may be to blame.
func unanswered(span record.Span, writes []string, format string, args ...any) Finding {
	if span.Blocker() != "" {
		return blocked(span)
	}
	return fail(writes, format, args...)
}

func blocked(span record.Span) Finding {
	return undecided(span, "the operator calls into its pods or to something else that the sandbox lacks; "+
		"try it in a cluster, with --context")
}

func neverReady(span record.Span) Finding {
	if span.Blocker() != "" {
		return blocked(span)
	}
	return undecided(span, "the sample did not become ready: it %s. It may need --with, a --timeout, "+
		"or the running pods of a cluster, with --context", span.After().Status.Words())
}

func restsOn(id string) Finding { return skip("it can be decided once %s passes", id) }

func (f Finding) failed() bool { return f.Result == Fail }

func (f Finding) passed() bool { return f.Result == Pass }

// untried says why an action was not taken although the user gave what it needs.
func untried(run *record.Run) Finding {
	if run.Admission.HarmedByID() {
		return restsOn(KeepsAnnotations)
	}
	if LeftBroken(run) {
		return restsOn(SurvivesRestart)
	}
	return restsOn(ObservesCreate)
}

// cannotRedeploy says why no redeploy was made.
func cannotRedeploy(run *record.Run) Finding {
	switch admission := run.Admission; {
	case admission.HarmedByID():
		return restsOn(KeepsAnnotations)
	case admission.BumpRefused != "":
		return skip("it needs a redeploy, and another webhook refuses the bump: %s", admission.BumpRefused)
	case admission.BumpIgnored && (!run.Kind.IsCustom() || run.Latest().Generation == 0):
		return skip("it needs a redeploy, and nothing raises the generation of an unchanged %s", run.Kind.Kind)
	case admission.BumpIgnored && run.Throwaway:
		return skip("it needs a redeploy, and one of the operator's webhooks takes the bump out")
	case admission.BumpIgnored:
		return skip("it needs genstamp's webhook, and a redeploy did not raise the generation: " +
			"the webhook is not installed, or leaves this kind or namespace out")
	}
	return untried(run)
}
