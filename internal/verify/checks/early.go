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
		endsIt := func(w *record.Write) bool { return w.UID == start.UID && (w.Status.Outcome.Passes() || w.Deleted) }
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

// claimsReady also holds where only the field has moved on, and an older Ready condition still stands. kstatus passes that.
func claimsReady(w *record.Write) bool {
	return w.Status.Done() || w.Status.InField && !w.Status.InCondition && w.Status.SaysReady()
}

func notEarly(run *record.Run) Finding {
	if !observesCreate(run).passed() {
		return restsOn(ObservesCreate)
	}
	var waitedFor, unfinished int
	for _, span := range deployments(run) {
		rollouts := rolloutsIn(run, span)
		claims := record.Where(span.OfSample(), func(w *record.Write) bool { return w.Generation >= span.Generation && claimsReady(w) })
		if len(claims) == 0 {
			unfinished += len(rollouts)
			continue
		}
		if i := slices.IndexFunc(rollouts, func(r rollout) bool { return r.outlasts(claims[0]) }); i >= 0 {
			return tooEarly(run, span, claims[0], rollouts[i])
		}
		waitedFor += len(rollouts)
	}
	switch last := arrival(run).After().Status; {
	case waitedFor > 0:
		return pass("it was ready only after its workloads had rolled out")
	case unfinished > 0 && !last.SaysReady() && !last.SaysUnready():
		return skip("its status says nothing of readiness; add a Ready condition, or give a profile with --config")
	case unfinished > 0, last.SaysUnready():
		return neverReady(last)
	}
	return skip("it owns no Deployment, StatefulSet or DaemonSet that had to roll out")
}

// deployments returns the spans in which rollouts are judged. The idle time belongs to the last, as the work may follow the report by seconds.
func deployments(run *record.Run) []record.Span {
	spans := slices.Concat(run.Spans(record.Create), run.Spans(record.Supply), run.Spans(record.Nudge), run.Spans(record.Change))
	spans[len(spans)-1] = spans[len(spans)-1].Through(record.Idle)
	return spans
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
	if !claim.Status.Done() {
		return fail(story, "it named generation %d beside the Ready condition of an older one, while %s had not rolled out. Flux and helm --wait take that for ready",
			claim.Generation, r.start.Name())
	}
	return fail(story, "it was ready at generation %d while %s had not rolled out", claim.Generation, r.start.Name())
}

const howToGetReady = "It may need --with, a longer --timeout, or the running pods of a cluster"

func neverReady(last record.Status) Finding {
	return skip("the sample did not become ready: it %s. %s", last.Words(), howToGetReady)
}
