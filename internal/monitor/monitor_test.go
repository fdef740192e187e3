package monitor

import (
	"slices"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/pkg/freshness"
)

const grace = time.Minute

var widgets = health.New(config.Default(), kube.Kind{Group: "example.com", Plural: "widgets", Schema: kube.Schema{Known: true, Declared: true}})

var start = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

func second(n int) time.Time { return start.Add(time.Duration(n) * time.Second) }

// version was last written an hour before the start, as far as managedFields can tell.
func version(generation, observed int64) kube.Object {
	return kube.Object{UID: "u", Written: start.Add(-time.Hour), Edited: start.Add(-time.Hour), Object: freshness.Object{Generation: generation, ObservedGeneration: &observed}}
}

func (h *history) expect(t *testing.T, at int, want freshness.State) {
	t.Helper()
	if got := h.judge(widgets, grace, second(at)).State; got != want {
		t.Errorf("at second %d the object is %s, want %s", at, got, want)
	}
}

func TestChangesDoNotHideADeadController(t *testing.T) {
	var h history
	h.see(version(1, 1), widgets, false, start)
	for n := range 100 {
		h.see(version(int64(n+2), 1), widgets, true, second(n))
	}
	h.expect(t, 59, freshness.Pending)
	h.expect(t, 60, freshness.Stale)
	if len(h.unobserved) != mostUnobserved {
		t.Errorf("%d deployments are remembered", len(h.unobserved))
	}
}

func TestAControllerAStepBehindIsNotStale(t *testing.T) {
	var h history
	for n := 1; n < 20; n++ {
		h.see(version(int64(n+1), int64(n)), widgets, true, second(30*n))
		h.expect(t, 30*n+29, freshness.Pending)
	}
}

func TestARestartGrantsNoNewGrace(t *testing.T) {
	var h history
	h.see(version(2, 1), widgets, false, start)
	h.expect(t, 0, freshness.Stale)
	if took := h.see(version(2, 2), widgets, true, second(5)); took != nil {
		t.Errorf("an estimate was measured: %v", took)
	}
}

func TestARedeploymentGrantsNoNewGrace(t *testing.T) {
	redeployed := version(3, 1)
	redeployed.Written = second(1)
	var running, restarted history
	running.see(version(2, 1), widgets, false, start)
	running.see(redeployed, widgets, true, second(1))
	running.expect(t, 2, freshness.Stale)
	restarted.see(redeployed, widgets, false, second(2))
	restarted.expect(t, 2, freshness.Stale)
}

func TestEachDeploymentIsTimedUntilReadyDescribesIt(t *testing.T) {
	var h history
	h.see(version(2, 1), widgets, true, start)
	h.see(version(3, 1), widgets, true, second(10))
	early := version(3, 3)
	early.Conditions = []freshness.Condition{{Type: "Ready", ObservedGeneration: 1}}
	took := h.see(early, widgets, true, second(11))
	h.expect(t, 60, freshness.StaleConditions)

	took = append(took, h.see(version(3, 3), widgets, true, second(70))...)
	if want := []time.Duration{70 * time.Second, 60 * time.Second}; !slices.Equal(took, want) {
		t.Errorf("took %v, want %v", took, want)
	}
}

func TestResumingOrRecreatingStartsANewGrace(t *testing.T) {
	suspended, recreated := version(3, 1), version(1, -1)
	suspended.Suspended, recreated.UID = true, "other"
	for _, versions := range [][]kube.Object{{suspended, version(4, 1)}, {recreated}} {
		var h history
		h.see(version(2, 1), widgets, false, start)
		for _, o := range versions {
			h.see(o, widgets, true, second(100))
		}
		h.expect(t, 159, freshness.Pending)
	}
}

func TestWhichStatesNeedAnEvent(t *testing.T) {
	for _, state := range freshness.States() {
		uncounted := health.Verdict{Verdict: freshness.Verdict{State: state}}
		counted := health.Verdict{Verdict: uncounted.Verdict, Fault: state.IsFault()}
		if got := (&history{}).needsEvent(counted); got != state.IsFault() {
			t.Errorf("%s needs an Event: %t", state, got)
		}
		if (&history{}).needsEvent(uncounted) {
			t.Errorf("%s needs an Event for a kind whose faults do not count", state)
		}
		if got := (&history{reportedStale: true}).needsEvent(counted); got != (state == freshness.Current) {
			t.Errorf("%s ends a fault: %t", state, got)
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
	for _, o := range []kube.Object{version(2, 1), version(2, 2), version(2, 1), version(2, 2), version(3, 2)} {
		h.see(o, widgets, true, start)
		reason, occasion := h.report(h.judge(widgets, 0, second(1)).Verdict)
		got = append(got, reason+" "+occasion)
	}
	// The first of each kind is named as a new leader would name it.
	want := []string{"StatusStale 2 1", "StatusRecovered 2 2", "StatusStale 2 1 2", "StatusRecovered 2 2 2", "StatusStale 3 2"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
