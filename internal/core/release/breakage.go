package release

import (
	"fmt"
	"maps"
	"slices"

	"genstamp.io/genstamp/internal/core/applier"
)

// breakage is an object that was seen broken while its root was at a wanted revision. An applier calls that revision
// applied all the same, so after a revert only the gate knows.
type breakage struct {
	root    Locator
	version string
	cause   Cause
}

// isBroken reports more than an object that is not ready yet.
func (s *subject) isBroken(a answer) bool {
	if a.outcome.Passes() || s.Snapshot == nil || a.outcome == Behind {
		return false
	}
	hasFailed := a.outcome == Failed && a.culprit == nil || s.applier != nil && s.applier.Present.Stage == applier.Failed
	if hasFailed || s.workload() == nil {
		return hasFailed && s.pod() == nil
	}
	present, _ := s.pods()
	return slices.ContainsFunc(alive(present), func(n *Node) bool {
		return n.isBlocked() || s.causeOfPod(n).Run.Container != ""
	})
}

// version changes when a commit replaces what was broken.
func (n *Node) version() string {
	switch s := n.Snapshot; {
	case s == nil:
		return ""
	case s.Workload != nil:
		return s.UID + s.Workload.Revision
	case s.Applier != nil:
		return fmt.Sprint(s.UID, s.specDigest, s.Applier.Present.Revisions)
	default:
		return fmt.Sprint(s.UID, s.specDigest)
	}
}

// withBreakages adds what is broken beneath the roots that are at a wanted revision, and drops what has mended by itself.
func (m Memory) withBreakages(roots []*Result, goal Goal) Memory {
	broken := map[Locator]breakage{}
	maps.Copy(broken, m.broken)
	var note func(root Locator, r *Result, isOurs bool)
	note = func(root Locator, r *Result, isOurs bool) {
		for _, child := range counting(r.Beneath) {
			isOurs, id := isOurs && r.hasPresentChildren, child.Locator()
			if child.Outcome.Passes() && broken[id].version == child.version() {
				delete(broken, id)
			} else if isOurs && child.broken {
				broken[id] = breakage{root, child.version(), child.Cause}
			}
			note(root, child, isOurs)
		}
	}
	for _, r := range roots {
		if status := m.applierOf(r.Node); status != nil && len(goal.Revisions) > 0 {
			note(r.Locator(), r, slices.ContainsFunc(goal.Revisions, status.IsAt))
		}
	}
	m.broken = broken
	return m
}

// revertedBreakage returns what was broken at a wanted revision, and has been replaced by a later one.
func (s *subject) revertedBreakage() (breakage, bool) {
	isOvertaken := func(r applier.Revision) bool { return s.applier.Knows(r) && !s.applier.IsAt(r) }
	if !s.IsRoot() || s.applier == nil || len(s.memory.broken) == 0 || !slices.ContainsFunc(s.goal.Revisions, isOvertaken) {
		return breakage{}, false
	}
	replaced := maps.Clone(s.memory.broken)
	for _, n := range All(s.Children) {
		if !n.Answered || n.Problem != nil || n.Unlisted != nil {
			return breakage{}, false
		}
		if replaced[n.Locator()].version == n.version() {
			delete(replaced, n.Locator())
		}
	}
	maps.DeleteFunc(replaced, func(_ Locator, b breakage) bool { return b.root != s.Locator() })
	if len(replaced) == 0 {
		return breakage{}, false
	}
	byName := func(a, b breakage) int { return compareRefs(a.cause.Of, b.cause.Of) }
	return slices.SortedFunc(maps.Values(replaced), byName)[0], true
}
