package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	apiwait "k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/status/await"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/kube/redeploy"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

const (
	noDryRun     = "none"
	serverDryRun = "server"

	mostAttempts = 20 // at an object that others keep writing
)

type redeployCommand struct {
	objects   selection
	waitFlags waitFlags
	id        string
	wait      bool
	dryRun    string
	config    *config.Config
}

func newRedeploy(globals *cli.Globals) *cobra.Command {
	r := &redeployCommand{objects: selection{globals: globals}}
	cmd := &cobra.Command{
		Use:   "redeploy (TYPE/NAME... | TYPE -l SELECTOR | -f PATH)",
		Short: "Make a controller look at an unchanged object again",
		Long: "Deploy objects again without changing their spec. With --wait, this shows whether their controller answers.\n\n" +
			"Exit codes: 0 done; 1 the wait timed out or an object failed; 2 could not do the job, would leave an annotation on a kind\n" +
			"that must hold none, or --wait was given and a generation did not rise.",
		Example: "  genstamp redeploy database/orders --wait\n  genstamp redeploy databases -l team=shop --id rotate-42",
		RunE:    r.run,
	}
	r.objects.addFlags(cmd)
	r.waitFlags.add(cmd)
	cmd.Flags().StringVar(&r.id, "id", "", "the correlation ID of this deployment (default a new UUID)")
	cmd.Flags().BoolVar(&r.wait, "wait", false, "wait until the controller has seen this deployment")
	cmd.Flags().StringVar(&r.dryRun, "dry-run", noDryRun, "none, or server to see what would happen")
	return cmd
}

func (r *redeployCommand) checkFlags(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch {
	case given("id") && !stamp.UsableID(r.id):
		return fmt.Errorf("--id must be 1 to %d printable ASCII characters", stamp.MaxIDLength)
	case r.dryRun != noDryRun && r.dryRun != serverDryRun:
		return fmt.Errorf("--dry-run: expected none or server, found %q", r.dryRun)
	case r.wait && r.dryRun == serverDryRun:
		return errors.New("a dry run leaves nothing to --wait for")
	case !r.wait && (given("for") || given("timeout")):
		return errors.New("--for and --timeout need --wait")
	}
	return nil
}

func (r *redeployCommand) run(cmd *cobra.Command, args []string) error {
	if err := r.checkFlags(cmd); err != nil {
		return err
	}
	options, err := r.waitFlags.options(cmd, r.objects.globals)
	if err != nil {
		return err
	}
	if options.Goal.Create {
		return errors.New("--for=create: only objects that exist can be redeployed")
	}
	client, targets, err := r.objects.read(cmd, args)
	if err != nil {
		return err
	}
	if r.config, err = factory.ReadConfig(cmd, r.objects.globals, client); err != nil {
		return err
	}
	if r.id == "" {
		r.id = uuid.NewString()
	}

	var failures []error
	for i := range targets {
		if err := r.redeploy(cmd, client, &targets[i]); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", targets[i].Ref, err))
		}
		if cmd.Context().Err() != nil {
			break
		}
	}
	if len(failures) > 0 || !r.wait {
		return errors.Join(failures...)
	}
	redeployed := make([]await.Target, len(targets))
	for i, target := range targets {
		redeployed[i].Ref = target.Ref
	}
	options.Config, options.Started = r.config, time.Now()
	return wait(cmd, client, redeployed, options)
}

// redeploy leaves the API server's reply in the target.
func (r *redeployCommand) redeploy(cmd *cobra.Command, client *kube.Client, target *liveObject) error {
	before, after, err := r.annotate(cmd.Context(), client, *target)
	if err != nil {
		return err
	}
	target.Object = after

	suffix := ""
	if r.dryRun == serverDryRun {
		suffix = " (server dry run)"
	}
	obstacle := redeploy.Obstacle(target.Ref.Kind, r.id, before, after)
	redeployed, annotated := "redeployed as "+r.id, "annotated as "+r.id
	if after.CorrelationID != before.CorrelationID { // The webhook derives one where --id repeats the old ID.
		redeployed = "redeployed as " + safetext.Line(after.CorrelationID)
	} else if after.Redeploy != r.id { // The webhook took the request off again.
		redeployed, annotated = "redeployed without an ID", "unchanged"
	}
	switch {
	case obstacle == "":
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s, generation %d -> %d%s\n", target.Ref, redeployed, before.Generation, after.Generation, suffix)
	case r.wait:
		return fmt.Errorf("generation %d did not rise, so its status cannot show an answer: %s", before.Generation, obstacle)
	default:
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s%s\n", target.Ref, annotated, suffix)
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s: generation %d did not rise, so its controller may not notice: %s\n", target.Ref, before.Generation, obstacle)
	}
	return nil
}

// annotate sends the request, and returns the object as it was just before and just after.
func (r *redeployCommand) annotate(ctx context.Context, client *kube.Client, target liveObject) (before, after kube.Object, err error) {
	before = target.Object
	err = retry.RetryOnConflict(apiwait.Backoff{Steps: mostAttempts}, func() (err error) {
		if redeploy.AnsweredInAdvance(before.Object) {
			return fmt.Errorf("its status already names generation %d, as after a restore, "+
				"so a redeployment would only make it look current; clear the status first", before.Generation+1)
		}
		request := redeploy.Request(before, r.id)
		request.DryRun = r.dryRun == serverDryRun
		if after, err = redeploy.Send(ctx, client, target.Ref, r.config.Stamp, before, request); !apierrors.IsConflict(err) {
			return err
		}
		var unread error
		before, unread = kube.Get(ctx, client, target.Ref, kube.ParseObject)
		return cmp.Or(unread, err)
	})
	return before, after, err
}
