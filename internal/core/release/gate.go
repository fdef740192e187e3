package release

import (
	"slices"
	"time"

	"genstamp.io/genstamp/internal/core/health"
)

// Gate follows the roots of a release until they reach a goal. It reads no clock.
type Gate struct {
	Goal    Goal
	Roots   []*Root
	Arrival Arrival

	awaited    bool      // a deployment-id was missing at the last look
	completeAt time.Time // the earliest at which objects without one count as arrived
}

// NewGate returns a gate that has seen nothing yet.
func NewGate(targets []Target, goal Goal) *Gate {
	// To read a Secret for its ID would leave that in the audit log, so any other object's ID must do.
	spareSecrets := !goal.Create && slices.ContainsFunc(targets, func(t Target) bool { return t.deploymentID != "" && !t.isSecret() })
	g := &Gate{Goal: goal}
	for _, t := range targets {
		if spareSecrets && t.isSecret() {
			t.deploymentID = ""
		}
		g.Roots = append(g.Roots, &Root{Target: t})
	}
	return g
}

// Needs reports whether a root of j's kind must be fetched: to be judged, or else for its deployment-id.
func (g *Gate) Needs(root int, j *health.Judge) bool {
	return g.Roots[root].deploymentID != "" || g.Roots[root].whySkipped(j, g.Goal) == ""
}

// Judge takes an observation of each root, in their order, and gives each its Result.
func (g *Gate) Judge(observations []Observation, now time.Time) {
	for i, r := range g.Roots {
		if !g.isFinal(r) {
			r.observe(observations[i])
		}
	}
	g.seeArrival(now)
	for _, r := range g.Roots {
		if !g.isFinal(r) {
			r.track(g.Arrival, now)
			r.Result = assessment{r, g.Goal, g.Arrival, now.Sub(r.asked)}.result()
		}
	}
}

// isFinal reports a root that is not looked at again. Only readiness must hold for all at one time.
func (g *Gate) isFinal(r *Root) bool { return !g.Goal.Ready && r.Outcome.Passes() }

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
	asksMore := g.Goal.Ready || g.Goal.Create || g.Arrival.Tagged
	return g.Outcome() <= Skipped && !anyCustom && !asksMore
}
