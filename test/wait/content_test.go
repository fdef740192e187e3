package wait

import (
	"encoding/json"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
	"genstamp.io/genstamp/test/fixture/live"
)

// As registry mirrors do, the webhook rewrites each image.
func TestContentThatAWebhookRewrites(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	servers := live.Kind{Name: "Server", Group: "mirrored.bare.example", Status: live.GoodStatus}.Install(t)
	remove, err := fixture.Webhook{
		Name: "mirror", Mutating: true, Kind: fixture.Kind(servers.Resource()),
		Answer: func(request admission.Request, o *unstructured.Unstructured) admission.Response {
			_ = unstructured.SetNestedField(o.Object, "mirror/"+strings.TrimPrefix(text(o, "spec", "image"), "mirror/"), "spec", "image")
			rewritten, _ := json.Marshal(o)
			return admission.PatchResponseFromRaw(request.Object.Raw, rewritten)
		},
	}.Start(cluster)
	bed.Must(t, err)
	defer func() { bed.Must(t, remove()) }()

	server := servers.Object(t, namespace, "a")
	applied, next := server.Manifest("{image: one}")+"typo: pruned\n", server.Manifest("{image: two}")
	bed.Must(t, cluster.Kubectl(live.WithID(applied, "r1"), "apply", "--validate=false", "-f", "-").Err())
	server.Report(live.ReadyAt(1, 1))
	const gate = "wait -f - --timeout=0 "
	bed.Expect(t, genstamp(namespace, server.Manifest("{image: one}"), gate+"--strict"), 0)
	bed.Expect(t, genstamp(namespace, next, gate), 1, "spec.image is mirror/one, and not mirror/two")
	bed.Expect(t, genstamp(namespace, live.WithID(next, "r1"), gate), 1, "its manifest has not arrived")

	reader := live.Grant(t, `[{apiGroups: [mirrored.bare.example], resources: ["*"], verbs: [get, list, watch]}]`)
	bed.Eventually(t, func() error { return cluster.Kubectl("", server.Args("get", reader)...).Err() })
	bed.Expect(t, genstamp(namespace, live.WithID(applied, "r1"), gate+reader), 0, "unverified")
	bed.Expect(t, genstamp(namespace, applied, gate+reader), 2, "you may not patch it")
	bed.Expect(t, genstamp(namespace, strings.Replace(applied, "one", "mirror/one", 1), gate+reader+" --strict"), 0)
}

func TestARoleThatOnlyReadsItsRelease(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	const manifest = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, typo: 1,
  template: {metadata: {labels: {app: web}, creationTimestamp: null}, spec: {hostNetwork: false, nodeSelector: {}, containers: [
    {name: app, image: sound, imagePullPolicy: "", env: [{name: A, value: ""}], resources: {requests: {cpu: 0.01, memory: 0.0078125Gi}}}]}}}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {password: s3cret}}`
	bed.Must(t, cluster.Kubectl(manifest, "apply", "--validate=false", "-n", namespace, "-f", "-").Err())
	reader := live.Grant(t, `[{apiGroups: [apps], resources: [deployments], verbs: [get, list, watch]}]`)
	bed.Eventually(t, func() error { return cluster.Kubectl("", "get", "deployments", reader).Err() })
	r := genstamp(namespace, "---\n"+manifest, "wait -f - --strict "+reader+" "+longEnough)
	bed.Expect(t, r, 0, "you may not list replicasets.apps, configmaps, ", "so nothing shows that pods keep running")
	bed.Must(t, bed.Same("the lines on what was not checked", strings.Count(r.Stderr, "you may not list"), 1))

	r = genstamp(namespace, "---\n"+strings.Replace(manifest, "s3cret", "n3w", 1), "wait -f - --timeout=0")
	bed.Expect(t, r, 1, "data.password differs", "--skip configmap/settings")
	bed.Must(t, bed.Unless(!strings.Contains(r.Stderr, "s3cret") && !strings.Contains(r.Stderr, "n3w"), r.Stderr))
}

func TestAStatusThatCannotBeReadAndSkip(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	oracle := live.Kind{Name: "Oracle", Group: gateGroup, Status: live.OpaqueStatus}.Install(t).Object(t, namespace, "a").
		Deploy("{}").Report("{phase: Mauve}")
	r := oracle.Genstamp("wait", "--settle=1s", longEnough)
	bed.Expect(t, r, 2, "phase Mauve", "--skip oracle.gate.bare.example/a")

	_, profile, _ := strings.Cut(r.Stderr, "in the configuration:\n")
	profile, _, _ = strings.Cut(profile, "genstamp:")
	bed.Expect(t, oracle.Genstamp("wait", "--settle=1s", longEnough, "--config", bed.TempFile(t, "config.yaml", profile)), 0, "unverified")
	bed.Expect(t, oracle.Genstamp("wait", "--strict", "--skip", "oracles/"+namespace+"/a"), 0, "1 skipped")

	put(t, deployment(namespace, "web", fixture.BrokenImage), "")
	bed.Expect(t, genstamp(namespace, "", "wait deploy/web --skip deploy --skip nokind"), 0, `no kind "nokind"`)
}
