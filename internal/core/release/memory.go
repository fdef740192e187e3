package release

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/workload"
)

// Memory is what earlier readings of a release have shown. The zero value has seen none. No call changes one.
type Memory struct {
	began        time.Time
	passingSince time.Time // zero while some root does not pass
	objects      map[Locator]history
	done         map[Locator]answer // of roots, if the goal lets them stay done
	broken       map[Locator]breakage
}

// history is what has been seen of one object.
type history struct {
	answered    bool
	first, last *Snapshot // nil if it was never there
	ids         []string  // each deployment-id that it has had

	spec        specVersion
	specSince   time.Time // when that was first seen
	specChanged bool      // during the wait
	statusAt    time.Time // when its status was last seen to change under this spec, or zero

	attempts     applier.Log
	lastCrash    Cause           // of a Job that is not complete, which deletes its pod when it gives up
	applier      *applier.Status // with what the log knows
	inputs       applier.Lag
	runningSince time.Time // when a pod was first seen with the containers that run now
	blockedSince time.Time // since when a pod cannot start, or a workload's pods are refused; zero if not
}

// specVersion is what a status should be the answer to. A status from before it changed proves nothing.
type specVersion struct {
	uid, version, deploymentID string
	digest                     uint64
	generation                 int64
}

func (m Memory) of(n *Node) history { return m.objects[n.Locator()] }

// applierOf returns a node's status as an applier, with the attempts that it has forgotten, or nil.
func (m Memory) applierOf(n *Node) *applier.Status {
	if n.Applier() == nil {
		return nil
	}
	return cmp.Or(m.of(n).applier, n.Applier())
}

func (m Memory) withReading(forest Forest, goal Goal, now time.Time) Memory {
	next := m
	next.began, next.objects = cmp.Or(m.began, now), make(map[Locator]history, len(m.objects))
	maps.Copy(next.objects, m.objects)
	for _, n := range All(append(forest.Inputs.Workloads(), forest.Roots...)) {
		for _, read := range append([]*Node{n}, n.Related...) {
			if read.Answered && read.Problem == nil {
				next.objects[read.Locator()] = m.of(read).with(read, forest.Inputs.lagOf(read, goal, now), now)
			}
		}
	}
	return next
}

func (m Memory) withResults(roots []*Result, goal Goal, now time.Time) Memory {
	m.passingSince = cmp.Or(m.passingSince, now)
	if !worstOf(roots).Passes() {
		m.passingSince = time.Time{}
	}
	if goal.staysDone() {
		done := map[Locator]answer{}
		maps.Copy(done, m.done)
		for _, r := range roots {
			if r.Outcome.Passes() {
				done[r.Locator()] = finally(r.Outcome, r.Reason)
			}
		}
		m.done = done
	}
	return m
}

// with notices status writes by their digest. The times in managedFields are too coarse for that.
func (h history) with(n *Node, inputs applier.Lag, now time.Time) history {
	before, s := h, n.Snapshot
	h.answered, h.last = true, cmp.Or(s, n.Deleted, h.last)
	h.first = cmp.Or(h.first, h.last)
	if h.last != nil && !slices.Contains(h.ids, h.last.DeploymentID) {
		h.ids = append(slices.Clip(h.ids), h.last.DeploymentID)
	}

	switch h.spec = specVersionOf(n); {
	case !before.answered || h.spec != before.spec:
		h.specSince, h.specChanged, h.statusAt = now, before.answered, time.Time{}
	case s != nil && s.StatusDigest != before.last.StatusDigest:
		h.statusAt = now
	}

	h.inputs = inputs
	if status := n.Applier(); status != nil {
		h.applier, h.attempts = h.attempts.Look(status, inputs, now)
	}
	if pod := n.pod(); pod != nil && (h.spec != before.spec || !pod.LastStart().Equal(before.last.Pod.LastStart())) {
		h.runningSince = now
	}
	if h.spec != before.spec {
		h.lastCrash = Cause{}
	}
	if n.Ref.Kind.Is(workload.Jobs) {
		h.lastCrash = cmp.Or(n.crashBeneath(now), h.lastCrash)
	}
	if h.blockedSince = cmp.Or(h.blockedSince, now); !n.isBlocked() {
		h.blockedSince = time.Time{}
	}
	return h
}

func specVersionOf(n *Node) specVersion {
	s := n.Snapshot
	if s == nil {
		return specVersion{}
	}
	version := specVersion{uid: s.UID, version: n.Ref.Kind.Version, deploymentID: s.DeploymentID, digest: s.specDigest}
	if !n.Ref.Kind.NoSubresource { // Without one, a status write raises the generation too.
		version.generation = s.Generation
	}
	return version
}

func (h history) statusChanged() bool { return !h.statusAt.IsZero() }
