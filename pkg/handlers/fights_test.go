package handlers

import (
	"fmt"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	clocktesting "k8s.io/utils/clock/testing"

	"genstamp.io/genstamp/internal/core/stamp"
)

func TestWhenTheWebhookYields(t *testing.T) {
	clock := clocktesting.NewFakeClock(time.Now())
	fights := newFights(clock)
	over := fightOver{name: "a", round: stamp.Round{Fight: stamp.Rewrite}}
	for i, step := range []struct {
		after          time.Duration
		dryRun, yields bool
	}{
		{}, {}, {after: 3 * time.Minute}, // The first two are forgotten.
		{dryRun: true}, {dryRun: true}, {after: time.Minute}, {after: time.Minute},
		{yields: true}, {after: 9 * time.Minute, yields: true}, {dryRun: true, yields: true},
		{after: 2 * time.Minute},
	} {
		clock.Step(step.after)
		if got := fights.yields(over, step.dryRun); got != step.yields {
			t.Errorf("step %d: got %t", i, got)
		}
	}
}

func TestWhatIsRememberedIsBounded(t *testing.T) {
	fights, registry := newFights(clocktesting.NewFakeClock(time.Now())), prometheus.NewRegistry()
	metrics := newMetrics(registry, nil)
	for i := range 2 * maxFights {
		fights.yields(fightOver{name: fmt.Sprint(i), round: stamp.Round{Fight: stamp.Recreate}}, false)
		metrics.countCopiedID(stamp.Owner{Kind: fmt.Sprint("\xff", i)})
	}
	if remembered := len(fights.rounds.Keys()); remembered != maxFights {
		t.Errorf("%d fights are remembered", remembered)
	}
	if counted := sumOf(registry, "genstamp_copied_ids_total"); len(metrics.ownerKinds) > mostOwnerKinds+1 || counted != 2*maxFights {
		t.Errorf("%v copies are counted under %d kinds", counted, len(metrics.ownerKinds))
	}
}
