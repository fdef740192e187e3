// Package root puts the commands together as the genstamp CLI.
package root

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/audit"
	"genstamp.io/genstamp/internal/cli/check"
	"genstamp.io/genstamp/internal/cli/doctor"
	"genstamp.io/genstamp/internal/cli/history"
	"genstamp.io/genstamp/internal/cli/redeploy"
	"genstamp.io/genstamp/internal/cli/ship"
	"genstamp.io/genstamp/internal/cli/status"
	"genstamp.io/genstamp/internal/cli/tag"
	"genstamp.io/genstamp/internal/cli/verify"
	"genstamp.io/genstamp/internal/cli/wait"
	"genstamp.io/genstamp/internal/process/buildinfo"
)

const description = `Did every operator pick up the release? genstamp gates a release until all of it is ready, finds
controllers that fall behind, and requires CRDs to declare status.observedGeneration.

Exit codes: 0 all is well; 1 the answer is bad, as for a denied CRD or a release that is not ready;
2 could not do the job.`

// Command returns the CLI. A program named kubectl-genstamp presents itself as a kubectl plugin.
func Command(program string) *cobra.Command {
	root := &cobra.Command{
		Use:           "genstamp",
		Long:          description,
		Version:       buildinfo.Version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetVersionTemplate("genstamp {{.Version}}\n")
	// Cobra's own flag would take -v, which is verbosity in kubectl.
	root.Flags().Bool("version", false, "print the version and exit")
	if strings.HasPrefix(program, "kubectl-") {
		root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl genstamp"}
	}
	globals := &cli.Globals{Kube: genericclioptions.NewConfigFlags(true)}
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		_, err := cli.Load(cmd.Context(), globals.Config)
		return err
	}
	addConnectionFlags(root, globals.Kube)
	root.PersistentFlags().StringVar(&globals.ConfigPath, "config", "", "genstamp's configuration file; without it, a command that reads a cluster takes the installed one, and otherwise the defaults hold")

	addGroup(root, "Ship and gate a release", ship.Command(globals), wait.Command(globals),
		redeploy.Command(globals), status.Command(globals), history.Command(globals), tag.Command(globals))
	addGroup(root, "Check CRDs and controllers", append(check.Commands(globals), verify.Command(globals))...)
	addGroup(root, "Look after a cluster", audit.Command(globals), doctor.Command(globals))
	root.AddCommand(versionCommand(), ship.PostRenderCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "genstamp", buildinfo.Version)
		},
	}
}
