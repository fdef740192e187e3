package release

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
)

// Report is the judgement of one reading.
type Report struct {
	Roots   []*Result
	Outcome Outcome
	// Reason is set only if the release as a whole fares worse than each of its roots.
	Reason Reason
	// Notes are about things that hold nothing up, and that the user should know. They are not safe to print as they are.
	Notes []string
	Gaps  Gaps
}

// Result is the judgement of one object, together with what lies beneath it.
type Result struct {
	*Node

	Verdict health.Verdict // on its own status
	Outcome Outcome
	Reason  Reason
	Cause   Cause
	Beneath []*Result // those of its Children
	Culprit *Result   // the object beneath that decides its Outcome, or nil

	question                   question // that decided
	endsWait                   bool
	pinned                     bool
	note                       string
	broken, hasPresentChildren bool
	input                      applier.Listed // that it lags behind, if any
}

// Why words the result. It is not safe to print as it is.
func (r *Result) Why() string {
	why := r.Reason.String()
	if r.Snapshot != nil && r.Snapshot.Record.ID != "" && r.Outcome != Skipped && r.Reason.phrase != wasReplaced {
		why += " [" + r.Snapshot.Record.ID + "]"
	}
	return why
}

// IsAboutPods reports a result that the object's pods have decided, and not its status.
func (r *Result) IsAboutPods() bool { return r.question == running }

// IsAboutApplying reports a result that is decided by the object's inputs, or by what the gate cannot see it apply.
func (r *Result) IsAboutApplying() bool {
	return r.Reason.phrase == inputLags || r.Reason.phrase == isJudgedAlone
}

// Advice returns lines that tell how to get past a hold that may be intended, or be a misjudgement. Mostly there are none.
func (r *Result) Advice() (lines []string) {
	held := cmp.Or(r.Culprit, r)
	byStatus := held.question == observed || held.question == ready
	byInput := held.Reason.phrase == inputLags
	mayBeMisread := (byStatus || byInput) && held.Ref.Kind.IsCustom() && !held.Cause.IsNews && held.Outcome.IsWaiting()
	if r.Outcome.Passes() || !held.Reason.mayBeIntended() && !mayBeMisread {
		return nil
	}
	toSkip := held.Ref
	if byInput && held.input.Name != "" {
		toSkip = held.input.Ref()
	}
	lines = append(lines, because(skipWouldPass, skipFlag(toSkip)).String())
	if held.Reason.phrase == statusIsUnreadable {
		profile := held.Snapshot.Reading.Outline.StarterProfile(held.Ref.Kind.Resource())
		lines = append(lines, string(profileWouldRead))
		for line := range strings.Lines(profile) {
			lines = append(lines, "  "+strings.TrimSuffix(line, "\n"))
		}
	}
	return lines
}

// With returns the roots that have one of these outcomes.
func (r Report) With(outcomes ...Outcome) []*Result {
	return slices.DeleteFunc(slices.Clone(r.Roots), func(root *Result) bool { return !slices.Contains(outcomes, root.Outcome) })
}

// Cause returns the text of the first cause that is news, or else of the first that there is.
func (r Report) Cause() (text string) {
	for _, root := range r.Roots {
		if root.Cause.IsNews {
			return root.Cause.String()
		}
		text = cmp.Or(text, root.Cause.String())
	}
	return cmp.Or(text, r.Reason.String())
}

func worstOf(results []*Result) (worst Outcome) {
	for _, r := range results {
		worst = max(worst, r.Outcome)
	}
	return worst
}

// report sums the roots up. If they all pass, they have done so for the given time.
func (l *look) report(roots []*Result, gaps Gaps, passingFor time.Duration) Report {
	goal, worst := l.goal, worstOf(roots)
	anyRoot := func(fits func(*Result) bool) bool { return slices.ContainsFunc(roots, fits) }
	whole := is(worst, Reason{})
	switch {
	case !worst.Passes():
	case passingFor < goal.StableFor:
		whole = is(NotReady, because(isNotStable, passingFor.Truncate(time.Second).String(), goal.StableFor.String()))
	case worst == Unverified && goal.Strict:
		whole = is(Undecidable, because(strictRefuses))
	case worst != Skipped, goal.Ready, goal.Create, len(goal.Skips) > 0:
	case !goal.Current && !anyRoot(func(r *Result) bool { return r.Target.Origin != Named }):
		whole = is(Undecidable, because(nothingHasAddress))
	case !goal.Address && !l.arrival.tagged && !anyRoot(func(r *Result) bool { return r.Ref.Kind.IsCustom() }):
		whole = is(Undecidable, because(nothingHasGeneration))
	}
	return Report{Roots: roots, Outcome: whole.outcome, Reason: whole.reason, Notes: notesOf(roots), Gaps: gaps}
}

func notesOf(results []*Result) (notes []string) {
	for _, r := range results {
		if r.note != "" {
			notes = append(notes, r.note)
		}
		notes = append(notes, notesOf(r.Beneath)...)
	}
	return notes
}

// note returns what the user should know of the object, although it holds nothing up. Mostly it is empty.
func (s *subject) note() string {
	switch copied := s.copyOfID(); {
	case copied != nil:
		return because(idIsCopied, s.Ref.String(), copied.Ref.String()).String()
	case s.reachesNothing() && s.Unlisted == nil && s.reachesPods().outcome == Unjudged:
		return because(noteOn, s.Ref.String(), s.whyServiceReachesNothing().String()).String()
	}
	return ""
}

// unreadVerdict is what can be said of an object that was not read, or is not there.
func unreadVerdict(n *Node) health.Verdict {
	isMarked := n.IsRoot() && n.Target.exempt.phrase == markedAsPlainData
	if isMarked || n.Judge != nil && n.Judge.AllPlainData() {
		return health.Verdict{Verdict: freshness.Verdict{State: freshness.Unsupported}, Readiness: readiness.Ready, PlainData: true}
	}
	return health.Verdict{Readiness: readiness.Unknown}
}
