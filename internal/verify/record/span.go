package record

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Step is an action, and the time until the next.
type Step struct {
	Action     Action
	At         time.Duration
	First      int   // the index in Run.Writes of its first write
	Generation int64 // of the sample, as the action left it

	Patch string // the JSON, where the user should see it
	Crash *Crash // optional
	// The last error that the operator printed, and the last that it got from something outside the sandbox.
	Error, OutsideError string
}

func (s Step) String() string { return strings.TrimSpace(string(s.Action) + " " + s.Patch) }

// Crash is a kill of the operator, which was started again at once.
type Crash struct {
	At   time.Duration
	When string // such as "after it wrote deployment/orders"
}

// Span is one or more steps in a row, with their writes.
type Span struct {
	Step // the first of them

	run   *Run
	steps []Step
	from  int // the index in Run.Steps of the first step
	end   int // the index in Run.Writes after the last write
}

// Spans returns each step with one of these actions.
func (r *Run) Spans(actions ...Action) (spans []Span) {
	for i, step := range r.Steps {
		if slices.Contains(actions, step.Action) {
			spans = append(spans, r.span(i, i))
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
			span = r.span(i, i)
		}
	}
	return span
}

// Present returns the step that is under way.
func (r *Run) Present() Span { return r.span(len(r.Steps)-1, len(r.Steps)-1) }

func (r *Run) span(first, last int) Span {
	s := Span{Step: r.Steps[first], run: r, steps: r.Steps[first : last+1], from: first, end: len(r.Writes)}
	if last+1 < len(r.Steps) {
		s.end = r.Steps[last+1].First
	}
	return s
}

// Through returns the span that goes on to the end of the last of these actions that was taken.
func (s Span) Through(actions ...Action) Span {
	for i := s.from + len(s.steps); i < len(s.run.Steps); i++ {
		if slices.Contains(actions, s.run.Steps[i].Action) {
			s = s.run.span(s.from, i)
		}
	}
	return s
}

// WithIdle adds the idle time, if that comes next. What is late is still part of the answer.
func (s Span) WithIdle() Span {
	if next := s.from + len(s.steps); next < len(s.run.Steps) && s.run.Steps[next].Action == Idle {
		return s.Through(Idle)
	}
	return s
}

// Start returns the moment before the span, as a span with no writes.
func (s Span) Start() Span {
	s.end = s.First
	return s
}

// LastError returns the last error that the operator printed, or "".
func (s Span) LastError() (text string) {
	for _, step := range s.steps {
		text = cmp.Or(step.Error, text)
	}
	return text
}

// Blocker returns the last error that the operator got from outside the sandbox, or "".
func (s Span) Blocker() (text string) {
	for _, step := range s.steps {
		text = cmp.Or(step.OutsideError, text)
	}
	return text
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
	for _, w := range Where(s.ownedAtEnd(), (*Write).IsWorkload) {
		templates[w.UID] = w.Template
	}
	return templates
}

func (s Span) ownedAtEnd() []*Write { return s.run.Owned(live(s.run.Writes[:s.end])) }

// News returns the writes of the sample and of what it owns that are more than a heartbeat.
func (s Span) News() []*Write {
	owned := s.run.owns()
	return Where(s.Writes(), func(w *Write) bool { return (s.run.isSample(w) || owned(w)) && w.IsNews() })
}

// Length returns the time until the next step, which must have begun.
func (s Span) Length() time.Duration { return s.run.Steps[s.from+len(s.steps)].At - s.At }

// Answered reports whether the span ended with a current status.
func (s Span) Answered() bool { return s.After().Status.Current() }

// Latency is how long a controller takes to react. What it has not done yet is zero.
type Latency struct{ Status, Rollout time.Duration }

// Longest returns the time until it has done both.
func (l Latency) Longest() time.Duration { return max(l.Status, l.Rollout) }

// Max returns the longer of each.
func (l Latency) Max(other Latency) Latency {
	return Latency{max(l.Status, other.Status), max(l.Rollout, other.Rollout)}
}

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
