package wait

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

const (
	scrapers  fixture.Kind = "scrapers.shop.example"
	databases fixture.Kind = "databases.shop.example"
	routes    fixture.Kind = "routes.shop.example"
	caches    fixture.Kind = "caches.shop.example"

	kustomizations fixture.Kind = "kustomizations.kustomize.toolkit.fluxcd.io"
	applications   fixture.Kind = "applications.argoproj.io"
)

func installKinds() error {
	const perParent = `{type: object, properties: {parents: {type: array, items: {type: object, properties: {conditions: {type: array,
		items: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {observedGeneration: {type: integer}}}}}}}}}`
	return errors.Join(
		installGitOpsKinds(),
		scrapers.Install(cluster, fixture.Version{Status: "{type: object}"}),
		databases.Install(cluster, fixture.WithConditions),
		routes.Install(cluster, fixture.Version{Status: perParent}),
		caches.Install(cluster, fixture.OpaqueStatus),
		kustomizations.Install(cluster, fixture.WithConditions),
		// As Argo CD's, it has no status subresource, so each write of its status raises its generation.
		applications.Install(cluster, fixture.Version{Status: fixture.OpaqueStatus.Status, NoSubresource: true}),
	)
}

// replaceStatus takes a status as YAML, in which GENERATION stands for the object's.
func replaceStatus(ctx context.Context, object *unstructured.Unstructured, status string) error {
	status = strings.ReplaceAll(status, "GENERATION", fmt.Sprint(object.GetGeneration()))
	patch, err := yaml.YAMLToJSON([]byte("[{op: add, path: /status, value: " + status + "}]"))
	if err != nil {
		return err
	}
	if object.GetKind() == "Application" {
		return cluster.Client.Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch))
	}
	return cluster.Client.Status().Patch(ctx, object, client.RawPatch(types.JSONPatchType, patch))
}

func apply(ctx context.Context, object *unstructured.Unstructured) error {
	return cluster.Client.Apply(ctx, client.ApplyConfigurationFromUnstructured(object), client.FieldOwner("test"), client.ForceOwnership)
}

func deployment(namespace, name, image string) *unstructured.Unstructured {
	object := fixture.Parse(strings.Replace(fixture.YAML(fixture.Workload("Deployment", name, "replicas: 1")), "image: app", "image: "+image, 1))
	object.SetNamespace(namespace)
	return object
}

func text(object *unstructured.Unstructured, path ...string) string {
	value, _, _ := unstructured.NestedString(object.Object, path...)
	return value
}

const isReady = `{type: Ready, status: "True", reason: Available}`

// current returns a status that names the present generation.
func current(members string) string { return "{observedGeneration: GENERATION, " + members + "}" }

var databaseStatuses = map[string]string{
	"sound": current(`phase: Ready, ceph: {health: HEALTH_WARN}, conditions: [` + isReady + `, {type: Issuing, status: "True"},
		{type: LastBackupSucceeded, status: "False", reason: BackupFailed}, {type: LastAsyncOperation, status: "True", reason: Success}]`),
	"stalls":   current(`conditions: [{type: Stalled, status: "True", reason: QuotaExceeded}]`),
	"waits":    current(`phase: WaitingForPodsReady`),
	"prepared": current(`phase: ReadyToInstall`),
	"sick":     current(`phase: Ready, ceph: {health: HEALTH_ERR}, conditions: [` + isReady + `]`),
	"refused":  current(`conditions: [` + isReady + `, {type: LastAsyncOperation, status: "False", reason: AsyncUpdateFailure}]`),
	"rolls":    current(`conditions: [` + isReady + `, {type: RollingOut, status: "True"}]`),
	"plays":    current(`conditions: [{type: Running, status: "True", reason: Running}]`),
}

// startControllers plays those of the kinds in testdata/shop. Each reads from its object how to fare with it.
func startControllers(ctx context.Context) error {
	const started = `startTime: "2020-01-01T00:00:00Z"`
	jobStatuses := map[string]string{
		"runs":      `{` + started + `, active: 1}`,
		"suspended": `{conditions: [{type: Suspended, status: "True", reason: JobSuspended}]}`,
		"completes": `{` + started + `, completionTime: "2020-01-01T00:01:00Z", succeeded: 1, conditions: ` + bed.CompleteJobConditions() + `}`,
		"fails": `{` + started + `, failed: 7, conditions: [{type: FailureTarget, status: "True", reason: BackoffLimitExceeded},
			{type: Failed, status: "True", reason: BackoffLimitExceeded}]}`,
	}
	routeStatuses := map[string]string{
		"sound":   `{parents: [{conditions: [{type: Accepted, status: "True", observedGeneration: GENERATION}]}]}`,
		"refused": `{parents: [{conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners, observedGeneration: GENERATION}]}]}`,
	}
	controllers := map[schema.GroupVersionKind]func(*unstructured.Unstructured) (status string, err error){
		{Group: "batch", Version: "v1", Kind: "Job"}: func(job *unstructured.Unstructured) (string, error) {
			return jobStatuses[job.GetLabels()["fares"]], nil
		},
		{Group: "apps", Version: "v1", Kind: "StatefulSet"}: func(set *unstructured.Unstructured) (string, error) {
			if strings.Contains(fixture.YAML(set), "image: "+fixture.BrokenImage) {
				return current("replicas: 3, readyReplicas: 2, updatedReplicas: 1"), nil
			}
			return current("replicas: 3, readyReplicas: 3, updatedReplicas: 3"), nil
		},
		{Group: "autoscaling", Version: "v2", Kind: "HorizontalPodAutoscaler"}: func(scaler *unstructured.Unstructured) (string, error) {
			if text(scaler, "spec", "scaleTargetRef", "name") != "web" {
				return `{desiredReplicas: 0, conditions: [{type: AbleToScale, status: "False", reason: FailedGetScale}]}`, nil
			}
			return `{desiredReplicas: 1, conditions: [{type: AbleToScale, status: "True"}, {type: ScalingActive, status: "False", reason: FailedGetResourceMetric}]}`, nil
		},
		routes.GVK(): func(route *unstructured.Unstructured) (string, error) {
			return routeStatuses[text(route, "spec", "fares")], nil
		},
		caches.GVK(): func(cache *unstructured.Unstructured) (string, error) {
			return map[string]string{"sound": `{conditions: [` + isReady + `]}`}[text(cache, "spec", "fares")], nil
		},
		// As many operators do, it says Ready once it has written its Deployment.
		databases.GVK(): func(database *unstructured.Unstructured) (string, error) {
			owned := deployment(database.GetNamespace(), database.GetName(), text(database, "spec", "image"))
			owned.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(database, database.GroupVersionKind())})
			return databaseStatuses[text(database, "spec", "fares")], apply(ctx, owned)
		},
		kustomizations.GVK(): func(k *unstructured.Unstructured) (string, error) { return kustomize(ctx, k) },
	}
	// An autoscaler has no generation, so its spec is compared.
	newSpec := predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
		return !reflect.DeepEqual(e.ObjectOld.(*unstructured.Unstructured).Object["spec"], e.ObjectNew.(*unstructured.Unstructured).Object["spec"]) ||
			e.ObjectOld.GetGeneration() != e.ObjectNew.GetGeneration()
	}}
	var errs []error
	for gvk, decide := range controllers {
		errs = append(errs, fixture.RunFor(ctx, cluster, gvk, func(ctx context.Context, _ client.Client, object *unstructured.Unstructured) error {
			status, err := decide(object)
			if status == "" || err != nil {
				return err
			}
			return replaceStatus(ctx, object, status)
		}, newSpec))
	}
	return errors.Join(errs...)
}

// kustomize applies a nested Kustomization from ./platform, and a Deployment from ./apps. Tests write the status of any other.
func kustomize(ctx context.Context, k *unstructured.Unstructured) (status string, err error) {
	images, _, _ := unstructured.NestedSlice(k.Object, "spec", "images")
	if len(images) == 0 {
		return "", nil
	}
	image, _ := images[0].(map[string]any)["newName"].(string)
	applied := deployment(k.GetNamespace(), "worker", image)
	switch {
	case text(k, "spec", "path") == "./platform":
		applied = kustomization(k.GetNamespace(), "apps", "path: ./apps, images: [{name: worker, newName: "+image+"}]")
	case image == "invalid":
		return fluxStatus{attempted: first, applied: first, failure: rejection}.String(), nil
	}
	return fluxStatus{attempted: first, applied: first, lists: []*unstructured.Unstructured{applied}}.String(), apply(ctx, applied)
}
