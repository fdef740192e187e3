package status

import (
	"errors"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

func TestStatusPointsAtWhatIsAmiss(t *testing.T) {
	n := newNamespace(t)
	broken := f.Workload("Deployment", "web", "replicas: 22") // too many to read by name
	bed.Must(t, unstructured.SetNestedSlice(broken.Object, []any{map[string]any{"name": "app", "image": f.BrokenImage}}, "spec", "template", "spec", "containers"))
	n.apply("ci", broken, f.DeploymentIDKey, "amiss")
	bed.Must(t, f.ReportReady(t.Context(), cluster.Client, n.apply("ci", queues.Object("mail", 1))))
	n.apply("ci", queues.Object("mail", 1), "pipeline.example/run", "amiss")
	n.apply("ci", queues.Object("other", 1), f.DeploymentIDKey, "amiss-2")

	bed.Eventually(t, func() error {
		r := n.genstamp("status", "amiss", "-o", "json")
		r.Stdout = strings.ReplaceAll(r.Stdout, "unsupported", "current") // Only newer Pods name a generation.
		return compare(r, 1, "Deployment/web current not-ready amiss ci\n  ReplicaSet/web current not-ready amiss\n"+
			strings.Repeat("    Pod/web current failed\n", 22)+"Queue/mail stale not-ready amiss ci")
	})
	expect(t, n.genstamp("status", "amiss"), 1,
		`(   ├─ pod/web-\S+ .* failed .*CrashLoop.*\n){5}   └─ and 17 more$`,
		`^queue.example.com/mail +stale +not-ready +ci +\w+ ago +status describes generation 1 of 2, 1 behind$`,
		`: 1 behind, 1 failed.$`)
}

func TestTheScopeOfASearch(t *testing.T) {
	here, there := newNamespace(t), newNamespace(t)
	here.apply("ci", widgets.Object("here", 1), f.DeploymentIDKey, "scope")
	there.apply("ci", widgets.Object("there", 1), f.DeploymentIDKey, "scope")
	here.apply("ci", f.Parse("{apiVersion: v1, kind: Secret, metadata: {name: unlisted}}"), f.DeploymentIDKey, "scope")
	bed.Must(t, cluster.Kubectl("", "annotate", "namespace", here.name, f.DeploymentIDKey+"=scope").Err())

	if r := here.awaitStatus("scope", 0, "Widget/here current ready scope ci"); r.Stderr != "" {
		t.Errorf("an administrator was told: %s", r.Stderr)
	}
	there.awaitStatus("scope", 0, "Widget/there current ready scope ci")
	expect(t, cluster.Genstamp("status", "scope", "-A"), 0,
		`^- +namespace/`+here.name, `^`+here.name+` +widget.example.com/here `, `^`+there.name+` +widget.example.com/there `, `the cluster: 3 done.\n\z`)
	expect(t, here.awaitStatus("nowhere", 2, ""), 2, `"objects": \[\]`, `has the ID "nowhere"; -A searches`)
	expect(t, cluster.Genstamp("status", "scope", "-n", "mistyped"), 2, `there is no namespace "mistyped"`)
}

func TestWhatCannotBeListedIsOneLine(t *testing.T) {
	n := newNamespace(t)
	n.apply("ci", widgets.Object("seen", 1), f.DeploymentIDKey, "partly")
	n.apply("ci", queues.Object("unseen", 1), f.DeploymentIDKey, "partly")
	n.grantList("team", widgets)
	// Its Service does not exist, so the API server has no address to call.
	down := f.Parse(`{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.example}, spec: {group: down.example,
  version: v1, groupPriorityMinimum: 1, versionPriority: 1, service: {namespace: default, name: absent}}}`)
	bed.Must(t, cluster.Client.Create(t.Context(), down))
	defer func() { bed.Must(t, cluster.Client.Delete(t.Context(), down)) }()

	var r bed.Result
	bed.Eventually(t, func() error {
		if r = n.awaitStatus("partly", 0, "Widget/seen current ready partly ci", "--as=team"); !strings.Contains(r.Stderr, "down.example") {
			return errors.New(r.Stderr)
		}
		return nil
	})
	expect(t, bed.Result{Stderr: r.Stderr}, 0, `\Awarning: using the default configuration, as you may not read .*\nwarning: objects may be missing: you may not list .*queues.example.com.*; could not list down.example/v1\n\z`)
}

func TestWithoutAHistory(t *testing.T) {
	n := newNamespace(t)
	edited := n.apply("ci", bares.Object("edited", 1), f.DeploymentIDKey, "bare", f.RedeployKey, "later", f.IDKey, "later", f.StampedForKey, "2/0")
	bed.Must(t, f.ReportReady(t.Context(), cluster.Client, edited))
	n.awaitStatus("bare", 0, "Bare/edited current ready later superseded")
	expect(t, n.genstamp("status", "bare"), 0, `superseded by later, last written with test$`)
	expect(t, n.expectHistory("bare/edited", "later 1"), 0, `has no history; its next deploy starts one`)

	n.apply("ci", bares.Object("unstamped", 1))
	expect(t, n.expectHistory("bare/unstamped"), 0, `has not been stamped yet`)
	expect(t, n.genstamp("history", "bare/absent"), 2, `not found`)
	expect(t, n.genstamp("history", "bares"), 2, `name one object`)
}

func TestAWriteThatTheWebhookMissed(t *testing.T) {
	n := newNamespace(t)
	missed := n.apply("ci", bares.Object("missed", 1), f.DeploymentIDKey, "r2", f.IDKey, "r1")
	bed.Must(t, f.ReportReady(t.Context(), cluster.Client, missed))
	n.awaitStatus("r2", 0, "Bare/missed current ready r1")
	expect(t, n.genstamp("status", "r2"), 0, `did not stamp this write, so the ID is still r1$`, `: 1 unverified.$`)
}

func TestAHistoryThatAnyoneMayHaveEdited(t *testing.T) {
	n := newNamespace(t)
	n.apply("ci", bares.Object("damaged", 1), f.IDKey, "edits", f.HistoryKey, `[{"id":`)
	n.apply("ci", bares.Object("odd", 1), f.IDKey, "a\tb\x1b[2J", f.HistoryKey, `[{"id":"edits","generation":1,"deployedBy":"eve\n::error::\u001b[2J"}]`)

	const damage = `^warning: bare.bare.example/damaged -n \S+: its annotation genstamp.io/history is damaged`
	expect(t, n.expectHistory("bare/damaged", "edits 0"), 0, damage)
	status, history := n.genstamp("status", "edits"), n.genstamp("history", "bare/odd")
	expect(t, status, 1, damage, `superseded by a\\tb\\x1b\[2J`)
	expect(t, history, 0, `^edits +1 +eve\\n::error::\\x1b\[2J$`)
	if strings.ContainsAny(status.Stdout+history.Stdout, "\t\x1b") {
		t.Errorf("control characters in %q and %q", status.Stdout, history.Stdout)
	}
}

func TestARedeployedChildIsAnObjectOfItsOwn(t *testing.T) {
	n := newNamespace(t)
	parent, child := n.apply("ci", widgets.Object("parent", 1), f.DeploymentIDKey, "family"), widgets.Object("child", 1)
	child.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(parent, widgets.GVK())})
	n.apply("operator", child, f.IDKey, "family")
	bed.Must(t, n.genstamp("redeploy", "widget/child", "--id=child-only").Err())

	n.awaitStatus("family", 0, "Widget/parent current ready family ci\n  Widget/child current ready family")
	n.awaitStatus("child-only", 0, "Widget/child current ready family")
}
