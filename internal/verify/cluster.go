package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/internal/verify/trial"
)

// InCluster tries an operator that runs in a cluster of the user's. It only creates, and removes what it made.
func InCluster(ctx context.Context, job Job, restConfig *rest.Config) (*record.Run, error) {
	if len(job.CRDs) > 0 {
		return nil, errors.New(job.CRDs[0].Name + " is a CRD, and verify installs none in a cluster of yours")
	}
	cluster := &trial.Cluster{
		Timeout: job.Timeout, Warn: job.Warn, Namespace: cmp.Or(job.Namespace, "genstamp-verify-"+rand.String(5)),
	}
	if err := cluster.Connect(restConfig); err != nil {
		return nil, err
	}
	for _, object := range slices.Concat([]*unstructured.Unstructured{job.Sample}, job.With, job.Needs) {
		if err := mayCreate(ctx, cluster, object); err != nil {
			return nil, err
		}
	}

	job.Progress("makes the namespace " + cluster.Namespace)
	if err := cluster.CreateNamespace(ctx, cluster.Namespace); err != nil {
		return nil, fmt.Errorf("%w; verify works only in a namespace that it makes", err)
	}
	defer func() {
		waiting, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
		defer stop()
		job.Progress(fmt.Sprintf("removes what it made, and waits up to %s for finalizers; Ctrl-C cuts that short",
			job.Timeout))
		for _, left := range cluster.CleanUp(waiting) {
			job.Warn("left in the cluster: " + left)
		}
	}()
	if err := cluster.Supply(ctx, job.With); err != nil {
		return nil, err
	}
	return trial.Run(ctx, cluster, job.plan())
}

// mayCreate refuses an object that would reach beyond verify's own namespace, or take the place of one that exists.
func mayCreate(ctx context.Context, cluster *trial.Cluster, o *unstructured.Unstructured) error {
	ref, err := cluster.Locate(ctx, o)
	switch {
	case err != nil:
		return err
	case ref.Kind.Namespaced && ref.Namespace != cluster.Namespace:
		return fmt.Errorf("%s is for another namespace than the one that verify makes; take metadata.namespace out, or name a new namespace with -n", ref)
	case ref.Kind.Namespaced, ref.Name == "":
		return nil
	}
	exists, err := cluster.Exists(ctx, ref)
	if exists {
		return fmt.Errorf("%s exists, and verify only creates; give it another name", ref)
	}
	return err
}
