// Package status is genstamp status, which shows the tree of a release and how it is doing.
package status

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube/survey"
)

// refreshEvery keeps the ages in a report true.
const refreshEvery = 5 * time.Second

type command struct {
	globals *cli.Globals
	watch   bool
	format  output.Format
}

// Command returns genstamp status.
func Command(globals *cli.Globals) *cobra.Command {
	c := &command{globals: globals}
	cmd := &cobra.Command{
		Use:   "status ID [-A | -n NAMESPACE] [--watch]",
		Short: "Show where a release went, and how it is doing",
		Long: "Show every object whose correlation ID, request annotation or history holds ID, with what it owns beneath it.\n" +
			"BY comes from the object's history. That holds no times, so LAST WRITE is the last write outside status in\n" +
			"managedFields, or else the creation: any edit moves it, even a new label.\n\n" +
			"Exit codes: 0 nothing is behind, not ready or failed; 1 something is; 2 no such ID, or could not do the job.",
		Example: "  genstamp status release-118 -n shop\n  genstamp status release-118 -A --watch",
		RunE:    c.run,
	}
	cmd.Flags().BoolP("all-namespaces", "A", false, "search every namespace, and the cluster-scoped kinds")
	cmd.Flags().BoolVarP(&c.watch, "watch", "w", false, "keep showing changes until interrupted")
	c.format.AddFlag(cmd)
	return cmd
}

func (c *command) run(cmd *cobra.Command, args []string) error {
	asJSON, err := c.format.IsJSON()
	switch {
	case err != nil:
		return err
	case len(args) != 1:
		return errors.New("name one ID, as in: genstamp status release-118")
	case !stamp.UsableID(args[0]):
		return fmt.Errorf("an ID is 1 to %d printable ASCII characters", stamp.MaxIDLength)
	}
	cluster, err := factory.Connect(cmd, c.globals)
	if err != nil {
		return err
	}
	cfg, err := cluster.Configuration(cmd.Context())
	if err != nil {
		return err
	}
	options := survey.Options{Config: cfg.Config, Known: cfg.Known, IDs: survey.Only(args[0]), Follow: c.watch}
	s := search{cluster, args[0], survey.NewReader(cluster.Client, options)}
	screen := &screen{out: cmd.OutOrStdout(), log: cmd.ErrOrStderr(), json: asJSON, redraw: c.watch && !asJSON && output.IsTerminal(cmd.OutOrStdout())}
	show := s.showOnce
	if c.watch {
		show = s.keepShowing
	}
	last, err := show(cmd.Context(), screen)
	if err != nil {
		return err
	}
	return last.result()
}

// search is that for one release.
type search struct {
	cluster *factory.Cluster
	id      string
	reader  *survey.Reader
}

func (s search) look(ctx context.Context) (*report, error) {
	index, unlisted, err := s.reader.Index(ctx, s.cluster.Namespace)
	if err != nil {
		return nil, err
	}
	roots := index.Roots(s.id)
	index.Attach(roots)
	err = s.reader.Judge(ctx, roots)
	return &report{id: s.id, namespace: s.cluster.Namespace, roots: release.Prune(roots), unlisted: unlisted}, err
}

func (s search) showOnce(ctx context.Context, screen *screen) (*report, error) {
	r, err := s.look(ctx)
	if err != nil {
		return nil, err
	}
	if len(r.roots) == 0 && r.namespace != "" && s.cluster.LacksNamespace(ctx, r.namespace) {
		return nil, fmt.Errorf("there is no namespace %q", r.namespace)
	}
	return r, screen.show(r, r.warnings())
}

// keepShowing returns the last report, once it is interrupted.
func (s search) keepShowing(ctx context.Context, screen *screen) (last *report, unread error) {
	for unread = factory.ErrInterrupted; ; s.reader.Await(ctx, refreshEvery) {
		r, err := s.look(ctx)
		switch {
		case ctx.Err() != nil:
			return last, unread
		case r == nil: // The cluster has never answered.
			return nil, err
		}
		last, unread = r, err
		if err != nil {
			screen.warn([]string{"warning: trying again: " + err.Error()})
			continue
		}
		warnings := r.warnings()
		if len(r.roots) == 0 {
			warnings = append(warnings, "waiting: "+r.result().Error())
		}
		if err := screen.show(r, warnings); err != nil {
			return nil, err
		}
	}
}
