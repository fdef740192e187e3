package status

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/test/bed"
)

// The shapes of a status schema.
const (
	conditionFields = `type: {type: string}, status: {type: string}, reason: {type: string}`
	plainConditions = `conditions: {type: array, items: {type: object, properties: {` + conditionFields + `}}}`
	datedConditions = `conditions: {type: array, items: {type: object, properties: {observedGeneration: {type: integer}, ` + conditionFields + `}}}`

	goodStatus           = `{type: object, properties: {observedGeneration: {type: integer}, ` + datedConditions + `}}`
	conditionsOnlyStatus = `{type: object, properties: {` + datedConditions + `}}`
	missingStatus        = `{type: object, properties: {` + plainConditions + `}}`
	opaqueStatus         = `{type: object, x-kubernetes-preserve-unknown-fields: true}`
)

type kind struct {
	name, group   string
	status        string
	clusterScoped bool
}

func (k kind) plural() string   { return strings.ToLower(k.name) + "s" }
func (k kind) resource() string { return k.plural() + "." + k.group }

// bare returns the same kind in a group that genstamp never sees.
func (k kind) bare() kind {
	k.group = strings.TrimSuffix(k.group, ".example") + ".bare.example"
	return k
}

func (k kind) crd() string {
	scope := "Namespaced"
	if k.clusterScoped {
		scope = "Cluster"
	}
	return fmt.Sprintf(`
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %s
spec:
  group: %s
  scope: %s
  names: {plural: %s, kind: %s}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec: {type: object, x-kubernetes-preserve-unknown-fields: true}
            status: %s
`, k.resource(), k.group, scope, k.plural(), k.name, k.status)
}

func (k kind) install(t testing.TB) kind {
	t.Helper()
	bed.Must(t, apply(cluster.Client, k.crd()))
	k.awaitServed(t)
	return k
}

func (k kind) awaitServed(t testing.TB) {
	t.Helper()
	bed.Eventually(t, func() error {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(k.empty().GroupVersionKind())
		return cluster.Client.List(t.Context(), list, client.Limit(1))
	})
}

func (k kind) empty() *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetGroupVersionKind(schema.GroupVersionKind{Group: k.group, Version: "v1", Kind: k.name})
	return u
}

// apply is a server-side apply of one manifest.
func apply(c client.Client, manifest string) error {
	u := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), u); err != nil {
		return err
	}
	return c.Apply(context.Background(), client.ApplyConfigurationFromUnstructured(u), client.FieldOwner("test"), client.ForceOwnership)
}

// object is a handle on one object. Specs, patches and statuses are given as YAML.
type object struct {
	t testing.TB
	kind
	key client.ObjectKey
}

func (k kind) object(t testing.TB, namespace, name string) object {
	return object{t, k, client.ObjectKey{Namespace: namespace, Name: name}}
}

func (o object) manifest(spec string) string {
	return fmt.Sprintf("apiVersion: %s/v1\nkind: %s\nmetadata:\n  namespace: %q\n  name: %s\nspec: %s\n", o.group, o.name, o.key.Namespace, o.key.Name, spec)
}

func (o object) deploy(spec string) object {
	o.t.Helper()
	bed.Must(o.t, apply(cluster.Client, o.manifest(spec)))
	return o
}

func (o object) stub() *unstructured.Unstructured {
	u := o.empty()
	u.SetNamespace(o.key.Namespace)
	u.SetName(o.key.Name)
	return u
}

func mergePatch(text string) client.Patch {
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		panic(err)
	}
	return client.RawPatch(types.MergePatchType, data)
}

func (o object) patch(patch string) object {
	o.t.Helper()
	bed.Must(o.t, cluster.Client.Patch(o.t.Context(), o.stub(), mergePatch(patch)))
	return o
}

func (o object) writeStatus(status string) error {
	return cluster.Client.Status().Patch(o.t.Context(), o.stub(), mergePatch("status: "+status))
}

func (o object) report(status string) object {
	o.t.Helper()
	bed.Must(o.t, o.writeStatus(status))
	return o
}

func (o object) delete() {
	o.t.Helper()
	bed.Must(o.t, cluster.Client.Delete(o.t.Context(), o.stub()))
}

func (o object) get() *unstructured.Unstructured {
	o.t.Helper()
	u := o.empty()
	bed.Must(o.t, cluster.Client.Get(o.t.Context(), o.key, u))
	return u
}

func (o object) id() string { return o.get().GetAnnotations()["genstamp.io/correlation-id"] }

func (o object) atGeneration(want int64) error {
	return same("the generation of "+o.key.Name, o.get().GetGeneration(), want)
}

// args returns the arguments of a command on this object, for genstamp and kubectl alike.
func (o object) args(command string, flags ...string) []string {
	return append([]string{command, o.resource() + "/" + o.key.Name, "--namespace=" + o.key.Namespace}, flags...)
}

func (o object) genstamp(command string, flags ...string) bed.Result {
	return cluster.Genstamp(o.args(command, flags...)...)
}

// audited returns the object's state according to genstamp audit.
func (o object) audited() string {
	o.t.Helper()
	return audited(o.t, cluster.Genstamp("audit", "-n", o.key.Namespace, "--grace=0", "--all", "-o", "json"))[o.name+"/"+o.key.Name]
}

// ownedBy makes owner the object's controller.
func (o object) ownedBy(owner object) object {
	o.t.Helper()
	u := owner.get()
	return o.patch(fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s, controller: true}]}",
		u.GetAPIVersion(), u.GetKind(), u.GetName(), u.GetUID()))
}
