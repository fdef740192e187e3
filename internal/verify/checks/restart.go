package checks

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/internal/verify/record"
)

// IsWell reports whether a span ended with no trouble, and with a current status if the one before had that.
func IsWell(span record.Span) bool {
	after := span.After().Status
	return !after.SaysUnready() && (after.Current() || after.Observed == 0 && !span.Before().Status.Current())
}

// Divergence tells how the end of a span differs from that of the undisturbed runs of the same patch.
// A value counts only if all of those agree on it, which leaves out counters, random names and passwords.
func Divergence(run *record.Run, span record.Span) (differences []string) {
	if !IsWell(span) {
		return []string{"its " + span.After().Summary()}
	}
	replays, got := run.Spans(record.Replay), span.State()
	usual := []record.State{run.Spans(record.Reset)[0].Start().State()}
	for _, replay := range replays {
		usual = append(usual, replay.State())
	}
	agreed := func(field record.Field) bool {
		return !slices.ContainsFunc(usual, func(other record.State) bool { return other[field] != usual[0][field] })
	}
	fields := maps.Clone(got)
	maps.Copy(fields, usual[0])
	for field := range fields {
		existence, want := record.Field{Object: field.Object}, usual[0][field]
		switch {
		case got[field] == want, usual[0][existence] == "", !agreed(existence), !agreed(field):
		case got[existence] == "":
			differences = append(differences, field.Object+" is missing")
		default:
			differences = append(differences, fmt.Sprintf("%s has %s = %s, where an undisturbed run has %s",
				field.Object, field.Path, shown(got[field]), shown(want)))
		}
	}
	// A template may differ from the one before by a time or a hash alone.
	keptPods := func(span record.Span) bool { return maps.Equal(span.Start().Templates(), span.Templates()) }
	if len(differences) == 0 && keptPods(span) && !slices.ContainsFunc(replays, keptPods) {
		return []string{"the old pods were kept, which an undisturbed run replaces"}
	}
	slices.Sort(differences)
	return slices.Compact(differences)
}

func shown(value string) string { return safetext.Clip(cmp.Or(value, "none"), 80) }

// RestartsCanTell reports whether a status that stays behind after a restart would be the restart's doing.
func RestartsCanTell(run *record.Run) bool {
	return !observesChange(run).failed() && !observesRedeploy(run).failed()
}

// LeftBroken reports a sample that has not recovered from the restarts, so that no later step can be judged.
func LeftBroken(run *record.Run) bool {
	spans := run.Spans(record.Replay, record.Disturb)
	return len(spans) > 0 && !IsWell(spans[len(spans)-1])
}

// wasAwake tells an operator that ignored a change from one that was still starting: it reacts at once to the next.
func wasAwake(run *record.Run) bool {
	resets := run.Spans(record.Reset)
	first, last := resets[0], resets[len(resets)-1]
	took := last.Latency().Longest()
	return last.LastError() != "" || 0 < took && took < 5*time.Second+3*first.Latency().Longest()
}

func survivesRestart(run *record.Run) Finding {
	if !run.Throwaway {
		return skip("it needs the operator's command, to kill it")
	}
	crashes := run.Spans(record.Disturb)
	if len(crashes) == 0 {
		return whyNoRestart(run)
	}
	last := crashes[len(crashes)-1]
	differences := Divergence(run, last)
	if len(differences) == 0 {
		return pass("it reached the same end after each of %d restarts", len(crashes))
	}
	if !wasAwake(run) {
		return undecided(last, "it was slow or silent once it had been killed %s. "+
			"If it was still starting, or waiting for a lock, give --timeout", last.Crash.When)
	}
	if more := len(differences) - 2; more > 0 {
		differences = append(differences[:2], fmt.Sprintf("and %d more", more))
	}
	return unanswered(last, last.Story(last.News()), "it was killed %s, and did not finish the change: %s",
		last.Crash.When, strings.Join(differences, "; "))
}

func whyNoRestart(run *record.Run) Finding {
	tries := run.Spans(record.Reset, record.Replay)
	unwell := slices.IndexFunc(tries, func(span record.Span) bool { return !IsWell(span) })
	switch {
	case !run.Touched(), run.Admission.HarmedByID():
		return untried(run)
	case observesChange(run).failed():
		return restsOn(ObservesChange)
	case observesRedeploy(run).failed():
		return restsOn(ObservesRedeploy)
	case unwell >= 0:
		return undecided(tries[unwell], "it needs a --patch that the operator can carry out in both directions")
	case len(tries) > 0:
		return skip("the patch made the operator write nothing; give a --patch that does")
	case arrival(run).After().Status.SaysUnready():
		return neverReady(arrival(run))
	}
	return skip("it needs a --patch that the operator carries out, and that can be taken back")
}
