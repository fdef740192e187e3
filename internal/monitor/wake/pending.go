package wake

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/object"
)

type counterpartKey struct {
	resource string
	object.Key
}

// sourceName leaves the namespace out, since a reference without one fits a source in any.
type sourceName struct{ resource, name string }

func nameOf(s source) sourceName { return sourceName{s.Resource, s.Name} }

// liveSource is a source that exists, with its latest change.
type liveSource struct {
	change
	written time.Time // about when it reached its generation
}

// counterpart is a `redeploy` object, and the changes that it has yet to be woken for.
type counterpart struct {
	Participant
	pending  map[source]change
	throttle throttle
}

// pendingWakes works out which counterparts need a wake. It does no I/O.
//
// A wake becomes pending when a source changes, or when a source or a reference to it is first seen.
// No other write to a counterpart causes one, so an owner that strips the annotations starts no fight.
type pendingWakes struct {
	sources      map[sourceName]map[source]liveSource
	listed       map[string]bool // the kinds of source that have been listed, so that absent means gone
	counterparts map[counterpartKey]*counterpart
	referrers    map[sourceName]map[counterpartKey]*counterpart
	enqueue      func(counterpartKey)
}

func newPendingWakes(enqueue func(counterpartKey)) *pendingWakes {
	return &pendingWakes{
		sources: map[sourceName]map[source]liveSource{}, listed: map[string]bool{}, enqueue: enqueue,
		counterparts: map[counterpartKey]*counterpart{}, referrers: map[sourceName]map[counterpartKey]*counterpart{},
	}
}

func (p *pendingWakes) replaceSources(resource string, objects []Participant) {
	present := map[source]bool{}
	for _, o := range objects {
		present[sourceOf(resource, o.Key)] = true
		p.updateSource(resource, o)
	}
	for _, sameName := range p.sources {
		for s := range sameName {
			if s.Resource == resource && !present[s] {
				p.deleteSource(s)
			}
		}
	}
	if !p.listed[resource] {
		p.listed[resource] = true
		for key, c := range p.counterparts {
			p.catchUp(key, c, resource)
		}
	}
}

func (p *pendingWakes) updateSource(resource string, o Participant) {
	s := sourceOf(resource, o.Key)
	latest := change{source: s, UID: o.UID, Generation: o.Generation}
	if p.sources[nameOf(s)][s].change != latest {
		put(p.sources, nameOf(s), s, liveSource{latest, o.Written})
		p.addForReferrers(latest)
	}
}

func (p *pendingWakes) deleteSource(s source) {
	if last, found := p.sources[nameOf(s)][s]; found {
		remove(p.sources, nameOf(s), s)
		last.Gone = true
		p.addForReferrers(last.change)
	}
}

func (p *pendingWakes) addForReferrers(latest change) {
	if p.listed[latest.Resource] { // The first list brings no changes: catchUp judges it.
		for key, c := range p.referrers[nameOf(latest.source)] {
			p.add(key, c, latest)
		}
	}
}

func (p *pendingWakes) add(key counterpartKey, c *counterpart, latest change) {
	if c.needsWakeFor(latest) {
		c.pending[latest.source] = latest
		p.enqueue(key)
	}
}

// sourcesOf returns the live sources of one kind that o refers to.
func (p *pendingWakes) sourcesOf(o Participant, resource string) map[source]liveSource {
	found := map[source]liveSource{}
	for _, reference := range o.references {
		for s, live := range p.sources[nameOf(reference)] {
			if s.Resource == resource && reference.fits(s) {
				found[s] = live
			}
		}
	}
	return found
}

// catchUp finds what a counterpart missed from one kind of source while nobody was watching both.
func (p *pendingWakes) catchUp(key counterpartKey, c *counterpart, resource string) {
	sources := p.sourcesOf(c.Participant, resource)
	if c.record.summarises(resource) {
		p.add(key, c, summarise(resource, sources))
		return
	}
	for _, live := range sources {
		if c.mayHaveMissed(live) {
			p.add(key, c, live.change)
		}
	}
	for _, last := range c.record {
		if _, exists := sources[last.source]; last.Resource == resource && !exists {
			last.Gone = true
			p.add(key, c, last)
		}
	}
}

func (p *pendingWakes) replaceCounterparts(resource string, objects []Participant) {
	present := map[object.Key]bool{}
	for _, o := range objects {
		present[o.Key] = true
		p.updateCounterpart(resource, o)
	}
	for key, c := range p.counterparts {
		switch {
		case key.resource != resource:
		case !present[key.Key]:
			p.deleteCounterpart(key)
		case len(c.pending) > 0: // It may have waited for its kind to be readable.
			p.enqueue(key)
		}
	}
}

func (p *pendingWakes) updateCounterpart(resource string, o Participant) {
	key := counterpartKey{resource, o.Key}
	c := p.counterparts[key]
	p.deleteCounterpart(key)
	if c == nil || c.UID != o.UID {
		c = &counterpart{Participant: o, pending: map[source]change{}}
		for listed := range p.listed {
			p.catchUp(key, c, listed)
		}
	}
	named := c.references
	c.Participant, p.counterparts[key] = o, c
	for _, reference := range o.references {
		put(p.referrers, nameOf(reference), key, c)
		if !slices.Contains(named, reference) {
			p.catchUpOnReference(key, c, reference)
		}
	}
}

// catchUpOnReference finds a change that was made after a new reference to its source. The two come by
// different watches, so the change may have been heard of first, when nothing referred to it.
func (p *pendingWakes) catchUpOnReference(key counterpartKey, c *counterpart, reference source) {
	for s, live := range p.sources[nameOf(reference)] {
		if reference.fits(s) && !live.written.Before(c.Written) {
			p.add(key, c, live.change)
		}
	}
}

func (p *pendingWakes) deleteCounterpart(key counterpartKey) {
	if c := p.counterparts[key]; c != nil {
		delete(p.counterparts, key)
		for _, reference := range c.references {
			remove(p.referrers, nameOf(reference), key)
		}
	}
}

// plan returns those of the pending changes that o, freshly read, still needs a wake for, in an order
// on which two leaders agree. With them comes the record that the wake leaves.
func (p *pendingWakes) plan(o Participant, pending map[source]change) (due []change, next record) {
	due = slices.SortedFunc(maps.Values(pending), func(x, y change) int { return cmp.Compare(x.UID, y.UID) })
	due = slices.DeleteFunc(due, func(c change) bool { return !o.needsWakeFor(c) })
	next = o.record.with(due, o.refersTo)
	for _, resource := range slices.Sorted(maps.Keys(p.listed)) {
		others := slices.DeleteFunc(slices.Clone(next), func(c change) bool { return c.Resource == resource })
		if len(next)-len(others) > maxRecorded || next.summarises(resource) {
			summary := summarise(resource, p.sourcesOf(o, resource))
			next = slices.Concat(others, record{summary})
			// A source that came and went leaves the summary as it was, so no summary covers a deletion.
			due = slices.DeleteFunc(due, func(c change) bool { return c.Resource == resource && !c.Gone && o.record.covers(summary) })
		}
	}
	return due, next
}

// served takes changes off the pending list, but not a later one from the same source.
func (c *counterpart) served(changes map[source]change) {
	maps.DeleteFunc(c.pending, func(s source, latest change) bool { return changes[s] == latest })
}

func put[K comparable, V any](index map[sourceName]map[K]V, name sourceName, key K, value V) {
	if index[name] == nil {
		index[name] = map[K]V{}
	}
	index[name][key] = value
}

func remove[K comparable, V any](index map[sourceName]map[K]V, name sourceName, key K) {
	delete(index[name], key)
	if len(index[name]) == 0 {
		delete(index, name)
	}
}
