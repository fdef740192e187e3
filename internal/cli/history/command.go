// Package history is genstamp history, which lists the deploys of one object.
package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/safetext"
)

var errNotOneObject = errors.New("name one object, as in: genstamp history deployment/shop")

type command struct {
	globals *cli.Globals
	format  output.Format
}

// Command returns genstamp history.
func Command(globals *cli.Globals) *cobra.Command {
	c := &command{globals: globals}
	cmd := &cobra.Command{
		Use:   "history TYPE/NAME",
		Short: "List an object's last deploys, newest first",
		Long: "List an object's last deploys, newest first, and who made them. The webhook records as many as\n" +
			"stamp.history says. Whoever may update the object may rewrite its history.\n\n" +
			"Exit codes: 0 done; 2 could not do the job.",
		Example: "  genstamp history database/orders -n shop",
		RunE:    c.run,
	}
	c.format.AddFlag(cmd)
	return cmd
}

func (c *command) run(cmd *cobra.Command, args []string) error {
	asJSON, err := c.format.IsJSON()
	if err != nil {
		return err
	}
	ref, record, err := c.read(cmd, args)
	if err != nil {
		return err
	}
	if note := caveat(ref, record); note != "" {
		defer fmt.Fprintln(cmd.ErrOrStderr(), note)
	}
	if asJSON {
		return output.JSON(cmd.OutOrStdout(), struct {
			Deploys []stamp.Deploy `json:"deployments"`
		}{append([]stamp.Deploy{}, record.Deploys...)})
	}
	var rows [][]string
	for _, d := range record.Deploys {
		generation := output.Blank
		if d.Generation > 0 {
			generation = strconv.FormatInt(d.Generation, 10)
		}
		rows = append(rows, []string{output.Cell(d.ID, stamp.MaxIDLength), generation, cmp.Or(safetext.Line(d.DeployedBy), output.Blank)})
	}
	_, err = io.WriteString(cmd.OutOrStdout(), output.Table([]string{"ID", "GENERATION", "BY"}, rows))
	return err
}

func (c *command) read(cmd *cobra.Command, args []string) (ref object.Ref, record release.Record, err error) {
	if len(args) == 0 || len(args) == 1 && !strings.Contains(args[0], "/") {
		return ref, record, errNotOneObject
	}
	cluster, err := factory.Connect(cmd, c.globals)
	if err != nil {
		return ref, record, err
	}
	targets, err := new(factory.Selection).Named(cmd.Context(), cluster, args)
	if len(targets) != 1 {
		return ref, record, cmp.Or(err, errNotOneObject)
	}
	ref = targets[0].Ref
	d, err := kube.Get(cmd.Context(), cluster.Client, ref, object.Decode)
	if err != nil {
		return ref, record, fmt.Errorf("%s: %w", ref, err)
	}
	cfg, err := cluster.Configuration(cmd.Context())
	if err != nil {
		return ref, record, err
	}
	return ref, release.RecordOf(health.NewStamping(cfg.Config.ForKind(ref.Kind)).Identify(d.Metadata, d.JSON), d.Metadata), nil
}

// caveat says why the record of an object may be less than its user hoped for. It is safe to print, and mostly empty.
func caveat(ref object.Ref, r release.Record) string {
	switch {
	case r.Damaged:
		return release.DamageWarning(ref)
	case r.IsOwned():
		return fmt.Sprintf("note: %s is given no ID of its own, as it is owned; ask for the history of %s", ref, safetext.Line(r.Controller.Kind+"/"+r.Controller.Name))
	case r.Treatment == stamp.LeftAsSent:
		return fmt.Sprintf("note: %s is not stamped, so it has no history, and its only ID is its deployment-id", ref)
	case len(r.Deploys) == 0:
		return fmt.Sprintf("note: %s has not been stamped yet; its next deploy will be", ref)
	case !r.HasHistory:
		return fmt.Sprintf("note: %s has no history; its next deploy starts one, unless stamp.history is 0", ref)
	}
	return ""
}
