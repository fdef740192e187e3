package wait

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

// Commits, in the order in which they are pushed.
const (
	first  = "1111111aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	second = "2222222bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"
	third  = "3333333ccccccccccccccccccccccccccccccccc"
)

// rejection is longer than what is kept of other conditions.
var rejection = "Deployment/shop/worker dry-run failed (Invalid): " + strings.Repeat("and so on, ", 60) + "\nspec.replicas: Invalid value: -1\n"

// kustomization has no source unless its spec names one, so that a test of its status need not keep a source in step.
func kustomization(namespace, name, spec string) *unstructured.Unstructured {
	return fixture.Parse(fmt.Sprintf(`{apiVersion: %s, kind: Kustomization, metadata: {namespace: %s, name: %s},
		spec: {%s}}`, kustomizations.GVK().GroupVersion(), namespace, name, spec))
}

// fluxStatus writes a Kustomization's status as kustomize-controller does.
type fluxStatus struct {
	attempted, applied string // commits
	failure            string
	busy               bool
	earlier            map[string]string // how the runs on other commits ended
	lists              []*unstructured.Unstructured
}

func (f fluxStatus) String() string {
	condition := func(conditionType, status, reason, message string) string {
		return fmt.Sprintf(`{type: %s, status: %q, reason: %s, message: %q, observedGeneration: GENERATION}`, conditionType, status, reason, message)
	}
	run := func(commit, result string) string {
		return fmt.Sprintf(`{lastReconciledStatus: %s, lastReconciled: %q, metadata: {revision: "main@sha1:%s"}}`,
			result, time.Now().UTC().Format(time.RFC3339), commit)
	}
	progress := "Detecting drift for revision main@sha1:" + f.attempted + " with a timeout of 30s"
	conditions := condition("Ready", "True", "ReconciliationSucceeded", "Applied revision: main@sha1:"+f.applied)
	history := []string{run(f.applied, "ReconciliationSucceeded")}
	switch {
	case f.busy:
		conditions = condition("Reconciling", "True", "Progressing", progress) + ", " + condition("Ready", "Unknown", "Progressing", "Reconciliation in progress")
	case f.failure != "":
		conditions = condition("Reconciling", "True", "ProgressingWithRetry", progress) + ", " + condition("Ready", "False", "ReconciliationFailed", f.failure)
		history = []string{run(f.attempted, "ReconciliationFailed"), history[0]}
	}
	for commit, result := range f.earlier {
		history = append(history, run(commit, result))
	}
	return current(fmt.Sprintf(`lastAttemptedRevision: "main@sha1:%s", lastAppliedRevision: "main@sha1:%s", conditions: [%s], history: [%s], %s`,
		f.attempted, f.applied, conditions, strings.Join(history, ", "), inventory(f.lists...)))
}

func inventory(objects ...*unstructured.Unstructured) string {
	var entries []string
	for _, o := range objects {
		gvk := o.GroupVersionKind()
		entries = append(entries, fmt.Sprintf("{id: %s_%s_%s_%s, v: %s}", o.GetNamespace(), o.GetName(), gvk.Group, gvk.Kind, gvk.Version))
	}
	return "inventory: {entries: [" + strings.Join(entries, ", ") + "]}"
}

func appliedAt(commit string, lists ...*unstructured.Unstructured) fluxStatus {
	return fluxStatus{attempted: commit, applied: commit, lists: lists}
}

// put applies an object, and writes its status unless that is empty.
func put(t testing.TB, object *unstructured.Unstructured, status string) *unstructured.Unstructured {
	t.Helper()
	live := object.DeepCopy()
	bed.Must(t, apply(t.Context(), live))
	if status != "" {
		bed.Must(t, replaceStatus(t.Context(), live, status))
	}
	return object
}

func gateOn(name, commit string) string { return "wait " + name + " --for=ready --revision " + commit }

func TestARevisionIsFollowedThroughNestedKustomizations(t *testing.T) {
	t.Parallel()
	ops, shop := cluster.NewNamespace(t), cluster.NewNamespace(t)
	web := put(t, deployment(shop, "web", "sound"), "")
	secret := fixture.Parse("{apiVersion: v1, kind: Secret, metadata: {name: unread, namespace: " + shop + "}}")
	apps := put(t, kustomization(ops, "apps", ""), appliedAt(first, web, secret).String())
	paused := put(t, kustomization(ops, "paused", "suspend: true"), appliedAt(first).String())
	push(t, ops, third)
	vendor := put(t, kustomization(ops, "vendor", fromGit), appliedAt(third).String())
	root := kustomization(ops, "root", "")
	put(t, root, appliedAt(first, root, apps, paused, vendor).String())

	gate := start(t, ops, "", gateOn("kustomization/root", second[:7])+" "+longEnough)
	gate.Says("revision 2222222 has not arrived: it is at main@sha1:" + first)
	put(t, root, appliedAt(second, root, apps, paused, vendor).String())
	gate.Says("kustomization.kustomize.toolkit.fluxcd.io/apps")
	put(t, deployment(shop, "web", fixture.BrokenImage), "")
	put(t, apps, appliedAt(second, web, secret).String())
	gate.Says("deployment.apps/web")

	holds(t, ops, "", gateOn("kustomization/root", second), crashLoop)
	for _, line := range []string{gateOn("kustomization/root", second) + " --timeout=0", "status kustomization/root"} {
		r := genstamp(ops, "", line+" -o json")
		bed.Expect(t, r, 1)
		var report struct{ Cause string }
		if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil || !strings.Contains(report.Cause, crashLoop) {
			t.Errorf("%s has no cause (%v):\n%s", line, err, r.Stdout)
		}
	}
	bed.Expect(t, genstamp(ops, "", gateOn("kustomization/root", second)+" --shallow --timeout=0"), 0)

	put(t, deployment(shop, "web", "mended"), "")
	bed.Expect(t, gate.Result(), 0)
}

func TestARejectedRevision(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	rejected := fluxStatus{attempted: second, applied: first, failure: rejection}
	shop := put(t, kustomization(ops, "shop", ""), rejected.String())
	holds(t, ops, "", gateOn("kustomization/shop", second), "dry-run failed (Invalid)", "  spec.replicas: Invalid value: -1\n")
	holds(t, ops, "", gateOn("kustomization/shop", third), "has not arrived", second)
	bed.Expect(t, genstamp(ops, "", gateOn("kustomization/shop", second)+" --fail-fast "+longEnough), 1, "dry-run failed")

	// A build that fails leaves nothing in the history, so only the gate remembers it.
	gate := start(t, ops, "", gateOn("kustomization/shop", second)+" "+longEnough)
	gate.Says("dry-run failed")
	put(t, shop, appliedAt(third).String())
	bed.Expect(t, gate.Result(), 1, "overtaken by main@sha1:"+third, "spec.replicas: Invalid value")
}

func TestARevisionThatWasOvertakenBeforeTheWait(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	status := appliedAt(third, put(t, deployment(ops, "web", "sound"), ""))
	status.earlier = map[string]string{first: "ReconciliationSucceeded", second: "HealthCheckFailed"}
	push(t, ops, third)
	put(t, kustomization(ops, "shop", fromGit), status.String())
	bed.Expect(t, genstamp(ops, "", gateOn("kustomization/shop", first)+" --timeout=0"), 2, "shipped again")

	// The source's interval passes, and brings neither.
	applied := start(t, ops, "", gateOn("kustomization/shop", first)+" "+longEnough)
	failed := start(t, ops, "", gateOn("kustomization/shop", second)+" "+longEnough)
	bed.Expect(t, applied.Result(), 0, "unverified", "overtaken")
	bed.Expect(t, failed.Result(), 1, "HealthCheckFailed")
}

func TestAPeriodicReconcileChangesNothing(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	put(t, kustomization(ops, "shop", ""), fluxStatus{attempted: first, applied: first, busy: true}.String())
	for _, line := range []string{gateOn("kustomization/shop", first) + " --strict --timeout=0", "wait kustomization/shop --for=ready --timeout=0", "status kustomization/shop"} {
		bed.Expect(t, genstamp(ops, "", line), 0)
	}
}

func TestAppliersThatAreJudgedAlone(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	put(t, kustomization(ops, "far", "kubeConfig: {secretRef: {name: far}}"), appliedAt(first, deployment(ops, "absent", "sound")).String())
	bed.Expect(t, genstamp(ops, "", gateOn("kustomization/far", first)+" --timeout=0"), 0, "another cluster")
	bed.Expect(t, genstamp(ops, "", "status kustomization/far"), 0, "another cluster")

	chart := fixture.Parse("{apiVersion: helm.toolkit.fluxcd.io/v1, kind: HelmRelease, metadata: {name: shop, namespace: " + ops + "}, spec: {}}")
	deployed := `lastAttemptedRevision: 1.4.0, history: [{version: 1, status: deployed, chartVersion: 1.4.0}], conditions: [` + isReady + `]`
	put(t, chart, current(deployed))
	bed.Expect(t, genstamp(ops, "", gateOn("helmrelease/shop", "1.4.0")+" --timeout=0"), 0, "lists no objects")

	put(t, chart, current(deployed+", "+inventory(deployment(ops, "absent", "sound"))))
	put(t, kustomization(ops, "near", ""), appliedAt(first, chart).String())
	holds(t, ops, "", gateOn("kustomization/near", first), "deployment.apps/absent", "not found")
}

func TestAnApplicationWithSeveralSources(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	put(t, deployment(ops, "web", "sound"), "")
	put(t, deployment(ops, "leftover", fixture.BrokenImage), "")
	put(t, fixture.Annotated(deployment(ops, "ignored", fixture.BrokenImage), "argocd.argoproj.io/ignore-healthcheck", "true"), "")
	const sources = `sources: [{repoURL: charts.example, chart: shop, targetRevision: 1.4.0}, {repoURL: "https://git.example/shop"}]`
	application := fixture.Parse(`{apiVersion: argoproj.io/v1, kind: Application, metadata: {name: shop, namespace: ` + ops + `},
		spec: {destination: {server: "https://kubernetes.default.svc"}, ` + sources + `}}`)
	status := func(sync, phase string) string {
		return strings.ReplaceAll(`{health: {status: Healthy}, sync: {status: `+sync+`, revisions: [1.4.0, `+second+`], comparedTo: {`+sources+`}},
			operationState: {phase: `+phase+`, message: one or more objects failed to apply, syncResult: {revisions: [1.4.0, `+first+`]}},
			resources: [{DEPLOYMENT, name: web}, {DEPLOYMENT, name: ignored}, {DEPLOYMENT, name: leftover, requiresPruning: true},
				{group: batch, version: v1, kind: Job, name: gone, hook: true}]}`, "DEPLOYMENT", "group: apps, version: v1, kind: Deployment, namespace: "+ops)
	}
	put(t, application, status("Synced", "Failed"))
	both := gateOn("application/shop", second) + " --revision 1.4.0"
	bed.Expect(t, genstamp(ops, "", both+" --strict "+longEnough), 0)
	bed.Expect(t, genstamp(ops, "", "wait application/shop --for=ready --strict "+longEnough), 0)
	bed.Expect(t, genstamp(ops, "", gateOn("application/shop", first)+" --timeout=0"), 2, "shipped again")
	holds(t, ops, "", gateOn("application/shop", second)+" --revision 1.5.0", "revision 1.5.0 has not arrived")
	put(t, deployment(ops, "web", fixture.BrokenImage), "")
	holds(t, ops, "", both, crashLoop)
}

func TestANestedApplicationIsHeldOnlyToItsOwnBranch(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	synced := func(name, branch, revision, asked, lists string) {
		source := `source: {repoURL: "https://git.example/shop", targetRevision: ` + branch + `}`
		put(t, fixture.Parse(`{apiVersion: argoproj.io/v1, kind: Application, metadata: {name: `+name+`, namespace: `+ops+`}, spec: {`+source+`}}`),
			`{health: {status: Healthy}, reconciledAt: "2026-01-01T`+asked+`:00Z",
			sync: {status: Synced, revision: `+revision+`, comparedTo: {`+source+`}}, resources: [`+lists+`]}`)
	}
	synced("parent", "main", second, "12:00", `{group: argoproj.io, version: v1, kind: Application, name: child, namespace: `+ops+`}`)
	gate := gateOn("application/parent", second)

	synced("child", "main", first, "12:01", "")
	holds(t, ops, "", gate, "/child", "has not arrived")
	synced("child", "HEAD", first, "11:59", "")
	bed.Expect(t, genstamp(ops, "", gate+" --timeout=0"), 2, "/child", "has not looked")
	bed.Expect(t, genstamp(ops, "", gate+" --shallow "+longEnough), 0)

	synced("child", "HEAD", second, "11:59", "")
	passesStrictly(t, ops, gate)
	synced("child", "HEAD", first, "12:01", "") // It stands for another branch.
	passesStrictly(t, ops, gate)
	synced("child", "staging", first, "11:59", "")
	passesStrictly(t, ops, gate)

	shown := genstamp(ops, "", "status application/parent")
	bed.Expect(t, shown, 0, "/child")
	if strings.Contains(shown.Stdout, "names no generation") {
		t.Errorf("status doubts a status that repeats its spec:\n%s", shown.Stdout)
	}
}

func TestAnApplierThatAnotherObjectControls(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	generator := fixture.Parse("{apiVersion: shop.example/v1, kind: Scraper, metadata: {name: generator, namespace: " + ops + "}}")
	bed.Must(t, apply(t.Context(), generator))
	bed.Must(t, replaceStatus(t.Context(), generator, "{}"))
	generated := kustomization(ops, "generated", "")
	generated.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(generator, generator.GroupVersionKind())})
	put(t, generated, appliedAt(first).String())
	put(t, kustomization(ops, "root", ""), appliedAt(second, generator).String())
	holds(t, ops, "", gateOn("kustomization/root", second), "/generated", "has not arrived")

	put(t, generated, fluxStatus{attempted: second, applied: first, failure: rejection}.String())
	holds(t, ops, "", "wait kustomization/root --for=ready", "dry-run failed")
	bed.Expect(t, genstamp(ops, "", "status kustomization/root"), 1, "dry-run failed")

	// Flux knows nothing of Argo CD's annotation.
	web := put(t, fixture.Annotated(deployment(ops, "web", fixture.BrokenImage), "argocd.argoproj.io/ignore-healthcheck", "true"), "")
	put(t, generated, appliedAt(second, web).String())
	holds(t, ops, "", gateOn("kustomization/root", second), crashLoop)
	put(t, deployment(ops, "web", "mended"), "")
	bed.Expect(t, genstamp(ops, "", gateOn("kustomization/root", second)+" "+longEnough), 0)
}

func TestAnAutoscalerIsReadAtTheVersionThatHasConditions(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	scaler := put(t, fixture.Parse(`{apiVersion: autoscaling/v1, kind: HorizontalPodAutoscaler, metadata: {name: web, namespace: `+ops+`},
		spec: {maxReplicas: 2, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: absent}}}`), "")
	holds(t, ops, fixture.YAML(scaler), gateOnManifest, "FailedGetScale")
}

func TestAnIDThatFluxDoesNotBring(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	put(t, kustomization(ops, "shop", ""), fluxStatus{attempted: second, applied: first, failure: rejection}.String())
	web := deployment(ops, "web", "sound")
	web.SetLabels(map[string]string{"kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": ops})
	put(t, fixture.Annotated(web, fixture.DeploymentIDKey, "old"), "")
	pushed := fixture.Annotated(web, fixture.DeploymentIDKey, "new")
	holds(t, ops, fixture.YAML(pushed), gateOnManifest, "has not arrived", "  spec.replicas: Invalid value: -1\n")

	createdOnce := fixture.Annotated(pushed, "kustomize.toolkit.fluxcd.io/ssa", "IfNotPresent")
	bed.Expect(t, genstamp(ops, fixture.YAML(createdOnce), gateOnManifest+" "+longEnough), 0)
}

func TestARevisionThatCannotBeWaitedFor(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	put(t, deployment(ops, "web", "sound"), "")
	put(t, kustomization(ops, "paused", "suspend: true"), appliedAt(first).String())
	bed.Expect(t, genstamp(ops, "", gateOn("kustomization/paused", second)+" "+longEnough), 1, "suspended")
	bed.Expect(t, genstamp(ops, "", gateOn("deployment/web", first)), 2, "--revision needs")
	bed.Expect(t, genstamp(ops, "", gateOn("kustomization/paused", "11111")), 2, "at least 7 digits")
	bed.Expect(t, genstamp(ops, "", "wait kustomization/paused --for=ready --revision="), 2, "empty")
	bed.Expect(t, genstamp(ops, "", "wait kustomization/paused --for=current --revision "+first), 2, "--for=ready")
}
