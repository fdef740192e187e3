// Command genstamp checks CRDs and finds stale status. Named kubectl-genstamp, it is a kubectl plugin.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	_ "k8s.io/client-go/plugin/pkg/client/auth" // The kubeconfigs that kubectl accepts.

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/audit"
	"genstamp.io/genstamp/internal/cli/check"
	"genstamp.io/genstamp/internal/cli/doctor"
	"genstamp.io/genstamp/internal/cli/status"
	"genstamp.io/genstamp/internal/cli/tag"
	"genstamp.io/genstamp/internal/process/buildinfo"
	"genstamp.io/genstamp/internal/text/safetext"
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends a command that is blocked on input.

	err := newRoot(filepath.Base(os.Args[0])).ExecuteContext(ctx)
	code := cli.ExitCode(err)
	if code == cli.ExitFailed {
		prefix := "genstamp: "
		for line := range strings.Lines(err.Error()) {
			fmt.Fprintln(os.Stderr, prefix+safetext.Line(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  ")))
			prefix = "  "
		}
	}
	return code
}

func newRoot(program string) *cobra.Command {
	root := &cobra.Command{
		Use:           "genstamp",
		Short:         "Hold CRDs and controllers to status.observedGeneration",
		Long:          "Hold CRDs and controllers to status.observedGeneration.\n\nExit codes: 0 fine; 1 findings at deny level, faults, or a wait that timed out; 2 could not do the job.",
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
	globals.Kube.AddFlags(root.PersistentFlags())
	root.PersistentFlags().StringVar(&globals.ConfigPath, "config", "", "genstamp's configuration file; without it the defaults hold")

	root.AddCommand(check.Commands(globals)...)
	root.AddCommand(audit.Command(globals))
	root.AddCommand(status.Commands(globals)...)
	root.AddCommand(tag.Command(globals))
	root.AddCommand(doctor.Command(globals))
	root.AddCommand(newVersion())
	return root
}

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintln(cmd.OutOrStdout(), "genstamp", buildinfo.Version)
		},
	}
}
