package release

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health/readiness"
)

// pins holds, for each source, the revision at which every applier that reads it must be.
type pins map[string]applier.Revision

// with adds the sources of an applier that has had one of the wanted revisions. If that was overtaken, they hold the later one.
func (p pins) with(status *applier.Status, wanted []applier.Revision) pins {
	if !slices.ContainsFunc(wanted, status.Knows) && len(p.of(status)) == 0 {
		return p
	}
	more := pins{}
	for source, revision := range status.Sources {
		more[source] = applier.Revision(revision)
	}
	maps.Copy(more, p)
	return more
}

func (p pins) of(status *applier.Status) (revisions []applier.Revision) {
	for _, source := range slices.Sorted(maps.Keys(status.Sources)) {
		if p[source] != "" {
			revisions = append(revisions, p[source])
		}
	}
	return revisions
}

// remember returns a snapshot in which an applier's status also has what the gate has seen of it.
func (g *Gate) remember(s *Snapshot) *Snapshot {
	if s == nil || s.Applier == nil {
		return s
	}
	g.logs[s.UID] = g.logs[s.UID].With(s.Applier)
	remembered := *s
	remembered.Applier = g.logs[s.UID].Complete(s.Applier)
	return &remembered
}

// holdRoot takes an applier's own result, and asks that it is at one of the wanted revisions.
func (g *Gate) holdRoot(r *Root) Result {
	status := r.Snapshot.Applier
	if lost, isLost := lostRevision(status, g.Goal.Revisions); isLost {
		r.failure = lost
		return Result{Failed, overtakenAfterFailure(lost, status)}
	}
	r.failure = status.Present
	ours := slices.DeleteFunc(slices.Clone(g.Goal.Revisions), func(wanted applier.Revision) bool { return !status.Knows(wanted) })
	if len(ours) == 0 && len(g.Goal.Revisions) > 0 {
		result := notArrived(g.Goal.Revisions, status)
		if r.Snapshot.isSuspended() {
			return Result{Failed, "it is suspended, and " + result.Why}
		}
		return result
	}
	result := atRevisions(r.Result, r.Snapshot, ours)
	switch {
	case status.Present.Stage == applier.Failed && len(ours) > 0 && g.Goal.FailFast:
		result.Outcome = Failed
	case result.Outcome.Passes() && status.Alone != "":
		result.Why += "; it is judged alone, as " + status.Alone
	}
	return result
}

// holdNested asks that a listed applier is at the revision of those above that read its source. It reports a failure for good.
func (g *Gate) holdNested(n *Node, pins pins) (isLost bool) {
	n.Snapshot = g.remember(n.Snapshot)
	status := n.applier()
	n.failure = status.Present
	pinned := pins.of(status)
	if len(pinned) == 0 || n.Snapshot.isSuspended() {
		return false
	}
	if lost, isLost := lostRevision(status, g.Goal.Revisions); isLost {
		n.Outcome, n.why, n.failure = Failed, overtakenAfterFailure(lost, status), lost
		return true
	}
	missing := slices.DeleteFunc(slices.Clone(pinned), status.Knows)
	result := notArrived(missing, status)
	if len(missing) == 0 {
		result = atRevisions(Result{n.Outcome, n.explain()}, n.Snapshot, pinned)
	}
	if len(missing) == 0 && status.Present.Stage == applier.Failed {
		result.Outcome = Failed // As any failure beneath a root, it ends the wait only with FailFast.
	}
	n.Outcome, n.why = result.Outcome, result.Why
	return false
}

// lostRevision returns an attempt on a wanted revision that failed and was then overtaken, as by a revert.
func lostRevision(status *applier.Status, wanted []applier.Revision) (applier.Attempt, bool) {
	for _, revision := range wanted {
		earlier, found := status.Earlier(revision)
		if found && earlier.Stage == applier.Failed && !status.Present.Names(revision) {
			return earlier, true
		}
	}
	return applier.Attempt{}, false
}

func overtakenAfterFailure(lost applier.Attempt, status *applier.Status) string {
	return fmt.Sprintf("%s failed, and was overtaken by %s", lost, status.Present)
}

func notArrived(wanted []applier.Revision, status *applier.Status) Result {
	names := make([]string, len(wanted))
	for i, revision := range wanted {
		names[i] = string(revision)
	}
	why := fmt.Sprintf("revision %s has not arrived: it is at %s", strings.Join(names, " or "), status.Present)
	switch {
	case status.Present.Stage == applier.Failed:
		why += ", which failed"
	case status.Blocked != "":
		why += "; " + status.Blocked
	}
	return Result{Behind, why}
}

// atRevisions takes the own result of an applier that has had all of ours. They are better proof than a generation.
func atRevisions(own Result, s *Snapshot, ours []applier.Revision) Result {
	status := s.Applier
	if len(ours) == 0 || own.Outcome == Failed || s.Terminating || s.Reading.ProfileError {
		return own
	}
	switch present := status.Present; {
	case present.Stage == applier.Failed:
		return Result{NotReady, fmt.Sprintf("%s failed: %s", present, firstLine(present.Message))}
	case present.Stage == applier.Applying:
		return Result{Behind, strings.TrimSuffix(fmt.Sprintf("%s is being applied: %s", present, present.Message), ": ")}
	case status.Blocked != "" && own.Outcome == NotReady: // Only its next periodic reconcile is held up.
		own = Result{Done, "ready: applied " + present.String()}
	case own.Outcome == Unverified && s.Reading.Readiness == readiness.Ready:
		own = Result{Done, "ready: " + s.Reading.Message}
	}
	for _, revision := range ours {
		if own.Outcome.Passes() && !status.Present.Names(revision) {
			return Result{Unverified, fmt.Sprintf("revision %s was applied, and then overtaken by %s, which is ready", revision, status.Present)}
		}
	}
	return own
}

// firstLine is for progress. The cause has the whole error.
func firstLine(text string) string {
	const longest = 200
	line, _, _ := strings.Cut(text, "\n")
	if runes := []rune(line); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return line
}

// holdForOtherRevisions holds the appliers among the roots while a wanted revision is at none, nested ones included.
func (g *Gate) holdForOtherRevisions() {
	missing := slices.Clone(g.Goal.Revisions)
	var holders []*Root
	for _, r := range g.Roots {
		if r.Snapshot == nil || r.Snapshot.Applier == nil {
			continue
		}
		if !r.Outcome.Passes() { // Its tree may have them.
			return
		}
		holders, missing = append(holders, r), slices.DeleteFunc(missing, r.Snapshot.Applier.Knows)
		if r.Tree != nil {
			for _, n := range slices.DeleteFunc(All(r.Tree.Children), func(n *Node) bool { return !n.IsApplier() }) {
				missing = slices.DeleteFunc(missing, n.applier().IsAt)
			}
		}
	}
	for _, r := range holders {
		if len(missing) > 0 {
			r.Result = notArrived(missing[:1], r.Snapshot.Applier)
		}
	}
}
