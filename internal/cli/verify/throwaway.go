package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/internal/verify/sandbox"
	"genstamp.io/genstamp/internal/verify/trial"
)

// inSandbox runs the command against a throwaway control plane.
func (o *options) inSandbox(ctx context.Context, in *inputs) (_ *report, err error) {
	if in.Config, err = o.globals.Config(); err != nil {
		return nil, err
	}
	if _, err := exec.LookPath(o.command[0]); err != nil {
		return nil, fmt.Errorf("the command cannot be run: %w", err)
	}

	in.Progress("starts etcd and kube-apiserver")
	box, err := sandbox.Start(o.webhookPort)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, box.Stop()) }()

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	result, err := o.tryCommand(ctx, box, in, abort)
	if cause := context.Cause(ctx); cause != nil {
		return nil, cause // It says more than the error of the request that it cut short.
	}
	return result, err
}

func (o *options) tryCommand(ctx context.Context, box *sandbox.Sandbox, in *inputs, abort func(error)) (*report, error) {
	cluster := &trial.Cluster{
		Throwaway: true, Timeout: o.timeout, Warn: in.warn,
		Namespace: cmp.Or(in.Sample.GetNamespace(), *o.globals.Kube.Namespace, metav1.NamespaceDefault),
	}
	if err := cluster.Connect(box.Config); err != nil {
		return nil, err
	}
	if err := box.InstallCRDs(in.crds); err != nil {
		return nil, err
	}
	// The operator may read a Secret as it starts. A custom resource may need its webhooks, and a webhook that is down would refuse the rest.
	builtIn, webhooks, custom := sortForStart(in.with)
	for _, configuration := range webhooks {
		if err := box.RedirectWebhooks(configuration); err != nil {
			return nil, fmt.Errorf("%s: %w", configuration.GetName(), err)
		}
	}
	if err := cluster.Supply(ctx, slices.Concat(builtIn, webhooks)); err != nil {
		return nil, err
	}

	in.Progress("runs " + strings.Join(o.command, " "))
	if err := box.Run(o.command, o.log, abort); err != nil {
		return nil, err
	}
	if len(o.crds) == 0 {
		in.Progress("has no --crds, so it waits for the command to install them")
	}
	sample, err := cluster.AwaitKind(ctx, in.Sample)
	if err != nil {
		return nil, fmt.Errorf("%w; give its CRD with --crds", err)
	}
	if err := errors.Join(box.ServeStamp(ctx, sample.Kind), cluster.Supply(ctx, custom)); err != nil {
		return nil, err
	}
	run, err := trial.Run(ctx, cluster, in.Plan)
	if err != nil {
		return nil, err
	}
	if !run.Touched() {
		in.warn("the command did nothing to the sample. " + box.LastOutput())
	}
	result := newReport(run)
	result.webhooksUntried = len(webhooks) == 0
	return result, nil
}

func sortForStart(objects []*unstructured.Unstructured) (builtIn, webhooks, custom []*unstructured.Unstructured) {
	for _, o := range objects {
		switch {
		case sandbox.IsWebhookConfiguration(o):
			webhooks = append(webhooks, o)
		case isCustom(o):
			custom = append(custom, o)
		default:
			builtIn = append(builtIn, o)
		}
	}
	return builtIn, webhooks, custom
}
