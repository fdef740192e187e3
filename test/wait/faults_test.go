package wait

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

const (
	gateOnManifest = "wait -f - --settle=0"
	crashLoop      = "container app is in CrashLoopBackOff; its last run exited with code 1 (Error)"
)

// shop is one Helm release of testdata/shop, in a namespace of its own.
type shop struct {
	*testing.T
	namespace string
}

func installShop(t *testing.T) shop {
	t.Helper()
	s := shop{t, cluster.NewNamespace(t)}
	bed.Must(t, s.helm("install shop testdata/shop").Err())
	bed.Expect(t, genstamp(s.namespace, s.manifest(), gateOnManifest+" "+longEnough), 0)
	return s
}

func (s shop) helm(line string) bed.Result {
	return bed.Run(cluster.Command(bed.Tool("helm"), append(strings.Fields(line), "--namespace", s.namespace)...))
}

func (s shop) manifest() string { return s.helm("get manifest shop").Stdout }

// fault is an upgrade that goes wrong in one way.
type fault struct {
	story, set string
	helm4      string // what helm upgrade --wait does
	cause      string
	gate       func(s shop, cause string) // nil for the plain gate
}

const passes, fails = "passes", "fails"

var faults = []fault{
	{story: "The new pod crashes", set: "image=" + fixture.BrokenImage, helm4: fails, cause: crashLoop},
	{story: "Its image cannot be pulled", set: "image=" + fixture.MissingImage, helm4: fails, cause: "container app is in ImagePullBackOff"},
	{story: "No node has room for it", set: "image=" + fixture.OversizedImage, helm4: fails, cause: "3 Insufficient memory"},
	{story: "Its volume cannot be mounted", set: "image=" + fixture.UnmountableImage, helm4: fails, cause: `FailedMount: secret "keys" not found`},
	{story: "It crashes, and Helm rolls back", set: "image=" + fixture.BrokenImage, helm4: fails, cause: "release-2 was rolled back to release-1", gate: afterRollback},
	{story: "The Job fails", set: "job=fails", helm4: fails, cause: "BackoffLimitExceeded", gate: atOnce},
	{story: "The Job does not finish", set: "job=runs", helm4: passes, cause: "it is not complete"},
	{story: "A pod of an OnDelete StatefulSet is down", set: "queueImage=" + fixture.BrokenImage, helm4: passes, cause: "2 of 3 pods ready"},
	{story: "The autoscaler's target is missing", set: "scaleTarget=absent", helm4: passes, cause: "FailedGetScale"},
	{story: "The database stalls", set: "database=stalls", helm4: fails, cause: "QuotaExceeded", gate: atOnce},
	{story: "Its phase is WaitingForPodsReady", set: "database=waits", helm4: passes, cause: "status.phase is WaitingForPodsReady"},
	{story: "Its phase is ReadyToInstall", set: "database=prepared", helm4: passes, cause: "status.phase is ReadyToInstall"},
	{story: "Its operator is still running its play", set: "database=plays", helm4: passes, cause: "Running is True (Running)"},
	{story: "It is Ready, but its storage is in error", set: "database=sick", helm4: passes, cause: "status.ceph.health is HEALTH_ERR"},
	{story: "It is Ready, but the update was refused", set: "database=refused", helm4: passes, cause: "AsyncUpdateFailure"},
	{story: "It is Ready, but still rolling out", set: "database=rolls", helm4: passes, cause: "RollingOut is True"},
	{story: "It is Ready, but its Deployment crashes", set: "databaseImage=" + fixture.BrokenImage, helm4: passes, cause: crashLoop},
	{story: "A Deployment crashes beneath two Kustomizations", set: "workerImage=" + fixture.BrokenImage, helm4: passes, cause: crashLoop},
	{story: "The nested Kustomization is rejected", set: "workerImage=invalid", helm4: passes, cause: "spec.replicas: Invalid value"},
	{story: "The route is refused", set: "route=refused", helm4: passes, cause: "NotAllowedByListeners"},
	{story: "The route's controller is down", set: "route=ignored", helm4: passes, cause: "status describes generation 1 of 2"},
	{story: "The cache breaks a moment later", set: "cache=breaks", helm4: passes, cause: "OutOfMemory", gate: whileSettling},
}

func atOnce(s shop, cause string) {
	r := genstamp(s.namespace, s.manifest(), gateOnManifest+" "+longEnough)
	bed.Expect(s, r, 1, cause)
	if strings.Contains(r.Stderr, "timed out") {
		s.Errorf("it ran to its timeout:\n%s", r.Stderr)
	}
}

func afterRollback(s shop, cause string) {
	bed.Must(s, s.helm("rollback shop 1").Err())
	holds(s.T, s.namespace, "", "wait --id release-2 --for=ready", cause)
}

func whileSettling(s shop, cause string) {
	gate := start(s.T, s.namespace, s.manifest(), "wait -f - --for=ready --settle=1h --timeout=15s")
	gate.Says("believed after its next write")
	cache := caches.Object("sessions", 0)
	cache.SetNamespace(s.namespace)
	bed.Must(s, replaceStatus(s.Context(), cache, `{conditions: [{type: Ready, status: "False", reason: OutOfMemory}]}`))
	bed.Expect(s, gate.Result(), 1, cause)
}

// Run with -v, it prints Helm's column of the table in docs/reference/wait.md.
func TestTheGateFailsEachFaultAndNamesItsCause(t *testing.T) {
	t.Parallel()
	helmDid := make([]string, len(faults))
	// They mostly sleep, so more run at once than parallel tests would.
	turns := make(chan struct{}, 6)
	var running sync.WaitGroup
	for i, f := range faults {
		turns <- struct{}{}
		running.Go(func() {
			defer func() { <-turns }()
			t.Run(f.story, func(t *testing.T) { helmDid[i] = fmt.Sprintf("%-50s %s", f.story, f.ship(installShop(t))) })
		})
	}
	running.Wait()
	t.Logf("helm %s upgrade --wait:\n%s", strings.TrimSpace(cluster.Helm("", "version", "--short").Stdout), strings.Join(helmDid, "\n"))
}

func (f fault) ship(s shop) (helmDid string) {
	timeout := "--timeout=10s"
	if !bed.IsHelm3() && f.helm4 == passes {
		timeout = longEnough
	}
	upgrade := s.helm("upgrade shop testdata/shop --wait --set " + f.set + " " + timeout)
	helmDid = passes
	if upgrade.ExitCode != 0 {
		helmDid = fails
	}
	if !bed.IsHelm3() && helmDid != f.helm4 {
		s.Errorf("the docs say that helm --wait %s, but it %s: %s", f.helm4, helmDid, upgrade.Stderr)
	}
	if f.gate != nil {
		f.gate(s, f.cause)
	} else {
		holds(s.T, s.namespace, s.manifest(), gateOnManifest, f.cause)
	}
	return helmDid
}

func TestTheGatePassesAHealthyReleaseEveryTime(t *testing.T) {
	t.Parallel()
	s := installShop(t)
	everything := s.manifest() + s.helm("get hooks shop").Stdout
	bed.Expect(t, genstamp(s.namespace, everything, gateOnManifest+" "+longEnough), 0,
		"2 with nothing to wait for, 1 skipped\n", "unverified:\n  cache.shop.example/sessions")
	for i := range 20 {
		image := fmt.Sprint("sound-", i)
		bed.Must(t, s.helm(strings.ReplaceAll("upgrade shop testdata/shop --set image=X,databaseImage=X,workerImage=X", "X", image)).Err())
		bed.Expect(t, genstamp(s.namespace, s.manifest(), gateOnManifest+" "+longEnough), 0)
		for _, name := range []string{"web", "orders", "worker"} {
			s.hasRolledOut(name, image)
		}
	}
}

// hasRolledOut shows that the gate did not pass on what the release before had left.
func (s shop) hasRolledOut(name, image string) {
	s.Helper()
	got := deployment(s.namespace, name, "any")
	bed.Must(s, cluster.Client.Get(s.Context(), client.ObjectKeyFromObject(got), got))
	observed, _, _ := unstructured.NestedInt64(got.Object, "status", "observedGeneration")
	updated, _, _ := unstructured.NestedInt64(got.Object, "status", "updatedReplicas")
	if !strings.Contains(fixture.YAML(got), "image: "+image+"\n") || observed != got.GetGeneration() || updated != 1 {
		s.Fatalf("the gate passed before %s had rolled out:\n%s", image, fixture.YAML(got))
	}
}

func TestWhatPassesOnlyAsUnverified(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	const job = `{apiVersion: batch/v1, kind: Job, metadata: {name: recover, labels: {fares: suspended}},
		spec: {suspend: true, template: {spec: {restartPolicy: Never, containers: [{name: app, image: sound}]}}}}`
	bed.Must(t, cluster.Kubectl(job, "apply", "-f", "-", "-n", namespace).Err())
	bed.Expect(t, genstamp(namespace, "", "wait job/recover --for=ready "+longEnough), 0, "unverified", "it is suspended, and has not run")
	bed.Expect(t, genstamp(namespace, "", "wait job/recover --for=ready --strict "+longEnough), 2)
}

// It is not parallel, as an API that is down spoils discovery for the others.
func TestAnAggregatedAPIThatIsDown(t *testing.T) {
	const service = `{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.meters.example},
		spec: {group: meters.example, version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {name: nobody, namespace: default}}}`
	bed.Must(t, cluster.Kubectl(service, "apply", "-f", "-").Err())
	defer cluster.Kubectl(service, "delete", "-f", "-")
	holds(t, "default", service, gateOnManifest, "ServiceNotFound")
	holds(t, "default", "", "wait apiservice/v1.meters.example --for=condition=Available", "ServiceNotFound")
	holds(t, "default", service, "wait -f - --for=condition=Available", "ServiceNotFound")
	bed.Expect(t, genstamp("default", "", "wait apiservice/v1.apps --for=condition=Available "+longEnough), 0)
}
