package monitor

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

func TestWakeRules(t *testing.T) {
	links := live.Kind{Name: "Link", Group: "wake.example", Status: live.GoodStatus}.Install(t)
	pools := live.Kind{Name: "Pool", Group: "wake.example", Status: live.GoodStatus, ClusterScoped: true}.Install(t)
	workers := live.Kind{Name: "Worker", Group: "wake.example", Status: live.GoodStatus}.Install(t)
	awaitMetric(t, 2, "wake_rule_ready", `redeploy="workers.wake.example"`)

	awaitGeneration := func(o live.Object, want int64) {
		o.T.Helper()
		bed.Eventually(o.T, func() error { return o.AtGeneration(want) })
	}
	// pair returns a worker that has been woken once, by the coming of the link that it names.
	pair := func(t *testing.T) (worker, link live.Object) {
		namespace := cluster.NewNamespace(t)
		worker = workers.Object(t, namespace, "w").Deploy("{linkRef: {name: prod}}")
		link = links.Object(t, namespace, "prod").Deploy("{v: 1}")
		awaitGeneration(worker, 2)
		return worker, link
	}
	// drain returns once the wakes that are due have been served, by queueing one more behind them.
	drain := func(t *testing.T) { pair(t) }

	t.Run("each change wakes the counterparts once", func(t *testing.T) {
		worker, link := pair(t)
		bystander := workers.Object(t, worker.Key.Namespace, "bystander").Deploy("{linkRef: {name: other}}")
		elsewhere := workers.Object(t, cluster.NewNamespace(t), "w").Deploy("{linkRef: {name: prod}}")
		firstID := worker.ID()
		link.Report(live.ReadyAt(1, 1)).Patch("metadata: {labels: {a: b}}")
		drain(t)
		bed.Must(t, worker.AtGeneration(2))

		link.Deploy("{v: 2}")
		awaitGeneration(worker, 3)
		link.Delete()
		awaitGeneration(worker, 4)
		drain(t)
		bed.Must(t, errors.Join(worker.AtGeneration(4), bystander.AtGeneration(1), elsewhere.AtGeneration(1), bed.Same("that the ID is new", worker.ID() != firstID, true)))
	})

	t.Run("a restart repeats nothing and misses nothing", func(t *testing.T) {
		twoSources, _ := pair(t)
		twoSources.Deploy("{linkRef: {name: prod}, pool: shared}")
		drain(t)
		pools.Object(t, "", "shared").Deploy("{}")
		awaitGeneration(twoSources, 4)
		bed.Expect(t, twoSources.Genstamp("redeploy"), 0, "generation 4 -> 5")
		ofChanged, changed := pair(t)
		ofDeleted, deleted := pair(t)

		withoutMonitor(t, func() {
			changed.Deploy("{v: 2}").Deploy("{v: 3}")
			deleted.Delete()
		})
		awaitGeneration(ofChanged, 3)
		awaitGeneration(ofDeleted, 3)
		awaitMetric(t, 2, "wake_rule_ready", `redeploy="workers.wake.example"`)
		drain(t)
		bed.Must(t, errors.Join(twoSources.AtGeneration(5), ofChanged.AtGeneration(3), ofDeleted.AtGeneration(3)))
	})

	t.Run("a second leader repeats nothing", func(t *testing.T) {
		config := bed.TempFile(t, "config.yaml", "wake: [{when: links.wake.example, redeploy: workers.wake.example, by: spec.linkRef.name}]")
		live.StartMonitor(t, "--api-groups=wake.example", "--config="+config).AwaitMetric(t, 1, "wake_rule_ready")
		worker, link := pair(t)
		for generation := int64(3); generation <= 5; generation++ {
			link.Deploy(fmt.Sprintf("{v: %d}", generation))
			awaitGeneration(worker, generation)
		}
		drain(t)
		bed.Must(t, worker.AtGeneration(5))
	})

	t.Run("a wake that the webhook did not see is reported", func(t *testing.T) {
		worker := workers.Object(t, "kube-node-lease", "w").Deploy("{linkRef: {name: prod}}")
		links.Object(t, "kube-node-lease", "prod").Deploy("{}")
		bed.Eventually(t, func() error { return bed.Same("the number of Events", len(worker.Events("WakeUnnoticed")), 1) })
		awaitMetric(t, 1, "wakes_total", `result="unnoticed"`)
	})
}

func TestWakesOnAnUnstampedKind(t *testing.T) {
	backends := live.Kind{Name: "Backend", Group: "unstamped.example", Status: live.GoodStatus}.Install(t)
	jobs := live.Kind{Name: "ScaledJob", Group: "keda.sh", Status: live.GoodStatus}.Install(t)
	live.Collectors.Install(t)
	config := bed.TempFile(t, "config.yaml", `wake:
  - {when: backends.unstamped.example, redeploy: opentelemetrycollectors.opentelemetry.io, by: name}
  - {when: backends.unstamped.example, redeploy: scaledjobs.keda.sh, by: name}`)
	lead := func() live.Monitor {
		m := live.StartMonitor(t, "--api-groups=unstamped.example,opentelemetry.io,keda.sh", "--config="+config)
		m.AwaitMetric(t, 2, "wake_rule_ready")
		return m
	}
	namespace, m := cluster.NewNamespace(t), lead()
	pair := func(name string) (collector, backend live.Object) {
		collector, backend = live.Collectors.Object(t, namespace, name).Deploy("{}"), backends.Object(t, namespace, name).Deploy("{}")
		bed.Eventually(t, func() error { return collector.UnannotatedAt(2) })
		return collector, backend
	}
	nextSecond := func() { time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second))) } // managedFields count no finer.

	job := jobs.Object(t, namespace, "woken").Deploy("{}")
	firstID := job.ID()
	woken, backend := pair("woken")
	bed.Eventually(t, func() error { return bed.Same("that the job has a new ID", job.ID() != firstID, true) })
	nextSecond()
	backend.Deploy("{v: 2}")
	bed.Eventually(t, func() error { return woken.UnannotatedAt(3) })
	missed, changed := pair("missed")

	m.Stop()
	nextSecond()
	changed.Deploy("{v: 2}")
	m = lead()
	bed.Eventually(t, func() error { return missed.UnannotatedAt(3) })
	pair("last-in-the-queue")
	bed.Must(t, errors.Join(woken.UnannotatedAt(3), job.AtGeneration(1), bed.Same("the job's Events", len(job.Events("WakeUnnoticed")), 0)))

	func() {
		defer cluster.Node.Kill("webhook")()
		bed.Expect(t, woken.Genstamp("redeploy"), 2, "would stay", "did not answer")
		changed.Deploy("{v: 3}")
		bed.Eventually(t, func() error {
			return bed.Same("that an Event explains", strings.Contains(fmt.Sprint(missed.Events("WakeFailed")), "would stay"), true)
		})
		m.AwaitMetric(t, 1, "wakes_total", `result="failed"`)
		bed.Must(t, errors.Join(woken.UnannotatedAt(3), missed.UnannotatedAt(3)))
	}()
	bed.Eventually(t, func() error { return missed.UnannotatedAt(4) })
}

// A file without ownGroups takes every kind for a stamped one, which the installed webhook does not.
func TestAWakeLeavesNoRecordOnWhatTheWebhookLeavesAsSent(t *testing.T) {
	routes := live.Kind{Name: "Route", Group: "vendor.example", Status: live.GoodStatus, LeftAsSent: true}.Install(t)
	brokers := live.Kind{Name: "Broker", Group: "vendor.example", Status: live.GoodStatus, LeftAsSent: true}.Install(t)
	config := bed.TempFile(t, "config.yaml", "wake: [{when: routes.vendor.example, redeploy: brokers.vendor.example, by: name}]")
	live.StartMonitor(t, "--api-groups=vendor.example", "--config="+config).AwaitMetric(t, 1, "wake_rule_ready")
	namespace := cluster.NewNamespace(t)
	broker := brokers.Object(t, namespace, "a").Deploy("{}")
	routes.Object(t, namespace, "a").Deploy("{}")
	bed.Eventually(t, func() error { return broker.UnannotatedAt(2) })
}
