package traces

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/stamp"
)

const (
	// watchSkew is how far one kind's watch is expected to lag behind another's.
	watchSkew = 2 * time.Second
	// maxUnsent bounds the spans that have ended, and wait for a sweep or for their owner's span.
	maxUnsent = 20_000
)

// known is what is remembered of an object, to tell what its next version changes.
type known struct {
	resource   string
	id         string // the last that it had, so that one that is dropped and put back is not new
	generation int64
	status     uint64
	written    time.Time
	latest     *span // nil once it can no longer be a parent
}

// deploys turns the versions of objects into spans. It does no I/O and reads no clock.
type deploys struct {
	grace    time.Duration
	since    time.Time         // when this monitor began to lead
	objects  map[string]*known // by UID
	readable map[string]bool   // by resource
	unsent   []*span           // open or not, oldest first
	dropped  int               // for want of room
}

func newDeploys(grace time.Duration, now time.Time) *deploys {
	return &deploys{grace: grace, since: now, objects: map[string]*known{}, readable: map[string]bool{}}
}

// replace takes a list of every object of a kind.
func (d *deploys) replace(j *health.Judge, objects []object.Object, now time.Time) {
	resource, present := j.Kind().Resource(), make(map[string]bool, len(objects))
	for _, o := range objects {
		present[o.UID] = true
		d.see(j, o, false, now)
	}
	for uid, k := range d.objects {
		if k.resource == resource && !present[uid] {
			d.delete(uid, now)
		}
	}
	d.readable[resource] = true
}

func (d *deploys) delete(uid string, now time.Time) {
	if k := d.objects[uid]; k != nil && k.latest != nil {
		k.latest.finish(deleted, now)
	}
	delete(d.objects, uid)
}

// see takes an object's next version, which is live if it came from a watch.
func (d *deploys) see(j *health.Judge, o object.Object, live bool, now time.Time) {
	k, met := d.objects[o.UID]
	if !met {
		k = &known{resource: j.Kind().Resource()}
		d.objects[o.UID] = k
	}
	before := *k
	k.id, k.generation, k.status, k.written = cmp.Or(o.ID, k.id), o.Generation, o.StatusDigest, o.Written
	if live && k.latest != nil {
		k.latest.expire(now, d.grace, true) // A sweep may be up to a second away.
	}

	// A new generation with the same ID, as from an autoscaler, is no deploy. But an owner may have caused it.
	newID := o.ID != "" && o.ID != before.id
	open := k.latest != nil && k.latest.outcome == ""
	ownersChange := o.Owned && o.Generation != before.generation
	if !newID && !ownersChange && !open {
		return
	}
	// An owner often changes what it owns several times in one deploy.
	if !newID && open && (!ownersChange || !d.hasNewCause(k.latest, o)) {
		k.latest.see(j, o, o.StatusDigest != before.status, statusTime(o, k.latest, live, now))
		return
	}

	s := &span{kind: j.Kind(), key: o.Key, uid: o.UID, generation: o.Generation, ownerUID: o.ControllerUID, start: now, estimated: !live}
	s.occasion = fmt.Sprint(o.Generation)
	if newID {
		s.id = o.ID
	}
	if newID && o.Treatment == stamp.Stamped {
		s.occasion = o.StampedFor
	}
	statusChanged := met && o.StatusDigest != before.status
	if !live && o.Written.After(before.written) { // Not every deploy moves the time in managedFields.
		s.start = earlier(o.Written, now)
		statusChanged = !o.StatusWritten.Before(o.Written)
	}
	s.see(j, o, statusChanged, statusTime(o, s, live, now))
	if !live && !met && d.endedEarlier(s, o, now) {
		return
	}
	if open {
		k.latest.finish(superseded, later(s.start, k.latest.start))
		k.latest.supersededBy = s.id
	}
	k.latest = s
	if len(d.unsent) < len(d.objects)+maxUnsent {
		d.unsent = append(d.unsent, s)
	} else {
		d.dropped++
	}
}

// hasNewCause reports whether the owner has had a deploy since an owned object's span began.
func (d *deploys) hasNewCause(s *span, o object.Object) bool {
	owner := d.objects[o.ControllerUID]
	if owner == nil || owner.latest == nil || owner.latest == s.parent {
		return false
	}
	return s.parent != nil || owner.latest.start.Sub(s.start) > watchSkew
}

// endedEarlier reports whether the deploy of an object that is first met in a list was over before
// this monitor began to lead. An earlier leader has then exported it, if there was one.
func (d *deploys) endedEarlier(s *span, o object.Object, now time.Time) bool {
	overdue := !now.Before(s.start.Add(d.grace))
	stampedGeneration, _, stamped := stamp.ParseStampedFor(o.StampedFor)
	changedSinceStamp := !o.Owned && o.Treatment == stamp.Stamped && stamped && stampedGeneration < o.Generation
	if changedSinceStamp || overdue && !o.Created.After(d.since) {
		return true
	}
	s.expire(now, d.grace, true)
	return s.outcome != "" && !s.start.After(d.since)
}

// statusTime returns when a version's status was written. For one from a list that is an estimate.
func statusTime(o object.Object, s *span, live bool, now time.Time) time.Time {
	if live {
		return now
	}
	return later(earlier(o.StatusWritten, now), later(s.start, s.observed))
}

// sweep ends the spans whose time is up, and returns those that can be exported. They do not change again.
func (d *deploys) sweep(now time.Time) (done []*span) {
	d.unsent = slices.DeleteFunc(d.unsent, func(s *span) bool {
		s.expire(now, d.grace, d.readable[s.kind.Resource()])
		if s.ownerUID != "" && !d.findParent(s, now) {
			return false
		}
		if s.id == "" {
			s.finish(superseded, now) // No deploy caused it, so it belongs in no trace.
		} else if s.outcome != "" {
			done = append(done, s)
		}
		return s.outcome != ""
	})
	for _, k := range d.objects {
		if k.latest != nil && k.latest.outcome != "" && now.Sub(k.latest.end) > 3*release.Settle {
			k.latest = nil
		}
	}
	return done
}

// findParent places an owned object's span beneath its owner's. It reports whether the search is over.
func (d *deploys) findParent(s *span, now time.Time) bool {
	if now.Sub(s.start) < watchSkew {
		return false
	}
	// An owner that is itself owned must have found its place first, which also rules out a cycle.
	owner := d.objects[s.ownerUID]
	ownerIsPlaced := owner != nil && owner.latest != nil && owner.latest.ownerUID == ""
	if ownerIsPlaced && owner.latest.caused(s) {
		s.parent, s.id = owner.latest, owner.latest.id
	} else if now.Sub(later(s.start, d.since)) < release.Settle {
		return false
	}
	s.ownerUID = ""
	return true
}

func earlier(a, b time.Time) time.Time {
	if a.Before(b) {
		return a
	}
	return b
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
