package content

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/object"
)

var builtIn, custom = object.Kind{Group: "apps"}, object.Kind{Group: "example.com"}

func toJSON(t *testing.T, members string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte("{" + members + "}"))
	if err != nil {
		t.Fatal(err, members)
	}
	return data
}

func said(differences []Difference) string { return strings.Trim(fmt.Sprint(differences), "[]") }

func app(members string) string {
	return "spec: {template: {spec: {containers: [{name: app, " + members + "}]}}}"
}

// managed gives an object managers, each as its name, its operation[/subresource] and its fields.
func managed(entries ...string) string {
	var list []string
	for _, entry := range entries {
		words := strings.SplitN(entry, " ", 3)
		operation, subresource, _ := strings.Cut(words[1], "/")
		list = append(list, fmt.Sprintf("{manager: %s, operation: %s, subresource: %q, fieldsV1: {%s}}", words[0], operation, subresource, words[2]))
	}
	return "metadata: {managedFields: [" + strings.Join(list, ", ") + "]}, "
}

func ofApp(fields string) string {
	return `"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"app"}': {` + fields + `}}}}}`
}

func TestCompare(t *testing.T) {
	const (
		container = "spec.template.spec.containers[app]."
		ownsEnv   = `"f:name": {}, "f:env": {'k:{"name":"A"}': {"f:name": {}}, 'k:{"name":"B"}': {"f:name": {}}}`
	)
	for name, c := range map[string]struct {
		kind                 object.Kind
		manifest, live, want string
	}{
		"the server has added":  {builtIn, app("image: a"), app("image: a, imagePullPolicy: Always") + ", status: {replicas: 1}", ""},
		"an injector has added": {builtIn, app("env: [{name: A}]"), app("env: [{name: PROXY}, {name: A}]"), ""},
		"an image":              {builtIn, app("image: b"), app("image: a"), container + "image is a, and not b"},
		"an image comes first": {
			builtIn, "metadata: {labels: {a: b}}, " + app("image: b"), app("image: a"), container + "image is a, and not b metadata.labels.a is not set",
		},
		"any other value":    {builtIn, app("env: [{name: A, value: s3cret}]"), app("env: [{name: A, value: old}]"), container + "env[A].value differs"},
		"a new item":         {builtIn, app("env: [{name: A}]"), app(""), container + "env[A].name is not set"},
		"an argument less":   {builtIn, app("args: [a]"), app("args: [a, b]"), container + "args differs"},
		"items with no name": {builtIn, app("ports: [{port: 2}, {port: 1}]"), app("ports: [{port: 1, protocol: TCP}, {port: 2}]"), ""},
		"an annotation":      {builtIn, "metadata: {annotations: {a.example/b: c}}", "metadata: {}", "metadata.annotations[a.example/b] is not set"},
		"what Helm overwrites": {
			builtIn, "metadata: {labels: {app.kubernetes.io/managed-by: me}}", "metadata: {labels: {app.kubernetes.io/managed-by: Helm}}", "",
		},

		"quantities":      {builtIn, "spec: {a: 0.01, b: 0.0078125Gi, c: 1, d: 1000m, e: 1024Mi}", "spec: {a: 10m, b: 8Mi, c: '1', d: '1', e: 1Gi}", ""},
		"a duration":      {custom, "spec: {every: 1h}", "spec: {every: 1h0m0s}", ""},
		"a version":       {custom, "spec: {version: '1.10'}", "spec: {version: '1.1'}", "spec.version differs"},
		"data is text":    {builtIn, "data: {size: 1000m}", "data: {size: '1'}", "data.size differs"},
		"empty values":    {builtIn, "spec: {a: '', b: false, c: 0, d: {}, e: [], f: null, clusterIP: ''}", "spec: {f: 1, clusterIP: 10.0.0.1}", ""},
		"a value emptied": {builtIn, app("env: [{name: A, value: ''}]"), app("env: [{name: A, value: x}]"), container + "env[A].value differs"},
		"scaled to zero":  {builtIn, "spec: {replicas: 0}", "spec: {replicas: 1}", "spec.replicas differs"},
		"Flux fills it":   {builtIn, "spec: {host: '${domain}'}", managed(`kustomize-controller Apply "f:spec": {}`) + "spec: {host: a}", ""},

		"an autoscaler": {
			builtIn, "spec: {replicas: 1, a: 1, b: 1}",
			managed(`scaler Update "f:spec": {"f:replicas": {}}`, `helm Apply "f:spec": {"f:a": {}, "f:b": {}}`) + "spec: {replicas: 3, a: 1, b: 1}", "",
		},
		"kubectl scale": {
			builtIn, "spec: {replicas: 1, a: 1, b: 1}",
			managed(`kubectl Update/scale "f:spec": {"f:replicas": {}}`, `kubectl Apply "f:spec": {"f:a": {}, "f:b": {}}`) +
				"spec: {replicas: 3, a: 1, b: 1}", "",
		},
		"its own field": {
			builtIn, "spec: {replicas: 1, a: 2, b: 1}",
			managed(`scaler Update "f:spec": {"f:replicas": {}}`, `helm Apply "f:spec": {"f:a": {}, "f:b": {}}`) + "spec: {replicas: 3, a: 1, b: 1}",
			"spec.a differs",
		},
		"an undone rollout": {
			builtIn, app("image: b, tty: true"),
			managed("helm Apply "+ofApp(`"f:name": {}, "f:tty": {}`), "kubectl Update "+ofApp(`"f:image": {}`)) + app("image: a, tty: true"),
			container + "image is a, and not b",
		},
		"an item that it removes": {
			builtIn, app("env: [{name: A}]"), managed("helm Apply "+ofApp(ownsEnv)) + app("env: [{name: A}, {name: B}, {name: INJECTED}]"),
			container + "env[B] is left from an earlier manifest",
		},
		"one that Helm 3 forgot": {builtIn, app("env: [{name: A}]"), managed("helm Update "+ofApp(ownsEnv)) + app("env: [{name: A}, {name: B}]"), ""},
		"a key that it removes": {
			builtIn, "data: {a: x}", managed(`helm Apply "f:data": {"f:a": {}, "f:b": {}}`) + "data: {a: x, b: x}", "data.b is left from an earlier manifest",
		},
		"a key with no value": {builtIn, "data: {a: x, b: null}", managed(`helm Apply "f:data": {"f:a": {}, "f:b": {}}`) + "data: {a: x, b: ''}", ""},
		"created, and then applied": {
			builtIn, "data: {a: x, b: x, c: new}",
			managed(`kubectl-create Update "f:data": {"f:a": {}, "f:b": {}}`, `kubectl-client-side-apply Update "f:data": {"f:c": {}}`) +
				"data: {a: x, b: x, c: old}", "data.c differs",
		},
		"a list emptied": {builtIn, "spec: {ingress: []}", managed(`helm Update "f:spec": {"f:ingress": {}}`) + "spec: {ingress: [{a: 1}]}", "spec.ingress differs"},
		"added tolerations": {
			builtIn, "spec: {tolerations: [{key: a}]}", managed(`helm Update "f:spec": {"f:tolerations": {}}`) + "spec: {tolerations: [{key: a}, {key: b}]}", "",
		},
		"a shorter list": {
			custom, "spec: {rules: [{a: 1}]}", managed(`helm Update "f:spec": {"f:rules": {}}`) + "spec: {rules: [{a: 1}, {a: 2}]}", "spec.rules differs",
		},
	} {
		if got := said(Compare(c.kind, toJSON(t, c.manifest), toJSON(t, c.live))); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}

func TestADryRunConfirms(t *testing.T) {
	live := toJSON(t, "metadata: {annotations: {seen: monday}}, "+app("image: mirror/a"))
	for image, want := range map[string]int{"a": 0, "b": 1} {
		candidates := Compare(builtIn, toJSON(t, app("image: "+image)), live)
		dryRun := toJSON(t, "metadata: {annotations: {seen: tuesday}}, "+app("image: mirror/"+image))
		if got := Confirm(builtIn, candidates, dryRun, live); len(candidates) != 1 || len(got) != want {
			t.Errorf("image %s: of %v, %v are confirmed", image, candidates, got)
		}
	}
}

func TestADryRunConfirmsAValueThatIsEmptied(t *testing.T) {
	live := toJSON(t, app("tty: true, args: [a]"))
	candidates := Compare(builtIn, toJSON(t, app("tty: false, args: []")), live)
	if got := Confirm(builtIn, candidates, toJSON(t, app("")), live); len(got) != 2 {
		t.Errorf("of %v, %v are confirmed", candidates, got)
	}
}

func TestAFieldThatTheSchemaPrunesIsNoDifference(t *testing.T) {
	var definitions Definitions
	object.Raw(toJSON(t, `
		Widget: {x-kubernetes-group-version-kind: [{kind: Widget}], properties: {spec: {allOf: [{$ref: "#/components/schemas/Spec"}]}}},
		Spec: {properties: {size: {}, parts: {items: {properties: {name: {}}}}, tags: {additionalProperties: {}},
			free: {x-kubernetes-preserve-unknown-fields: true, properties: {a: {}}}}}`)).Into(&definitions)
	manifest := toJSON(t, "spec: {size: 1, typo: {a: 1}, parts: [{name: a, typo: 1}], tags: {a: b}, free: {b: 1}}")
	differences := Compare(custom, manifest, toJSON(t, "spec: {parts: [{name: a}]}"))
	const want = "spec.free.b is not set spec.size is not set spec.tags.a is not set"
	if got := said(definitions.WithoutPruned("Widget", differences)); got != want || len(Definitions(nil).WithoutPruned("Widget", differences)) != 5 {
		t.Errorf("got %s", got)
	}
}
