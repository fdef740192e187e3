package checks

import (
	"maps"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/verify/record"
)

func startsJob(w *record.Write) bool { return w.Is(record.Jobs) && w.Creates() }

func disturbsPods(w *record.Write) bool {
	if !w.IsWorkload() {
		return startsJob(w) || w.Is(record.Pods) && w.Creates()
	}
	return w.StartsRollout() || w.Replicas > 0 && w.Deleted
}

// made returns the writes of what the controller made. In a cluster, only an owner reference shows that.
func made(run *record.Run, writes []*record.Write) []*record.Write {
	if !run.Throwaway {
		return run.Owned(writes)
	}
	return record.Where(writes, func(w *record.Write) bool { return w.UID != run.Sample && !w.Played })
}

// Harm returns the writes in a span that replace pods or start a Job.
func Harm(run *record.Run, span record.Span) []*record.Write {
	return record.Where(made(run, span.Writes()), disturbsPods)
}

// repeatedHarm finds harm that followed both tries of an action. Once may be chance, as with a Job on a timer.
func repeatedHarm(run *record.Run, action record.Action) (harm *record.Write, story []string) {
	tries := run.Spans(action)
	if len(tries) < 2 || len(Harm(run, tries[1])) == 0 {
		return nil, nil
	}
	both := tries[0].Through(action)
	return Harm(run, both)[0], both.Story(Harm(run, both))
}

func describeHarm(w *record.Write) string {
	switch {
	case w.ChangesTemplate():
		return "changed the pod template of " + w.Name()
	case w.IsWorkload():
		return "replaced the pods of " + w.Name()
	}
	return "started " + w.Name()
}

// copyOfID returns the first write that put one of the sample's IDs into a pod template.
func copyOfID(run *record.Run) *record.Write {
	ids := map[string]bool{}
	for _, w := range run.Writes {
		if w.UID == run.Sample && w.ID != "" {
			ids[w.ID] = true
		}
	}
	for _, w := range record.Where(made(run, run.Writes), (*record.Write).ChangesTemplate) {
		for id := range ids {
			if strings.Contains(w.Template, id) && !strings.Contains(w.Previous.Template, id) {
				return w
			}
		}
	}
	return nil
}

// stoppedShort reports a controller that was not ready, and was never seen to update a workload. It may do harm once it gets further.
func stoppedShort(run *record.Run, span record.Span) bool {
	updatesWorkload := func(w *record.Write) bool { return w.IsWorkload() && !w.Creates() && w.Spec != w.Previous.Spec }
	return span.Before().Status.SaysUnready() && !slices.ContainsFunc(made(run, run.Writes), updatesWorkload)
}

func redeployIsHarmless(run *record.Run) Finding {
	span, taken := run.Span(record.Bump)
	if !taken {
		return cannotRedeploy(run)
	}
	harm, story := repeatedHarm(run, record.Bump)
	switch {
	case harm == nil && stoppedShort(run, span):
		return neverReady(span)
	case harm == nil:
		return pass("a new generation of the same spec replaced no pod and started no Job")
	case keepsChangingPods(run):
		return restsOn(Rests)
	case bumpBroughtID(run) && copyOfID(run) != nil:
		return restsOn(KeepsAnnotations)
	case bumpBroughtID(run):
		return fail(story, "a new generation of the same spec %s. The ID that came with it may be the cause; a run with a command tells", describeHarm(harm))
	}
	return fail(story, "a new generation of the same spec %s", describeHarm(harm))
}

// bumpBroughtID holds in a cluster whose own webhook stamps the kind.
func bumpBroughtID(run *record.Run) bool {
	span, taken := run.Span(record.Bump)
	return taken && span.After().ID != span.Before().ID
}

// hashesID finds a controller that builds its pods from the annotations only when the spec changes. The same
// spec gave the same pods after the burst, and other ones once an ID was there.
func hashesID(run *record.Run) bool {
	burst, burstTaken := run.Span(record.Burst)
	redone, redoTaken := run.Span(record.Redo)
	if !burstTaken || !redoTaken || !redone.After().Status.Done() || redeployIsHarmless(run).failed() || notEarly(run).failed() {
		return false
	}
	usual, withID := burst.Templates(), redone.Templates()
	differs := func(uid string) bool {
		return withID[uid] != "" && withID[uid] != usual[uid] && !wasSeenBefore(run, uid, withID[uid])
	}
	return maps.Equal(burst.Start().Templates(), usual) &&
		slices.ContainsFunc(slices.Collect(maps.Keys(usual)), differs)
}

// wasSeenBefore reports whether a workload had this pod template before any ID.
func wasSeenBefore(run *record.Run, uid, template string) bool {
	return slices.ContainsFunc(arrival(run).Through(record.Burst).Writes(), func(w *record.Write) bool { return w.UID == uid && w.Template == template })
}

func keepsAnnotations(run *record.Run) Finding {
	switch admission := run.Admission; {
	case admission.IDRefused != "":
		return fail(nil, "with an ID on the sample, a write is refused: %s", admission.IDRefused)
	case admission.IDInSpec:
		return fail(nil, "a webhook answers a new ID by changing the sample's spec")
	}
	tries := run.Spans(record.NewID)
	if len(tries) == 0 {
		return untried(run)
	}
	span := tries[0].Through(record.NewID)
	if copied := copyOfID(run); copied != nil {
		story := run.SpanOf(copied).Story([]*record.Write{copied})
		return fail(story, "the ID was copied into the pod template of %s, so each deploy replaces its pods", copied.Name())
	}
	if rewritesSpec(tries) {
		return fail(span.Story(span.OfSample()), "a new ID changed the sample's own spec")
	}
	if stumbledOverID(run, span) {
		return unanswered(span, span.Story(span.OfSample()), "the controller bore a new generation, and not a new ID: "+
			"its %s. It may copy annotations into a field that cannot change", span.After().Summary())
	}
	harm, story := repeatedHarm(run, record.NewID)
	_, changedLater := run.Span(record.LaterWrite)
	switch {
	case harm != nil && keepsChangingPods(run):
		return restsOn(Rests)
	case harm != nil && redeployIsHarmless(run).failed():
		return restsOn(RedeployIsHarmless)
	case harm != nil:
		return fail(story, "a new ID %s", describeHarm(harm))
	case hashesID(run):
		later := span.Through(record.Redo)
		return fail(later.Story(record.Where(later.OfOwned(), (*record.Write).ChangesTemplate)), "with an ID on the sample, the same spec got another pod template")
	case stoppedShort(run, span):
		return neverReady(span)
	case !run.Admission.CanRedeploy() && !changedLater:
		return skip("nothing made the controller look at the new ID; give a --patch that can be taken back")
	}
	return pass("a new ID changed no pod template and no spec")
}

// ChangesSpec reports whether the sample's spec is another at the end of a span.
func ChangesSpec(span record.Span) bool { return span.After().Spec != span.Before().Spec }

// rewritesSpec needs both tries, since the first update by a typed client may fill in empty fields.
func rewritesSpec(tries []record.Span) bool {
	return len(tries) > 1 && ChangesSpec(tries[0]) && ChangesSpec(tries[1])
}

// stumbledOverID reports a controller that was well after the bump alone, and not after a new ID.
func stumbledOverID(run *record.Run, span record.Span) bool {
	_, bumped := run.Span(record.Bump)
	if !bumped || !span.Before().Status.Done() {
		return false
	}
	return !slices.ContainsFunc(span.OfSample(), func(w *record.Write) bool { return w.Generation >= span.Generation && w.Status.Done() })
}
