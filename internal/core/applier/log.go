package applier

import (
	"cmp"
	"slices"
	"time"
)

// usualInterval is Argo CD's, and stands in for that of a source which cannot be read.
const usualInterval = 3 * time.Minute

// Log is what one wait has seen of an applier. Its status forgets: an error is gone while it tries again,
// and a build that failed leaves no trace once the next revision comes.
type Log struct {
	began    time.Time
	recalled []Attempt // its past at the first look
	finished []Attempt // newest first
	last     *Status
}

// Look returns a status with all that the log and the applier's inputs add to it, and the log after this look.
func (l Log) Look(read *Status, inputs Lag, now time.Time) (*Status, Log) {
	s := *read
	s.Present.Revisions = slices.Clone(s.Present.Revisions)
	for _, revision := range inputs.Revisions {
		if !slices.Contains(s.Present.Revisions, revision) {
			s.Present.Revisions = append(s.Present.Revisions, revision)
		}
	}
	switch {
	case l.last == nil:
		l.began, l.recalled = now, slices.DeleteFunc(slices.Clone(read.Past), read.Present.isOn)
	case l.last.Present.isOn(s.Present) && !l.last.since.IsZero():
		s.since = earliest(s.since, l.last.since)
	}
	switch {
	case s.Present.Stage != Applying:
		l.finished = append([]Attempt{s.Present}, slices.DeleteFunc(slices.Clone(l.finished), s.Present.isOn)...)
	case len(l.finished) > 0 && l.finished[0].Stage == Failed && l.finished[0].isOn(s.Present):
		s.Present = l.finished[0] // It stays failed while it is tried again.
	}

	// The status may know of a later try than the log, which sees only some moments.
	isOutdated := func(seen Attempt) bool {
		i := slices.IndexFunc(read.Past, seen.isOn)
		return i >= 0 && read.Past[i].Stage != seen.Stage && !l.recalls(read.Past[i])
	}
	s.Past = slices.DeleteFunc(slices.Clone(l.finished), isOutdated)
	s.Past = append(s.Past, slices.DeleteFunc(slices.Clone(read.Past), l.recalls)...)
	s.recalled, s.nothingIsComing = l.recalled, !now.Before(nextLook(l.began, cmp.Or(inputs.Interval, usualInterval)))
	l.last = &s
	return &s, l
}

func (l Log) recalls(a Attempt) bool {
	return slices.ContainsFunc(l.recalled, func(old Attempt) bool { return old.isOn(a) && old.Stage == a.Stage })
}

// Earlier returns how the last finished attempt on r ended.
//
// One from before the wait may be about to be shipped again, as in a rollback. So it counts only once the source has
// had the time to bring it. That of a version never does, as it comes by way of a commit that the gate knows nothing of.
func (s *Status) Earlier(r Revision) (Attempt, bool) {
	past := s.Past
	if s.nothingIsComing && !isVersion(string(r)) {
		past = slices.Concat(past, s.recalled)
	}
	i := slices.IndexFunc(past, func(a Attempt) bool { return a.Stage != Applying && a.Names(r) })
	if i < 0 {
		return Attempt{}, false
	}
	return past[i], true
}

// Recalls reports whether the applier had r before the wait began.
func (s *Status) Recalls(r Revision) bool {
	return slices.ContainsFunc(s.recalled, func(a Attempt) bool { return a.Names(r) })
}

// IsAt reports whether the applier's present attempt is on r.
func (s *Status) IsAt(r Revision) bool { return s.Present.Names(r) }

// Knows reports whether the applier is at r, or has finished with it.
func (s *Status) Knows(r Revision) bool {
	_, finished := s.Earlier(r)
	return finished || s.IsAt(r)
}
