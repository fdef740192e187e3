package status

import (
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

func controlledBy(owner, o *unstructured.Unstructured) *unstructured.Unstructured {
	o.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	return o
}

func workload(name, image string) *unstructured.Unstructured {
	return f.Parse(strings.Replace(f.YAML(f.Workload("Deployment", name, "replicas: 1")), "image: app", "image: "+image, 1))
}

// start runs genstamp in the background, until it has printed a text. Its result waits for it to end.
func (n namespace) start(text string, args ...string) (result func() bed.Result) {
	n.Helper()
	running := cluster.Background(n, "", append(args, "-n", n.name)...)
	running.Says(text)
	return running.Result
}

const patient, once = "--timeout=3m", "--timeout=0"

func TestWaitAndStatusJudgeOneTree(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	parent := n.apply("ci", widgets.Object("parent", 1), f.DeploymentIDKey, "tree")
	middle := n.apply("operator", controlledBy(parent, queues.Object("middle", 1))) // It is behind, which does not count.
	n.apply("operator", controlledBy(middle, workload("web", f.BrokenImage)))
	gate := func(flags ...string) []string {
		return append([]string{"wait", "widget/parent", "--for=ready"}, flags...)
	}

	expect(t, n.genstamp(gate("--shallow", patient)...), 0, `parent .*: ready`)
	expect(t, n.genstamp(gate("--fail-fast", patient)...), 1, `waiting is useless:\n  widget.example.com/parent .*: beneath it, deployment.apps/web .*keeps crashing.*\n.*pod/web-\S+ .*CrashLoop`)
	expect(t, n.genstamp(gate(once)...), 1, `timed out after 0s:\n  widget.example.com/parent .*: beneath it, deployment.apps/web .*: not ready`)
	expect(t, n.genstamp("redeploy", "widget/parent", "--wait", "--for=ready", "--shallow", patient), 0, `parent .*: ready`)
	expect(t, n.genstamp("status", "tree"), 1, `: 1 failed\.`)
	expect(t, n.genstamp("status", "widget/parent"), 1, `^   └─ deployment.apps/web `, `^widget/parent in namespace \S+: 1 failed.$`)
	expect(t, n.genstamp("status", "widget/absent"), 2, `not found, and no object has the ID "widget/absent"`)
	expect(t, n.genstamp("status", "nokind/a"), 2, `has the ID "nokind/a"`, `no kind "nokind"`)
	n.apply("ci", queues.Object("slashed", 1), f.DeploymentIDKey, "widget/parent")
	expect(t, n.genstamp("status", "widget/parent"), 1, `\ANAME.*\nqueue.example.com/slashed .*\n\n`)

	n.grantList("team", widgets)
	bed.Eventually(t, func() error { return n.genstamp(gate("--as=team", "--strict", once)...).Err() })
	if r := n.genstamp(gate("--as=team", "--strict", once)...); strings.Count(r.Stderr, "you may not list") != 1 {
		t.Errorf("want one warning of the kinds that were passed over:\n%s", r.Stderr)
	}

	result := n.start("beneath it, deployment.apps/web", gate(patient)...)
	n.apply("operator", controlledBy(middle, workload("web", "cured")))
	expect(t, result(), 0, `parent .*: ready`)
	bed.Eventually(t, func() error { return n.genstamp("status", "tree").Err() })

	bed.Must(t, f.WriteStatus(t.Context(), cluster.Client, middle, `{observedGeneration: 1, conditions: [{type: Stalled, status: "True", reason: GaveUp}]}`))
	expect(t, n.genstamp(gate(once)...), 1, `beneath it, queue.example.com/middle .*: failed: .*GaveUp`)
	expect(t, n.genstamp("status", "tree"), 1, `: 1 failed\.`)
}

func TestAnOperatorWithNoStatusIsJudgedByItsWorkload(t *testing.T) {
	t.Parallel()
	const mutes f.Kind = "mutes.bare.example"
	n := newNamespace(t)
	bed.Must(t, mutes.Install(cluster, f.NoStatus))
	n.apply("operator", controlledBy(n.apply("ci", mutes.Object("a", 1), f.DeploymentIDKey, "mute"), workload("web", f.BrokenImage)))
	expect(t, n.genstamp("wait", "--id=mute", "--for=ready", once), 1, `beneath it, deployment.apps/web`)
	expect(t, n.genstamp("wait", "--id=mute", "--for=ready", "--shallow", once), 0, `: 1 with nothing to wait for$`)
}

func TestAReleaseThatWasReplaced(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	ship := func(id string, size int) *unstructured.Unstructured {
		return n.apply("ci", queues.Object("mail", size), f.DeploymentIDKey, id)
	}
	ready := func(o *unstructured.Unstructured) { bed.Must(t, f.ReportReady(t.Context(), cluster.Client, o)) }
	ready(ship("r1", 1))
	ship("r2", 2)
	result := n.start("waiting for queue", "wait", "--id=r2", "--for=ready", patient)
	ready(ship("r1", 1))
	const rolledBack = `waiting is useless:\n  queue.example.com/mail .*: r2 was rolled back to r1$`
	expect(t, result(), 1, rolledBack)
	expect(t, n.genstamp("wait", "--id=r2", patient), 1, rolledBack)
	expect(t, n.genstamp("status", "r2"), 1, `rolled back to r1$`, `: 1 rolled back.$`)
	expect(t, n.genstamp("status", "r2", "-o", "json"), 1, `"superseded": true,\s+"replaced": true`)

	ship("r3", 3)
	expect(t, n.genstamp("status", "r1"), 0, `replaced by r3$`, `: 1 replaced.$`)
	expect(t, n.genstamp("wait", "--id=r1", "--for=ready", patient), 1, `r1 was replaced by r3$`)
	bed.Must(t, n.genstamp("redeploy", "queue/mail").Err())
	ready(ship("r3", 4))
	expect(t, n.genstamp("wait", "--id=r3", "--for=ready", "--strict", patient), 0, `ready`)

	expect(t, n.genstamp("status", "--list"), 0, `\AID +OBJECTS +OUTCOME +COUNTS\nr3 +1 +done +1 done\nr1 +1 +replaced +1 replaced\nr2 +1 +replaced +1 replaced\n\z`)
	expect(t, n.genstamp("status", "--list", "-o", "json"), 0, `\A\{\s+"deployments": \[\s+\{\s+"id": "r3",\s+"objects": 1,\s+"outcome": "done"`)
	expect(t, newNamespace(t).genstamp("status", "--list", "-o", "json"), 0, `"deployments": \[\]`)
}

func TestStableFor(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	mail := n.apply("ci", queues.Object("mail", 1))
	bed.Must(t, f.ReportReady(t.Context(), cluster.Client, mail))
	expect(t, n.genstamp("wait", "queue/mail", "--for=ready", "--stable-for=1s", patient), 0, `ready`)
	expect(t, n.genstamp("wait", "queue/mail", "--stable-for=1h", once), 1, `done for only 0s of --stable-for=1h`)

	result := n.start(": ready", "wait", "queue/mail", "--for=ready", "--stable-for=1m", patient)
	bed.Must(t, f.WriteStatus(t.Context(), cluster.Client, mail, `{conditions: [{type: Stalled, status: "True", reason: Later}]}`))
	expect(t, result(), 1, `failed: .*Later`)
}

func TestWaitForAnAddress(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	service := func(name, ofType string) *unstructured.Unstructured {
		return n.apply("ci", f.Parse(fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {type: %s, ports: [{port: 80}]}}", name, ofType)), f.DeploymentIDKey, "edge")
	}
	service("inner", "ClusterIP")
	outer := service("outer", "LoadBalancer")
	ingress := n.apply("ci", f.Parse("{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: shop}, spec: {defaultBackend: {service: {name: a, port: {number: 80}}}}}"), f.DeploymentIDKey, "edge")
	n.apply("ci", queues.Object("behind", 1), f.DeploymentIDKey, "edge")
	expect(t, n.genstamp("wait", "ing/shop", "svc/outer", "--for=address", "--for=ready", once), 1, `/shop .*: it has no address yet`, `/outer .*: it has no address yet`)
	expect(t, n.genstamp("wait", "svc/inner", "--for=address"), 2, `no Ingress, Gateway or LoadBalancer Service was selected`)

	result := n.start("it has no address yet", "wait", "--id=edge", "--for=address", patient)
	bed.Must(t, f.WriteStatus(t.Context(), cluster.Client, outer, "{loadBalancer: {ingress: [{hostname: lb.example}]}}"))
	bed.Must(t, f.WriteStatus(t.Context(), cluster.Client, ingress, "{loadBalancer: {ingress: [{ip: 192.0.2.1}]}}"))
	expect(t, result(), 0, `its address is lb.example`, `its address is 192.0.2.1`, `2 done, 1 with nothing to wait for, 1 skipped$`)
}

func TestAnUnusedClaimOfAClassThatBindsLate(t *testing.T) {
	t.Parallel()
	n := newNamespace(t)
	for class, mode := range map[string]string{"late": "WaitForFirstConsumer", "early": "Immediate"} {
		bed.Must(t, cluster.Client.Create(t.Context(), f.Parse(fmt.Sprintf(
			"{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: %s-%s}, provisioner: disks.example, volumeBindingMode: %s}", class, n.name, mode))))
		n.apply("ci", f.Parse(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: %s},
  spec: {storageClassName: %[1]s-%s, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}`, class, n.name)))
	}
	expect(t, n.genstamp("wait", "pvc/late", "--for=ready", once), 0, `unverified: no Pod uses it yet`)
	expect(t, n.genstamp("status", "pvc/late"), 0, `: 1 unverified.$`)
	expect(t, n.genstamp("wait", "pvc/early", "--for=ready", once), 1, `not Bound`)
	n.kubectl("annotate", "pvc/late", "volume.kubernetes.io/selected-node=a")
	expect(t, n.genstamp("wait", "pvc/late", "--for=ready", once), 1, `not Bound`)
}
