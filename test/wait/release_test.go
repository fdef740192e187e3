package wait

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

const gateGroup = "gate.bare.example"

func endsEarly(t *testing.T, r bed.Result, texts ...string) {
	t.Helper()
	bed.Expect(t, r, 1, texts...)
	if strings.Contains(r.Stdout+r.Stderr, "timed out") {
		t.Fatalf("%s ran until its timeout:\n%s%s", r.Command, r.Stdout, r.Stderr)
	}
}

func genstampFrom(stdin string, args ...string) bed.Result {
	cmd := cluster.Command(bed.Binary("genstamp"), args...)
	cmd.Stdin = strings.NewReader(stdin)
	return bed.Run(cmd)
}

// Each object is in a situation from a public bug report.
func TestWaitOnRealOperatorsHabits(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	releases := live.Kind{Name: "Release", Group: gateGroup, Status: live.GoodStatus}.Install(t)
	edited := func(k live.Kind, name string) live.Object {
		return k.Object(t, namespace, name).Deploy("{v: 1}").Deploy("{v: 2}")
	}
	const once = "--timeout=0"

	portal := live.Kind{Name: "Portal", Group: gateGroup, Status: live.GatewayStatus}.Install(t).Object(t, namespace, "defaults").Deploy("{}")
	bed.Expect(t, portal.Genstamp("wait", "--for=condition=Programmed", once), 1, "never-observed")

	logged := edited(releases, "logged").Report(`{observedGeneration: 2, conditions: [{type: Deployed, status: "False"}, {type: Deployed, status: "True"}]}`)
	bed.Expect(t, logged.Genstamp("wait", "--for=condition=Deployed", once), 0)

	failing := edited(releases, "failing").Report(`{observedGeneration: -1, conditions: [{type: Ready, status: "False", reason: SourceMissing, observedGeneration: 2}]}`)
	bed.Expect(t, failing.Genstamp("wait", "--for=condition=Ready", once), 1, "SourceMissing")
	bed.Expect(t, failing.Genstamp("wait", "--for=create", once), 0)

	moved := edited(live.Kind{Name: "Route", Group: gateGroup, Status: live.RouteStatus}.Install(t), "moved").Report(`{parents: [
		{conditions: [{type: Accepted, status: "False", observedGeneration: 1}]}, {conditions: [{type: Accepted, status: "True", observedGeneration: 2}]}]}`)
	bed.Expect(t, moved.Genstamp("wait", "--for=condition=Accepted", "--for=ready", "--strict", once), 0)
	bed.Expect(t, moved.Genstamp("wait", "--for=condition=Accepted", once), 0)

	stalled := edited(releases, "stalled").Report(`{observedGeneration: 2, conditions: [{type: Stalled, status: "True", reason: GaveUp, observedGeneration: 2}]}`)
	endsEarly(t, stalled.Genstamp("wait", "--for=ready", longEnough), "GaveUp")
	bed.Expect(t, stalled.Genstamp("wait", onlyCurrent, once), 0)

	suspended := edited(releases, "suspended").Report(live.ReadyAt(2, 2)).Deploy("{suspend: true}")
	endsEarly(t, suspended.Genstamp("wait", "--for=ready", longEnough), "suspended")
	bed.Expect(t, suspended.Report(live.ReadyAt(3, 3)).Genstamp("wait", "--for=ready", once), 0)
	paused := edited(releases, "paused").Report(live.ReadyAt(1, 1)).Patch(`metadata: {annotations: {strimzi.io/pause-reconciliation: "true"}}`)
	endsEarly(t, paused.Genstamp("wait", "--for=ready", longEnough), "strimzi.io/pause-reconciliation")

	static := edited(releases, "static").Patch("metadata: {annotations: {genstamp.io/ignore-status: never reconciled}}")
	bed.Expect(t, static.Genstamp("wait", "-o", "json", once), 0, "1 with nothing to wait for", "never reconciled")
	bed.Expect(t, static.Genstamp("wait", "--for=condition=Ready", once), 2, "plain data")
	records := live.Kind{Name: "Record", Group: gateGroup, Status: live.GoodStatus}
	bed.Must(t, live.Apply(cluster.Client, strings.Replace(records.CRD(), "subresources: {status: {}}", "", 1)))
	records.AwaitServed(t)
	record := records.Object(t, namespace, "of-another")
	bed.Must(t, live.Apply(cluster.Client, strings.Replace(record.Manifest("{observedGeneration: 7}"), "spec:", "status:", 1)))
	bed.Expect(t, record.Genstamp("wait", once), 0, "1 with nothing to wait for")

	later := releases.Object(t, namespace, "later")
	bed.Expect(t, later.Genstamp("wait", "--for=ready"), 2, "not found")
	bed.Expect(t, later.Genstamp("wait", "--for=create", once), 1, "not found yet")
	byLabel := cluster.Background(t, "", "wait", releases.Resource(), "-n", namespace, "-l", "is=later", "--for=create", longEnough)
	byName := cluster.Background(t, "", later.Args("wait", "--for=create", longEnough)...)
	byName.Says("not found yet")
	later.Deploy("{}").Patch("metadata: {labels: {is: later}}")
	bed.Expect(t, byName.Result(), 0, "it exists")
	bed.Expect(t, byLabel.Result(), 0, "later -n "+namespace+": it exists")
}

func TestWaitOnWorkloads(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	three := strings.Replace(live.WorkloadSpec, "replicas: 0", "replicas: 3", 1)
	web := live.Deployments.Object(t, namespace, "web").Deploy(three)
	bed.Expect(t, web.Genstamp("wait", "--for=ready", longEnough), 0, "ready")

	// Its new pods are refused, while the old ones keep it Available.
	web.Patch("spec: {template: {spec: {priorityClassName: absent}}}")
	wait := cluster.Background(t, "", web.Args("wait", "--for=ready", longEnough)...)
	wait.Says("FailedCreate")
	bed.Must(t, wait.Signal(os.Interrupt))
	bed.Expect(t, wait.Result(), 2, "not done:\n  deployment.apps/web", "interrupted")
	bed.Expect(t, web.Genstamp("wait", "--for=condition=Available", longEnough), 0)
	bed.Expect(t, web.Genstamp("wait", "--for=ready", "--timeout=0"), 1, "no PriorityClass with name absent")

	bed.Expect(t, web.Patch("spec: {paused: true}").Genstamp("wait", onlyCurrent, longEnough), 0, "current")

	bed.Must(t, live.Apply(cluster.Client, "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data, namespace: "+namespace+
		"}\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"))
	wait = cluster.Background(t, "", "wait", "pvc/data", "-n", namespace, "--for=ready", "--strict", longEnough)
	wait.Says("not Bound")
	live.Kind{Name: "PersistentVolumeClaim"}.Object(t, namespace, "data").Report("{phase: Bound}")
	bed.Expect(t, wait.Result(), 0)
}

// The pipeline pushes a commit and waits at once, with few rights. Flux applies it later.
func TestWaitForAReleaseThatIsOnItsWay(t *testing.T) {
	t.Parallel()
	const group = "arriving.bare.example"
	here, there := cluster.NewNamespace(t), cluster.NewNamespace(t)
	apps := live.Kind{Name: "App", Group: group, Status: live.GoodStatus}.Install(t)
	queues := live.Kind{Name: "Queue", Group: group, Status: live.GoodStatus} // The release brings its CRD.
	const gaveUp = `{observedGeneration: 1, conditions: [{type: Stalled, status: "True", reason: GaveUp}]}`
	broken, keyless := apps.Object(t, here, "broken").Deploy("{v: 1}").Report(gaveUp), apps.Object(t, there, "keyless").Deploy("{v: 1}").Report(gaveUp)
	queue := queues.Object(t, there, "new")

	manifest := bed.TempFile(t, "release.yaml", strings.Join([]string{
		strings.Replace(live.WithID(broken.Manifest("{v: 2}"), "r2"), fmt.Sprintf("  namespace: %q\n", here), "", 1),
		keyless.Manifest("{v: 2}"), live.WithID(queue.Manifest("{}"), "r2"), queues.CRD(),
		`apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Secret, metadata: {name: key, annotations: {genstamp.io/deployment-id: r2}}}
  - {apiVersion: v1, kind: Service, metadata: {name: web}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: web}}
  - {apiVersion: v1, kind: Pod, metadata: {name: smoke, annotations: {helm.sh/hook: test}}}
`,
	}, "---\n"))
	as := live.Grant(t, `[{apiGroups: [`+group+`], resources: ["*"], verbs: [get, list, watch]}]`)
	bed.Eventually(t, func() error { return cluster.Kubectl("", broken.Args("get", as)...).Err() })

	args := []string{"wait", "-f", manifest, "-n", here, "--for=ready", as}
	wait := cluster.Background(t, "", append(args, longEnough)...)
	wait.Says("deployment-id r2 has not arrived")
	wait.Says("the cluster does not serve its kind yet")
	queues.Install(t)
	bed.Must(t, live.Apply(cluster.Client, live.WithID(broken.Manifest("{v: 2}"), "r2")))
	keyless.Deploy("{v: 2}")
	bed.Must(t, live.Apply(cluster.Client, live.WithID(queue.Manifest("{}"), "r2")))
	cured := strings.Replace(live.ReadyAt(2, 2), "Done", "Cured", 1)
	broken.Report(cured)
	keyless.Report(cured)
	queue.Report(live.ReadyAt(1, 1))
	bed.Expect(t, wait.Result(), 0, "you may not list", "keyless -n "+there+": ready", "you may not read CRDs")

	var report struct {
		Objects []struct{ Name, State, Readiness, Outcome string }
	}
	result := cluster.Genstamp(append(args, "-o", "json", "--strict")...)
	bed.Expect(t, result, 2, "--strict")
	bed.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	bed.Must(t, bed.Same("the report", fmt.Sprint(report.Objects), "[{broken current ready done} {keyless current ready done} {new current ready done} "+
		"{"+queues.Resource()+"  unknown unverified} {key unsupported ready skipped} {web unsupported ready skipped} {web unsupported ready skipped} {smoke  unknown skipped}]"))
	bed.Expect(t, cluster.Genstamp("wait", "-f", manifest, "-n", here, onlyCurrent, as), 0, "current")
}

func TestWaitForAnIDThatOnlyPlainDataHas(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	app := live.Kind{Name: "Site", Group: gateGroup, Status: live.GoodStatus}.Install(t).Object(t, namespace, "old").Deploy("{}").Report(live.ReadyAt(1, 1))
	settings := "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  namespace: " + namespace + "\n"
	args := []string{"wait", "-f", bed.TempFile(t, "release.yaml", live.WithID(settings, "r2")+"---\n"+app.Manifest("{}"))}

	as := live.Grant(t, `[{apiGroups: [`+gateGroup+`], resources: ["*"], verbs: [get, list, watch]}]`)
	bed.Eventually(t, func() error { return cluster.Kubectl("", app.Args("get", as)...).Err() })
	bed.Expect(t, cluster.Genstamp(append(args, as, longEnough)...), 2, "no object with a deployment-id may be read", "forbidden")

	wait := cluster.Background(t, "", append(args, "--for=ready", "--settle=0s", longEnough)...)
	wait.Says("not found yet")
	bed.Must(t, live.Apply(cluster.Client, live.WithID(settings, "r1")))
	wait.Says("deployment-id r2 has not arrived: it has r1")
	bed.Expect(t, cluster.Genstamp(append(args, "--timeout=0")...), 1, "deployment-id r2 has not arrived")
	bed.Must(t, live.Apply(cluster.Client, live.WithID(settings, "r2")))
	bed.Expect(t, wait.Result(), 0, "1 with nothing to wait for", "old -n "+namespace+": ready")
}

func TestASecretIsReadOnlyIfNothingElseHasAnID(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	plain := func(kind string) string {
		return live.WithID("apiVersion: v1\nkind: "+kind+"\nmetadata:\n  name: a\n  namespace: "+namespace+"\n", "r2")
	}
	bed.Must(t, live.Apply(cluster.Client, plain("ConfigMap")))
	look := func(manifest string) bed.Result {
		return cluster.Genstamp("wait", "-f", bed.TempFile(t, "release.yaml", manifest), "--for=ready", "--timeout=0")
	}
	bed.Expect(t, look(plain("Secret")+"---\n"+plain("ConfigMap")), 0, "2 with nothing to wait for")
	bed.Expect(t, look(plain("Secret")), 1, "not found yet")
}

func TestWaitOnAKindWithNoGeneration(t *testing.T) {
	t.Parallel()
	cache := live.Kind{Name: "Cache", Group: gateGroup, Status: live.MissingStatus}.Install(t).Object(t, cluster.NewNamespace(t), "a").
		Deploy("{v: 1}").Report(`{conditions: [{type: Ready, status: "True", reason: Old}]}`).Deploy("{v: 2}")
	bed.Expect(t, cache.Genstamp("wait", onlyCurrent, longEnough), 2, "unsupported")
	bed.Expect(t, cache.Genstamp("wait", "--for=ready", "--strict", "--settle=3m", longEnough), 2, "unsupported")
	bed.Expect(t, cache.Genstamp("wait", "--for=ready", "--settle=1s", longEnough), 0, "unverified", "Old")

	wait := cluster.Background(t, "", cache.Args("wait", "--for=ready", "--settle=1h", longEnough)...)
	wait.Says("believed after its next write")
	cache.Patch("metadata: {labels: {not: status}}").Report(`{conditions: [{type: Ready, status: "True", reason: New}]}`)
	bed.Expect(t, wait.Result(), 0, "unverified: its status names no generation: Ready is True (New)")
}

func TestWaitRefusesBadInput(t *testing.T) {
	t.Parallel()
	for stdin, message := range map[string]string{
		"":                                "the input holds none",
		"Error: release: not found":       "<stdin>:1: not valid YAML",
		"apiVersion: v1\nkind: ConfigMap": "has no metadata.name",
		"apiVersion: absent.example/v1\nkind: Typo\nmetadata: {name: a}":  "does not serve its kind",
		"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: absent}": "not found",
	} {
		bed.Expect(t, genstampFrom(stdin, "wait", "-f", "-", "--for=ready"), 2, message)
	}
	for args, message := range map[string]string{
		"wait":                                   "name the objects",
		"wait deploy/absent":                     "not found",
		"wait deploy/a --for=delete":             "expected ready, current",
		"wait deploy -l app=absent":              "no object with a generation was selected",
		"wait deploy/a --for=current --strict":   "need --for=ready",
		"wait deploy/a --for=ready --settle=-1s": "must not be negative",
		"wait deploy/a --skip=a/b/c/d":           "expected TYPE, TYPE/NAME or",
		"wait deploy/a -o yaml":                  "expected text, json or github",
		"redeploy deploy/a --wait --for=create":  "only objects that exist",
		"wait configmap/absent --for=ready":      "not found",
		"wait service/kubernetes --for=current":  "unsupported",
	} {
		bed.Expect(t, cluster.Genstamp(strings.Fields(args)...), 2, message)
	}
}

// It is not parallel, as an audit of every kind would trip over this one.
func TestWaitWhileAnOperatorIsUpgraded(t *testing.T) {
	topics := live.Kind{Name: "Topic", Group: "upgraded.bare.example", Status: live.GoodStatus}.Install(t)
	topic := topics.Object(t, cluster.NewNamespace(t), "a").Deploy("{}")
	manifest := bed.TempFile(t, "topic.yaml", topic.Manifest("{}"))
	_, v1, _ := strings.Cut(topics.CRD(), "  versions:\n")
	v2 := strings.Replace(v1, "name: v1", "name: v2", 1)
	onlyV2 := strings.NewReplacer("storage: true", "storage: false", "served: true", "served: false").Replace(topics.CRD()) + v2
	t.Cleanup(func() {
		bed.Must(t, cluster.Kubectl("", "patch", "crd", topics.Resource(), "--type=merge", "-p", `{"spec":{"conversion":{"strategy":"None","webhook":null}}}`).Err())
		bed.Must(t, cluster.Kubectl("", "delete", "crd", topics.Resource()).Err())
	})

	wait := cluster.Background(t, "", "wait", "-f", manifest, "--for=ready", longEnough)
	wait.Says("never-observed")
	bed.Must(t, live.Apply(cluster.Client, onlyV2))

	// The object is still stored as v1, so reading it now takes a conversion.
	hung, unhang := context.WithCancel(t.Context())
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-hung.Done()
	}))
	defer server.Close()
	defer unhang()
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	bed.Must(t, live.Apply(cluster.Client, onlyV2+
		"  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: '"+server.URL+"', caBundle: "+authority+"}}}"))
	// The API server gives up on the webhook after 30 seconds, and would then answer with another message.
	bed.Eventually(t, func() error {
		r := cluster.Genstamp("wait", "-f", manifest, "--timeout=1s")
		if r.ExitCode != 2 || !strings.Contains(r.Stderr, "nobody can tell:\n  topic.upgraded.bare.example/a -n "+topic.Key.Namespace+": the API server has not answered") {
			return fmt.Errorf("exit %d: %s", r.ExitCode, r.Stderr)
		}
		return nil
	})

	unhang()
	bed.Must(t, live.Apply(cluster.Client, onlyV2+"  conversion: {strategy: None}"))
	bed.Eventually(t, func() error {
		return cluster.Kubectl("", "patch", "topics.v2.upgraded.bare.example", "a", "--namespace", topic.Key.Namespace,
			"--subresource=status", "--request-timeout=3s", "--type=merge", "--patch=status: "+live.ReadyAt(1, 1)).Err()
	})
	bed.Expect(t, wait.Result(), 0, "ready")
}
