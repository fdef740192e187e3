package checks

import (
	"maps"
	"slices"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/verify/record"
)

func isCurrent(w *record.Write) bool { return w.Status.Current() }

// arrival is the sample's creation, up to the point where it has all that it needs.
func arrival(run *record.Run) record.Span {
	created, _ := run.Span(record.Create)
	return created.Through(record.Supply, record.Nudge)
}

func observesCreate(run *record.Run) Finding {
	span := arrival(run)
	writes, last := span.OfSample(), span.After()
	if current := record.Where(writes, isCurrent); len(current) > 0 {
		return pass("the status named generation %d", current[0].Generation)
	}
	switch {
	case last.Generation == 0:
		return skip("a %s has no metadata.generation for a status to name", run.Kind.Kind)
	case last.Status.Suspended:
		return skip("the sample is suspended; give one that is not")
	case BlamesSchema(run) && run.Touched() && !last.Status.PlainData: // Plain data lacks more than the field: no status is kept at all.
		return restsOn(Schema)
	case last.Status.PlainData && (run.CRD == nil || !run.CRD.Denied()):
		return skip("nothing is expected to report on the sample: %s", last.Status.Message)
	case isStillTrying(span):
		return neverReady(span)
	case watchesDependency(run).failed():
		return restsOn(WatchesDependency)
	case !run.Touched():
		return unanswered(span, span.Story(writes),
			"nothing touched the sample: the controller has not started, or does not watch its kind, namespace or class")
	case !slices.ContainsFunc(writes, (*record.Write).ChangesStatus):
		return unanswered(span, span.Story(writes, record.Where(span.OfOwned(), (*record.Write).Creates)),
			"the controller acted on the sample, and wrote no status, not even to say that it is waiting")
	}
	return unanswered(span, span.Story(writes), "the status never named generation %d: %s", last.Generation,
		last.Status.Verdict)
}

// isStillTrying recognises a controller that has told of work or trouble, and may name a generation only when that is over.
// What it lacks may be verify's doing, such as running pods.
func isStillTrying(span record.Span) bool {
	last := span.After().Status
	answered := last.Named() || slices.ContainsFunc(span.OfSample(), (*record.Write).ChangesStatus)
	return answered && last.SaysUnready() && last.State != freshness.Ahead
}

func observesChange(run *record.Run) Finding {
	changes := run.Spans(record.Change)
	rejected, wasRejected := run.Span(record.Rejected)
	switch {
	case !observesCreate(run).passed():
		return untried(run)
	case len(changes) == 0 && wasRejected:
		return undecided(rejected, "the operator rejected the derived patch %s; give --patch", rejected.Patch)
	case len(changes) == 0 && run.Admission.HarmedByID():
		return untried(run)
	case len(changes) == 0 && run.Derived:
		return skip("no patch that is admitted could be derived from the schema; give --patch")
	case len(changes) == 0:
		return skip("give --patch, with a change of the sample's spec")
	}
	for _, changed := range changes {
		if finding := followsChanges(changed.WithIdle(), "the patch "+changed.Patch); !finding.passed() {
			return finding
		}
	}
	burst, taken := run.Span(record.Burst)
	if !taken {
		return pass("the status followed each patch. No burst was tried, as none can be taken back")
	}
	finding := followsChanges(burst, "a burst of changes")
	// The burst ends on the spec that it began with, so a controller that writes only new conditions may miss it too.
	if finding.failed() && burst.After().Status.State.IsBehind() && observesRedeploy(run).failed() {
		return restsOn(ObservesRedeploy)
	}
	if finding.failed() && run.Derived && burst.LastError() != "" {
		return undecided(burst, "the operator may have rejected the derived patch when it was taken back; give --patch")
	}
	if finding.passed() && endsOnTheSpecBefore(run, burst) {
		return fail(burst.Story(burst.OfSample(), record.Where(burst.OfOwned(), (*record.Write).ChangesTemplate)),
			"after a burst of changes, it was ready at generation %d with the pods of an earlier one", burst.After().Generation)
	}
	if finding.passed() {
		return pass("the status followed each patch and a burst of changes, to generation %d", burst.After().Generation)
	}
	return finding
}

// endsOnTheSpecBefore finds a controller that names a generation which it has not applied.
// The burst ends on the spec that it began with.
func endsOnTheSpecBefore(run *record.Run, burst record.Span) bool {
	got := burst.Templates()
	earlier := slices.ContainsFunc(run.Spans(record.Change), func(changed record.Span) bool {
		return maps.Equal(changed.Start().Templates(), got)
	})
	return burst.After().Status.Done() && earlier && !maps.Equal(burst.Start().Templates(), got) &&
		!notEarly(run).failed()
}

func followsChanges(span record.Span, what string) Finding {
	writes, last := span.OfSample(), span.After()
	for i, w := range writes {
		story := func() []string { return span.Story(writes[:i+1]) }
		switch before := w.Previous.Status.Observed; {
		case w.Status.State == freshness.Ahead:
			return fail(story(), "after %s, the status named generation %d while the object was at %d", what, w.Status.Observed, w.Generation)
		case 0 < w.Status.Observed && w.Status.Observed < before:
			return fail(story(), "after %s, the status went back from generation %d to %d", what, before, w.Status.Observed)
		}
	}
	// One that has named an unfinished generation of this span does not wait for success before it names one.
	stoppedPartway := !last.Status.Named() && slices.ContainsFunc(writes, func(w *record.Write) bool {
		return w.Status.Observed > w.Previous.Status.Observed && w.Status.SaysUnready()
	})
	switch {
	case last.Status.Current():
		return pass("")
	case last.Status.Suspended:
		return skip("the patch suspends the sample; give one that does not")
	case isStillTrying(span) && !stoppedPartway:
		return neverReady(span)
	}
	return unanswered(span, span.Story(writes), "after %s, the status stayed behind: %s", what, last.Status.Verdict)
}

// FollowsPatch reports whether the status has named the generations of the creation and of each patch,
// so that it can be expected to name more.
func FollowsPatch(run *record.Run) bool {
	missed := func(span record.Span) bool { return !span.WithIdle().Answered() }
	return slices.ContainsFunc(arrival(run).OfSample(), isCurrent) &&
		!slices.ContainsFunc(run.Spans(record.Change, record.Withdraw), missed)
}

func observesRedeploy(run *record.Run) Finding {
	bumped, taken := run.Span(record.Bump)
	switch {
	case !observesCreate(run).passed():
		return restsOn(ObservesCreate)
	case !taken:
		return cannotRedeploy(run)
	case bumped.Answered():
		return pass("the status named generation %d, of an unchanged spec", bumped.After().Generation)
	case !FollowsPatch(run):
		return restsOn(ObservesChange)
	}
	span := bumped.Through(record.NewID)
	switch last := span.After(); {
	case last.Status.Current():
		return pass("the status named generation %d, of an unchanged spec, once a new ID came with it", last.Generation)
	case last.Status.State == freshness.Ahead:
		return restsOn(ObservesChange)
	case isStillTrying(span):
		return neverReady(span)
	case run.Admission.HarmedByID():
		return restsOn(KeepsAnnotations)
	}
	return unanswered(span, span.Story(span.OfSample()),
		"after a redeploy, the status stayed behind: %s", span.After().Status.Verdict)
}

func observesFailure(run *record.Run) Finding {
	span, taken := run.Span(record.BadChange)
	switch {
	case !run.HasBadPatch:
		return skip("give --bad-patch, with a change that the schema accepts and the controller cannot carry out")
	case run.Admission.BadPatchRefused != "":
		return skip("when its turn came, --bad-patch %s", run.Admission.BadPatchRefused)
	case !taken:
		return untried(run)
	}
	last, story := span.After(), span.Story(span.OfSample())
	rollsOut := slices.ContainsFunc(span.OfOwned(), func(w *record.Write) bool { return w.StartsRollout() || startsJob(w) })
	switch {
	case last.Status.Named() && span.Before().Status.SaysUnready() && !last.Status.Differs(span.Before().Status):
		return neverReady(span)
	case last.Status.Named() && !last.Status.SaysReady():
		return pass("at generation %d the status %s", last.Generation, last.Status.Words())
	case last.Status.Suspended:
		return skip("--bad-patch suspends the sample; give one that does not")
	case last.Status.Named() && rollsOut && notEarly(run).failed():
		return restsOn(NotEarly)
	case last.Status.Named():
		return fail(story, "at generation %d, which --bad-patch should break, the status still %s", last.Generation, last.Status.Words())
	case !observesCreate(run).passed():
		return restsOn(ObservesCreate)
	case !FollowsPatch(run), last.Status.State == freshness.Ahead:
		return restsOn(ObservesChange)
	case rollsOut:
		return skip("the controller may still be waiting for the rollout that --bad-patch began; give a longer --timeout, or a patch that fails sooner")
	}
	return fail(story, "after --bad-patch, neither the status nor a condition names generation %d", last.Generation)
}
