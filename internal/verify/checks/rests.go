package checks

import (
	"slices"
	"time"

	"genstamp.io/genstamp/internal/verify/record"
)

// IdleTime is how long the sample is left alone.
const IdleTime = 10 * time.Second

const restlessWrites = 5

// idleWrites leaves out what Kubernetes' own controllers write: pods, and the status of built-in kinds.
func idleWrites(span record.Span) []*record.Write {
	byController := func(w *record.Write) bool {
		return w.Ref.Kind.IsCustom() || !w.Is(record.Pods) && !w.ChangesStatus()
	}
	return append(span.OfSample(), record.Where(span.OfOwned(), byController)...)
}

// Restless reports whether there were too many writes in a span of IdleTime.
func Restless(span record.Span) bool { return len(idleWrites(span)) >= restlessWrites }

// keepsChangingPods reports a controller that disturbs pods with no cause, so that no step can be blamed for it.
func keepsChangingPods(run *record.Run) bool {
	idle := run.Spans(record.Idle)
	return len(idle) > 1 && len(Harm(run, idle[1])) > 1
}

func rests(run *record.Run) Finding {
	span, taken := run.Span(record.Idle)
	if !taken {
		return untried(run)
	}
	writes := idleWrites(span)
	wasSettled := func(w *record.Write) bool { return !w.Status.SaysUnready() }
	switch {
	case len(writes) == 0:
		return pass("it wrote nothing in ten idle seconds")
	case !Restless(span):
		return pass("it wrote fewer than five times in ten idle seconds")
	case run.Kind.NoSubresource && BlamesSchema(run):
		return restsOn(Schema)
	case !slices.ContainsFunc(append(span.OfSample(), span.Before()), wasSettled) && !keepsChangingPods(run):
		return neverReady(span)
	}
	return fail(span.Story(writes), "it wrote %d times in ten idle seconds", len(writes))
}
