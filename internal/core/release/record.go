package release

import (
	"fmt"
	"slices"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// Record is what an object's metadata says about its deployments.
type Record struct {
	ID        string // the present one
	Treatment stamp.Treatment
	// Deployments are newest first. The first is that of the present ID, with no user if the history does not list it.
	Deployments []stamp.Deployment
	HasHistory  bool
	Damaged     bool         // the history cannot be read
	Controller  object.Owner // with one, the object is given no ID, and any that it has is a copy
	LastWrite   object.Write // a history holds no times

	requests     []string // the values of its request annotations
	deploymentID string
	stampIsOld   bool // its spec has changed since it was stamped
}

// RecordOf reads the record of an object, given its metadata and the JSON that it was read from.
func RecordOf(stamping health.Stamping, m object.Metadata, data []byte) Record {
	identity := stamping.Identify(m, data)
	r := Record{Treatment: identity.Treatment, requests: identity.Requests, Controller: m.Controller(), LastWrite: m.LastWrite()}
	stampedGeneration, _, stamped := stamp.ParseStampedFor(m.Annotations[stamp.StampedForKey])
	// The stamp names the next generation, which a write that changed no spec may not have reached.
	r.readStamp(m.Annotations, max(0, min(stampedGeneration, m.Generation)))

	r.deploymentID, r.stampIsOld = m.Annotations[stamp.DeploymentIDKey], stamped && stampedGeneration < m.Generation
	if r.Treatment == stamp.LeftAsSent {
		r.readStamp(map[string]string{stamp.IDKey: identity.ID}, 0)
	}
	return r
}

func (r *Record) readStamp(annotations map[string]string, generation int64) {
	history, damage := stamp.ParseHistory(annotations[stamp.HistoryKey])
	r.ID, r.Deployments, r.HasHistory = annotations[stamp.IDKey], history, annotations[stamp.HistoryKey] != ""
	r.Damaged = damage != nil || r.HasHistory && len(history) == 0
	if r.ID != "" && r.place(r.ID) != 0 {
		r.Deployments = slices.Insert(history, 0, stamp.Deployment{ID: r.ID, Generation: generation})
	}
}

// IsOwned reports whether the object has a controller owner.
func (r Record) IsOwned() bool { return r.Controller.Controller }

// LacksID reports an object that should have a correlation ID, and has none.
func (r Record) LacksID() bool {
	return r.Treatment == stamp.Stamped && r.ID == "" && !r.IsOwned()
}

// place returns the index of the newest deployment under an ID, or -1.
func (r Record) place(id string) int {
	return slices.IndexFunc(r.Deployments, func(d stamp.Deployment) bool { return d.ID == id })
}

// Holds reports whether the object belongs to an ID.
func (r Record) Holds(id string) bool { return r.place(id) >= 0 || slices.Contains(r.requests, id) }

// DeployerOf returns who last deployed the object under an ID, if its own history says.
func (r Record) DeployerOf(id string) string {
	if i := r.place(id); i >= 0 && !r.IsOwned() {
		return r.Deployments[i].DeployedBy
	}
	return ""
}

// DamageWarning is what to say of a record that is Damaged.
func DamageWarning(ref object.Ref) string {
	return fmt.Sprintf("warning: %s: its annotation %s is damaged; the next deployment starts it again", ref, stamp.HistoryKey)
}
