package applier

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const head = "HEAD"

// branch is a place that appliers read, spelled in one way. For Flux it is a source, and has no name.
type branch struct{ repository, name string }

// mayBe allows for HEAD, as no status says which branch that stands for.
func (b branch) mayBe(other branch) bool {
	standsFor := func(a, b branch) bool {
		isFixed := isVersion(b.name) || isHex(b.name) && len(b.name) >= shortestHash || strings.HasPrefix(b.name, "refs/")
		return a.name == head && !isFixed
	}
	return b == other || b.repository == other.repository && (standsFor(b, other) || standsFor(other, b))
}

// poll is a branch that an object reads at intervals, without saying what it found.
type poll struct {
	branch
	interval time.Duration
}

// Pins are the revisions that the appliers above an object are at. Whatever reads the same branches must come to them.
type Pins []pin

type pin struct {
	branch
	revision Revision
	since    time.Time
}

// With adds the sources of an applier that has had one of the wanted revisions. If that was overtaken,
// they hold the later one.
func (p Pins) With(s *Status, wanted []Revision) Pins {
	if s == nil || !slices.ContainsFunc(wanted, s.Knows) && len(p.Of(s)) == 0 {
		return p
	}
	more := slices.Clone(p)
	for source, revision := range s.sources {
		if revision != "" && !slices.ContainsFunc(p, func(above pin) bool { return above.branch == source }) {
			more = append(more, pin{source, Revision(revision), s.since})
		}
	}
	return more
}

// Of returns the revisions that an applier must have had.
func (p Pins) Of(s *Status) (revisions []Revision) {
	for _, pin := range p {
		for source := range s.sources {
			if source == pin.branch || source.mayBe(pin.branch) && s.IsAt(pin.revision) {
				revisions = append(revisions, pin.revision)
			}
		}
	}
	slices.Sort(revisions)
	return slices.Compact(revisions)
}

// Lag holds what may read a pinned branch until it has looked since the revision came. Either argument may be nil.
func (p Pins) Lag(s *Status, f *Feed, now time.Time) Lag {
	for _, pin := range p {
		if s != nil && !s.Suspended && !s.IsAt(pin.revision) && !s.asked.After(pin.since) {
			for source := range s.sources {
				if source != pin.branch && source.mayBe(pin.branch) {
					return Lag{State: Due, Why: fmt.Sprintf("it reads %s, which may be %s, and has not looked since %s came",
						source.name, pin.name, pin.revision)}
				}
			}
		}
		if f == nil {
			continue
		}
		for _, poll := range f.polls {
			if poll.mayBe(pin.branch) && now.Before(nextLook(pin.since, poll.interval)) {
				return Lag{State: Due, Why: fmt.Sprintf("it generates from Git every %s, and may not have read %s yet",
					poll.interval, pin.revision)}
			}
		}
	}
	return Lag{}
}
