package webhook

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// routing is a write, and whether the chart should send it to the webhook.
type routing struct {
	name   string
	called bool
	write  func(*testing.T)
}

func sending(w f.Write, manifest *unstructured.Unstructured) func(*testing.T) {
	return func(t *testing.T) { send(t, w, manifest) }
}

func patching(object *unstructured.Unstructured, patch string) func(*testing.T) {
	return func(t *testing.T) {
		bed.Must(t, cluster.Client.Patch(t.Context(), object.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(patch))))
	}
}

// expectRouting runs the writes of each match condition, and fails if a condition has none.
func expectRouting(t *testing.T, webhook string, conditions []admissionv1.MatchCondition, writes map[string][]routing) {
	for _, condition := range conditions {
		for _, called := range []bool{true, condition.Name == "level"} { // What that one turns away goes to the other entry.
			if !slices.ContainsFunc(writes[condition.Name], func(r routing) bool { return r.called == called }) {
				t.Errorf("%s needs a write with called = %t", condition.Name, called)
			}
		}
	}
	for condition, routings := range writes {
		for _, r := range routings {
			t.Run(condition+"/"+r.name, func(t *testing.T) {
				calls := growthOf(t, func() { r.write(t) }, "genstamp_review_duration_seconds_count", `webhook="`+webhook+`"`)
				if (calls > 0) != r.called {
					t.Errorf("%v calls", calls)
				}
			})
		}
	}
	failed, err := cluster.APIServerMetric("apiserver_admission_match_condition_evaluation_errors_total", "genstamp.io")
	if err != nil || failed > 0 {
		t.Errorf("%v match conditions ended in an error (%v)", failed, err)
	}
}

func held(t *testing.T, manifest *unstructured.Unstructured, deleted bool) *unstructured.Unstructured {
	manifest.SetFinalizers([]string{"example.com/hold"})
	send(t, apply, manifest)
	if deleted {
		bed.Must(t, cluster.Client.Delete(t.Context(), manifest.DeepCopy()))
	}
	return manifest
}

func TestWhichCRDWritesReachTheWebhook(t *testing.T) {
	var chart admissionv1.ValidatingWebhookConfiguration
	bed.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Name: bed.Release}, &chart))
	inGroup := func(group string, called bool) routing {
		return routing{group, called, sending(f.Write{Method: f.Create, DryRun: true}, newKind(group).CRD(f.Good))}
	}
	living, dying := newKind("example.com"), newKind("example.com")
	held(t, living.CRD(f.Good), false)
	held(t, dying.CRD(f.Good), true)
	renamed := living.CRD(f.Good.Edited())
	bed.Must(t, unstructured.SetNestedStringSlice(renamed.Object, []string{"renamed"}, "spec", "names", "shortNames"))

	expectRouting(t, "validate-crd", chart.Webhooks[0].MatchConditions, map[string][]routing{
		"not-bypassed": {
			inGroup("cert-manager.io", false), inGroup("gateway.networking.k8s.io", false), inGroup("cilium.io", false),
			inGroup("trust.cert-manager.io", true), inGroup("cluster.x-k8s.io", true), inGroup("cilium.io.example.com", true),
		},
		"versions-change": {
			{"a label", false, patching(living.CRD(), `{"metadata": {"labels": {"a": "b"}}}`)},
			{"a short name", false, patching(living.CRD(), `{"spec": {"names": {"shortNames": ["liv"]}}}`)},
			{"a short name and a description", true, sending(f.Write{Method: f.Merge, DryRun: true}, renamed)},
			{"a description", true, sending(f.Write{Method: f.Merge, DryRun: true}, living.CRD(f.Good.Edited()))},
		},
		"level": {inGroup("expired.example.com", true), inGroup("warned.example.com", true)},
		"not-terminating": {
			{"terminating", false, sending(merge, dying.CRD(f.Good.Edited()))},
			{"only a finalizer", true, sending(f.Write{Method: f.Merge, DryRun: true}, living.CRD(f.Good.Edited()))},
		},
	})
}

func TestWhichWritesReachTheStamper(t *testing.T) {
	var chart admissionv1.MutatingWebhookConfiguration
	bed.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Name: bed.Release}, &chart))
	create := func(manifest *unstructured.Unstructured) func(*testing.T) {
		return sending(f.Write{Method: f.Create, DryRun: true}, manifest)
	}
	inGroup := func(group string, called bool) routing {
		kind := newKind(group)
		bed.Must(t, kind.Install(cluster, f.Good))
		if called {
			bed.Must(t, f.AwaitStamp(cluster, kind.Object("probe", 1)))
		}
		return routing{group, called, create(kind.Object("a", 1))}
	}
	inNamespace := func(namespace string, called bool) routing {
		object := widgets.Object("a", 1)
		object.SetNamespace(namespace)
		return routing{namespace, called, create(object)}
	}
	by := func(user, group string) func(*testing.T) {
		return sending(f.Write{Method: f.Create, DryRun: true, User: user, Groups: []string{group}}, widgets.Object("a", 1))
	}
	builtIn := func(apiVersion, kind, rest string) routing {
		return routing{kind, false, create(f.Parse("{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: a, namespace: default}, " + rest + "}"))}
	}
	existing := func(manifest *unstructured.Unstructured) *unstructured.Unstructured { return send(t, apply, manifest) }
	widget := func() *unstructured.Unstructured { return existing(widgets.Object(newName(), 1)) }
	child := func(kind f.Kind) *unstructured.Unstructured { return existing(owned(kind.Object(newName(), 1), true)) }
	bumped := func(object *unstructured.Unstructured) *unstructured.Unstructured {
		patching(object, `{"metadata": {"annotations": {"genstamp.io/redeploy": "a"}}}`)(t)
		return object
	}
	const resize, label, dropBump = `{"spec": {"size": 2}}`, `{"metadata": {"labels": {"a": "b"}}}`, `{"genstampRedeploy": null}`
	annotate := func(key, value string) string { return `{"metadata": {"annotations": {"` + key + `": ` + value + `}}}` }
	// Of these groups, only the first has no stamped kind.
	const vendors, turnedOn, safe f.Kind = "brokers.vendor.example", "picks.chosen.example", "flinkdeployments.flink.apache.org"
	for _, kind := range []f.Kind{vendors, turnedOn, safe} {
		bed.Must(t, kind.Install(cluster, f.Good))
	}
	bed.Must(t, errors.Join(f.AwaitStamp(cluster, turnedOn.Object("a", 1)), f.AwaitStamp(cluster, safe.Object("a", 1))))
	of := func(kind f.Kind) *unstructured.Unstructured { return existing(kind.Object(newName(), 1)) }
	forStatus, unchanged := widget(), widgets.Object(widget().GetName(), 1)

	expectRouting(t, "stamp", chart.Webhooks[0].MatchConditions, map[string][]routing{
		"stamped-kind": {
			builtIn("v1", "Pod", "spec: {containers: [{name: a, image: a}]}"), builtIn("v1", "ConfigMap", "data: {a: b}"),
			builtIn("coordination.k8s.io/v1", "Lease", "spec: {holderIdentity: a}"),
			builtIn("networking.k8s.io/v1", "NetworkPolicy", "spec: {podSelector: {}}"),
			{"ReplicaSet", false, create(f.Workload("ReplicaSet", "a", ""))},
			{"no spec", false, create(note(specless, "a", "a"))},
			{"no spec, in a named group", true, create(note(namedNoSpecs, "a", "a"))},
			{"the spec is removed", true, patching(widget(), `{"spec": null}`)},
			{"DaemonSet", true, create(f.Workload("DaemonSet", "a", ""))},
			inGroup("gateway.networking.k8s.io", true),
		},
		"not-skipped-group": {inGroup("crd.projectcalico.org", false), inGroup("snapshot.storage.k8s.io", false), inGroup("not-cilium.io", true)},
		"not-a-node":        {{"a node", false, by("system:node:a", "system:nodes")}, {"a user", true, by("a", "system:nodes-admins")}},
		"not-terminating": {
			{"terminating", false, patching(held(t, widgets.Object(newName(), 1), true), resize)},
			{"only a finalizer", true, patching(held(t, widgets.Object(newName(), 1), false), resize)},
		},
		"not-owned": {
			{"created", false, create(owned(widgets.Object("a", 1), true))},
			{"changed", false, patching(child(widgets), resize)},
			{"its template is no object", false, patching(child(widgets), `{"spec": {"template": "text"}}`)},
			{"an ID is copied into its template", true, patching(child(widgets), `{"spec": {"template": `+annotate(f.IDKey, `"a"`)+`}}`)},
			{"redeployed", true, patching(child(widgets), annotate(f.RedeployKey, `"a"`))},
			{"its bump field is dropped", true, patching(bumped(child(opaqueRoots)), dropBump)},
			{"an owner that is no controller", true, create(owned(widgets.Object("a", 1), false))},
		},
		"may-need-a-patch": {
			{"a label", false, patching(widget(), label)},
			{"a finalizer", false, patching(widget(), `{"metadata": {"finalizers": ["example.com/a"]}}`)},
			{"another annotation", false, patching(widget(), annotate("a", `"b"`))},
			{"an unchanged apply", false, sending(apply, unchanged)},
			{"a label without spec", false, patching(existing(note(namedNoSpecs, newName(), "a")), label)},
			{"status", false, func(t *testing.T) {
				bed.Must(t, cluster.Client.Status().Patch(t.Context(), forStatus, client.RawPatch(types.MergePatchType, []byte(`{"status": {"observedGeneration": 1}}`))))
			}},
			{"the spec", true, patching(widget(), resize)},
			{"a field without spec is removed", true, patching(existing(note(namedNoSpecs, newName(), "a")), `{"data": null}`)},
			{"a redeploy", true, patching(widget(), annotate(f.RedeployKey, `""`))},
			{"a deployment ID", true, patching(widget(), annotate(f.DeploymentIDKey, `"a"`))},
			{"a configured key", true, patching(widget(), annotate(requestKey, `"a"`))},
			{"the ID is dropped", true, patching(widget(), annotate(f.IDKey, "null"))},
			{"the bump field is dropped", true, patching(bumped(existing(opaqueRoots.Object(newName(), 1))), dropBump)},
			{"a vendor's create", false, create(vendors.Object("a", 1))},
			{"a vendor's spec", false, patching(of(vendors), resize)},
			{"a vendor's create with a deployment ID", true, create(f.Annotated(vendors.Object("a", 1), f.DeploymentIDKey, "a"))},
			{"a vendor's redeploy", true, patching(of(vendors), annotate(f.RedeployKey, `"a"`))},
			{"an ID is copied into a vendor's template", true, patching(child(vendors), `{"spec": {"template": `+annotate(f.IDKey, `"a"`)+`}}`)},
			{"the spec of a kind that is turned on", true, patching(of(turnedOn), resize)},
			{"the spec of a kind that is known to be safe", true, patching(of(safe), resize)},
			{"a redeployer", true, sending(f.Write{Method: f.Apply, User: awkwardUser}, unchanged)},
		},
		"namespaceSelector": {inNamespace("kube-system", false), inNamespace("kube-node-lease", false), inNamespace(bed.Namespace, false), inNamespace("kube-public", true)},
	})
}

func TestEveryGroupOfTheAPIServerIsKnownAsBuiltIn(t *testing.T) {
	services := cluster.Kubectl("", "get", "apiservices", "--output=name", "--selector=kube-aggregator.kubernetes.io/automanaged=onstart")
	if bed.Must(t, services.Err()); !strings.Contains(services.Stdout, "/v1.apps\n") {
		t.Fatalf("the groups are not in %q", services.Stdout)
	}
	for _, service := range strings.Fields(services.Stdout) {
		if _, group, _ := strings.Cut(path.Base(service), "."); stamp.IsCustom(group) {
			t.Errorf("the API server serves %q, which is not listed", group)
		}
	}
}
