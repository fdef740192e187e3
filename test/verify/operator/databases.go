package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"genstamp.io/genstamp/pkg/freshness"
)

const (
	finalizer = "example.com/backup"
	// unknownVersion passes the schema, and cannot be installed.
	unknownVersion = "0"
	ready          = "Available"
)

// databases gives each Database a workload and a Service. It keeps notes on one Database only.
type databases struct {
	client.Client
	reader client.Reader // past the cache

	appliedHash string
	seen        int64 // the last generation
	seenAt      time.Time
	dropped     int64
	newest      string // the highest version so far
	pods        rest.Interface
}

func (d *databases) Reconcile(ctx context.Context, request ctrl.Request) (result ctrl.Result, err error) {
	if has("polls") {
		result.RequeueAfter = 2 * time.Second
	}
	db, err := get(ctx, d, "Database", request.NamespacedName)
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if db.DeletionTimestamp != nil {
		return ctrl.Result{}, d.finalize(ctx, db)
	}
	if has("finalizes") && controllerutil.AddFinalizer(db.stored, finalizer) {
		if err := d.Update(ctx, db.stored); err != nil {
			return ctrl.Result{}, err
		}
	}
	if has("throttles") && d.drops(db.Generation) || has("acts-only-on-events") && d.missed(db) {
		return result, nil
	}
	if has("wants-odd-replicas") && db.Spec.Replicas%2 == 0 { // It does not even say so.
		return result, nil
	}
	if has("names-generation-first") && db.Status.ObservedGeneration != db.Generation {
		db.Status.ObservedGeneration = db.Generation
		if err := db.writeStatus(ctx, d); err != nil {
			return ctrl.Result{}, err
		}
	}
	if has("says-it-is-at-work") && db.Status.ObservedGeneration != db.Generation {
		if err := d.report(ctx, db, "Reconciling"); err != nil {
			return ctrl.Result{}, err
		}
	}
	if has("is-slow") && db.Generation != d.seen {
		d.seen = db.Generation
		time.Sleep(2500 * time.Millisecond)
	}

	reason, failure := d.provision(ctx, db)
	if has("calls-its-pods") {
		return ctrl.Result{}, d.callPod(ctx, db)
	}
	if failure != nil && has("hides-failure") || has("waits-for-pods") {
		return ctrl.Result{}, failure
	}
	if err := errors.Join(failure, d.report(ctx, db, reason)); err != nil {
		return ctrl.Result{}, err
	}
	return result, nil
}

func (d *databases) finalize(ctx context.Context, db *resource) error {
	if has("never-lets-go") || !controllerutil.RemoveFinalizer(db.stored, finalizer) {
		return nil
	}
	return d.Update(ctx, db.stored)
}

// drops forgets a generation that follows another too closely.
func (d *databases) drops(generation int64) bool {
	if generation != d.seen {
		if generation > d.seen+1 || time.Since(d.seenAt) < time.Second {
			d.dropped = generation
		}
		d.seen, d.seenAt = generation, time.Now()
	}
	return generation == d.dropped
}

// missed takes a Database that it had answered before this process began for one that needs nothing.
func (d *databases) missed(db *resource) bool {
	if d.seen == 0 && db.Status.ObservedGeneration > 0 {
		d.dropped = db.Generation
	}
	d.seen = db.Generation
	return db.Generation == d.dropped
}

func (d *databases) report(ctx context.Context, db *resource, reason string) error {
	named := db.Generation
	if has("names-no-generation") || has("skips-same-conditions") {
		named = 0
	}
	db.set("Ready", reason == ready, reason, named)
	if has("polls") {
		db.set("Progressing", reason == "RollingOut", reason, named)
		db.Status.LastSeen = time.Now().Truncate(time.Minute).Format(time.RFC3339)
	}
	if has("makes-random-things") {
		db.Status.LastSeen = process
	}
	if has("stamps-time") {
		time.Sleep(200 * time.Millisecond)
		db.Status.LastSeen = time.Now().Format(time.RFC3339Nano)
	}
	if has("skips-same-conditions") && !db.conditionsChanged() {
		return nil
	}
	if !has("names-no-generation") {
		db.Status.ObservedGeneration = db.Generation
	}
	return db.writeStatus(ctx, d)
}

// provision returns the reason for the Ready condition.
func (d *databases) provision(ctx context.Context, db *resource) (string, error) {
	err := d.reader.Get(ctx, client.ObjectKey{Namespace: db.Namespace, Name: db.Spec.SecretName}, &corev1.Secret{})
	switch {
	case apierrors.IsNotFound(err):
		return "SecretMissing", nil
	case err != nil:
		return "SecretUnreadable", err
	case db.Spec.Version == unknownVersion && has("crashes"):
		go panic("no such version") // Outside the reconcile, nothing recovers.
		select {}
	case db.Spec.Version == unknownVersion && has("swallows-failure"):
		return ready, nil
	case db.Spec.Version == unknownVersion:
		return "UnknownVersion", errors.New("there is no such version")
	case db.Spec.Version < d.newest && has("refuses-downgrades"):
		return "DowngradeRefused", nil
	case has("owns-nothing"):
		return ready, nil
	}
	d.newest = db.Spec.Version
	if err := d.apply(ctx, db); err != nil {
		return "ApplyFailed", err
	}
	if has("is-ready-at-once") {
		return ready, nil
	}
	workload := &unstructured.Unstructured{}
	workload.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind(workloadKind()))
	if err := d.reader.Get(ctx, client.ObjectKeyFromObject(db.stored), workload); err != nil || !rolledOut(workload) {
		return "RollingOut", client.IgnoreNotFound(err)
	}
	if has("inspects-pods") {
		if serving, err := d.podsServe(ctx, db); !serving {
			return "PodsNotServing", err
		}
	}
	return ready, nil
}

func workloadKind() string {
	for _, kind := range []string{"StatefulSet", "DaemonSet"} {
		if has("owns-" + kind) {
			return kind
		}
	}
	return "Deployment"
}

func rolledOut(workload *unstructured.Unstructured) bool {
	if workload.GetKind() == "DaemonSet" {
		s := into[appsv1.DaemonSet](workload).Status
		return s.ObservedGeneration == workload.GetGeneration() && min(s.UpdatedNumberScheduled, s.NumberAvailable) == s.DesiredNumberScheduled
	}
	d := into[appsv1.Deployment](workload) // A StatefulSet has these fields too.
	available := d.Status.ObservedGeneration == d.Generation && d.Status.AvailableReplicas == *d.Spec.Replicas
	return available && d.Status.UpdatedReplicas == *d.Spec.Replicas &&
		(has("counts-old-pods") || d.Status.Replicas == *d.Spec.Replicas)
}

func (d *databases) apply(ctx context.Context, db *resource) error {
	hash := jsonOf(db.Spec)
	if has("hashes-spec-and-id") {
		hash += freshness.CorrelationID(db.stored)
	}
	if hash == d.appliedHash && (has("hashes-spec") || has("hashes-spec-and-id")) {
		return nil
	}
	if has("records-work-first") {
		if isNew, err := d.recordWork(ctx, db); !isNew {
			return err
		}
	}
	annotations := map[string]string{}
	switch {
	case has("makes-random-things"):
		name, err := d.rotateToken(ctx, db)
		if err != nil {
			return err
		}
		annotations["token"] = name
	case has("copies-annotations"):
		annotations = db.Annotations
	case has("labels-pods-with-generation"):
		annotations["generation"] = fmt.Sprint(db.Generation)
	}
	replicas := fmt.Sprintf("replicas: %d,", db.Spec.Replicas)
	if workloadKind() == "DaemonSet" {
		replicas = ""
	}
	if workloadKind() == "StatefulSet" {
		replicas += "volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],"
	}
	containers := fmt.Sprintf("containers: [{name: db, image: 'db:%s'}]", db.Spec.Version)
	manifests := []string{
		fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s}, spec: {%s selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}, annotations: %s}, spec: {%s}}}}`, workloadKind(), db.Name, replicas, jsonOf(annotations), containers),
		fmt.Sprintf("{apiVersion: v1, kind: Service, metadata: {name: %s}, spec: {clusterIP: None, selector: {app: db}}}", db.Name),
	}
	if has("migrates") {
		manifests = append(manifests, fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {name: migrate-%s}, spec: {template: {spec: {restartPolicy: Never, %s}}}}", db.Spec.Version, containers))
	}
	for _, manifest := range manifests {
		if _, err := db.own(ctx, d, db.Namespace, manifest); err != nil {
			return err
		}
	}
	d.appliedHash = hash
	return nil
}
