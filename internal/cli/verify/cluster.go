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

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/verify/trial"
	"genstamp.io/genstamp/pkg/config"
)

// inCluster tries an operator that runs in a cluster of the user's. It only creates, and removes what it made.
func (o *options) inCluster(ctx context.Context, cmd *cobra.Command, in *inputs) (*report, error) {
	if len(in.crds) > 0 {
		return nil, errors.New(in.crds[0].Name + " is a CRD, and verify installs none in a cluster of yours")
	}
	restConfig, err := o.globals.Kube.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	cluster := &trial.Cluster{Timeout: o.timeout, Warn: in.warn, Namespace: cmp.Or(*o.globals.Kube.Namespace, "genstamp-verify-"+rand.String(5))}
	if err := cluster.Connect(restConfig); err != nil {
		return nil, err
	}
	for _, object := range slices.Concat([]*unstructured.Unstructured{in.Sample}, in.with, in.Needs) {
		if err := mayCreate(ctx, cluster, object); err != nil {
			return nil, err
		}
	}
	if in.Config, err = o.configuration(ctx, cmd); err != nil {
		return nil, err
	}

	in.Progress("makes the namespace " + cluster.Namespace)
	if err := cluster.CreateNamespace(ctx, cluster.Namespace); err != nil {
		return nil, fmt.Errorf("%w; verify works only in a namespace that it makes", err)
	}
	defer func() {
		waiting, stop := signal.NotifyContext(context.WithoutCancel(ctx), os.Interrupt, syscall.SIGTERM)
		defer stop()
		in.Progress(fmt.Sprintf("removes what it made, and waits up to %s for finalizers; Ctrl-C cuts that short", o.timeout))
		for _, left := range cluster.CleanUp(waiting) {
			in.warn("left in the cluster: " + left)
		}
	}()
	if err := cluster.Supply(ctx, in.with); err != nil {
		return nil, err
	}
	run, err := trial.Run(ctx, cluster, in.Plan)
	if err != nil {
		return nil, err
	}
	return newReport(run), nil
}

func (o *options) configuration(ctx context.Context, cmd *cobra.Command) (*config.Config, error) {
	cluster, err := factory.Connect(cmd, o.globals)
	if err != nil {
		return nil, err
	}
	configuration, err := cluster.Configuration(ctx)
	return configuration.Config, err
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
