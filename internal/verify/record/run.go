package record

import (
	"slices"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
)

// Action is something that verify does to the sample. The constants are in the order of a run.
type Action string

// The actions. The text of each is shown to the user.
const (
	Create     Action = "creates the sample"
	Supply     Action = "applies --needs"
	Nudge      Action = "redeploys, to see whether the controller was only asleep"
	Change     Action = "applies the patch"
	Rejected   Action = "applies a patch that the operator rejects"
	Withdraw   Action = "takes that patch back, as it was not carried out"
	Idle       Action = "leaves the sample alone"
	Burst      Action = "takes the patch back and applies it again, twice in quick succession"
	Bump       Action = "raises the generation of the same spec"
	NewID      Action = "redeploys with a new ID"
	LaterWrite Action = "takes the patch back, with the ID in place"
	Redo       Action = "applies the patch again"
	Reset      Action = "takes the patch back"
	Replay     Action = "applies the patch, and leaves the operator undisturbed"
	Disturb    Action = "applies the patch, and lies in wait for a write"
	Delete     Action = "deletes what the sample owns"
	Repair     Action = "redeploys, to have it made again"
	BadChange  Action = "applies --bad-patch"
)

// Run is all that the checks judge.
type Run struct {
	Kind   object.Kind
	Sample string // its UID
	// Throwaway says that the control plane is verify's own, so nothing but the controller acts in it.
	Throwaway bool
	// The inputs that the user gave.
	HasBadPatch bool
	Skipped     []string // the IDs given to --skip
	Derived     bool     // the patches are verify's own

	WebhooksUntried bool // the operator ran without webhooks of its own

	CRD       *crdpolicy.Verdict // nil if there is none to judge
	WhyNoCRD  string
	Admission Admission
	Deleted   []*Write // what the step Delete removed

	Writes []*Write
	Steps  []Step
}

// Admission is what dry runs showed of the webhooks and policies that see the sample. Each text is empty if all went well.
type Admission struct {
	IDRefused   string // the answer to a write that brings a new ID
	IDInSpec    bool   // such a write comes back with another spec
	BumpRefused string // the answer to a redeploy
	BumpIgnored bool   // a redeploy passes, and the generation stays
	// BadPatchRefused says why --bad-patch was of no use in its turn, though it was at the start.
	BadPatchRefused string
}

// HarmedByID reports whether admission cannot bear an ID on the sample.
func (a Admission) HarmedByID() bool { return a.IDRefused != "" || a.IDInSpec }

// CanRedeploy reports whether a redeploy raises the generation, and changes no spec.
func (a Admission) CanRedeploy() bool { return a.BumpRefused == "" && !a.BumpIgnored && !a.IDInSpec }

// Touched reports whether any controller has acted on the sample. A write of verify's own raises the generation.
func (r *Run) Touched() bool {
	owned := r.owns()
	return slices.ContainsFunc(r.Writes, func(w *Write) bool {
		if !r.isSample(w) {
			return owned(w)
		}
		return w.ChangesStatus() || !w.Creates() && w.Generation == w.Previous.Generation
	})
}

// Latest returns the sample as it was last seen, or nil.
func (r *Run) Latest() *Write { return r.sampleBefore(len(r.Writes)) }

// Live returns the last write of each object that still exists, the oldest object first.
func (r *Run) Live() []*Write { return live(r.Writes) }

func live(writes []*Write) []*Write {
	places := map[string]int{}
	var last []*Write
	for _, w := range writes {
		if place, seen := places[w.UID]; seen {
			last[place] = w
		} else {
			places[w.UID], last = len(last), append(last, w)
		}
	}
	return slices.DeleteFunc(last, func(w *Write) bool { return w.Deleted })
}

// Owned returns those of the writes that are of objects which the sample owns.
func (r *Run) Owned(writes []*Write) []*Write { return Where(writes, r.owns()) }

// OwnsDirectly reports whether the sample itself is an owner of the object.
func (r *Run) OwnsDirectly(w *Write) bool { return slices.Contains(w.Owners, r.Sample) }

func (r *Run) isSample(w *Write) bool { return w.UID == r.Sample }

func (r *Run) sampleBefore(end int) *Write {
	for _, w := range slices.Backward(r.Writes[:end]) {
		if r.isSample(w) {
			return w
		}
	}
	return nil
}

// owns goes by all writes, since an object may get its owner after its creation. What verify plays is left out.
func (r *Run) owns() func(*Write) bool {
	family := map[string]bool{r.Sample: true}
	for size := 0; size != len(family); {
		size = len(family)
		for _, w := range r.Writes {
			if slices.ContainsFunc(w.Owners, func(owner string) bool { return family[owner] }) {
				family[w.UID] = true
			}
		}
	}
	return func(w *Write) bool { return family[w.UID] && !r.isSample(w) && !w.Played }
}

// Where returns the writes that pass a test.
func Where(writes []*Write, test func(*Write) bool) (passed []*Write) {
	for _, w := range writes {
		if test(w) {
			passed = append(passed, w)
		}
	}
	return passed
}
