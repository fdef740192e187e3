package applier

import (
	"cmp"
	"strings"

	"genstamp.io/genstamp/internal/core/health/readiness"
)

// Readiness corrects what the general rules make of an applier. They take a periodic reconcile
// for work, and an Application's old or failed sync for its present state.
func (s *Status) Readiness(general readiness.Result) readiness.Result {
	switch {
	case general.Readiness == readiness.Failed:
		return general
	case s.Present.Stage == Applied && s.Holds == "" && s.Blocked == "":
		return readiness.Result{Readiness: readiness.Ready, Message: strings.TrimSuffix("applied "+s.Present.String(), " no revision")}
	case general.Readiness == readiness.NotReady && general.Generation != 0: // Its Ready condition says why.
		return general
	}
	message := cmp.Or(s.Present.Message, s.Holds, s.Blocked, "it is applying "+s.Present.String())
	return readiness.Result{Readiness: readiness.NotReady, Message: readiness.Clip(message)}
}
