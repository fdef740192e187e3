package wait

import (
	"bytes"

	"gomodules.xyz/jsonpatch/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	f "genstamp.io/genstamp/test/fixture"
	"genstamp.io/genstamp/test/node"
)

// upstreamImage runs only once the injector has pointed it at the node's registry.
const upstreamImage = "localhost:5000/upstream/busybox:1"

// installInjector starts a policy engine's webhook, which also puts a container of its own first.
func installInjector() error {
	_, err := f.Webhook{
		Name: "injector", Mutating: true, Kind: "deployments.apps", Probe: f.Workload("Deployment", "probe", ""),
		Answer: func(request admission.Request, _ *unstructured.Unstructured) admission.Response {
			const first = "/spec/template/spec/containers/0"
			sent := request.Object.Raw
			mirrored := bytes.ReplaceAll(sent, []byte(`"image":"`+upstreamImage), []byte(`"image":"`+node.Image))
			answer := admission.PatchResponseFromRaw(sent, mirrored)
			if !bytes.Equal(sent, mirrored) && !bytes.Contains(sent, []byte(`"name":"mesh"`)) {
				mesh := map[string]string{"name": "mesh", "image": node.Image}
				answer.Patches = append(answer.Patches, jsonpatch.NewOperation("add", first, mesh))
			}
			return answer
		},
	}.Start(node.Cluster)
	return err
}

var storedOtherwise = web(pod{
	app: container{more: "resources: {requests: {cpu: 0.002, memory: 0.00390625Gi}, limits: null}, " +
		"env: [{name: EMPTY, value: ''}], args: []"},
	more: "hostPID: false, nodeSelector: {}, tolerations: []",
}, "paused: false", "minReadySeconds: 0")

var arrivals = []release{
	{
		name:    "a manifest that was never applied",
		earlier: web(pod{}), prepare: webRolledOut,
		manifest: web(ofImage(node.NextImage)), apply: "true",
		target: "-f - <release.yaml",
		want:   fails, says: "busybox:2",
	},
	{
		name:     "a manifest that was never applied, under an ID that was used before",
		prepare:  "sed s/busybox:2/busybox:1/ release.yaml | genstamp tag --id=v7 | kubectl apply -f -",
		manifest: web(ofImage(node.NextImage)), apply: "genstamp tag --id=v7 <release.yaml >tagged.yaml",
		target: "-f tagged.yaml",
		want:   fails, says: "busybox:2",
	},
	{
		name:     "a ConfigMap that was never applied",
		earlier:  web(pod{}) + configMap("settings", "mode: before"),
		manifest: web(pod{}) + configMap("settings", "mode: unprintable"), apply: "true",
		want: fails, says: "settings.*mode", omits: "unprintable",
	},
	{
		name:    "a rollout that was undone",
		earlier: web(pod{}), prepare: webRolledOut,
		manifest:  web(ofImage(node.NextImage)),
		afterward: webRolledOut + " && kubectl rollout undo deployment/web",
		want:      fails, says: "busybox:2",
	},

	{name: "values that are stored in another form", manifest: storedOtherwise},
	{
		name:    "values that are stored in another form, for a role that only reads",
		prepare: mayRead(webAndItsPod), manifest: storedOtherwise, flags: asReader,
	},
	{
		name:     "a field that the server drops",
		manifest: web(pod{}.with("fromALaterKubernetes: true")),
		apply:    "kubectl apply --validate=false -f release.yaml",
	},
	{
		name:     "replicas that an autoscaler has changed",
		manifest: web(pod{}, "replicas: 1"), afterward: "kubectl scale deployment/web --replicas=2",
	},
	{
		name:     "replicas that an autoscaler has changed after a server-side apply",
		manifest: web(pod{}, "replicas: 1"), apply: "kubectl apply --server-side -f release.yaml",
		afterward: "kubectl scale deployment/web --replicas=2",
	},
	{
		name:     "a restart after the release",
		manifest: web(pod{}), afterward: "kubectl rollout restart deployment/web",
	},
	{
		name:      "a key that an operator has filled in",
		manifest:  web(pod{}) + configMap("trust", "bundle: placeholder, format: pem, owner: shop"),
		afterward: `kubectl patch configmap/trust --field-manager=injector --patch='{"data": {"bundle": "real"}}'`,
	},
	{name: "a ConfigMap key with no value", manifest: web(pod{}) + configMap("flags", "unset: null, empty: ''")},
	{
		name:     "a Secret that is written as text",
		manifest: web(pod{}) + object("v1", "Secret", "login", "stringData: {user: shop}"),
	},
	{name: "an image that a webhook rewrites, and a container that it adds", manifest: web(ofImage(upstreamImage))},
	{
		name:     "an image that a webhook rewrites, for a role that only reads",
		prepare:  mayRead(webAndItsPod),
		manifest: web(ofImage(upstreamImage)),
		apply:    "genstamp tag --id=v8 <release.yaml | tee tagged.yaml | kubectl apply -f -",
		target:   "-f tagged.yaml", flags: asReader,
		says: "unverified",
	},
}
