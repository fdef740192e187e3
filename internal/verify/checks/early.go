package checks

import (
	"slices"

	"genstamp.io/genstamp/internal/verify/record"
)

// rollout is a workload's way from one write to new pods that are ready.
type rollout struct {
	start, end *record.Write // end is nil if it was never reached
}

// rolloutsIn returns the first rollout of each owned workload. A later one may have a cause of its own, such as an autoscaler.
func rolloutsIn(run *record.Run, span record.Span) (rollouts []rollout) {
	for _, start := range record.Where(span.OfOwned(), (*record.Write).StartsRollout) {
		if slices.ContainsFunc(rollouts, func(r rollout) bool { return r.start.UID == start.UID }) {
			continue
		}
		r := rollout{start: start}
		later := run.Writes[slices.Index(run.Writes, start):]
		endsIt := func(w *record.Write) bool {
			// The sandbox lets all rollouts go at once, and the pods show that before their workload does.
			podStarts := w.Played && w.Is(record.Pods) && w.ChangesStatus() && !w.Deleted
			return podStarts || w.UID == start.UID && (w.Status.Outcome.Passes() || w.Deleted)
		}
		if i := slices.IndexFunc(later, endsIt); i >= 0 {
			r.end = later[i]
		}
		rollouts = append(rollouts, r)
	}
	return rollouts
}

// outlasts needs both orders to agree. One watch may lag behind another, and two kinds may be stored in different databases.
func (r rollout) outlasts(w *record.Write) bool {
	return r.end == nil || w.At < r.end.At && w.Revision <= r.end.Revision
}

// claimsReady reports a write that calls the present spec ready.
func claimsReady(w *record.Write) bool {
	switch status := w.Status; {
	case status.Done():
		return true
	case !status.SaysReady():
		return false
	case status.InField: // The field has moved on, and an older Ready condition still stands. kstatus passes that.
		return !status.InCondition
	case status.ReadyOf != 0:
		return status.ReadyOf == w.Generation
	}
	// With no generation, only a turn to ready is surely about this spec.
	return w.Status.Observed == 0 && !w.Creates() && !w.Previous.Status.SaysReady()
}

func notEarly(run *record.Run) Finding {
	if !run.Touched() {
		return untried(run)
	}
	var waited bool
	var unfinished *record.Span
	for _, span := range run.Spans(record.Create, record.Supply, record.Nudge, record.Change) {
		span = span.WithIdle()
		rollouts := rolloutsIn(run, span)
		claims := record.Where(span.OfSample(), func(w *record.Write) bool {
			return w.Generation >= span.Generation && claimsReady(w)
		})
		for _, r := range rollouts {
			switch {
			case len(claims) > 0 && r.outlasts(claims[0]):
				return tooEarly(run, span, claims[0], r)
			case len(claims) == 0:
				unfinished = &span
			case span.Action == record.Change:
				waited = true
			}
		}
	}
	switch {
	case waited:
		return pass("it was ready only after its workloads had rolled out")
	case unfinished != nil:
		return neverClaimed(run, *unfinished)
	case arrival(run).After().Status.SaysUnready():
		return neverReady(arrival(run))
	case !slices.ContainsFunc(run.Owned(run.Writes), (*record.Write).StartsRollout):
		return skip("it owns no Deployment, StatefulSet or DaemonSet that had to roll out")
	}
	return skip("no patch rolled anything out; give a --patch that changes the pods, such as a new version")
}

// neverClaimed says why a rollout was not followed by a claim to be ready.
func neverClaimed(run *record.Run, span record.Span) Finding {
	switch last := span.After().Status; {
	case last.SaysUnready():
		return neverReady(span)
	case !last.SaysReady():
		return skip("its status says nothing of readiness; add a Ready condition, or give a profile with --config")
	case !observesCreate(run).passed():
		return restsOn(ObservesCreate)
	}
	return restsOn(ObservesChange)
}

func tooEarly(run *record.Run, span record.Span, claim *record.Write, r rollout) Finding {
	if keepsChangingPods(run) {
		return restsOn(Rests)
	}
	until := claim.At
	if r.end != nil {
		until = r.end.At
	}
	story := span.Story(record.Where(span.OfSample(), func(w *record.Write) bool { return w.At <= until }), []*record.Write{r.start, r.end})
	situation := r.start.Name() + " had not rolled out"
	if r.start.ChangesTemplate() {
		situation += ", and still had pods of the old revision"
	}
	if claim.Status.InField && !claim.Status.Done() {
		return fail(story, "it named generation %d beside the Ready condition of an older one, while %s. "+
			"Flux and helm --wait take that for ready", claim.Generation, situation)
	}
	return fail(story, "it was ready at generation %d while %s", claim.Generation, situation)
}
