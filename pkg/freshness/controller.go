package freshness

import (
	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"genstamp.io/genstamp/internal/core/stamp"
)

// CorrelationID returns the ID of the deploy that an object last received, or "" if it has none.
func CorrelationID(object metav1.Object) string { return object.GetAnnotations()[stamp.IDKey] }

// Deployed returns a predicate to use in place of predicate.GenerationChangedPredicate. It also
// passes an update that brings a new correlation ID, for kinds whose generation genstamp cannot raise.
func Deployed() predicate.Predicate {
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		if e.ObjectOld == nil || e.ObjectNew == nil {
			return false
		}
		id := CorrelationID(e.ObjectNew)
		return e.ObjectNew.GetGeneration() != e.ObjectOld.GetGeneration() || id != "" && id != CorrelationID(e.ObjectOld)
	}}
}

// WithCorrelationID returns log with the object's ID in the field "correlationID", the name that
// genstamp's own logs use. Without an ID it returns log as it is.
func WithCorrelationID(log logr.Logger, object metav1.Object) logr.Logger {
	if id := CorrelationID(object); id != "" {
		return log.WithValues("correlationID", id)
	}
	return log
}
