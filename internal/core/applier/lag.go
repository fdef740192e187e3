package applier

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"genstamp.io/genstamp/internal/core/catalogue"
)

const (
	// timeResolution is that of the times in an object.
	timeResolution = time.Second
	// No controller looks more often than this.
	shortestInterval = 10 * time.Second
	// longestChain ends a walk over inputs that name each other.
	longestChain = 8
)

// Found is what came of reading an input.
type Found struct {
	Feed      *Feed // nil if it is not there
	Problem   error // why that may be out of date
	Forbidden bool
	Skipped   bool // the user has asked to leave it out
}

// Lag is how an object stands to its inputs, and they to theirs. The zero value has caught up.
type Lag struct {
	State LagState
	Why   string
	Input Listed // the one that Why is about

	// Trouble is why a source brings nothing new, or nil. One that has caught up may have it too.
	Trouble *Trouble
	// Revisions are those of every source upstream. Whatever has caught up with them is at them, by whatever name.
	Revisions []string
	// Interval is the longest that a source upstream takes to notice a push, or zero.
	Interval time.Duration
}

// LagState is ordered from best to worst.
type LagState int

// The states.
const (
	CaughtUp LagState = iota
	Unproven          // an input cannot be read, or the controller has let its interval pass
	Due               // an input was written since the controller last looked; that may have changed nothing
	Behind
	Unread // the API server does not say how an input stands
)

// Trouble is a source's own error.
type Trouble struct {
	Source Listed
	Text   string
}

// Lag holds an object to its inputs. Find answers for what Needs has returned, and now is by the cluster's clock.
func (f *Feed) Lag(find func(Listed) Found, now time.Time) Lag {
	return chain{find: find, now: now}.lagOf(f, "it")
}

type chain struct {
	find  func(Listed) Found
	now   time.Time
	depth int
}

func (c chain) lagOf(f *Feed, subject string) (all Lag) {
	if c.depth++; f == nil || f.suspended || c.depth > longestChain {
		return Lag{}
	}
	for _, in := range f.inputs {
		lag := c.lagBehind(f, subject, in)
		if lag.State > all.State {
			all.State, all.Why, all.Input = lag.State, lag.Why, lag.Input
		}
		all.Trouble, all.Interval = cmp.Or(all.Trouble, lag.Trouble), max(all.Interval, lag.Interval)
		all.Revisions = append(all.Revisions, lag.Revisions...)
	}
	return all
}

func (c chain) lagBehind(f *Feed, subject string, in input) Lag {
	switch found := c.find(in.Listed); {
	case found.Skipped:
		return Lag{}
	case in.IsSecret():
		return in.lag(Unproven, "%s reads %s, and genstamp reads no Secret", subject, in.Ref())
	case found.Forbidden:
		return in.lag(Unproven, "%s reads %s, which you may not read", subject, in.Ref())
	case found.Problem != nil:
		return in.lag(Unread, "%s cannot be read: %s", in.Ref(), found.Problem)
	case found.Feed == nil && in.Group == "": // It is optional, or the controller reports it.
		return Lag{}
	case found.Feed == nil:
		return in.lag(Behind, "%s reads %s, which does not exist", subject, in.Ref())
	case in.rule.By == catalogue.ByTime:
		return c.byTime(f.lastRun, in, found.Feed.offer)
	case in.rule.By != catalogue.ByGeneration:
		return c.behindSource(f, subject, in, found.Feed)
	case !slices.Contains(in.taken, fmt.Sprint(found.Feed.offer.generation)):
		return in.lag(Behind, "%s has not taken up generation %d of %s", subject, found.Feed.offer.generation, in.Ref())
	}
	return Lag{}
}

func (in input) lag(state LagState, format string, values ...any) Lag {
	return Lag{State: state, Why: fmt.Sprintf(format, values...), Input: in.Listed}
}

// behindSource names the step furthest upstream that is still to be taken.
func (c chain) behindSource(f *Feed, subject string, in input, source *Feed) Lag {
	o, lag := source.offer, c.lagOf(source, in.Ref().String())
	lag.Interval = cmp.Or(lag.Interval, o.interval)
	if lag.Trouble == nil && source.suspended {
		lag.Trouble = &Trouble{in.Listed, "it is suspended"}
	} else if lag.Trouble == nil && o.failure != "" {
		lag.Trouble = &Trouble{in.Listed, o.failure}
	}

	// One that builds from other sources records them first, and may then fail.
	unbuilt := len(source.inputs) > 0 && !o.ready
	empty := o.artifact.Revision == "" && in.rule.By != catalogue.ByReadiness
	switch {
	case lag.State >= Behind:
		lag.Revisions = nil
		return lag
	case empty, (o.outdated || unbuilt) && !source.suspended:
		lag.Why = in.Ref().String() + " has not produced its artifact"
	case !c.hasTaken(f, in, o.artifact):
		lag.Why = fmt.Sprintf("%s has not taken up %s from %s", subject, o.artifact.Revision, in.Ref())
	default:
		lag.Revisions = append(lag.Revisions, o.artifact.revisions()...)
		return lag
	}
	lag.State, lag.Input, lag.Revisions = Behind, in.Listed, nil
	return lag
}

func (c chain) hasTaken(f *Feed, in input, a artifact) bool {
	if in.rule.By != catalogue.ByDigest {
		return in.rule.By == catalogue.ByReadiness || slices.ContainsFunc(in.taken, a.isNamedBy)
	}
	artifacts := map[string]artifact{}
	for _, each := range f.inputs {
		source := c.find(each.Listed).Feed
		if source == nil { // Its own lag says why.
			return true
		}
		artifacts[each.alias] = source.offer.artifact
	}
	return slices.Contains(in.taken, digestOf(artifacts))
}

// byTime holds until the controller has looked, or its interval has passed.
func (c chain) byTime(r run, in input, o offer) Lag {
	began, dueFrom := r.began, o.changed
	if r.copy != nil {
		if written := c.find(*r.copy).Feed; written != nil {
			began, dueFrom = written.offer.changed, latest(o.changed, r.began)
		}
	}
	// Times are in whole seconds. A look in the second of the write counts only if something has called for it.
	watched := hasAny(in.rule.WatchedBy, func(key string) string { return o.labels[key] })
	neededFirst := in.Group == "" && !in.optional && o.changed.Equal(o.created)
	margin := timeResolution
	if watched || neededFirst || !r.asked.Before(o.changed) {
		margin = -timeResolution
	}
	interval := max(in.interval, shortestInterval)

	switch {
	case !began.Before(o.changed.Add(margin)):
		return Lag{}
	case !r.busyAt.Before(o.changed):
		return in.lag(Behind, "it is at work, and %s has changed since its last run", in.Ref())
	case c.now.Before(nextLook(dueFrom, interval)):
		why := fmt.Sprintf("%s was written after its last look, and it looks every %s; %s", in.Ref(), interval, in.rule.Hint)
		return in.lag(Due, "%s", strings.TrimSuffix(why, "; "))
	case r.leavesNoTrace:
		return Lag{}
	}
	return in.lag(Unproven, "it has not looked at %s since that was written, although its interval has passed", in.Ref())
}

// nextLook is the time by which a controller has looked again. Flux varies its intervals a little, and a look takes time.
func nextLook(from time.Time, interval time.Duration) time.Time {
	return from.Add(interval + interval/10 + 5*time.Second)
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }
