package main

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// tenants gives each Tenant, which has no namespace, a Database. In the manner of Flux, it names a generation
// in its conditions at once, and at the top of its status only when that generation works.
type tenants struct{ client.Client }

func (t tenants) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	tenant, err := get(ctx, t, "Tenant", request.NamespacedName)
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	child, err := tenant.own(ctx, t, "default", fmt.Sprintf("{apiVersion: example.com/v1, kind: Database, metadata: {name: %s}, spec: %s}", tenant.Name, jsonOf(tenant.Spec)))
	if err != nil {
		return ctrl.Result{}, err
	}
	db, err := parse(child)
	if err != nil {
		return ctrl.Result{}, err
	}
	if db.Status.ObservedGeneration == db.Generation && meta.IsStatusConditionTrue(db.Status.Conditions, "Ready") {
		tenant.set("Ready", true, "Succeeded", tenant.Generation)
		meta.RemoveStatusCondition(&tenant.Status.Conditions, "Reconciling")
		tenant.Status.ObservedGeneration = tenant.Generation
	} else {
		tenant.set("Ready", false, "DatabaseNotReady", tenant.Generation)
		tenant.set("Reconciling", true, "Progressing", tenant.Generation)
	}
	return ctrl.Result{}, tenant.writeStatus(ctx, t)
}
