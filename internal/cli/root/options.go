package root

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
)

// addConnectionFlags gives every command kubectl's flags. They would crowd a command's own out of
// its help, so only `genstamp options` lists them, as in kubectl.
func addConnectionFlags(root *cobra.Command, kube *genericclioptions.ConfigFlags) {
	flags := pflag.NewFlagSet("connection", pflag.ContinueOnError)
	kube.AddFlags(flags)
	root.PersistentFlags().AddFlagSet(flags)

	root.AddCommand(&cobra.Command{
		Use:   "options",
		Short: "List kubectl's connection flags, which every command takes",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "Every command takes these flags, as kubectl does:\n\n%s", flags.FlagUsages())
		},
	})

	printUsage := root.UsageFunc()
	root.SetUsageFunc(func(cmd *cobra.Command) error {
		// They are hidden no sooner, since shell completion leaves hidden flags out.
		flags.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
		err := printUsage(cmd)
		fmt.Fprintf(cmd.OutOrStderr(), "\nUse \"%s options\" for kubectl's connection flags, such as -n and --context.\n", root.DisplayName())
		return err
	})
}
