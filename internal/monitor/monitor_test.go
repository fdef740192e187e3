package monitor

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

const grace = time.Minute

var widgets = health.New(config.Default().ForKind(object.Kind{Group: "example.com", Plural: "widgets", Schema: object.Schema{Known: true, Declared: true}}))

var start = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

func second(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }

// version was last written an hour before the start, as far as managedFields can tell.
func version(generation, observed int64) object.Object {
	return object.Object{UID: "u", Written: start.Add(-time.Hour), Edited: start.Add(-time.Hour), Freshness: freshness.Object{Generation: generation, ObservedGeneration: &observed}}
}

func (h *history) expect(t *testing.T, at int, want freshness.State) {
	t.Helper()
	if got := h.state(grace, second(at)); got != want {
		t.Errorf("at second %d the object is %s, want %s", at, got, want)
	}
}

func TestChangesDoNotHideADeadController(t *testing.T) {
	var h history
	h.see(observe(widgets, version(1, 1)), false, start)
	for n := range 100 {
		h.see(observe(widgets, version(int64(n+2), 1)), true, second(n))
	}
	h.expect(t, 59, freshness.Pending)
	h.expect(t, 60, freshness.Stale)
	if len(h.unobserved) != maxUnobserved {
		t.Errorf("%d deployments are remembered", len(h.unobserved))
	}
}

func TestAControllerAStepBehindIsNotStale(t *testing.T) {
	var h history
	for n := 1; n < 20; n++ {
		h.see(observe(widgets, version(int64(n+1), int64(n))), true, second(30*n))
		h.expect(t, 30*n+29, freshness.Pending)
	}
}

func TestARestartGrantsNoNewGrace(t *testing.T) {
	var h history
	h.see(observe(widgets, version(2, 1)), false, start)
	h.expect(t, 0, freshness.Stale)
	if took := h.see(observe(widgets, version(2, 2)), true, second(5)); took != nil {
		t.Errorf("an estimate was measured: %v", took)
	}
}

func TestARedeploymentGrantsNoNewGrace(t *testing.T) {
	redeployed := version(3, 1)
	redeployed.Written = second(1)
	var running, restarted history
	running.see(observe(widgets, version(2, 1)), false, start)
	running.see(observe(widgets, redeployed), true, second(1))
	running.expect(t, 2, freshness.Stale)
	restarted.see(observe(widgets, redeployed), false, second(2))
	restarted.expect(t, 2, freshness.Stale)
}

func TestEachDeploymentIsTimedUntilReadyDescribesIt(t *testing.T) {
	var h history
	h.see(observe(widgets, version(2, 1)), true, start)
	h.see(observe(widgets, version(3, 1)), true, second(10))
	early := version(3, 3)
	early.Conditions = []freshness.Condition{{Type: "Ready", ObservedGeneration: 1}}
	took := h.see(observe(widgets, early), true, second(11))
	h.expect(t, 60, freshness.StaleConditions)

	took = append(took, h.see(observe(widgets, version(3, 3)), true, second(70))...)
	if want := []time.Duration{70 * time.Second, 60 * time.Second}; !slices.Equal(took, want) {
		t.Errorf("took %v, want %v", took, want)
	}
}

func TestResumingOrRecreatingStartsANewGrace(t *testing.T) {
	suspended, recreated := version(3, 1), version(1, -1)
	suspended.Suspended, recreated.UID = true, "other"
	for _, versions := range [][]object.Object{{suspended, version(4, 1)}, {recreated}} {
		var h history
		h.see(observe(widgets, version(2, 1)), false, start)
		for _, o := range versions {
			h.see(observe(widgets, o), true, second(100))
		}
		h.expect(t, 159, freshness.Pending)
	}
}

func TestWhichStatesNeedAnEvent(t *testing.T) {
	for _, state := range freshness.States() {
		if got := (&history{}).needsEvent(state, true); got != state.IsFault() {
			t.Errorf("%s needs an Event: %t", state, got)
		}
		if (&history{}).needsEvent(state, false) {
			t.Errorf("%s needs an Event for a kind whose faults do not count", state)
		}
		if got := (&history{reportedStale: true}).needsEvent(state, true); got != (state == freshness.Current) {
			t.Errorf("%s ends a fault: %t", state, got)
		}
	}
}

func TestKeepingOnlyGenerationsChangesNoVerdict(t *testing.T) {
	undeclared := health.New(config.Default().ForKind(object.Kind{Group: "example.com", Plural: "gadgets", Schema: object.Schema{Known: true}}))
	for _, status := range []string{
		`{"observedGeneration": 3, "conditions": [{"type": "ready", "status": "True", "observedGeneration": 2}, {"type": "A", "observedGeneration": 3}]}`,
		`{"conditions": [{"type": "A", "observedGeneration": 3}, {"type": "B", "observedGeneration": 1}, {"type": "Ready", "status": "False", "message": "no disk"}]}`,
		`{"conditions": [{"type": "A", "observedGeneration": -1}, {"type": "B"}]}`,
		`{"parents": [{"conditions": [{"type": "Accepted", "status": "True", "observedGeneration": 2}]}]}`,
		`{"conditions": [{"type": "Ready", "status": "True"}]}`,
	} {
		for _, j := range []*health.Judge{widgets, undeclared} {
			o, err := j.Parse([]byte(`{"metadata": {"generation": 3}, "spec": {}, "status": ` + status + `}`))
			want := j.Judge(o, health.Terms{})
			keepOnlyGenerations(&o.Freshness)
			if got := j.Judge(o, health.Terms{}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %#v, want %#v: %v", status, got, want, err)
			}
		}
	}
}

func TestValidate(t *testing.T) {
	for _, c := range []struct{ groups, when, want string }{
		{"example.com,apps", "deployments.apps", ""},
		{"example.com,", "as.example.com", `found ""`},
		{"example.com,*", "as.example.com", `found "*"`},
		{"example.com,core", "as.example.com", `found "core"`},
		{"example.com,rbac.authorization.k8s.io", "as.example.com", `found "rbac.authorization.k8s.io"`},
		{"example.com", "as.other.com", "wake[0]: the group of as.other.com is not in --api-groups"},
		{"example.com,apps", "replicasets.apps", "wake[0]: replicasets.apps is not a Deployment"},
	} {
		options := Options{Groups: strings.Split(c.groups, ","), Config: config.Default()}
		options.Config.Wake = []config.WakeRule{{When: c.when, Redeploy: "bs.example.com", By: "name"}}
		err := options.Validate()
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s, %s: got %v, want %q", c.groups, c.when, err, c.want)
		}
	}
}

func TestAFaultThatComesBackAtOneGenerationGetsItsOwnEvents(t *testing.T) {
	var h history
	var got []string
	for _, o := range []object.Object{version(2, 1), version(2, 2), version(2, 1), version(2, 2), version(3, 2)} {
		h.see(observe(widgets, o), true, start)
		reason, occasion := h.report()
		got = append(got, reason+" "+occasion)
	}
	// The first of each kind is named as a new leader would name it.
	want := []string{"StatusStale 2 1", "StatusRecovered 2 2", "StatusStale 2 1 2", "StatusRecovered 2 2 2", "StatusStale 3 2"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
