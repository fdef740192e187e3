package doctor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

// What Helm puts on every object.
const helmKey = "meta.helm.sh/release-name"

// runCopier runs an operator that keeps a StatefulSet for each object. As Opstree's Redis operator
// does, it puts all the object's annotations but kubectl's into the pod template.
func runCopier(ctx context.Context, b *bed.Bed, kind fixture.Kind) error {
	return fixture.Run(ctx, b, kind, func(ctx context.Context, api client.Client, owner *unstructured.Unstructured) error {
		annotations := map[string]string{"copier.example/instance": owner.GetName()}
		maps.Copy(annotations, owner.GetAnnotations())
		delete(annotations, corev1.LastAppliedConfigAnnotation)
		size, _, _ := unstructured.NestedInt64(owner.Object, "spec", "size")

		set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: owner.GetName()}}
		_, err := controllerutil.CreateOrUpdate(ctx, b.Client, set, func() error {
			labels := map[string]string{"app": owner.GetName()}
			set.OwnerReferences = []metav1.OwnerReference{*metav1.NewControllerRef(owner, kind.GVK())}
			set.Spec.Replicas, set.Spec.Selector = new(int32(size)), &metav1.LabelSelector{MatchLabels: labels}
			set.Spec.Template.Labels, set.Spec.Template.Annotations = labels, annotations
			if set.Spec.Template.Spec.Containers == nil {
				set.Spec.Template.Spec.Containers = []corev1.Container{{Name: "app", Image: "app"}}
			}
			return nil
		})
		if err != nil {
			return err
		}
		return fixture.ReportObserved(ctx, api, owner)
	})
}

// addPolicy binds a ValidatingAdmissionPolicy to a kind, and waits until it refuses the given write.
func addPolicy(t testing.TB, b *bed.Bed, kind fixture.Kind, expression, namespaceSelector string, refused *unstructured.Unstructured) {
	t.Helper()
	r := kind.Resource()
	bed.Must(t, b.Kubectl(fmt.Sprintf(`---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: %[1]s}, spec: {
  matchConstraints: {resourceRules: [{apiGroups: [%[2]s], apiVersions: ["*"], resources: [%[1]s], operations: [CREATE, UPDATE]}]},
  validations: [{expression: %[3]q, message: not allowed here}]}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: %[1]s}, spec: {
  policyName: %[1]s, validationActions: [Deny], matchResources: {namespaceSelector: %[4]s}}}`,
		r.Resource, r.Group, expression, namespaceSelector), "create", "-f", "-").Err())
	awaitDenial(t, b, refused)
}

// allowing is the expression of a policy that allows only the listed annotations.
func allowing(keys ...string) string {
	return "object.metadata.?annotations.orValue({}).all(key, key in ['" + strings.Join(append(keys, helmKey), "', '") + "'])"
}

func awaitDenial(t testing.TB, b *bed.Bed, refused *unstructured.Unstructured) {
	t.Helper()
	bed.Eventually(t, func() error {
		if err := (fixture.Write{Method: fixture.Merge, DryRun: true}).Send(b, refused).Err; err == nil || !strings.Contains(err.Error(), "denied") {
			return errors.Join(errors.New("the write is not denied"), err)
		}
		return nil
	})
}

// addWebhook registers a validating webhook at a path that is not kubebuilder's.
func addWebhook(t testing.TB, b *bed.Bed, kind fixture.Kind, answer func(admission.Request, *unstructured.Unstructured) admission.Response) {
	t.Helper()
	startWebhook(t, b, fixture.Webhook{Name: kind.Resource().Resource, Path: "/admit", Kind: kind, Answer: answer})
}

func startWebhook(t testing.TB, b *bed.Bed, webhook fixture.Webhook) {
	t.Helper()
	remove, err := webhook.Start(b)
	bed.Must(t, err)
	t.Cleanup(func() { bed.Must(t, remove()) })
}

// addMirror registers two webhooks that behave as those of EMQX's v1beta4 broker do. One, which runs before
// genstamp's, adds the annotations that they lack to spec.template and spec.persistent. The other freezes spec.persistent.
func addMirror(t testing.TB, b *bed.Bed, kind fixture.Kind) {
	t.Helper()
	mirror := func(request admission.Request, object *unstructured.Unstructured) admission.Response {
		for _, field := range []string{"template", "persistent"} {
			_, present, _ := unstructured.NestedMap(object.Object, "spec", field)
			held, _, _ := unstructured.NestedStringMap(object.Object, "spec", field, "annotations")
			all := object.GetAnnotations()
			if len(all) > 0 && (present || field == "template") {
				maps.Copy(all, held)
				_ = unstructured.SetNestedStringMap(object.Object, all, "spec", field, "annotations") // The path holds only maps.
			}
		}
		mirrored, _ := object.MarshalJSON() // It was read from JSON.
		return admission.PatchResponseFromRaw(request.Object.Raw, mirrored)
	}
	freeze := func(request admission.Request, object *unstructured.Unstructured) admission.Response {
		if request.OldObject.Raw == nil {
			return admission.Allowed("")
		}
		now, _, _ := unstructured.NestedMap(object.Object, "spec", "persistent")
		was, _, _ := unstructured.NestedMap(fixture.Parse(string(request.OldObject.Raw)).Object, "spec", "persistent")
		return admission.ValidationResponse(reflect.DeepEqual(now, was), "the storage may not change")
	}
	name := strings.ReplaceAll(kind.Resource().Group, ".", "-") + "-v1-" + strings.ToLower(kind.GVK().Kind)
	for _, webhook := range []fixture.Webhook{
		{Name: "a-mirror", Path: "/mutate-" + name, Mutating: true, Kind: kind, Answer: mirror},
		{Name: "freezer", Path: "/validate-" + name, Kind: kind, Answer: freeze},
	} {
		startWebhook(t, b, webhook)
	}
}

// refuseWithoutSayingWhy is a strict webhook whose denial does not name the field.
func refuseWithoutSayingWhy(request admission.Request, object *unstructured.Unstructured) admission.Response {
	if fixture.RefuseUnknownFields(request, object).Allowed {
		return admission.Allowed("")
	}
	return admission.Denied("the object is not valid")
}

func allowAll(admission.Request, *unstructured.Unstructured) admission.Response {
	return admission.Allowed("")
}

// ownedWorkload returns a workload of no pods, with one annotation in its pod template.
func ownedWorkload(kind, name string, owner *unstructured.Unstructured, key, value string) *unstructured.Unstructured {
	workload := fixture.Workload(kind, name, "replicas: 0")
	workload.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	_ = unstructured.SetNestedField(workload.Object, value, "spec", "template", "metadata", "annotations", key) // The path holds only maps.
	return workload
}
