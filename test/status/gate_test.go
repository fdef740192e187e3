package status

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

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
)

const (
	gateGroup = "gate.bare.example"
	// With this flag, an answer other than "timed out" shows that the wait did not run its course.
	longEnough = "--timeout=3m"
)

var pods = kind{name: "Pod"}

// runPods stands in for a kubelet in the namespaces that it is given. A Pod becomes ready unless its image is named broken.
func runPods(t *testing.T, inNamespace func(string) bool) {
	t.Helper()
	pods.control(t, func(_ context.Context, u *unstructured.Unstructured) string {
		if !inNamespace(u.GetNamespace()) || strings.Contains(fmt.Sprint(u.Object["spec"]), "image:broken") {
			return ""
		}
		return `{phase: Running, conditions: [{type: Ready, status: "True", lastTransitionTime: "2020-01-01T00:00:00Z"}]}`
	}, onNewGeneration)
}

func endsEarly(t *testing.T, r bed.Result, texts ...string) {
	t.Helper()
	expect(t, r, 1, texts...)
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
	namespace := newNamespace(t)
	releases := kind{name: "Release", group: gateGroup, status: goodStatus}.install(t)
	edited := func(k kind, name string) object {
		return k.object(t, namespace, name).deploy("{v: 1}").deploy("{v: 2}")
	}
	const once = "--timeout=0"

	portal := kind{name: "Portal", group: gateGroup, status: gatewayStatus}.install(t).object(t, namespace, "defaults").deploy("{}")
	expect(t, portal.genstamp("wait", "--for=condition=Programmed", once), 1, "never-observed")

	logged := edited(releases, "logged").report(`{observedGeneration: 2, conditions: [{type: Deployed, status: "False"}, {type: Deployed, status: "True"}]}`)
	expect(t, logged.genstamp("wait", "--for=condition=Deployed", once), 0)

	failing := edited(releases, "failing").report(`{observedGeneration: -1, conditions: [{type: Ready, status: "False", reason: SourceMissing, observedGeneration: 2}]}`)
	expect(t, failing.genstamp("wait", "--for=condition=Ready", once), 1, "SourceMissing")
	expect(t, failing.genstamp("wait", "--for=create", once), 0)

	moved := edited(kind{name: "Route", group: gateGroup, status: routeStatus}.install(t), "moved").report(`{parents: [
		{conditions: [{type: Accepted, status: "False", observedGeneration: 1}]}, {conditions: [{type: Accepted, status: "True", observedGeneration: 2}]}]}`)
	expect(t, moved.genstamp("wait", "--for=condition=Accepted", "--for=ready", "--strict", once), 0)
	expect(t, moved.genstamp("wait", "--for=condition=Accepted", once), 0)

	stalled := edited(releases, "stalled").report(`{observedGeneration: 2, conditions: [{type: Stalled, status: "True", reason: GaveUp, observedGeneration: 2}]}`)
	endsEarly(t, stalled.genstamp("wait", "--for=ready", longEnough), "GaveUp")
	expect(t, stalled.genstamp("wait", once), 0)

	suspended := edited(releases, "suspended").report(readyAt(2, 2)).deploy("{suspend: true}")
	endsEarly(t, suspended.genstamp("wait", "--for=ready", longEnough), "suspended")
	expect(t, suspended.report(readyAt(3, 3)).genstamp("wait", "--for=ready", once), 0)
	paused := edited(releases, "paused").report(readyAt(1, 1)).patch(`metadata: {annotations: {strimzi.io/pause-reconciliation: "true"}}`)
	endsEarly(t, paused.genstamp("wait", "--for=ready", longEnough), "strimzi.io/pause-reconciliation")

	static := edited(releases, "static").patch("metadata: {annotations: {genstamp.io/ignore-status: never reconciled}}")
	expect(t, static.genstamp("wait", once), 0, "skipping", "never reconciled")
	expect(t, static.genstamp("wait", "--for=condition=Ready", once), 2, "plain data")
	records := kind{name: "Record", group: gateGroup, status: goodStatus}
	bed.Must(t, apply(cluster.Client, strings.Replace(records.crd(), "subresources: {status: {}}", "", 1)))
	records.awaitServed(t)
	record := records.object(t, namespace, "of-another")
	bed.Must(t, apply(cluster.Client, strings.Replace(record.manifest("{observedGeneration: 7}"), "spec:", "status:", 1)))
	expect(t, record.genstamp("wait", "--for=ready", once), 0, "skipping")

	later := releases.object(t, namespace, "later")
	expect(t, later.genstamp("wait", "--for=ready"), 2, "not found")
	expect(t, later.genstamp("wait", "--for=create", once), 1, "not found yet")
	byLabel := start(t, "wait", releases.resource(), "-n", namespace, "-l", "is=later", "--for=create", longEnough)
	byName := start(t, later.args("wait", "--for=create", longEnough)...)
	byName.says("not found yet")
	later.deploy("{}").patch("metadata: {labels: {is: later}}")
	expect(t, byName.result(), 0, "it exists")
	expect(t, byLabel.result(), 0, "later -n "+namespace+": it exists")
}

func TestWaitOnWorkloads(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	runPods(t, func(name string) bool { return name == namespace })
	three := strings.Replace(workloadSpec, "replicas: 0", "replicas: 3", 1)
	web := deployments.object(t, namespace, "web").deploy(three)
	expect(t, web.genstamp("wait", "--for=ready", longEnough), 0, "ready")

	// Its new pods are refused, while the old ones keep it Available.
	web.patch("spec: {template: {spec: {priorityClassName: absent}}}")
	wait := start(t, web.args("wait", "--for=ready", longEnough)...)
	wait.says("FailedCreate")
	bed.Must(t, wait.signal(os.Interrupt))
	expect(t, wait.result(), 2, "not done:\n  deployment.apps/web", "interrupted")
	expect(t, web.genstamp("wait", "--for=condition=Available", longEnough), 0)
	expect(t, web.genstamp("wait", "--for=ready", "--timeout=0"), 1, "no PriorityClass with name absent")

	expect(t, web.patch("spec: {paused: true}").genstamp("wait", longEnough), 0, "current")

	bed.Must(t, apply(cluster.Client, "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data, namespace: "+namespace+
		"}\nspec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"))
	wait = start(t, "wait", "pvc/data", "-n", namespace, "--for=ready", "--strict", longEnough)
	wait.says("not Bound")
	kind{name: "PersistentVolumeClaim"}.object(t, namespace, "data").report("{phase: Bound}")
	expect(t, wait.result(), 0)
}

func withID(manifest, id string) string {
	return strings.Replace(manifest, "metadata:\n", "metadata:\n  annotations: {genstamp.io/deployment-id: "+id+"}\n", 1)
}

// The pipeline pushes a commit and waits at once, with few rights. Flux applies it later.
func TestWaitForAReleaseThatIsOnItsWay(t *testing.T) {
	t.Parallel()
	const group = "arriving.bare.example"
	here, there := newNamespace(t), newNamespace(t)
	apps := kind{name: "App", group: group, status: goodStatus}.install(t)
	queues := kind{name: "Queue", group: group, status: goodStatus} // The release brings its CRD.
	const gaveUp = `{observedGeneration: 1, conditions: [{type: Stalled, status: "True", reason: GaveUp}]}`
	broken, keyless := apps.object(t, here, "broken").deploy("{v: 1}").report(gaveUp), apps.object(t, there, "keyless").deploy("{v: 1}").report(gaveUp)
	queue := queues.object(t, there, "new")

	manifest := writeFile(t, "release.yaml", strings.Join([]string{
		strings.Replace(withID(broken.manifest("{v: 2}"), "r2"), fmt.Sprintf("  namespace: %q\n", here), "", 1),
		keyless.manifest("{v: 2}"), withID(queue.manifest("{}"), "r2"), queues.crd(),
		`apiVersion: v1
kind: List
items:
  - {apiVersion: v1, kind: Secret, metadata: {name: key, annotations: {genstamp.io/deployment-id: r2}}}
  - {apiVersion: v1, kind: Service, metadata: {name: web}}
  - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: web}}
  - {apiVersion: v1, kind: Pod, metadata: {name: smoke, annotations: {helm.sh/hook: test}}}
`,
	}, "---\n"))
	as := grant(t, `[{apiGroups: [`+group+`], resources: ["*"], verbs: [get, list, watch]}]`)
	bed.Eventually(t, func() error { return cluster.Kubectl("", broken.args("get", as)...).Err() })

	args := []string{"wait", "-f", manifest, "-n", here, "--for=ready", as}
	wait := start(t, append(args, longEnough)...)
	wait.says("deployment-id r2 has not arrived")
	wait.says("the cluster does not serve its kind yet")
	queues.install(t)
	bed.Must(t, apply(cluster.Client, withID(broken.manifest("{v: 2}"), "r2")))
	keyless.deploy("{v: 2}")
	bed.Must(t, apply(cluster.Client, withID(queue.manifest("{}"), "r2")))
	cured := strings.Replace(readyAt(2, 2), "Done", "Cured", 1)
	broken.report(cured)
	keyless.report(cured)
	queue.report(readyAt(1, 1))
	expect(t, wait.result(), 0, "skipping secret/key -n "+here, "keyless -n "+there+": ready", "you may not read CRDs")

	var report struct {
		Objects []struct{ Name, State, Readiness, Outcome string }
	}
	result := cluster.Genstamp(append(args, "-o", "json", "--strict")...)
	expect(t, result, 2, "--strict")
	bed.Must(t, json.Unmarshal([]byte(result.Stdout), &report))
	bed.Must(t, same("the report", fmt.Sprint(report.Objects), "[{broken current ready done} {keyless current ready done} {new current ready done} "+
		"{"+queues.resource()+"  unknown unverified} {key unsupported ready skipped} {web unsupported ready skipped} {web unsupported ready skipped} {smoke  unknown skipped}]"))
	expect(t, cluster.Genstamp("wait", "-f", manifest, "-n", here, as), 0, "current")
}

func TestWaitForAnIDThatOnlyPlainDataHas(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	app := kind{name: "Site", group: gateGroup, status: goodStatus}.install(t).object(t, namespace, "old").deploy("{}").report(readyAt(1, 1))
	settings := "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  namespace: " + namespace + "\n"
	args := []string{"wait", "-f", writeFile(t, "release.yaml", withID(settings, "r2")+"---\n"+app.manifest("{}"))}

	as := grant(t, `[{apiGroups: [`+gateGroup+`], resources: ["*"], verbs: [get, list, watch]}]`)
	bed.Eventually(t, func() error { return cluster.Kubectl("", app.args("get", as)...).Err() })
	expect(t, cluster.Genstamp(append(args, as, longEnough)...), 2, "no object with a deployment-id may be read", "forbidden")

	wait := start(t, append(args, "--for=ready", "--settle=0s", longEnough)...)
	wait.says("not found yet")
	bed.Must(t, apply(cluster.Client, withID(settings, "r1")))
	wait.says("deployment-id r2 has not arrived: it has r1")
	expect(t, cluster.Genstamp(append(args, "--timeout=0")...), 1, "deployment-id r2 has not arrived")
	bed.Must(t, apply(cluster.Client, withID(settings, "r2")))
	expect(t, wait.result(), 0, "skipping configmap/settings", "old -n "+namespace+": ready")
}

func TestASecretIsReadOnlyIfNothingElseHasAnID(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	plain := func(kind string) string {
		return withID("apiVersion: v1\nkind: "+kind+"\nmetadata:\n  name: a\n  namespace: "+namespace+"\n", "r2")
	}
	bed.Must(t, apply(cluster.Client, plain("ConfigMap")))
	look := func(manifest string) bed.Result {
		return cluster.Genstamp("wait", "-f", writeFile(t, "release.yaml", manifest), "--for=ready", "--timeout=0")
	}
	expect(t, look(plain("Secret")+"---\n"+plain("ConfigMap")), 0, "skipping secret/a")
	expect(t, look(plain("Secret")), 1, "not found yet")
}

func TestWaitOnAKindWithNoGeneration(t *testing.T) {
	t.Parallel()
	cache := kind{name: "Cache", group: gateGroup, status: missingStatus}.install(t).object(t, newNamespace(t), "a").
		deploy("{v: 1}").report(`{conditions: [{type: Ready, status: "True", reason: Old}]}`).deploy("{v: 2}")
	expect(t, cache.genstamp("wait", longEnough), 2, "unsupported")
	expect(t, cache.genstamp("wait", "--for=ready", "--strict", "--settle=3m", longEnough), 2, "unsupported")
	expect(t, cache.genstamp("wait", "--for=ready", "--settle=1s", longEnough), 0, "unverified", "Old")

	wait := start(t, cache.args("wait", "--for=ready", "--settle=1h", longEnough)...)
	wait.says("believed after its next write")
	cache.patch("metadata: {labels: {not: status}}").report(`{conditions: [{type: Ready, status: "True", reason: New}]}`)
	expect(t, wait.result(), 0, "unverified: its status names no generation: Ready is True (New)")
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
		expect(t, genstampFrom(stdin, "wait", "-f", "-", "--for=ready"), 2, message)
	}
	for args, message := range map[string]string{
		"wait deploy/a --strict":                 "need --for=ready",
		"wait deploy/a --for=ready --settle=-1s": "must not be negative",
		"wait deploy/a -o yaml":                  "expected text or json",
		"redeploy deploy/a --wait --for=create":  "only objects that exist",
		"wait configmap/absent --for=ready":      "not found",
		"wait service/kubernetes --timeout=1m":   "unsupported",
	} {
		expect(t, cluster.Genstamp(strings.Fields(args)...), 2, message)
	}
}

// It is not parallel, as an audit of every kind would trip over this one.
func TestWaitWhileAnOperatorIsUpgraded(t *testing.T) {
	topics := kind{name: "Topic", group: "upgraded.bare.example", status: goodStatus}.install(t)
	topic := topics.object(t, newNamespace(t), "a").deploy("{}")
	manifest := writeFile(t, "topic.yaml", topic.manifest("{}"))
	_, v1, _ := strings.Cut(topics.crd(), "  versions:\n")
	v2 := strings.Replace(v1, "name: v1", "name: v2", 1)
	onlyV2 := strings.NewReplacer("storage: true", "storage: false", "served: true", "served: false").Replace(topics.crd()) + v2
	t.Cleanup(func() {
		bed.Must(t, cluster.Kubectl("", "patch", "crd", topics.resource(), "--type=merge", "-p", `{"spec":{"conversion":{"strategy":"None","webhook":null}}}`).Err())
		bed.Must(t, cluster.Kubectl("", "delete", "crd", topics.resource()).Err())
	})

	wait := start(t, "wait", "-f", manifest, "--for=ready", longEnough)
	wait.says("never-observed")
	bed.Must(t, apply(cluster.Client, onlyV2))

	// The object is still stored as v1, so reading it now takes a conversion.
	hung, unhang := context.WithCancel(t.Context())
	server := httptest.NewTLSServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-hung.Done()
	}))
	defer server.Close()
	defer unhang()
	authority := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	bed.Must(t, apply(cluster.Client, onlyV2+
		"  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: '"+server.URL+"', caBundle: "+authority+"}}}"))
	// The API server gives up on the webhook after 30 seconds, and would then answer with another message.
	bed.Eventually(t, func() error {
		r := cluster.Genstamp("wait", "-f", manifest, "--timeout=1s")
		if r.ExitCode != 1 || !strings.Contains(r.Stderr, "timed out after 1s:\n  topic.upgraded.bare.example/a -n "+topic.key.Namespace+": the API server has not answered") {
			return fmt.Errorf("exit %d: %s", r.ExitCode, r.Stderr)
		}
		return nil
	})

	unhang()
	bed.Must(t, apply(cluster.Client, onlyV2+"  conversion: {strategy: None}"))
	bed.Eventually(t, func() error {
		return cluster.Kubectl("", "patch", "topics.v2.upgraded.bare.example", "a", "--namespace", topic.key.Namespace,
			"--subresource=status", "--request-timeout=3s", "--type=merge", "--patch=status: "+readyAt(1, 1)).Err()
	})
	expect(t, wait.result(), 0, "ready")
}
