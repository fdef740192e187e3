package release

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/pkg/config"
)

// situation is a row of a table: the roots that the gate sees at each look, and its last word on the first of them.
type situation struct {
	goal               Goal // gate, if it is left out
	profile            config.StatusOverride
	looks              [][]thing
	want               Outcome
	why, cause, advice string // parts of them
	note               string
	never              string // in any of those
}

var (
	gate    = Goal{Current: true, Ready: true, Settle: Settle, MinUptime: MinUptime}
	current = Goal{Current: true}
	began   = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
)

// with returns the gate's goal after a change.
func with(change func(*Goal)) Goal {
	goal := gate
	change(&goal)
	return goal
}

func failFast(goal Goal) Goal { goal.FailFast = true; return goal }

func once(roots ...thing) [][]thing { return [][]thing{roots} }

func inTurn(states ...thing) [][]thing { return slices.Collect(slices.Chunk(states, 1)) }

func check(t *testing.T, situations map[string]situation) {
	for name, s := range situations {
		t.Run(name, func(t *testing.T) {
			report := s.play(t)
			r := report.Roots[0]
			got := []string{r.Why(), r.Cause.String(), strings.Join(r.Advice(), "\n"), strings.Join(report.Notes, "\n")}
			fits := r.Outcome == s.want && (s.never == "" || !strings.Contains(strings.Join(got, "\n"), s.never))
			want := []string{s.why, s.cause, s.advice, s.note}
			for i := range want {
				fits = fits && strings.Contains(got[i], want[i])
			}
			if !fits {
				t.Errorf("\ngot  %s %q\nwant %s %q, and never %q", r.Outcome, got, s.want, want, s.never)
			}
		})
	}
}

func (s situation) play(t *testing.T) (report Report) {
	if !s.goal.Current && !s.goal.Create && !s.goal.Address {
		s.goal = gate
	}
	r := reading{T: t, config: config.Default(), goal: s.goal}
	if s.profile.Match != nil {
		r.config.Status.Overrides = []config.StatusOverride{s.profile}
	}
	memory, now := Memory{}, began
	for _, roots := range s.looks {
		now = now.Add(roots[0].later)
		report, memory = Judge(r.forest(roots), s.goal, memory, now)
	}
	return report
}

// reading stands in for a reader, and gives no more than the goal says that it needs.
type reading struct {
	*testing.T

	config *config.Config
	goal   Goal
}

func (r reading) json(text string) []byte {
	r.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		r.Fatal(err, text)
	}
	return data
}

func (r reading) snapshot(kind object.Kind, text string) *Snapshot {
	r.Helper()
	s, err := Parse(health.New(r.config.ForKind(kind)), r.json(text))
	if err != nil {
		r.Fatal(err)
	}
	return s
}

func (r reading) forest(things []thing) Forest {
	var targets []Target
	for _, o := range things {
		target := Target{Ref: o.ref(), Origin: o.origin, ID: o.id}
		if o.origin == InManifest {
			d, _ := object.Decode(r.json("{" + o.manifest + "}"))
			target = TargetOf(o.ref(), d)
		}
		targets = append(targets, target)
	}
	roots := Roots(targets, r.goal)
	for i, o := range things {
		r.read(roots[i], o)
	}
	for _, service := range r.goal.StrayServices(roots) {
		i := slices.IndexFunc(things, func(o thing) bool { return o.ref() == service.Target.Ref })
		r.relate(service, things[i].related)
	}
	return Forest{Roots: roots, Inputs: r.inputs(All(roots), things[0].inputs)}
}

// inputs leaves out those that a test does not describe.
func (r reading) inputs(trees []*Node, things []thing) Inputs {
	inputs := Inputs{}
	for unread := inputs.Extend(trees, trees, r.goal); len(unread) > 0; unread = inputs.Extend(unread, trees, r.goal) {
		for _, n := range unread {
			i := slices.IndexFunc(things, func(o thing) bool { return o.kind.Kind == n.Ref.Kind.Kind && o.name == n.Ref.Name })
			if i < 0 {
				delete(inputs, n.Locator())
				continue
			}
			n.Ref = things[i].ref()
			r.read(n, things[i])
		}
	}
	return inputs
}

func (r reading) read(n *Node, o thing) *Node {
	n.Answered = true
	if o.unserved {
		return n
	}
	if n.Judge = health.New(r.config.ForKind(o.kind)); r.goal.Needs(n) == Nothing {
		return n
	}
	n.Answered, n.Problem, n.Unlisted, n.PodsHidden = !o.unanswered, o.problem, o.unlisted, o.podsHidden
	if !o.missing && n.Answered {
		n.Snapshot = r.snapshot(o.kind, o.yaml())
	}
	if n.Snapshot != nil && r.goal.Compares(n) {
		n.Snapshot = n.Snapshot.ComparedWith(o.kind, n.Target.Manifest, r.json(o.yaml()))
	}
	if r.goal.NeedsComparison(n) {
		n.Content = Comparison{Differences: n.Snapshot.Differences, Unconfirmed: o.unconfirmed, NotAllowed: errors.Is(o.unconfirmed, errForbidden)}
	}
	for _, text := range o.events {
		if event, _ := workload.ParseEvent(r.json("{" + text + "}")); r.goal.NeedsEvents(n) != nil {
			n.Events = append(n.Events, event)
		}
	}
	if len(r.goal.NeedsRelated(n)) > 0 {
		r.relate(n, o.related)
	}
	switch {
	case n.Applier() != nil && r.goal.NeedsChildren(n):
		for i, child := range n.Open(Placed{}) {
			child.Ref = o.beneath[i].ref()
			r.read(child, o.beneath[i])
		}
	case r.goal.NeedsPods(n), r.goal.MayOwn(n):
		for _, below := range o.beneath {
			n.Children = append(n.Children, r.read(&Node{Ref: below.ref(), Link: below.link}, below))
		}
	}
	return n
}

func (r reading) relate(n *Node, things []thing) {
	for _, o := range things {
		n.Related = append(n.Related, r.read(&Node{Ref: o.ref()}, o))
	}
}
