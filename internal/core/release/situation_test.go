package release

import (
	"slices"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/pkg/config"
)

// situation is a row of a table: what the gate sees at each look, and its last word on the first root.
type situation struct {
	goal       Goal
	looks      [][]thing
	want       Outcome
	why, cause string // parts of them
}

func once(roots ...thing) [][]thing { return [][]thing{roots} }

func inTurn(states ...thing) [][]thing { return slices.Collect(slices.Chunk(states, 1)) }

func check(t *testing.T, situations map[string]situation) {
	for name, s := range situations {
		t.Run(name, func(t *testing.T) {
			result, cause := s.play(t)
			if result.Outcome != s.want || !strings.Contains(result.Why, s.why) || !strings.Contains(cause, s.cause) {
				t.Errorf("got %s: %s\n  cause: %s\nwant %s: %s\n  cause: %s", result.Outcome, result.Why, cause, s.want, s.why, s.cause)
			}
		})
	}
}

func (o thing) observe(t *testing.T) Observation {
	seen := Observation{Judge: health.New(config.Default(), o.kind), Answered: true}
	if !o.missing {
		seen.Snapshot = snapshot(t, config.Default(), o.kind, o.yaml())
	}
	return seen
}

func (o thing) grow(t *testing.T, n *Node, now time.Time) {
	OpenAppliers([]*Node{n})
	for _, below := range o.beneath {
		child := &Node{Ref: below.ref()}
		if n.IsApplier() {
			child = n.Children[slices.IndexFunc(n.Children, func(c *Node) bool { return c.Ref.Name == below.name })]
			child.SeeListed(below.observe(t), now)
		} else {
			child.See(below.observe(t).Snapshot, now)
			n.Children = append(n.Children, child)
		}
		below.grow(t, child, now)
	}
}

func (s situation) play(t *testing.T) (Result, string) {
	root, now := s.looks[0][0], time.Unix(1, 0)
	g := NewGate([]Target{{Ref: root.ref()}}, s.goal)
	for _, look := range s.looks {
		root = look[0]
		g.Judge([]Observation{root.observe(t)}, now)
		for _, tree := range g.Forest() {
			root.grow(t, tree, now)
		}
		g.Weigh(nil)
	}
	culprit := g.Roots[0].Culprit(s.goal)
	if culprit == nil {
		return g.Roots[0].Result, ""
	}
	for level := []thing{root}; len(level) > 0; level = level[0].beneath {
		if level[0].name == culprit.Ref.Name && culprit.MayHaveDeeperCause() {
			level[0].grow(t, culprit, now)
		}
	}
	return g.Roots[0].Result, culprit.Cause(nil).Text
}
