// Command operator is what the tests and the demo run genstamp verify on. It is honest, unless its arguments name faults.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/go-logr/logr/funcr"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	coreclient "k8s.io/client-go/kubernetes/typed/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// has reports whether the arguments name a habit or a fault.
func has(name string) bool { return slices.Contains(flag.Args(), name) }

func main() {
	namespace := flag.String("namespace", "", "watch only this namespace")
	webhookPort := flag.Int("webhook-port", 0, "serve the webhooks on this port")
	flag.Parse()
	if has("starts-slowly") {
		time.Sleep(3 * time.Second)
	}
	ctrl.SetLogger(funcr.New(func(_, line string) { fmt.Println(line) }, funcr.Options{}))
	if err := run(*namespace, *webhookPort); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func run(namespace string, webhookPort int) error {
	options := ctrl.Options{Metrics: metricsserver.Options{BindAddress: "0"}}
	if namespace != "" {
		options.Cache.DefaultNamespaces = map[string]cache.Config{namespace: {}}
	}
	options.WebhookServer = webhook.NewServer(webhook.Options{Host: "127.0.0.1", Port: webhookPort})
	options.LeaderElection, options.LeaderElectionID, options.LeaderElectionNamespace = has("elects-leader"), "operator", "default"
	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), options)
	if err != nil {
		return err
	}
	if webhookPort != 0 {
		serveWebhooks(manager.GetWebhookServer())
	}
	if err := controlDatabases(manager); err != nil {
		return err
	}
	if has("has-tenants") {
		err := ctrl.NewControllerManagedBy(manager).For(empty("Tenant")).Owns(empty("Database")).Complete(tenants{manager.GetClient()})
		if err != nil {
			return err
		}
	}
	return manager.Start(ctrl.SetupSignalHandler())
}

func controlDatabases(manager ctrl.Manager) error {
	var filters []predicate.Predicate
	if !has("stamps-time") {
		filters = append(filters, predicate.GenerationChangedPredicate{})
	}
	controller := ctrl.NewControllerManagedBy(manager).For(empty("Database"), builder.WithPredicates(filters...))
	if !has("polls") {
		controller.Owns(&appsv1.Deployment{}).Owns(&appsv1.StatefulSet{}).Owns(&appsv1.DaemonSet{}).Owns(&corev1.Service{})
	}
	if !has("polls") && !has("ignores-secrets") {
		controller.Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, secret client.Object) (all []ctrl.Request) {
			list := &unstructured.UnstructuredList{}
			list.SetGroupVersionKind(empty("Database").GroupVersionKind())
			_ = manager.GetClient().List(ctx, list, client.InNamespace(secret.GetNamespace())) // A missed event shows in the test.
			for _, database := range list.Items {
				all = append(all, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&database)})
			}
			return all
		}))
	}
	pods := coreclient.NewForConfigOrDie(manager.GetConfig()).RESTClient()
	return controller.Complete(&databases{Client: manager.GetClient(), reader: manager.GetAPIReader(), pods: pods})
}
