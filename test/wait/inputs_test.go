package wait

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
	"genstamp.io/genstamp/test/fixture/live"
)

// gitOpsKinds are by their names, which do not follow from their plurals.
var gitOpsKinds = map[string]fixture.Kind{
	"HelmRelease":       "helmreleases.helm.toolkit.fluxcd.io",
	"GitRepository":     "gitrepositories.source.toolkit.fluxcd.io",
	"OCIRepository":     "ocirepositories.source.toolkit.fluxcd.io",
	"HelmChart":         "helmcharts.source.toolkit.fluxcd.io",
	"ExternalArtifact":  "externalartifacts.source.toolkit.fluxcd.io",
	"ArtifactGenerator": "artifactgenerators.source.extensions.fluxcd.io",
	"Canary":            "canaries.flagger.app",
	"Rollout":           "rollouts.argoproj.io",
	"Revision":          "revisions.serving.knative.dev",
}

func installGitOpsKinds() (err error) {
	for name, kind := range gitOpsKinds {
		version := fixture.WithConditions
		if name == "Canary" || name == "Rollout" { // Neither has an integer observedGeneration.
			version = fixture.OpaqueStatus
		}
		crd := kind.CRD(version)
		err = errors.Join(err, unstructured.SetNestedField(crd.Object, name, "spec", "names", "kind"),
			cluster.Client.Create(context.Background(), crd))
	}
	return err
}

func gitOps(kind, namespace, name, spec string) *unstructured.Unstructured {
	return fixture.Parse(fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s}, spec: {%s}}",
		gitOpsKinds[kind].GVK().GroupVersion(), kind, namespace, name, spec))
}

const fromGit = "sourceRef: {kind: GitRepository, name: shop}"

func offering(revision string, more ...string) string {
	return current(fmt.Sprintf("artifact: {revision: %q}, conditions: [%s], %s", revision, isReady, strings.Join(more, ", ")))
}

func push(t testing.TB, namespace, commit string) {
	t.Helper()
	put(t, gitOps("GitRepository", namespace, "shop", "interval: 1s"), offering("main@sha1:"+commit))
}

func released(version string, more ...string) string {
	return current(fmt.Sprintf("lastAttemptedRevision: %s, conditions: [%s], %s, %s", version, isReady, inventory(), strings.Join(more, ", ")))
}

func passesStrictly(t *testing.T, namespace, line string) {
	t.Helper()
	bed.Expect(t, genstamp(namespace, "", line+" --strict "+longEnough), 0)
}

func TestACommitThatBumpsATag(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	chart := put(t, gitOps("OCIRepository", ops, "chart", "ref: {tag: v1.15.0}"), offering("v1.15.0@sha256:aaa"))
	release := put(t, gitOps("HelmRelease", ops, "shop", "chartRef: {kind: OCIRepository, name: chart}"), current(
		`lastAttemptedRevision: 1.15.0+aaa, lastAttemptedRevisionDigest: "sha256:aaa",
		conditions: [{type: Stalled, status: "True", reason: RetriesExceeded}, {type: Ready, status: "False", reason: UpgradeFailed}]`))
	push(t, ops, second)
	put(t, kustomization(ops, "root", fromGit), appliedAt(second, release).String())
	chart = put(t, gitOps("OCIRepository", ops, chart.GetName(), "ref: {tag: v1.16.0}"), "")

	gate := start(t, ops, "", gateOn("kustomization/root", second)+" --fail-fast --strict "+longEnough)
	gate.Says("has not produced its artifact")
	put(t, chart, `{observedGeneration: 1, artifact: {revision: "v1.15.0@sha256:aaa"},
		conditions: [{type: Ready, status: "False", reason: OCIArtifactPullFailed, message: manifest unknown}]}`)
	gate.Says("OCIArtifactPullFailed: manifest unknown")
	put(t, chart, offering("v1.16.0@sha256:bbb"))
	gate.Says("has not taken up v1.16.0@sha256:bbb")
	put(t, release, released("1.16.0+bbb", `lastAttemptedRevisionDigest: "sha256:bbb"`))
	bed.Expect(t, gate.Result(), 0)
	passesStrictly(t, ops, gateOn("helmrelease/shop", "v1.16.0"))
}

func TestAChildOfAnArtifactGenerator(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	generator := gitOps("ArtifactGenerator", ops, "split", "sources: [{alias: repo, kind: GitRepository, name: shop}]")
	artifact := gitOps("ExternalArtifact", ops, "apps", "sourceRef: {kind: ArtifactGenerator, name: split}")
	generate := func(commit, content string) {
		put(t, artifact, offering("latest@sha256:"+content))
		digest := sha256.Sum256([]byte("repo=[digest=,revision=main@sha1:" + commit + ",url=]"))
		put(t, generator, current(fmt.Sprintf(`observedSourcesDigest: "sha256:%x", conditions: [%s]`, digest, isReady)))
	}
	apps := kustomization(ops, "apps", "sourceRef: {kind: ExternalArtifact, name: apps}")
	applies := func(content string) {
		put(t, apps, strings.ReplaceAll(appliedAt(content).String(), "main@sha1:", "latest@sha256:"))
	}
	generate(first, "aaa")
	applies("aaa")
	push(t, ops, second)
	put(t, kustomization(ops, "root", fromGit), appliedAt(second, generator, apps).String())

	holds(t, ops, "", gateOn("kustomization/root", second), "has not taken up main@sha1:"+second)
	generate(second, "bbb")
	holds(t, ops, "", gateOn("kustomization/root", second), "has not taken up latest@sha256:bbb")
	applies("bbb")
	passesStrictly(t, ops, gateOn("kustomization/root", second))

	push(t, ops, third)
	generate(third, "bbb")
	passesStrictly(t, ops, gateOn("kustomization/apps", third))
}

func TestAChartInTheSameRepository(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	chart, release := gitOps("HelmChart", ops, "shop", fromGit), gitOps("HelmRelease", ops, "shop", "")
	itsChart := "helmChart: " + ops + "/shop"
	put(t, chart, offering("1.0.0", `observedSourceArtifactRevision: "main@sha1:`+first+`"`))
	put(t, release, released("1.0.0", itsChart))
	push(t, ops, second)
	put(t, kustomization(ops, "root", fromGit), appliedAt(second, release).String())

	holds(t, ops, "", gateOn("kustomization/root", second), "helmchart.source.toolkit.fluxcd.io/shop", "has not taken up")
	put(t, chart, offering("1.1.0", `observedSourceArtifactRevision: "main@sha1:`+second+`"`))
	holds(t, ops, "", gateOn("kustomization/root", second), "has not taken up 1.1.0")
	put(t, release, released("1.1.0", itsChart))
	passesStrictly(t, ops, gateOn("kustomization/root", second))
}

// nextSecond lets a write be told from the one before, as managedFields has whole seconds.
func nextSecond() { time.Sleep(time.Second) }

func TestChangedValues(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	values := func(image string) {
		put(t, fixture.Parse("{apiVersion: v1, kind: ConfigMap, metadata: {name: values, namespace: "+ops+"}, data: {image: "+image+"}}"), "")
	}
	values("old")
	release := put(t, gitOps("HelmRelease", ops, "shop", "interval: 1h, valuesFrom: [{kind: ConfigMap, name: values}]"), released("1.0.0"))
	passesStrictly(t, ops, "wait helmrelease/shop")

	nextSecond()
	values("new")
	bed.Expect(t, genstamp(ops, "", "wait helmrelease/shop --timeout=0"), 2, "reconcile.fluxcd.io/watch", "--skip configmap/values")
	passesStrictly(t, ops, "wait helmrelease/shop --skip configmap/values")
	nextSecond()
	put(t, release, released("1.0.0", "lastAttemptedConfigDigest: new"))
	passesStrictly(t, ops, "wait helmrelease/shop")
}

func TestASourceThatMayNotBeRead(t *testing.T) {
	t.Parallel()
	ops, closed := cluster.NewNamespace(t), cluster.NewNamespace(t)
	push(t, closed, second)
	fromThere := "sourceRef: {kind: GitRepository, name: shop, namespace: " + closed + "}"
	child := put(t, kustomization(ops, "child", fromThere), appliedAt(second).String())
	root := put(t, kustomization(ops, "root", fromThere), appliedAt(second, child).String())
	as := (&spread{namespaces: []string{ops}, manifests: []string{fixture.YAML(root)}}).account(t, readAll, false)

	gate := gateOn("kustomization/root", second) + " " + as + " " + longEnough
	r := genstamp(ops, "", gate)
	bed.Expect(t, r, 0, "unverified", "which you may not read")
	if n := strings.Count(r.Stdout+r.Stderr, "you may not list gitrepositories"); n != 1 {
		t.Errorf("it warns %d times:\n%s", n, r.Stdout+r.Stderr)
	}
	bed.Expect(t, genstamp(ops, "", gate+" --strict"), 2)
}

func TestACanaryIsHeldToItsTarget(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	phase := func(name, promoted string) string {
		return fmt.Sprintf(`{phase: %s, conditions: [{type: Promoted, status: %q, reason: %[1]s, lastUpdateTime: %[3]q}]}`,
			name, promoted, time.Now().UTC().Format(time.RFC3339))
	}
	put(t, deployment(ops, "web", "sound"), "")
	canary := put(t, gitOps("Canary", ops, "web", "targetRef: {kind: Deployment, name: web}, analysis: {interval: 1h}"), phase("Initialized", "True"))
	const gate = "wait canary/web --settle=1s "

	nextSecond()
	put(t, deployment(ops, "web", fixture.BrokenImage), "")
	bed.Expect(t, genstamp(ops, "", gate+"--timeout=0"), 2, "deployment.apps/web", "it looks every 1h")
	nextSecond()
	put(t, canary, phase("Progressing", "Unknown"))
	holds(t, ops, "", gate, crashLoop)
	put(t, canary, phase("Failed", "False"))
	bed.Expect(t, genstamp(ops, "", gate+longEnough), 1, "Promoted is False")

	nextSecond()
	put(t, deployment(ops, "web", "mended"), "")
	cure := start(t, ops, "", gate+longEnough)
	cure.Says("it looks every 1h")
	nextSecond()
	put(t, deployment(ops, "web-primary", "mended"), "")
	put(t, canary, phase("Succeeded", "True"))
	bed.Expect(t, cure.Result(), 0)
}

func TestARolloutIsHeldToItsWorkload(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	const healthy = `{observedGeneration: "GENERATION", workloadObservedGeneration: "%d", phase: Healthy}`
	put(t, deployment(ops, "web", "old"), "")
	rollout := put(t, gitOps("Rollout", ops, "web", "workloadRef: {kind: Deployment, name: web}"), fmt.Sprintf(healthy, 1))
	web := deployment(ops, "web", "new")
	bed.Must(t, apply(t.Context(), web))
	holds(t, ops, "", "wait rollout/web", "has not taken up generation")
	bed.Expect(t, genstamp(ops, "", "status rollout/web"), 1, "has not taken up generation")
	put(t, rollout, fmt.Sprintf(healthy, web.GetGeneration()))
	passesStrictly(t, ops, "wait rollout/web")
}

func TestWhatFluxNeverCreates(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	skipped := fixture.Kind("skippeds.shop.example").CRD(fixture.WithConditions)
	release := put(t, gitOps("HelmRelease", ops, "shop", ""), current("conditions: ["+isReady+"], "+inventory(skipped)))
	put(t, kustomization(ops, "root", ""), appliedAt(first, deployment(ops, "ignored", "sound"), release).String())
	for _, name := range []string{"helmrelease/shop", "kustomization/root"} {
		bed.Expect(t, genstamp(ops, "", "wait "+name+" --settle=1s "+longEnough), 0, "unverified", "ready without it")
	}
}

func TestARevisionThatKnativeHasLeftBehind(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	owned := func(o, owner *unstructured.Unstructured) *unstructured.Unstructured {
		o.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
		return o
	}
	service := gitOps("Revision", ops, "service", "") // Any ready custom resource will do for the Service.
	bed.Must(t, errors.Join(apply(t.Context(), service), replaceStatus(t.Context(), service, current("conditions: ["+isReady+"]"))))
	routed := func(state string) *unstructured.Unstructured {
		old := owned(gitOps("Revision", ops, "old", ""), service)
		old.SetLabels(map[string]string{"serving.knative.dev/routingState": state})
		bed.Must(t, apply(t.Context(), old))
		return old
	}
	put(t, owned(deployment(ops, "old", fixture.BrokenImage), routed("active")), "")
	holds(t, ops, "", "wait revision/service", crashLoop)
	routed("reserve")
	passesStrictly(t, ops, "wait revision/service")
}

func TestTheCauseWhileHelmStillWaits(t *testing.T) {
	t.Parallel()
	ops, shop := cluster.NewNamespace(t), cluster.NewNamespace(t)
	web := deployment(shop, "web", fixture.BrokenImage)
	web.SetLabels(map[string]string{"helm.toolkit.fluxcd.io/name": "shop", "helm.toolkit.fluxcd.io/namespace": ops})
	put(t, web, "")
	running := func(action string) string {
		return `conditions: [{type: Ready, status: Unknown, reason: Progressing, observedGeneration: GENERATION},
			{type: Reconciling, status: "True", reason: Progressing, message: "Running '` + action + `' action with timeout of 5m0s"}]`
	}
	release := gitOps("HelmRelease", ops, "shop", "targetNamespace: "+shop)
	for _, status := range []string{"{observedGeneration: -1, " + running("install") + "}", current(running("upgrade") + ", " + inventory(web))} {
		put(t, release, status)
		holds(t, ops, "", "wait helmrelease/shop", crashLoop)
	}
}

func TestACommitThatCrashesAndIsReverted(t *testing.T) {
	t.Parallel()
	ops := cluster.NewNamespace(t)
	web := put(t, deployment(ops, "web", fixture.BrokenImage), "")
	shop := put(t, kustomization(ops, "shop", ""), appliedAt(second, web).String())
	gate := start(t, ops, "", gateOn("kustomization/shop", second)+" "+longEnough)
	gate.Says(crashLoop)
	put(t, shop, appliedAt(third, web).String())
	put(t, deployment(ops, "web", "sound"), "")
	bed.Expect(t, gate.Result(), 1, "seen to break", crashLoop)
}

// BenchmarkNestedAppliers gates a root with 50 nested Kustomizations, each with a source and variables of its own, and 2,000
// objects of 20 kinds in ten namespaces. Run it alone, with -run='^$' -benchtime=1x.
func BenchmarkNestedAppliers(b *testing.B) {
	const nested, maxRequests = 50, 300
	s := newSpread(b, "nested.bare.example", 20)
	s.grow(b, 10, live.ScaleSpec())
	var objects, children []*unstructured.Unstructured
	for _, manifest := range s.manifests {
		objects = append(objects, fixture.Parse(manifest))
	}
	for i := range nested {
		namespace, name := s.namespaces[i%len(s.namespaces)], fmt.Sprint("part-", i)
		child := kustomization(namespace, name, fmt.Sprintf(
			"interval: 1h, sourceRef: {kind: OCIRepository, name: %s}, postBuild: {substituteFrom: [{kind: ConfigMap, name: %[1]s}]}", name))
		children = append(children, child)
		put(b, fixture.Parse(fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: %s}}", name, namespace)), "")
		put(b, gitOps("OCIRepository", namespace, name, ""), offering("main@sha1:"+first))
		put(b, child, appliedAt(first, objects[i*len(objects)/nested:(i+1)*len(objects)/nested]...).String())
	}
	ops := s.namespaces[0]
	push(b, ops, second)
	put(b, kustomization(ops, "root", fromGit), appliedAt(second, children...).String())

	p := newProxy(b)
	line := strings.Fields(gateOn("kustomization/root", second) + " --strict -n " + ops + " " + s.account(b, readAll, true))
	used := cluster.Measure(b, bed.Binary("genstamp"), 0, append(line, p.flags...)...)
	p.count(func() {
		b.ReportMetric(float64(p.requests), "requests")
		if p.requests > maxRequests || p.throttled > 0 {
			b.Errorf("%d requests, %d of them throttled", p.requests, p.throttled)
		}
	})
	b.ReportMetric(used.Megabytes, "MB")
	b.ReportMetric(0, "ns/op")
}
