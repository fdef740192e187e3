// Package redeploy is genstamp redeploy, which deploys objects again without changing their spec.
package redeploy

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
	"genstamp.io/genstamp/internal/cli/wait"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/kube/redeploy"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

const (
	noDryRun     = "none"
	serverDryRun = "server"

	maxAttempts = 20 // at an object that others keep writing
)

type command struct {
	globals   *cli.Globals
	objects   factory.Selection
	waitFlags wait.Flags
	id        string
	wait      bool
	dryRun    string

	cluster *factory.Cluster
	config  *config.Config
}

// Command returns genstamp redeploy.
func Command(globals *cli.Globals) *cobra.Command {
	c := &command{globals: globals}
	cmd := &cobra.Command{
		Use:   "redeploy (TYPE/NAME... | TYPE -l SELECTOR | -f PATH)",
		Short: "Make a controller look at an unchanged object again",
		Long: "Deploy objects again without changing their spec. With --wait, this shows whether their controller answers.\n\n" +
			"Exit codes: 0 done; 1 the wait timed out or an object failed; 2 could not do the job, would leave an annotation\n" +
			"where that is not known to be safe, or --wait was given and a generation did not rise.",
		Example: "  genstamp redeploy database/orders --wait\n  genstamp redeploy databases -l team=shop --id rotate-42",
		RunE:    c.run,
	}
	c.objects.AddFlags(cmd)
	c.waitFlags.Add(cmd)
	cmd.Flags().StringVar(&c.id, "id", "", "the correlation ID of this deploy (default a new UUID)")
	cmd.Flags().BoolVar(&c.wait, "wait", false, "wait until the objects are ready again")
	cmd.Flags().StringVar(&c.dryRun, "dry-run", noDryRun, "none, or server to see what would happen")
	return cmd
}

func (c *command) checkFlags(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	switch {
	case given("id") && !stamp.UsableID(c.id):
		return fmt.Errorf("--id must be 1 to %d printable ASCII characters", stamp.MaxIDLength)
	case c.dryRun != noDryRun && c.dryRun != serverDryRun:
		return fmt.Errorf("--dry-run: expected none or server, found %q", c.dryRun)
	case c.wait && c.dryRun == serverDryRun:
		return errors.New("a dry run leaves nothing to --wait for")
	case !c.wait && c.waitFlags.Given() != "":
		return fmt.Errorf("--%s needs --wait", c.waitFlags.Given())
	}
	return nil
}

func (c *command) run(cmd *cobra.Command, args []string) error {
	options, err := c.waitFlags.Options(cmd)
	if err := cmp.Or(c.checkFlags(cmd), err, c.objects.Check(args)); err != nil {
		return err
	}
	if options.Goal.Create {
		return errors.New("--for=create: only objects that exist can be redeployed")
	}
	if c.cluster, err = factory.Connect(cmd, c.globals); err != nil {
		return err
	}
	targets, err := c.read(cmd, args)
	if err != nil {
		return err
	}
	if options.Config, err = c.cluster.Configuration(cmd.Context()); err != nil {
		return err
	}
	c.config, c.id = options.Config.Config, cmp.Or(c.id, uuid.NewString())

	c.cluster.ShowWarnings(true)
	var failures []error
	var redeployed []release.Target
	for _, target := range targets {
		if err := c.redeploy(cmd, target); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", target.ref, err))
		}
		if cmd.Context().Err() != nil {
			break
		}
		redeployed = append(redeployed, release.Target{Ref: target.ref})
	}
	if len(failures) > 0 || !c.wait {
		return errors.Join(failures...)
	}
	c.cluster.ShowWarnings(false)
	options.Started = time.Now()
	return wait.Wait(cmd.Context(), c.cluster.Client, redeployed, options)
}

func (c *command) redeploy(cmd *cobra.Command, target target) error {
	before, after, err := c.annotate(cmd.Context(), target)
	if err != nil {
		return err
	}
	suffix := ""
	if c.dryRun == serverDryRun {
		suffix = " (server dry run)"
	}
	obstacle := redeploy.Obstacle(target.ref.Kind, c.id, before, after)
	redeployed, annotated := "redeployed as "+c.id, "annotated as "+c.id
	if after.CorrelationID != before.CorrelationID { // The webhook derives one where --id repeats the old ID.
		redeployed = "redeployed as " + safetext.Line(after.CorrelationID)
	} else if after.Redeploy != c.id { // The webhook took the request off again.
		redeployed, annotated = "redeployed without an ID", "unchanged"
	}
	switch {
	case obstacle == "":
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s, generation %d -> %d%s\n", target.ref, redeployed, before.Generation, after.Generation, suffix)
	case c.wait:
		return fmt.Errorf("generation %d did not rise, so its status cannot show an answer: %s", before.Generation, obstacle)
	default:
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s%s\n", target.ref, annotated, suffix)
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s: generation %d did not rise, so its controller may not notice: %s\n", target.ref, before.Generation, obstacle)
	}
	return nil
}

// annotate sends the request, and returns the object as it was just before and just after.
func (c *command) annotate(ctx context.Context, target target) (before, after object.Object, err error) {
	before = target.object
	err = retry.RetryOnConflict(apiwait.Backoff{Steps: maxAttempts}, func() (err error) {
		if redeploy.AnsweredInAdvance(before.Freshness) {
			return fmt.Errorf("its status already names generation %d, as after a restore, "+
				"so a redeploy would only make it look current; clear the status first", before.Generation+1)
		}
		request := redeploy.Request(before, c.id)
		request.DryRun = c.dryRun == serverDryRun
		after, err = redeploy.Send(ctx, c.cluster.Client, target.ref, c.config, before, request)
		if !apierrors.IsConflict(err) {
			return err
		}
		var unread error
		before, unread = kube.Get(ctx, c.cluster.Client, target.ref, object.Parse)
		return cmp.Or(unread, err)
	})
	return before, after, err
}
