package traces

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

const grace = time.Minute

var (
	start   = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)
	widgets = health.New(config.Default().ForKind(object.Kind{Group: "example.com", Plural: "widgets", Kind: "Widget", Schema: object.Schema{Known: true, Declared: true}}))
	// legacies name no generation.
	legacies = health.New(config.Default().ForKind(object.Kind{Group: "example.com", Plural: "legacies", Kind: "Legacy", Schema: object.Schema{Known: true}}))
)

func second(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }

// version describes one version of an object.
type version struct {
	name, id, owner, deploymentID string
	generation, stampedFor        int64
	status, annotation            string
	written, statusWritten        int // in seconds from the start
}

func seen(generation int64, condition, status string) string {
	return fmt.Sprintf(`{"observedGeneration": %d, "conditions": [{"type": %q, "status": %q, "reason": "Because", "message": "no disk"}]}`, generation, condition, status)
}

func readyAt(generation int64) string { return seen(generation, "Ready", "True") }

// story plays versions to a monitor that began to lead at the start, and sweeps each second.
type story struct {
	*testing.T
	*deploys
	judge *health.Judge
	clock int
	done  []*span
}

func newStory(t *testing.T, j *health.Judge, listed ...version) *story {
	return (&story{T: t, deploys: newDeploys(grace, start), judge: j}).list(0, listed...)
}

func (s *story) parse(v version) object.Object {
	name := cmp.Or(v.name, "a")
	data := fmt.Appendf(nil, `{"metadata": {"name": %[1]q, "namespace": "shop", "uid": %[1]q, "generation": %d, "creationTimestamp": %q,
		"annotations": {"genstamp.io/correlation-id": %q, "genstamp.io/stamped-for": "%d/d", %q: "true", "genstamp.io/deployment-id": %q},
		"ownerReferences": [{"uid": %q, "controller": %t}], "managedFields": [{"time": %q, "subresource": "status"}]}, "spec": {}, "status": %s}`,
		name, v.generation, second(v.written).Format(time.RFC3339), v.id, cmp.Or(v.stampedFor, v.generation), cmp.Or(v.annotation, "other"), v.deploymentID,
		v.owner, v.owner != "", second(v.statusWritten).Format(time.RFC3339), cmp.Or(v.status, "null"))
	o, err := s.judge.Parse(data)
	if err != nil {
		s.Fatal(err)
	}
	return o
}

func (s *story) until(at int) time.Time {
	for ; s.clock < at; s.clock++ {
		s.done = append(s.done, s.sweep(second(s.clock))...)
	}
	return second(at)
}

func (s *story) list(at int, versions ...version) *story {
	var objects []object.Object
	for _, v := range versions {
		objects = append(objects, s.parse(v))
	}
	s.replace(s.judge, objects, s.until(at))
	return s
}

func (s *story) watch(at int, v version) *story {
	s.see(s.judge, s.parse(v), true, s.until(at))
	return s
}

// expect lets all time run out, and compares the spans.
func (s *story) expect(want ...string) {
	s.Helper()
	s.until(s.clock + 200)
	var got []string
	for _, span := range s.done {
		text := fmt.Sprintf("%s %s %.0f..%.0f %s", span.key.Name, span.id, span.start.Sub(start).Seconds(), span.end.Sub(start).Seconds(), span.outcome)
		if !span.observed.IsZero() {
			text += fmt.Sprintf(", observed at %.0f", span.observed.Sub(start).Seconds())
		}
		if span.parent != nil {
			text += ", under " + span.parent.key.Name
		}
		got = append(got, text)
	}
	if slices.Sort(got); !slices.Equal(got, want) || len(s.unsent) > 0 {
		s.Errorf("got  %q and %d unsent\nwant %q", got, len(s.unsent), want)
	}
}

var settled = version{id: "r1", generation: 1, status: readyAt(1), written: -3600, statusWritten: -3590}

func TestHowADeploymentEnds(t *testing.T) {
	r2 := func(status string) version { return version{id: "r2", generation: 2, status: status} }
	deployed := func() *story { return newStory(t, widgets, settled).watch(1, r2(readyAt(1))) }
	const silent = `{"observedGeneration": 2}`

	deployed().watch(3, r2(seen(2, "Ready", "False"))).watch(20, r2(readyAt(2))).expect("a r2 1..20 ready, observed at 3")
	deployed().watch(3, r2(seen(2, "Stalled", "True"))).expect("a r2 1..3 failed, observed at 3")
	deployed().watch(3, r2(seen(2, "Ready", "False"))).expect("a r2 1..61 not-ready, observed at 3")
	deployed().expect("a r2 1..61 unobserved")
	deployed().watch(61, r2(readyAt(2))).expect("a r2 1..61 unobserved")
	deployed().watch(3, r2(silent)).expect("a r2 1..3 unverified, observed at 3")
	deployed().watch(3, r2(silent)).watch(8, r2(readyAt(2))).expect("a r2 1..8 ready, observed at 3")
	deployed().watch(5, version{id: "r3", generation: 3, status: readyAt(1)}).expect("a r2 1..5 superseded", "a r3 5..65 unobserved")
	deployed().watch(5, version{id: "r2", generation: 2, status: readyAt(1), annotation: "crossplane.io/paused"}).expect("a r2 1..5 suspended")
	deployed().list(7).expect("a r2 1..7 deleted")
	newStory(t, widgets).watch(1, version{id: "r1", generation: 1, annotation: health.IgnoreKey}).expect("a r1 1..1 plain-data")

	unread := deployed()
	clear(unread.readable)
	unread.expect("a r2 1..61 unreadable")

	oldFailure := seen(1, "Stalled", "True")
	newStory(t, widgets).watch(1, r2(oldFailure)).watch(30, r2(readyAt(2))).expect("a r2 1..30 ready, observed at 30")
}

func TestANewGenerationWithoutANewIDIsNoDeployment(t *testing.T) {
	newStory(t, widgets, settled).watch(1, version{id: "r1", generation: 2, status: readyAt(1)}).expect()
	newStory(t, widgets, settled).watch(1, version{generation: 1, status: readyAt(1)}).watch(2, settled).expect()
	newStory(t, widgets).watch(1, version{generation: 1}).expect()
}

func TestAKindWithNoGenerationMustWriteItsStatus(t *testing.T) {
	phase := func(id, phase string) version {
		return version{id: id, generation: int64(id[1] - '0'), status: `{"phase": "` + phase + `"}`, written: -3600}
	}
	deployed := func() *story { return newStory(t, legacies, phase("r1", "Ready")).watch(1, phase("r2", "Ready")) }
	deployed().expect("a r2 1..1 unverified")
	deployed().watch(2, phase("r2", "Pending")).watch(40, phase("r2", "Ready")).expect("a r2 1..40 unverified")
	deployed().watch(2, phase("r2", "Pending")).expect("a r2 1..61 not-ready")
}

func TestANewLeaderResumesOnlyWhatIsUnderWay(t *testing.T) {
	newStory(t, widgets,
		settled,
		version{name: "just-done", id: "r2", generation: 2, status: readyAt(2), written: -9, statusWritten: -5},
		version{name: "just-failed", id: "r2", generation: 2, status: seen(2, "Stalled", "True"), written: -9, statusWritten: -5},
		version{name: "long-stale", id: "r2", generation: 2, status: readyAt(1), written: -3600},
		version{name: "scaled", id: "r1", generation: 5, stampedFor: 1, status: readyAt(4), written: -1},
		version{name: "behind", id: "r2", generation: 2, status: readyAt(1), written: -20},
		version{name: "working", id: "r2", generation: 2, status: seen(2, "Ready", "False"), written: -20, statusWritten: -15},
	).watch(4, version{name: "working", id: "r2", generation: 2, status: readyAt(2)}).
		expect("behind r2 -20..40 unobserved", "working r2 -20..4 ready, observed at -15")
}

func TestAGapInTheWatchLosesNoDeploymentAndRepeatsNone(t *testing.T) {
	after := []version{
		{id: "r2", generation: 2, status: readyAt(2), written: 10, statusWritten: 12},
		{name: "new", id: "r2", generation: 1, status: readyAt(1), written: 11, statusWritten: 15},
	}
	newStory(t, widgets, settled).list(30, after...).list(40, after...).expect("a r2 10..12 ready, observed at 12", "new r2 11..15 ready, observed at 15")
}

// A redeployer's apply that changes no field moves no time, nor does a new ID at generation 1.
func TestADeploymentThatManagedFieldsDoNotShowStartsWhenItIsFound(t *testing.T) {
	r2 := func(status string) version {
		return version{id: "r2", generation: 2, status: status, written: settled.written, statusWritten: settled.statusWritten}
	}
	newStory(t, widgets, settled).list(30, r2(readyAt(1))).watch(35, r2(readyAt(2))).expect("a r2 30..35 ready, observed at 35")
}

func TestAnObjectCreatedInALongGapGetsItsSpan(t *testing.T) {
	newStory(t, widgets).list(500, version{id: "r1", generation: 1, status: readyAt(1), written: 10, statusWritten: 12}).
		expect("a r1 10..12 ready, observed at 12")
}

func TestOwnedObjectsGoBeneathTheirOwner(t *testing.T) {
	owned := func(name, owner string, generation int64, status string) version {
		return version{name: name, owner: owner, generation: generation, status: status}
	}
	newStory(t, widgets, settled).
		watch(1, owned("grandchild", "child", 1, readyAt(1))). // The watches deliver in any order.
		watch(1, owned("child", "a", 1, "")).
		watch(2, version{id: "r2", generation: 2, status: readyAt(2)}).
		watch(3, version{name: "copy", owner: "a", id: "r2", generation: 1, status: readyAt(1)}).
		watch(3, version{name: "stray", owner: "unwatched", id: "r2", generation: 1, status: readyAt(1)}).
		watch(3, owned("loop", "loop", 1, "")).
		watch(6, owned("child", "a", 2, "")).
		watch(9, owned("child", "a", 2, readyAt(2))).
		watch(100, owned("child", "a", 3, readyAt(2))). // An autoscaler, long after.
		watch(105, version{id: "r3", generation: 3, status: readyAt(3)}).
		watch(105, owned("child", "a", 4, readyAt(2))).
		expect("a r2 2..2 ready, observed at 2", "a r3 105..105 ready, observed at 105",
			"child r2 1..9 ready, observed at 9, under a", "child r3 105..165 unobserved, under a",
			"copy r2 3..3 ready, observed at 3, under a", "grandchild r2 1..1 ready, observed at 1, under child", "stray r2 3..3 ready, observed at 3")
}

func TestAStormOfIDsTakesBoundedMemory(t *testing.T) {
	s := newStory(t, widgets)
	o := s.parse(version{generation: 1})
	for n := range 2 * maxUnsent {
		o.ID = fmt.Sprint(n)
		s.see(widgets, o, true, start)
	}
	if len(s.unsent) != maxUnsent+1 || s.dropped != maxUnsent-1 {
		t.Errorf("%d spans are kept, and %d dropped", len(s.unsent), s.dropped)
	}
}

func TestAKindThatIsLeftAsSentIsTracedByItsDeploymentID(t *testing.T) {
	foreign := health.New(config.Default().WithOwnGroups(nil).ForKind(widgets.Kind()))
	sent := func(deploymentID string, generation, observed int64) version {
		return version{id: "left-over", stampedFor: 1, deploymentID: deploymentID, generation: generation, status: readyAt(observed)}
	}
	newStory(t, foreign).watch(1, sent("", 1, 1)).watch(2, sent("r2", 2, 1)).watch(5, sent("r2", 2, 2)).watch(9, sent("r2", 3, 2)).
		expect("a r2 2..5 ready, observed at 5")
	newStory(t, foreign, sent("r2", 2, 1)).watch(5, sent("r2", 2, 2)).expect("a r2 0..5 ready, observed at 5")
}
