// Package wait is genstamp wait. It selects objects, and has them read and judged until there is a verdict.
package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/stamp"
)

type command struct {
	globals   *cli.Globals
	objects   factory.Selection
	flags     Flags
	format    Format
	id        string
	revisions []string
}

// Command returns genstamp wait.
func Command(globals *cli.Globals) *cobra.Command {
	c := &command{globals: globals}
	cmd := &cobra.Command{
		Use:   "wait (TYPE/NAME... | TYPE -l SELECTOR | -f PATH | --id ID [-A])",
		Short: "Wait until a release is ready, and say why if it is not",
		Long: "Wait until each object has arrived, its controller has seen it, it is ready, and its pods keep running.\n" +
			"The same is asked of what it owns or lists. A status about an older spec never counts.\n\n" +
			"Exit codes: 0 the release is good; 1 it is bad: it timed out, failed or was replaced; 2 nobody can tell.",
		Example: "  helm get manifest shop -n shop | genstamp wait -f - -n shop\n  genstamp wait --id release-118 -A\n" +
			"  genstamp wait kustomization/shop -n flux-system --revision \"$(git rev-parse HEAD)\"\n" +
			"  genstamp wait database/orders --for condition=Ready --timeout 10m\n  genstamp wait secret/orders-password --for=create",
		RunE: c.run,
	}
	c.objects.AddFlags(cmd)
	c.flags.Add(cmd)
	c.format.AddFlag(cmd)
	cmd.Flags().StringVar(&c.id, "id", "", "wait for the objects of this release, as genstamp status finds them")
	cmd.Flags().StringArrayVar(&c.revisions, "revision", nil,
		"the `REVISION` that Flux or Argo CD must have applied: whole, or 7 or more digits of a commit or digest; may be repeated")
	cmd.Flags().BoolP("all-namespaces", "A", false, "with --id, search every namespace, and the cluster-scoped kinds")
	return cmd
}

func (c *command) run(cmd *cobra.Command, args []string) error {
	options, err := c.flags.Options(cmd)
	if err := cmp.Or(err, c.format.Check(), c.check(cmd, args)); err != nil {
		return err
	}
	if options.Goal.Revisions, err = c.parseRevisions(options.Goal); err != nil {
		return err
	}
	options.Format = c.format
	cluster, err := factory.Connect(cmd, c.globals)
	if err != nil {
		return err
	}
	var targets []release.Target
	if cmd.Flags().Changed("filename") {
		if targets, err = c.objects.Manifests(cmd, cluster.Namespace); err != nil {
			return err
		}
	}
	options.Started = time.Now() // Only now, as the program that writes to the pipe may have taken its time.
	options.Config, err = cluster.Configuration(cmd.Context())
	switch {
	case err != nil:
	case c.id != "":
		targets, err = selectByID(cmd.Context(), cluster, c.id, &options)
	case len(args) > 0:
		targets, err = selectInTime(cmd.Context(), options, func(ctx context.Context) ([]release.Target, error) { return c.objects.Named(ctx, cluster, args) })
	}
	if err != nil {
		return err
	}
	isApplier := func(t release.Target) bool { return applier.Is(t.Ref.Kind) }
	if len(c.revisions) > 0 && !slices.ContainsFunc(targets, isApplier) {
		return errors.New("--revision needs an applier to wait for, such as a Kustomization, a HelmRelease or an Application")
	}
	return Wait(cmd.Context(), cluster.Client, targets, options)
}

func (c *command) parseRevisions(goal release.Goal) (revisions []applier.Revision, err error) {
	if len(c.revisions) > 0 && !goal.Ready {
		return nil, errors.New("--revision needs --for=ready")
	}
	for _, text := range c.revisions {
		revision, err := applier.ParseRevision(text)
		if err != nil {
			return nil, fmt.Errorf("--revision: %w", err)
		}
		revisions = append(revisions, revision)
	}
	return revisions, nil
}

func (c *command) check(cmd *cobra.Command, args []string) error {
	given := cmd.Flags().Changed
	everywhere, _ := cmd.Flags().GetBool("all-namespaces")
	switch {
	case !given("id") && everywhere:
		return errors.New("-A needs --id")
	case !given("id"):
		return c.objects.Check(args)
	case !stamp.UsableID(c.id):
		return fmt.Errorf("--id must be 1 to %d printable ASCII characters", stamp.MaxIDLength)
	case len(args) > 0 || given("filename") || given("selector"):
		return errors.New("--id finds the objects itself: give no TYPE, -f or -l")
	}
	return nil
}
