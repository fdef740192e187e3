package release

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
)

// Gate follows the roots of a release until they reach a goal. It reads no clock.
type Gate struct {
	Goal    Goal
	Roots   []*Root
	Arrival Arrival

	awaited      bool      // a deployment-id was missing at the last look
	completeAt   time.Time // the earliest at which objects without one count as arrived
	passingSince time.Time // zero while some root does not pass

	now       time.Time              // of the last look
	logs      map[string]applier.Log // by UID
	firstSeen map[question]time.Time // of listed objects that name no generation
}

// NewGate returns a gate that has seen nothing yet.
func NewGate(targets []Target, goal Goal) *Gate {
	// To read a Secret for its ID would leave that in the audit log, so any other object's ID must do.
	spareSecrets := !goal.Create && slices.ContainsFunc(targets, func(t Target) bool { return t.deploymentID != "" && !t.isSecret() })
	g := &Gate{Goal: goal, logs: map[string]applier.Log{}, firstSeen: map[question]time.Time{}}
	for _, t := range targets {
		if spareSecrets && t.isSecret() {
			t.deploymentID = ""
		}
		g.Roots = append(g.Roots, &Root{Target: t})
	}
	return g
}

// Needs reports whether a root of j's kind must be fetched: to be judged, for its deployment-id, or to find what it owns.
func (g *Gate) Needs(root int, j *health.Judge) bool {
	r := g.Roots[root]
	mayOwn := g.Goal.asksOfTrees() && j.Kind().IsCustom() && !r.hook
	return r.deploymentID != "" || r.whySkipped(j, g.Goal) == "" || mayOwn
}

// Judge takes an observation of each root, in their order, and gives each its Result.
func (g *Gate) Judge(observations []Observation, now time.Time) {
	g.now = now
	for i, r := range g.Roots {
		if !g.isFinal(r) {
			o := observations[i]
			o.Snapshot = g.remember(o.Snapshot)
			r.observe(o)
		}
	}
	g.seeArrival(now)
	for _, r := range g.Roots {
		if !g.isFinal(r) {
			r.track(g.Arrival, now)
			r.culprit = nil
			r.Result = assessment{r, g.Goal, g.Arrival, now.Sub(r.asked)}.result()
		}
		if g.judgesAsApplier(r) {
			r.Result = g.holdRoot(r)
		}
	}
}

func (g *Gate) judgesAsApplier(r *Root) bool {
	isRead := r.Snapshot != nil && r.Problem == nil && r.hasArrived(g.Arrival)
	return g.Goal.Ready && isRead && r.Snapshot.Applier != nil && r.Outcome != Undecidable && !r.isReplaced()
}

// isFinal reports a root that is not looked at again. Only readiness and stability must hold for all at one time.
func (g *Gate) isFinal(r *Root) bool {
	return !g.Goal.Ready && g.Goal.StableFor == 0 && r.Outcome.Passes()
}

func (g *Gate) seeArrival(now time.Time) {
	g.Arrival = arrivalOf(g.Roots, g.Goal)
	if g.awaited && g.Arrival.Complete { // The rest is being applied just now.
		g.completeAt = now.Add(g.Goal.moment())
	}
	g.awaited = !g.Arrival.Complete
	if now.Before(g.completeAt) {
		g.Arrival.Complete = false
	}
}

// Forest returns a node for each root whose tree could change its Result. Once the trees have been read, call Weigh.
func (g *Gate) Forest() (forest []*Node) {
	for _, r := range g.Roots {
		r.Tree = nil
		if g.Goal.asksOfTrees() && g.treeMatters(r) {
			r.Tree = r.node(g.Goal)
			forest = append(forest, r.Tree)
		}
	}
	return forest
}

func (g *Gate) treeMatters(r *Root) bool {
	switch {
	case r.Snapshot == nil, !r.hasArrived(g.Arrival):
		return false
	case r.Outcome.Passes():
		return r.Ref.Kind.IsCustom() // A built-in kind answers for what it owns.
	}
	if status := r.Snapshot.Applier; status != nil && status.Present.Stage != applier.Applied {
		return false
	}
	// Beneath a root that is behind, a failure may be that of the release before.
	return g.Goal.FailFast && r.Outcome == NotReady && (r.Ref.Kind.IsCustom() || r.Ref.Kind.IsWorkload())
}

// Weigh holds each root of the last Forest for the worst beneath it. Unread says why the trees may lack something that counts.
func (g *Gate) Weigh(unread error) {
	for _, r := range g.Roots {
		if r.Tree != nil {
			g.weigh(r, unread)
		}
	}
	g.holdForOtherRevisions()
}

func (g *Gate) weigh(r *Root, unread error) {
	lost := g.weighListed(r.Tree, nil)
	worst, unverified := cmp.Or(lost, r.Tree.Worst()), r.Tree.firstUnverified()
	switch {
	case lost != nil, worst.Outcome == Failed && g.Goal.FailFast:
		r.Result, r.culprit = Result{Failed, worst.explainToOwner()}, worst
	case !r.Outcome.Passes():
	case worst != r.Tree:
		r.Result, r.culprit = Result{NotReady, worst.explainToOwner()}, worst
	case unread != nil:
		r.Result = Result{NotReady, "what is beneath it cannot be read, trying again: " + unread.Error()}
	case unverified != nil && r.Outcome == Done:
		r.Result = Result{Unverified, unverified.explainToOwner()}
	}
}

func (n *Node) explainToOwner() string { return fmt.Sprintf("beneath it, %s: %s", n.Ref, n.explain()) }

func (n *Node) explain() string {
	if n.why != "" {
		return n.why
	}
	return explain(n.Snapshot, n.Verdict, n.Outcome)
}

// Unstable returns how much longer every root must go on passing, under Goal.StableFor. Call it after each look.
func (g *Gate) Unstable(now time.Time) time.Duration {
	if !g.Outcome().Passes() {
		g.passingSince = time.Time{}
		return g.Goal.StableFor
	}
	g.passingSince = cmp.Or(g.passingSince, now)
	return max(0, g.Goal.StableFor-now.Sub(g.passingSince))
}

// With returns the roots that have one of these outcomes.
func (g *Gate) With(outcomes ...Outcome) []*Root {
	return slices.DeleteFunc(slices.Clone(g.Roots), func(r *Root) bool { return !slices.Contains(outcomes, r.Outcome) })
}

// Outcome returns the worst among the roots.
func (g *Gate) Outcome() (worst Outcome) {
	for _, r := range g.Roots {
		worst = max(worst, r.Outcome)
	}
	return worst
}

// AskedNothing reports a wait for current status on roots that can have none, such as a chart of ConfigMaps.
func (g *Gate) AskedNothing() bool {
	anyCustom := slices.ContainsFunc(g.Roots, func(r *Root) bool { return r.Ref.Kind.IsCustom() })
	asksMore := g.Goal.Ready || g.Goal.Create || g.Goal.Address || g.Arrival.Tagged
	return g.Outcome() <= Skipped && !anyCustom && !asksMore
}

// AskedForNoAddress reports a wait for nothing but the addresses of named objects, none of which needs one.
func (g *Gate) AskedForNoAddress() bool {
	inRelease := slices.ContainsFunc(g.Roots, func(r *Root) bool { return r.InRelease })
	return g.Goal.Address && !g.Goal.asksOfStatus() && g.Outcome() == Skipped && !inRelease
}
