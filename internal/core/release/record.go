package release

import (
	"fmt"
	"slices"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// Record is what an object's metadata says about its deploys.
type Record struct {
	object.Identity

	// Deploys are newest first. The first is that of the present ID, with no user if the history does not list it.
	Deploys    []stamp.Deploy
	HasHistory bool
	Damaged    bool         // the history cannot be read
	Controller object.Owner // with one, the object is given no ID, and any that it has is a copy
	LastWrite  object.Write // a history holds no times

	deploymentID string
	stampIsOld   bool // its spec has changed since it was stamped
}

// RecordOf reads the record of an object. If that is left as sent, any stamp and history on it are left over.
func RecordOf(identity object.Identity, m object.Metadata) Record {
	generation, _, stamped := stamp.ParseStampedFor(m.Annotations[stamp.StampedForKey])
	r := Record{
		Identity: identity, Controller: m.Controller(), LastWrite: m.LastWrite(),
		deploymentID: m.Annotations[stamp.DeploymentIDKey], stampIsOld: stamped && generation < m.Generation,
	}
	present := stamp.Deploy{ID: r.ID}
	if r.Treatment == stamp.Stamped {
		history, damage := stamp.ParseHistory(m.Annotations[stamp.HistoryKey])
		r.Deploys, r.HasHistory = history, m.Annotations[stamp.HistoryKey] != ""
		r.Damaged = damage != nil || r.HasHistory && len(history) == 0
		// The stamp names the next generation, which a write that changed no spec may not have reached.
		present.Generation = max(0, min(generation, m.Generation))
	}
	if r.ID != "" && r.place(r.ID) != 0 {
		r.Deploys = slices.Insert(r.Deploys, 0, present)
	}
	return r
}

// IsOwned reports whether the object has a controller owner.
func (r Record) IsOwned() bool { return r.Controller.Controller }

// LacksID reports an object that should have a correlation ID, and has none.
func (r Record) LacksID() bool {
	return r.Treatment == stamp.Stamped && r.ID == "" && !r.IsOwned()
}

// place returns the index of the newest deploy under an ID, or -1.
func (r Record) place(id string) int {
	return slices.IndexFunc(r.Deploys, func(d stamp.Deploy) bool { return d.ID == id })
}

// Holds reports whether the object belongs to an ID.
func (r Record) Holds(id string) bool { return r.place(id) >= 0 || slices.Contains(r.Requests, id) }

// DeployerOf returns who last deployed the object under an ID, if its own history says.
func (r Record) DeployerOf(id string) string {
	if i := r.place(id); i >= 0 && !r.IsOwned() {
		return r.Deploys[i].DeployedBy
	}
	return ""
}

// DamageWarning is what to say of a record that is Damaged.
func DamageWarning(ref object.Ref) string {
	return fmt.Sprintf("warning: %s: its annotation %s is damaged; the next deploy starts it again", ref, stamp.HistoryKey)
}
