// Package status is genstamp status, which shows the tree of a release and how it is doing.
package status

import (
	"errors"
	"fmt"
	"strings"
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
	globals     *cli.Globals
	watch, list bool
	format      output.Format
}

// Command returns genstamp status.
func Command(globals *cli.Globals) *cobra.Command {
	c := &command{globals: globals}
	cmd := &cobra.Command{
		Use:   "status (ID | TYPE/NAME | --list) [-A | -n NAMESPACE] [--watch]",
		Short: "Show where a release went, and how it is doing",
		Long: "Show every object whose correlation ID, request annotation or history holds ID, with what it owns beneath it.\n" +
			"If no object has that ID, it is read as TYPE/NAME.\n" +
			"BY comes from the object's history. That holds no times, so LAST WRITE is the last write outside status in\n" +
			"managedFields, or else the creation: any edit moves it, even a new label.\n\n" +
			"Exit codes: 0 nothing is behind, not ready, failed or rolled back; 1 something is; 2 no such ID, or nobody can tell.",
		Example: "  genstamp status release-118 -n shop\n  genstamp status release-118 -A --watch\n  genstamp status database/orders\n  genstamp status --list",
		RunE:    c.run,
	}
	cmd.Flags().BoolP("all-namespaces", "A", false, "search every namespace, and the cluster-scoped kinds")
	cmd.Flags().BoolVarP(&c.watch, "watch", "w", false, "keep showing changes until interrupted")
	cmd.Flags().BoolVar(&c.list, "list", false, "list the releases that have a name, newest first")
	c.format.AddFlag(cmd)
	return cmd
}

func (c *command) run(cmd *cobra.Command, args []string) error {
	asJSON, err := c.format.IsJSON()
	switch {
	case err != nil:
		return err
	case c.list && (len(args) > 0 || c.watch):
		return errors.New("--list takes no ID, and no --watch")
	case c.list:
	case len(args) != 1:
		return errors.New("name one ID, as in: genstamp status release-118")
	case !stamp.UsableID(args[0]) && !strings.Contains(args[0], "/"):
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
	if c.list {
		options := survey.Options{Config: cfg.Config, Goal: release.Overview, IDs: release.Record.Names}
		return list(cmd, cluster, survey.NewReader(cmd.Context(), cluster.Client, options), asJSON)
	}
	options := survey.Options{Config: cfg.Config, Goal: release.Overview, IDs: survey.Only(args[0]), Follow: c.watch}
	s := &search{cluster: cluster, reader: survey.NewReader(cmd.Context(), cluster.Client, options), asked: args[0]}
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
