package checks

import (
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/verify/record"
)

// Missing returns those of the deleted objects that are not back. A controller may give the new one another name.
func Missing(run *record.Run) []*record.Write {
	deleted, _ := run.Span(record.Delete)
	created := record.Where(deleted.Through(record.Repair).OfOwned(), (*record.Write).Creates)
	return record.Where(run.Deleted, func(gone *record.Write) bool {
		return !slices.ContainsFunc(created, func(w *record.Write) bool { return w.Ref.Kind == gone.Ref.Kind })
	})
}

func names(writes []*record.Write) string {
	var all []string
	for _, w := range writes {
		all = append(all, w.Name())
	}
	return strings.Join(all, " and ")
}

func repairs(run *record.Run) Finding {
	deleted, taken := run.Span(record.Delete)
	switch {
	case !run.Touched(), LeftBroken(run):
		return untried(run)
	case !taken:
		return skip("it owns no Deployment or Service")
	}
	span, missing := deleted.Through(record.Repair), Missing(run)
	_, redeployed := run.Span(record.Repair)
	gone := record.Where(span.OfOwned(), func(w *record.Write) bool { return w.Deleted })
	switch {
	case len(missing) == 0 && redeployed:
		return pass("%s came back after a redeploy", names(run.Deleted))
	case len(missing) == 0:
		return pass("%s came back unasked", names(run.Deleted))
	case !redeployed:
		return cannotRedeploy(run)
	case len(gone) < len(run.Deleted):
		return skip("a finalizer kept %s from being deleted", names(missing))
	case !run.OwnsDirectly(missing[0]):
		return skip("%s did not come back, but belongs to another object that the sample owns; verify that object's kind", names(missing))
	case observesRedeploy(run).failed():
		return restsOn(ObservesRedeploy)
	case deleted.Before().Status.SaysUnready():
		return neverReady(span)
	case !FollowsPatch(run) && observesChange(run).failed():
		return restsOn(ObservesChange)
	}
	return unanswered(span, span.Story(gone, span.OfSample()), "%s did not come back after a redeploy", names(missing))
}

// Recovered reports whether the sample's status has changed since a span began, and no longer tells of trouble.
func Recovered(span record.Span) bool {
	after := span.After().Status
	return after.Differs(span.Before().Status) && !after.SaysUnready()
}

// gotFurther is weaker than Recovered, for a controller that cannot become ready without running pods.
func gotFurther(span record.Span) bool {
	if span.Before().Status.SaysUnready() && slices.ContainsFunc(span.OfOwned(), (*record.Write).Creates) {
		return true
	}
	return span.After().Status.Differs(span.Before().Status)
}

func watchesDependency(run *record.Run) Finding {
	supplied, taken := run.Span(record.Supply)
	if !taken {
		return skip("give --needs, with an object that the sample cannot do without")
	}
	if Recovered(supplied) {
		return pass("it recovered by itself once --needs was there")
	}
	// Where the generation cannot be raised, the next change wakes the controller.
	woken := run.Spans(record.Nudge, record.Change)
	switch {
	case len(woken) > 0 && (Recovered(woken[0]) || gotFurther(woken[0]) && !gotFurther(supplied)):
		span := supplied.Through(woken[0].Action)
		return unanswered(span, span.Story(span.OfSample()),
			"it did not notice --needs in %s, and did once the sample itself was written. If it polls, give --timeout",
			supplied.Length().Round(time.Second))
	case gotFurther(supplied):
		return pass("it noticed --needs by itself, and now %s", supplied.After().Status.Words())
	case supplied.Before().Status.SaysUnready():
		return neverReady(supplied)
	}
	return skip("its status is the same with and without --needs; give an object that the sample cannot do without")
}
