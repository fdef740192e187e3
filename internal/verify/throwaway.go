package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/internal/verify/sandbox"
	"genstamp.io/genstamp/internal/verify/trial"
)

// InSandbox runs the command against a throwaway control plane.
func InSandbox(ctx context.Context, job Job, command Command) (_ *record.Run, err error) {
	if _, err := exec.LookPath(command.Args[0]); err != nil {
		return nil, fmt.Errorf("the command cannot be run: %w", err)
	}
	job.Progress("starts etcd and kube-apiserver")
	box, err := sandbox.Start(command.WebhookPort)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, box.Stop()) }()

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	plan := job.plan()
	if plan.Operator, err = box.NewOperator(command.Args, command.Log, abort); err != nil {
		return nil, err
	}
	job.Progress("runs " + strings.Join(command.Args, " "))
	run, err := job.tryCommand(ctx, box, plan)
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause // It says more than the error of the request that it cut short.
	}
	if err == nil && !run.Touched() {
		job.Warn("the command did nothing to the sample. " + plan.Operator.LastOutput())
	}
	return run, err
}

func (j Job) tryCommand(ctx context.Context, box *sandbox.Sandbox, plan trial.Plan) (_ *record.Run, err error) {
	cluster := &trial.Cluster{
		Throwaway: true, Timeout: j.Timeout, Warn: j.Warn,
		Namespace: cmp.Or(j.Sample.GetNamespace(), j.Namespace, metav1.NamespaceDefault),
	}
	if err := cluster.Connect(box.Config); err != nil {
		return nil, err
	}
	// The operator may read a Secret as it starts. A custom resource may need its webhooks, and a webhook that is down would refuse the rest.
	builtIn, webhooks, custom := sortForStart(j.With)
	if err := cluster.Supply(ctx, builtIn); err != nil {
		return nil, err
	}
	if len(j.OldCRDs) > 0 {
		if plan.Created, err = j.createUnderOldCRDs(ctx, box, cluster, custom, plan.Sample); err != nil {
			return nil, fmt.Errorf("--old-crds: %w", err)
		}
		custom = nil
	}
	if err := box.InstallCRDs(j.CRDs); err != nil {
		return nil, err
	}
	for _, configuration := range webhooks {
		if err := box.RedirectWebhooks(configuration); err != nil {
			return nil, fmt.Errorf("%s: %w", configuration.GetName(), err)
		}
	}
	if err := cluster.Supply(ctx, webhooks); err != nil {
		return nil, err
	}
	if plan.Created == nil {
		if err := plan.Operator.Start(); err != nil {
			return nil, err
		}
	}
	if len(j.CRDs) == 0 {
		j.Progress("has no --crds, so it waits for the command to install them")
	}
	sample, err := cluster.AwaitKind(ctx, j.Sample)
	if err != nil {
		return nil, fmt.Errorf("%w; give its CRD with --crds", err)
	}
	if err := errors.Join(box.ServeStamp(ctx, sample.Kind), cluster.Supply(ctx, custom)); err != nil {
		return nil, err
	}
	run, err := trial.Run(ctx, cluster, plan)
	if err == nil {
		run.WebhooksUntried = len(webhooks) == 0
	}
	return run, err
}

// createUnderOldCRDs leaves the objects as the previous release would have.
func (j Job) createUnderOldCRDs(
	ctx context.Context, box *sandbox.Sandbox, cluster *trial.Cluster, with []*unstructured.Unstructured,
	sample *unstructured.Unstructured,
) (*unstructured.Unstructured, error) {
	if len(j.CRDs) == 0 {
		return nil, errors.New("there is nothing to upgrade to; give --crds")
	}
	// A kind that the old release lacks may be among what the sample needs.
	added := slices.DeleteFunc(slices.Clone(j.CRDs), func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return slices.ContainsFunc(j.OldCRDs, func(old *apiextensionsv1.CustomResourceDefinition) bool {
			return old.Name == crd.Name
		})
	})
	if err := box.InstallCRDs(slices.Concat(j.OldCRDs, added)); err != nil {
		return nil, err
	}
	if err := cluster.Supply(ctx, with); err != nil {
		return nil, err
	}
	j.Progress("creates the sample under --old-crds, and upgrades them")
	return cluster.Create(ctx, sample)
}

func sortForStart(objects []*unstructured.Unstructured) (builtIn, webhooks, custom []*unstructured.Unstructured) {
	for _, o := range objects {
		switch {
		case sandbox.IsWebhookConfiguration(o):
			webhooks = append(webhooks, o.DeepCopy())
		case stamp.IsCustom(o.GroupVersionKind().Group):
			custom = append(custom, o)
		default:
			builtIn = append(builtIn, o)
		}
	}
	return builtIn, webhooks, custom
}
