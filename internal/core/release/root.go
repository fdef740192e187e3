package release

import (
	"cmp"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
)

// Root is a target, with all that a Gate has learned of it.
type Root struct {
	Target
	Observation // the last that was answered, with the latest Problem
	Result
	Tree *Node // nil unless the last Forest held it

	first, last *Snapshot // nil if it was never there during the wait
	hadID       bool      // its deployment-id was there at some time

	culprit *Node           // what holds it up, if that is another object
	failure applier.Attempt // of an applier: the attempt whose error is its cause

	question      question
	asked         time.Time // when the question last changed
	statusDigest  uint64
	statusChanged bool // since asked
}

// question is what a status should be the answer to. A status from before it changed proves nothing.
type question struct {
	uid, version string
	spec         uint64
	generation   int64
	arrived      bool
}

func (r *Root) observe(o Observation) {
	if o.Judge != nil {
		r.Ref = r.Ref.As(o.Judge.Kind())
	}
	if o.Answered && o.Problem == nil {
		r.Observation = o
	}
	r.Judge, r.Problem = cmp.Or(r.Judge, o.Judge), o.Problem
	r.last = cmp.Or(r.Snapshot, r.Deleted, r.last)
	r.first = cmp.Or(r.first, r.last)
	r.hadID = r.hadID || r.hasOwnID(r.last)
}

// track notices status writes. The times in managedFields cannot: they are coarse, and an apply that changes no field moves none.
func (r *Root) track(a Arrival, now time.Time) {
	q, status := question{arrived: r.hasArrived(a)}, uint64(0)
	if s := r.Snapshot; s != nil {
		q.uid, q.version, q.spec, status = s.UID, r.Ref.Kind.Version, s.specDigest, s.StatusDigest
		if !r.Ref.Kind.NoSubresource { // Without one, a status write raises the generation too.
			q.generation = s.Generation
		}
	}
	if q != r.question || r.asked.IsZero() {
		r.question, r.asked, r.statusChanged = q, now, false
	} else if status != r.statusDigest {
		r.statusChanged = true
	}
	r.statusDigest = status
}

func (r *Root) node(goal Goal) *Node {
	return &Node{Ref: r.Ref, Snapshot: r.Snapshot, Verdict: r.Verdict(goal), Outcome: r.Outcome, uid: r.Snapshot.UID, failure: r.failure}
}

// Verdict returns the verdict on the object, or what can be said without it.
func (r *Root) Verdict(goal Goal) health.Verdict {
	knownToBePlain := r.skip != "" && !r.hook || r.Judge != nil && r.Judge.AllPlainData()
	switch {
	case r.Snapshot != nil:
		return r.verdictOn(r.Snapshot, goal)
	case r.Outcome == Skipped && knownToBePlain:
		return health.Verdict{Verdict: freshness.Verdict{State: freshness.Unsupported}, Readiness: readiness.Ready, PlainData: true}
	}
	return health.Verdict{Readiness: readiness.Unknown}
}

func (r *Root) verdictOn(s *Snapshot, goal Goal) health.Verdict {
	o, terms := s.Object, health.Terms{StatusChanged: r.statusChanged}
	v := s.verdict(terms)
	if s.Applier != nil && len(goal.Revisions) > 0 && v.NamesNoGeneration() { // The revision is its proof.
		v.Evidence = health.NamesGeneration
		return v
	}
	needsGeneration := !goal.Ready || goal.Strict
	if needsGeneration && v.NamesNoGeneration() && !s.Judge.Kind().Known { // It may yet name one.
		o.Unanswered = true
		return s.Judge.Judge(o, terms)
	}
	return v
}
