// Package release judges a release: some roots, and the trees beneath them. It does no I/O and reads no clock.
//
// Every object is asked the same six questions, each in a file of its own, and the first "no" is its result:
//
//	visible.go   Can we see it?
//	arrived.go   Has the release arrived? For an applier, see revision.go and inputs.go; for an object that is not there, absent.go
//	observed.go  Has its controller seen it?
//	ready.go     Is it ready?
//	running.go   Does it keep running?
//	beneath.go   And what lies beneath it?
package release

import (
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
)

// Judge returns the result of each object in a forest, and what to pass in with the next reading. Now is the cluster's time.
func Judge(forest Forest, goal Goal, before Memory, now time.Time) (Report, Memory) {
	memory := before.withReading(forest, goal, now)
	l := &look{
		goal: goal, memory: memory, now: now, arrival: arrivalOf(forest.Roots, goal, memory),
		templates: templatesOf(forest.Roots), unclaimed: unclaimedRevisions(forest.Roots, goal, memory),
		inputs: forest.Inputs,
	}
	results := l.judge(forest.Roots, nil, nil)
	memory = memory.withResults(results, goal, now).withBreakages(results, goal)
	return l.report(results, forest.Gaps, now.Sub(memory.passingSince)), memory
}

// look is what is known of the release as a whole, at one reading.
type look struct {
	goal      Goal
	memory    Memory
	now       time.Time
	arrival   arrival
	templates templates
	inputs    Inputs
	unclaimed []applier.Revision // wanted, and at no applier
}

// subject is one object, with all that the questions need. None of them changes it.
type subject struct {
	*Node
	*look

	goal    Goal // of this object
	history history
	parent  *Node
	applier *applier.Status // with what was seen of it earlier
	pins    applier.Pins    // of the appliers above it
	verdict health.Verdict
	beneath []*Result
}

func (l *look) judge(nodes []*Node, parent *Node, above applier.Pins) []*Result {
	results := make([]*Result, len(nodes))
	for i, n := range nodes {
		s := &subject{Node: n, look: l, goal: l.goal.of(n), history: l.memory.of(n), parent: parent, pins: above}
		s.applier = l.memory.applierOf(n)
		s.verdict = s.verdictOn(n.Snapshot)
		s.beneath = l.judge(n.Children, n, above.With(s.applier, l.goal.Revisions))

		a, question := ask(s.isVisible, s.hasArrived, s.isObserved, s.isReady, s.keepsRunning, s.isSoundBeneath)
		results[i] = &Result{
			Node: n, Verdict: s.verdict, Outcome: a.outcome, Reason: a.reason, Beneath: s.beneath, Culprit: a.culprit,
			Cause: s.cause(a, question), question: question, endsWait: a.endsWait, pinned: s.isPinned(), note: s.note(),
			broken: s.isBroken(a), hasPresentChildren: s.applier == nil || s.listsPresentObjects(a, question),
			input: s.history.inputs.Input,
		}
	}
	return results
}

// question is the place of one among the six.
type question int

const (
	visible question = iota
	arrived
	observed
	ready
	running
	soundBeneath
)

// answer is to one question. The zero value is a plain yes.
type answer struct {
	outcome  Outcome
	reason   Reason
	final    bool    // no later question applies
	endsWait bool    // it is a failure that nothing can mend, so it is the root's own
	culprit  *Result // the object beneath that it is about
}

var yes = answer{}

func is(outcome Outcome, reason Reason) answer { return answer{outcome: outcome, reason: reason} }

func finally(outcome Outcome, reason Reason) answer {
	return answer{outcome: outcome, reason: reason, final: true}
}

// ask returns the first no, or else the weakest yes. An object that is only not ready yet is asked on, since a later
// question may show that it never will be.
func ask(questions ...func() answer) (result answer, by question) {
	for i, q := range questions {
		next := q()
		overrules := next.outcome > result.outcome || next.outcome == Done && result.outcome == Done
		if overrules && (result.outcome != NotReady || next.outcome == Failed) {
			result, by = next, question(i)
		}
		if next.final || next.outcome > NotReady {
			result.final = true
			break
		}
	}
	return result, by
}

// allOf is ask for the parts of one question.
func allOf(parts ...func() answer) answer {
	a, _ := ask(parts...)
	return a
}

// needsTime is the answer for an object that lacks nothing but time to prove itself.
func (s *subject) needsTime(reason Reason) answer {
	if s.goal.Overview {
		return is(Unverified, reason)
	}
	return is(NotReady, reason)
}

// verdictOn returns the verdict on the object's status, or what can be said without one.
func (s *subject) verdictOn(snapshot *Snapshot) health.Verdict {
	if snapshot == nil {
		return unreadVerdict(s.Node)
	}
	o := snapshot.Object
	terms := health.Terms{StatusChanged: s.history.statusChanged() || s.trustsWriteTimes() && o.StatusWritten.After(o.Written)}
	v := s.Judge.Judge(o, terms)
	needsGeneration := !s.goal.Ready || s.goal.Strict
	switch {
	case !v.NamesNoGeneration():
	case s.applier != nil && (len(s.goal.Revisions) > 0 || s.applier.RepeatsSpec || v.Readiness == readiness.NotReady):
		v.Evidence = health.NamesGeneration // Its revision is its proof, or the copy of its spec in its status.
	case needsGeneration && !s.Judge.Kind().Known: // It may yet name one.
		o.Unanswered = true
		return s.Judge.Judge(o, terms)
	}
	return v
}

// trustsWriteTimes reports whether managedFields may date a spec. They miss a write that only removes a field, and a root
// may have had one just before the wait began.
func (s *subject) trustsWriteTimes() bool {
	return (!s.IsRoot() || s.goal.Overview) && !s.history.specChanged
}

// specAge returns for how long the spec is known to have stood.
func (s *subject) specAge() time.Duration {
	age := s.now.Sub(s.history.specSince)
	if s.Snapshot != nil && s.trustsWriteTimes() {
		return max(age, s.now.Sub(s.Snapshot.Written))
	}
	return age
}

// newsSince returns the time after which a failure is newer than both the release and the wait.
func (s *subject) newsSince() time.Time {
	if s.goal.Overview || s.Snapshot.Written.After(s.memory.began) {
		return s.Snapshot.Written
	}
	return s.memory.began
}
