package health

import (
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
)

// IsUnready reports whether a controller has seen the present spec, and says that the object is not ready or has failed.
// That is no fault, since the status is true, but someone should know.
func IsUnready(state freshness.State, said readiness.Readiness) bool {
	return state == freshness.Current && (said == readiness.NotReady || said == readiness.Failed)
}
