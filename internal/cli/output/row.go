package output

import (
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
)

// Row is one judged object. Its JSON is interface, in audit and in wait.
type Row struct {
	Group         string          `json:"group"`
	Kind          string          `json:"kind"`
	Namespace     string          `json:"namespace"`
	Name          string          `json:"name"`
	State         freshness.State `json:"state"`
	Generation    int64           `json:"generation"`
	Observed      *int64          `json:"observedGeneration"`
	CorrelationID string          `json:"correlationID"`

	*Lateness // only in an audit

	ReadyReason string              `json:"readyReason"`
	Readiness   readiness.Readiness `json:"readiness"`
	Message     string              `json:"message"`
	PlainData   bool                `json:"plainData"`
}

// Lateness says whether being behind is a fault, and how long it has lasted.
type Lateness struct {
	Fault         bool  `json:"fault"`
	BehindSeconds int64 `json:"behindSeconds"`

	BehindFor time.Duration `json:"-"` // 0 unless it is behind since a known time
}

// NewRow returns the row of an object, with no Lateness.
func NewRow(ref object.Ref, o object.Object, v health.Verdict) Row {
	ready, _ := o.Condition("Ready")
	return Row{
		Group: ref.Kind.Group, Kind: ref.Kind.Kind, Namespace: ref.Namespace, Name: ref.Name,
		State: v.State, Generation: v.Generation, Observed: v.Observed, CorrelationID: o.ID,
		ReadyReason: ready.Reason, Readiness: v.Readiness, Message: v.Message, PlainData: v.PlainData,
	}
}
