package redeploy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

func TestEachShipOfAnUnchangedChartReachesOwnControllersAndRestartsNoVendorsPod(t *testing.T) {
	t.Parallel()
	const own, vendors fixture.Kind = "queues.ship.redeploy.example", "brokers.vendor.example.org"
	bed.Must(t, own.InstallOwn(cluster, fixture.WithConditions))
	bed.Must(t, vendors.Install(cluster, fixture.WithConditions))
	controller, err := fixture.StartController(t.Context(), cluster, own)
	bed.Must(t, err)
	// The copier acts on any change, and so would on a new annotation.
	copier := func(ctx context.Context, api client.Client, broker *unstructured.Unstructured) error {
		child := fixture.CopyingChild(broker)
		child.SetNamespace(broker.GetNamespace())
		if err := api.Apply(ctx, client.ApplyConfigurationFromUnstructured(child), client.FieldOwner("vendor")); err != nil {
			return err
		}
		return fixture.ReportObserved(ctx, api, broker)
	}
	bed.Must(t, fixture.Run(t.Context(), cluster, vendors, copier))

	namespace, chart := cluster.NewNamespace(t), t.TempDir()
	queue, broker := own.Object("mail", 1), vendors.Object("events", 1)
	queue.SetNamespace(namespace)
	broker.SetNamespace(namespace)
	bed.Must(t, os.Mkdir(filepath.Join(chart, "templates"), 0o700))
	for name, text := range map[string]string{
		"Chart.yaml":            "{apiVersion: v2, name: shop, version: 1.0.0}",
		"templates/queue.yaml":  fixture.YAML(queue),
		"templates/broker.yaml": fixture.YAML(broker),
	} {
		bed.Must(t, os.WriteFile(filepath.Join(chart, name), []byte(text), 0o600))
	}

	for run := 1; run <= 3; run++ {
		// The bed runs none of the vendor's pods, so they cannot be ready.
		shipped := cluster.Genstamp("ship", "--for=current", "--",
			bed.Tool("helm"), "upgrade", "--install", "shop", chart, "-n", namespace)
		bed.Expect(t, shipped, 0, fmt.Sprintf("mail -n %s: current: status describes generation %d", namespace, run))
		bed.Must(t, bed.Same("the number of reconciles", controller.Reconciles("mail"), run))

		var pods appsv1.StatefulSet
		bed.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(broker), &pods))
		bed.Must(t, cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(broker), broker))
		bed.Must(t, bed.Same("the generation of the vendor's StatefulSet", pods.Generation, 1))
		bed.Must(t, bed.Same("the ID on the vendor's object", broker.GetAnnotations()["genstamp.io/deployment-id"], ""))
	}
}
