package redeploy

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

// Each test gives a small controller the fault that a real project had. It shows the fault on a
// kind that genstamp never sees, and then what genstamp does about it.

func TestIncidentMiloSkippedItsStatusWrite(t *testing.T) {
	t.Parallel()
	projects := live.Kind{Name: "Project", Group: "milo.example", Status: live.GoodStatus}
	skipsUnchangedConditions := func(_ context.Context, u *unstructured.Unstructured) string {
		if _, written := u.Object["status"]; written {
			return ""
		}
		return fmt.Sprintf(`{observedGeneration: %d, conditions: [{type: Ready, status: "True"}]}`, u.GetGeneration())
	}

	t.Run("without genstamp", func(t *testing.T) {
		projects := projects.Bare().Install(t)
		controller, project := projects.Control(t, skipsUnchangedConditions, live.OnNewGeneration), projects.Object(t, cluster.NewNamespace(t), "a")
		controller.Await(project.Deploy("{quota: 1}"))
		controller.Await(project.Deploy("{quota: 2}"))
		bed.Must(t, bed.Same("Flux's verdict once the controller is done", project.Kstatus(), kstatus.InProgressStatus))
	})

	t.Run("with genstamp", func(t *testing.T) {
		controller, namespace := projects.Install(t).Control(t, skipsUnchangedConditions, live.OnNewGeneration), cluster.NewNamespace(t)
		changed, untouched := projects.Object(t, namespace, "changed"), projects.Object(t, namespace, "untouched")
		controller.Await(untouched.Deploy("{quota: 1}"))
		controller.Await(changed.Deploy("{quota: 1}"))
		controller.Await(changed.Deploy("{quota: 2}"))
		bed.Must(t, bed.Same("the changed project", changed.Audited(), "stale"))

		bed.Must(t, bed.Same("the untouched project", untouched.Audited(), "current"))
		bed.Expect(t, untouched.Genstamp("redeploy", "--wait", "--timeout=1s"), 1, "stale: status describes generation 1 of 2, 1 behind")
		controller.Await(untouched)
		bed.Must(t, bed.Same("the probed project", untouched.Audited(), "stale"))

		controller.Stop()
		projects.Control(t, live.Sound, live.OnNewGeneration)
		bed.Expect(t, untouched.Genstamp("redeploy", "--wait", "--for=current", "--timeout=2m"), 0, "current: status describes generation 3")
	})
}

func TestIncidentHelmOperatorsConditionOutlivedItsSpec(t *testing.T) {
	t.Parallel()
	caches := live.Kind{Name: "Cache", Group: "helm.example", Status: live.OpaqueStatus}
	// startUpgrade leaves an object whose second spec is still being rolled out.
	startUpgrade := func(t *testing.T, caches live.Kind) live.Object {
		controller := caches.Control(t, func(ctx context.Context, u *unstructured.Unstructured) string {
			if u.GetGeneration() > 1 {
				<-ctx.Done()
			}
			return `{conditions: [{type: Deployed, status: "True"}]}`
		}, live.OnNewGeneration)
		cache := caches.Object(t, cluster.NewNamespace(t), "a")
		controller.Await(cache.Deploy("{replicas: 1}"))
		return cache.Deploy("{replicas: 3}")
	}

	t.Run("without genstamp", func(t *testing.T) {
		cache := startUpgrade(t, caches.Bare().Install(t))
		bed.Expect(t, cluster.Kubectl("", cache.Args("wait", "--for=condition=Deployed", "--timeout=1m")...), 0, "condition met")
	})

	t.Run("with genstamp", func(t *testing.T) {
		bed.Expect(t, cluster.Kubectl(caches.CRD(), "apply", "-f", "-"), 1, "denied", "opaque-status")

		bed.Must(t, live.Apply(cluster.Client, strings.Replace(caches.CRD(), "metadata:", "metadata:\n  annotations: {genstamp.io/exempt: not ours}", 1)))
		caches.AwaitServed(t)
		bed.Expect(t, startUpgrade(t, caches).Genstamp("wait", "--for=condition=Deployed"), 2, "unsupported", "nobody can tell which spec it describes")
	})
}

func TestIncidentNaiseratorIgnoredAnUnchangedRedeployment(t *testing.T) {
	t.Parallel()
	applications := live.Kind{Name: "Application", Group: "nais.example", Status: live.GoodStatus}
	ci, err := cluster.As("ci")
	bed.Must(t, err)

	// This controller sees every event, but works only if its hash has changed.
	rolloutsByHash := func(t *testing.T, applications live.Kind) int32 {
		var rollouts atomic.Int32
		var lastHash string
		controller := applications.Control(t, func(ctx context.Context, u *unstructured.Unstructured) string {
			hash := fmt.Sprint(u.Object["spec"], u.GetAnnotations()["nais.example/deploymentCorrelationID"])
			if u.GetName() == "a" && hash != lastHash {
				lastHash = hash
				rollouts.Add(1)
			}
			return live.Sound(ctx, u)
		})
		application := applications.Object(t, cluster.NewNamespace(t), "a")
		for range 3 {
			bed.Must(t, live.Apply(ci, application.Manifest("{image: app}")))
			controller.Await(application)
		}
		controller.Drain(t, applications)
		return rollouts.Load()
	}
	// This one filters on generation, and its pipeline numbers each deployment in an annotation.
	jobs := live.Kind{Name: "Job", Group: "nais.example", Status: live.GoodStatus}
	rolloutsByGeneration := func(t *testing.T, jobs live.Kind) (rollouts int32, id string) {
		var count atomic.Int32
		controller := jobs.Control(t, func(ctx context.Context, u *unstructured.Unstructured) string {
			if u.GetName() == "a" {
				count.Add(1)
			}
			return live.Sound(ctx, u)
		}, live.OnNewGeneration)
		job := jobs.Object(t, cluster.NewNamespace(t), "a")
		controller.Await(job.Deploy("{image: job}"))
		for _, run := range []string{"run-2", "run-3"} {
			controller.Await(job.Patch("metadata: {annotations: {pipeline.example/run: " + run + "}}"))
		}
		controller.Drain(t, jobs)
		return count.Load(), job.ID()
	}

	t.Run("without genstamp", func(t *testing.T) {
		bed.Must(t, bed.Same("rollouts of three deployments, by hash", rolloutsByHash(t, applications.Bare().Install(t)), 1))
		rollouts, _ := rolloutsByGeneration(t, jobs.Bare().Install(t))
		bed.Must(t, bed.Same("rollouts of three deployments, by generation", rollouts, 1))
	})

	t.Run("with genstamp", func(t *testing.T) {
		bed.Must(t, bed.Same("rollouts of three deployments, by hash", rolloutsByHash(t, applications.Install(t)), 3))
		rollouts, id := rolloutsByGeneration(t, jobs.Install(t))
		bed.Must(t, bed.Same("rollouts of three deployments, by generation", rollouts, 3))
		bed.Must(t, bed.Same("the correlation ID", id, "run-3"))
	})
}

func TestIncidentTemporalDidNotWatchASecondKind(t *testing.T) {
	t.Parallel()
	// connect leaves a legacy object that was reconciled before its Connection came.
	connect := func(t *testing.T, group string) (legacy, connection live.Object, c *live.Controller) {
		connections := live.Kind{Name: "Connection", Group: group, Status: "{type: object}"}.Install(t)
		legacies := live.Kind{Name: "LegacyConnection", Group: group, Status: live.ConditionsOnlyStatus}.Install(t)
		c = legacies.Control(t, func(ctx context.Context, u *unstructured.Unstructured) string {
			migrated := "True"
			if cluster.Client.Get(ctx, client.ObjectKeyFromObject(u), connections.Empty()) != nil {
				migrated = "False"
			}
			return fmt.Sprintf(`{conditions: [{type: Migrated, status: %q, observedGeneration: %d}]}`, migrated, u.GetGeneration())
		}, live.OnNewGeneration)
		namespace := cluster.NewNamespace(t)
		legacy = legacies.Object(t, namespace, "prod")
		c.Await(legacy.Deploy("{host: a}"))
		return legacy, connections.Object(t, namespace, "prod").Deploy("{host: a}"), c
	}

	t.Run("without genstamp", func(t *testing.T) {
		legacy, _, controller := connect(t, "temporal.bare.example")
		controller.Drain(t, legacy.Kind)
		bed.Expect(t, cluster.Kubectl("", legacy.Args("get", "-o", "jsonpath={.status.conditions[0].status}")...), 0, "False")
	})

	t.Run("with redeploy", func(t *testing.T) {
		legacy, _, controller := connect(t, "no-rule.temporal.example")
		controller.Drain(t, legacy.Kind)
		bed.Expect(t, legacy.Genstamp("wait", "--for=condition=Migrated", "--timeout=0"), 1, "Migrated is False")
		bed.Expect(t, legacy.Genstamp("redeploy", "--wait", "--for=condition=Migrated", "--timeout=2m"), 0, "generation 2, Migrated=True")
	})

	t.Run("with a wake rule", func(t *testing.T) {
		const rule = "wake: [{when: connections.temporal.example, redeploy: legacyconnections.temporal.example, by: name}]"
		legacy, connection, _ := connect(t, "temporal.example")
		live.StartMonitor(t, "--api-groups=temporal.example", "--config="+bed.TempFile(t, "config.yaml", rule))
		bed.Expect(t, legacy.Genstamp("wait", "--for=condition=Migrated", "--timeout=2m"), 0, "generation 2")
		connection.Delete()
		bed.Expect(t, legacy.Genstamp("wait", "--for=condition=Migrated=False", "--timeout=2m"), 0, "generation 3")
	})
}

func TestIncidentKamajiLackedTheFieldThenSetItTooEarly(t *testing.T) {
	t.Parallel()
	before := live.Kind{Name: "ControlPlane", Group: "kamaji.example", Status: live.MissingStatus}
	after := before
	after.Status = live.GoodStatus
	// startUpgrade leaves an object whose controller has claimed generation 2 and works on until finish.
	startUpgrade := func(t *testing.T, planes live.Kind) (plane live.Object, finish func()) {
		claimed, finished := make(chan error, 1), make(chan struct{})
		plane = planes.Object(t, cluster.NewNamespace(t), "a")
		controller := planes.Control(t, func(ctx context.Context, u *unstructured.Unstructured) string {
			if u.GetGeneration() == 2 {
				claimed <- plane.WriteStatus("{observedGeneration: 2}")
				select {
				case <-finished:
				case <-ctx.Done():
				}
			}
			return live.Sound(ctx, u)
		}, live.OnNewGeneration)
		controller.Await(plane.Deploy("{version: 1}"))
		plane.Deploy("{version: 2}")
		bed.Must(t, <-claimed)
		return plane, func() { close(finished) }
	}

	for name, planes := range map[string]live.Kind{"before the fix": before, "after it": after} {
		t.Run("without genstamp, "+name, func(t *testing.T) {
			planes.Name += strings.Fields(name)[0]
			plane, _ := startUpgrade(t, planes.Bare().Install(t))
			bed.Must(t, bed.Same("Flux's verdict during the upgrade", plane.Kstatus(), kstatus.CurrentStatus))
		})
	}

	t.Run("with genstamp", func(t *testing.T) {
		bed.Expect(t, cluster.Kubectl(before.CRD(), "apply", "-f", "-"), 1, "denied", "missing")
		plane, finish := startUpgrade(t, after.Install(t))
		bed.Must(t, bed.Same("the state during the upgrade", plane.Audited(), "stale-conditions"))
		bed.Expect(t, plane.Genstamp("wait", "--for=condition=Ready", "--timeout=1s"), 1, "the Ready condition describes generation 1 of 2")
		finish()
		bed.Expect(t, plane.Genstamp("wait", "--for=condition=Ready", "--timeout=2m"), 0, "generation 2, Ready=True")
	})
}
