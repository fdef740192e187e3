package record

import (
	"slices"
	"time"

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
	Change     Action = "applies --patch"
	Idle       Action = "leaves the sample alone"
	Burst      Action = "takes --patch back and applies it again, twice in quick succession"
	Bump       Action = "raises the generation of the same spec"
	NewID      Action = "redeploys with a new ID"
	LaterWrite Action = "takes --patch back, with the ID in place"
	Redo       Action = "applies --patch again"
	Delete     Action = "deletes what the sample owns"
	Repair     Action = "redeploys, to have it made again"
	BadChange  Action = "applies --bad-patch"
)

// Run is all that the checks judge.
type Run struct {
	Kind    object.Kind
	Sample  string // its UID
	Timeout time.Duration
	// Throwaway says that the control plane is verify's own, so nothing but the controller acts in it.
	Throwaway bool
	// The inputs that the user gave.
	HasPatch, HasBadPatch bool
	Skipped               []string // the IDs given to --skip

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

// Step is an action, and the time until the next.
type Step struct {
	Action     Action
	At         time.Duration
	First      int   // the index in Run.Writes of its first write
	Generation int64 // of the sample, as the action left it
}

// Span is one or more steps in a row, with their writes.
type Span struct {
	Step // the first of them

	run *Run
	end int
}

// Spans returns each step with this action.
func (r *Run) Spans(action Action) (spans []Span) {
	for i, step := range r.Steps {
		if step.Action == action {
			spans = append(spans, r.spanAt(i))
		}
	}
	return spans
}

// Span returns the last step with this action.
func (r *Run) Span(action Action) (span Span, taken bool) {
	spans := r.Spans(action)
	if len(spans) == 0 {
		return Span{}, false
	}
	return spans[len(spans)-1], true
}

// SpanOf returns the step during which a write was seen.
func (r *Run) SpanOf(w *Write) (span Span) {
	for i, step := range r.Steps {
		if i == 0 || step.At <= w.At {
			span = r.spanAt(i)
		}
	}
	return span
}

func (r *Run) spanAt(i int) Span {
	if i+1 == len(r.Steps) {
		return Span{Step: r.Steps[i], run: r, end: len(r.Writes)}
	}
	return Span{Step: r.Steps[i], run: r, end: r.Steps[i+1].First}
}

// Through returns the span that goes on to the end of the last of these actions that was taken.
func (s Span) Through(actions ...Action) Span {
	for _, action := range actions {
		if later, taken := s.run.Span(action); taken {
			s.end = max(s.end, later.end)
		}
	}
	return s
}

// Writes returns the writes of every object.
func (s Span) Writes() []*Write { return s.run.Writes[s.First:s.end] }

// OfSample returns the writes of the sample.
func (s Span) OfSample() []*Write { return Where(s.Writes(), s.run.isSample) }

// OfOwned returns the writes of what the sample owns, directly or through other objects.
func (s Span) OfOwned() []*Write { return Where(s.Writes(), s.run.owns()) }

// Before returns the sample as it was when the span began. It is nil for Create.
func (s Span) Before() *Write { return s.run.sampleBefore(s.First) }

// After returns the sample as it was when the span ended.
func (s Span) After() *Write { return s.run.sampleBefore(s.end) }

// Templates returns the pod template of each owned workload, by its UID, as it was when the span ended.
func (s Span) Templates() map[string]string {
	templates := map[string]string{}
	for _, w := range Where(s.run.Owned(s.run.Writes[:s.end]), (*Write).IsWorkload) {
		templates[w.UID] = w.Template
		if w.Deleted {
			delete(templates, w.UID)
		}
	}
	return templates
}

// Answered reports whether the span ended with a current status.
func (s Span) Answered() bool { return s.After().Status.Current() }

// Latency is how long a controller takes to react. What it has not done yet is zero.
type Latency struct{ Status, Rollout time.Duration }

// Longest returns the time until it has done both.
func (l Latency) Longest() time.Duration { return max(l.Status, l.Rollout) }

// Latency returns how long the controller took to write its first status, and to start its first rollout.
func (s Span) Latency() Latency {
	untilFirst := func(writes []*Write) time.Duration {
		if len(writes) == 0 {
			return 0
		}
		return writes[0].At - s.At
	}
	return Latency{Status: untilFirst(Where(s.OfSample(), (*Write).ChangesStatus)), Rollout: untilFirst(Where(s.OfOwned(), (*Write).StartsRollout))}
}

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
func (r *Run) Live() []*Write {
	places := map[string]int{}
	var last []*Write
	for _, w := range r.Writes {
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

// owns goes by all writes, since an object may get its owner after its creation.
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
	return func(w *Write) bool { return family[w.UID] && !r.isSample(w) }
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
