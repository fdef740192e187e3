package status

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/cli/status/follow"
	"genstamp.io/genstamp/internal/core/stamp"
)

type statusCommand struct {
	globals       *cli.Globals
	allNamespaces bool
	watch         bool
	output        output.Format
}

func newStatus(globals *cli.Globals) *cobra.Command {
	s := &statusCommand{globals: globals}
	cmd := &cobra.Command{
		Use:   "status ID [-A | -n NAMESPACE] [--watch]",
		Short: "Show where a deployment went, and how it is doing",
		Long: "Show every object whose correlation ID, request annotation or history holds ID, with what it owns beneath it.\n" +
			"BY comes from the object's history. That holds no times, so LAST WRITE is the last write outside status in\n" +
			"managedFields, or else the creation: any edit moves it, even a new label.\n\n" +
			"Exit codes: 0 nothing is behind, not ready or failed; 1 something is; 2 no such ID, or could not do the job.",
		Example: "  genstamp status release-118 -n shop\n  genstamp status release-118 -A --watch",
		RunE:    s.run,
	}
	cmd.Flags().BoolVarP(&s.allNamespaces, "all-namespaces", "A", false, "search every namespace, and the cluster-scoped kinds")
	cmd.Flags().BoolVarP(&s.watch, "watch", "w", false, "keep showing changes until interrupted")
	s.output.AddFlag(cmd)
	return cmd
}

func (s *statusCommand) run(cmd *cobra.Command, args []string) (err error) {
	screen := &follow.Screen{Out: cmd.OutOrStdout(), Log: cmd.ErrOrStderr()}
	switch screen.JSON, err = s.output.IsJSON(); {
	case err != nil:
		return err
	case len(args) != 1:
		return errors.New("name one ID, as in: genstamp status release-118")
	case !stamp.UsableID(args[0]):
		return fmt.Errorf("an ID is 1 to %d printable ASCII characters", stamp.MaxIDLength)
	case s.allNamespaces && cmd.Flags().Changed("namespace"):
		return errors.New("give -A or -n, not both")
	}
	search := follow.Search{ID: args[0]}
	if search.Client, search.Namespace, err = factory.Connect(s.globals); err != nil {
		return err
	}
	if s.allNamespaces {
		search.Namespace = ""
	}
	if search.Config, err = factory.ReadConfig(cmd, s.globals, search.Client); err != nil {
		return err
	}

	look := lookOnce
	if s.watch {
		look = keepLooking
	}
	switch report, err := look(cmd, search, screen); {
	case err != nil:
		return err
	case report.Empty():
		return follow.NoSuchID(search.ID, search.Namespace)
	case !report.Done():
		return cli.ErrFindings
	}
	return nil
}

func lookOnce(cmd *cobra.Command, search follow.Search, screen *follow.Screen) (*follow.Report, error) {
	report, err := search.Status(cmd.Context())
	if err != nil {
		return nil, err
	}
	if report.Empty() && search.Namespace != "" && search.Client.LacksNamespace(cmd.Context(), search.Namespace) {
		return nil, fmt.Errorf("there is no namespace %q", search.Namespace)
	}
	err = screen.Show(report)
	screen.Warn(report.Warnings()...)
	return report, err
}

// keepLooking returns the last report, once it is interrupted.
func keepLooking(cmd *cobra.Command, search follow.Search, screen *follow.Screen) (last *follow.Report, err error) {
	file, isFile := screen.Out.(*os.File)
	screen.Redraw = !screen.JSON && isFile && term.IsTerminal(int(file.Fd()))
	unread := errors.New("interrupted")
	err = search.Watch(cmd.Context(), func(report *follow.Report, err error) error {
		if last, unread = report, err; err != nil {
			screen.Warn("warning: trying again: " + err.Error())
			return nil
		}
		warnings := report.Warnings()
		if report.Empty() {
			warnings = append(warnings, "waiting: "+follow.NoSuchID(search.ID, search.Namespace).Error())
		}
		defer screen.Warn(warnings...)
		return screen.Show(report)
	})
	return last, cmp.Or(err, unread)
}
