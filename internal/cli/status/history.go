package status

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/cli/status/follow"
	"genstamp.io/genstamp/internal/kube"
)

var errNotOneObject = errors.New("name one object, as in: genstamp history deployment/shop")

type historyCommand struct {
	objects selection
	output  output.Format
}

func newHistory(globals *cli.Globals) *cobra.Command {
	h := &historyCommand{objects: selection{globals: globals}}
	cmd := &cobra.Command{
		Use:   "history TYPE/NAME",
		Short: "List an object's last deployments, newest first",
		Long: "List an object's last deployments, newest first, and who made them. The webhook records them if stamp.history\n" +
			"is set; otherwise only the present ID is known. Whoever may update the object may rewrite its history.\n\n" +
			"Exit codes: 0 done; 2 could not do the job.",
		Example: "  genstamp history database/orders -n shop",
		RunE:    h.run,
	}
	h.output.AddFlag(cmd)
	return cmd
}

func (h *historyCommand) run(cmd *cobra.Command, args []string) error {
	asJSON, err := h.output.IsJSON()
	if err != nil {
		return err
	}
	if len(args) == 0 || len(args) == 1 && !strings.Contains(args[0], "/") {
		return errNotOneObject
	}
	targets, err := h.objects.named(args)
	if err != nil {
		return err
	} else if len(targets) != 1 {
		return errNotOneObject
	}
	client, _, err := factory.Connect(h.objects.globals)
	if err != nil {
		return err
	}
	ref := targets[0].Ref
	record, err := kube.Get(cmd.Context(), client, ref, follow.ParseRecord)
	if err != nil {
		return fmt.Errorf("%s: %w", ref, err)
	}
	if caveat := record.Caveat(ref); caveat != "" {
		defer fmt.Fprintln(cmd.ErrOrStderr(), caveat)
	}
	if asJSON {
		return record.WriteJSON(cmd.OutOrStdout())
	}
	return record.WriteTable(cmd.OutOrStdout())
}
