package release

import (
	"cmp"
	"slices"

	"github.com/google/uuid"

	"genstamp.io/genstamp/internal/core/stamp"
)

// Membership is how an object stands to an ID that it belongs to.
type Membership int

// The memberships.
const (
	Member     Membership = iota // it has no other ID
	Unstamped                    // it asks for the ID, but the webhook missed that write and it has kept an earlier one
	Superseded                   // a later write gave it another
)

// MembershipOf says why the object has another ID, if it has.
func (r Record) MembershipOf(id string) Membership {
	requested := slices.Contains(r.Requests, id)
	// A later ID comes from another request, or else is derived.
	cameLater := r.place(id) >= 0 || slices.Contains(r.Requests, r.ID) || isDerived(r.ID)
	switch {
	case r.ID == "", r.ID == id:
		return Member
	case requested && r.IsOwned(): // Its ID is only a copy of its owner's.
		return Member
	case requested && r.Treatment == stamp.LeftAsSent: // Nothing shows which of its requests came last.
		return Member
	case requested && !cameLater:
		return Unstamped
	}
	return Superseded
}

// isDerived tells the name-based UUID that an update gets from the random one of a create.
func isDerived(id string) bool {
	parsed, err := uuid.Parse(id)
	return err == nil && parsed.Version() == 5
}

// IsReplaced reports whether the object has had another deployment-id since it had this ID. An edit or a redeploy replaces nothing.
func (r Record) IsReplaced(id string) bool {
	ours, theirs := r.place(id), r.place(r.deploymentID)
	requested := slices.Contains(r.Requests, id)
	switch {
	case r.deploymentID == "", r.deploymentID == id:
		return false
	case ours > 0:
		return theirs >= 0 && theirs < ours
	case requested:
		return false
	case ours == 0: // Only a write that the webhook missed can have replaced it.
		return r.stampIsOld && !isUUID(id)
	}
	return theirs == 0 || !isUUID(id) // The UUID may be that of an edit, on top of the deployment-id that is still there.
}

// HasLostID reports an object that has changed since it had this ID, and holds no request that could explain that any more.
// A rollback to an untagged release leaves it so, and so does an edit that drops the annotation.
func (r Record) HasLostID(id string) bool {
	ours := r.place(id)
	isOursOrLater := func(request string) bool { return r.place(request) >= 0 && r.place(request) <= ours }
	return ours > 0 && r.deploymentID == "" && !isUUID(id) && !r.IsOwned() && !slices.ContainsFunc(r.Requests, isOursOrLater)
}

// IsRolledBack reports whether what replaced an ID also came before it.
func (r Record) IsRolledBack(id string) bool {
	ours := r.place(id)
	return ours >= 0 && r.IsReplaced(id) && slices.ContainsFunc(r.Deploys[ours:], func(d stamp.Deploy) bool { return d.ID == r.deploymentID })
}

// Replacement words what has become of an ID that IsReplaced. It is not safe to print as it is.
func (r Record) Replacement(id string) string {
	if r.IsRolledBack(id) {
		return "rolled back to " + r.deploymentID
	}
	return "replaced by " + cmp.Or(r.deploymentID, "a release with no ID")
}

// Names returns the object's IDs that someone chose, newest first. The others are UUIDs, from the webhook or from redeploy.
func (r Record) Names() (names []string) {
	var all []string
	for _, d := range r.Deploys {
		all = append(all, d.ID)
	}
	for _, id := range slices.Concat([]string{r.deploymentID}, all, r.Requests) {
		chosen := id == r.deploymentID || !isUUID(id)
		if chosen && stamp.UsableID(id) && !slices.Contains(names, id) {
			names = append(names, id)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(r.place(a), r.place(b)) })
	return names
}

func isUUID(id string) bool { return len(id) == len(uuid.Nil.String()) && uuid.Validate(id) == nil }
