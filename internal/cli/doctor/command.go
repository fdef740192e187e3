// Package doctor finds the kinds of a cluster that genstamp would harm, or does, and the Helm values
// that prevent it. It only reads and dry-runs.
package doctor

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
)

type command struct {
	globals   *cli.Globals
	output    string
	samples   int
	ownGroups factory.OwnGroups
}

// Command returns `genstamp doctor`.
func Command(globals *cli.Globals) *cobra.Command {
	c := &command{globals: globals}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Find what genstamp would harm in a cluster, and the values that prevent it",
		Long: "Find operators that copy annotations into pods, policies and webhooks that refuse the stamp or the generation bump,\n" +
			"and objects that a stamp has locked. Run it before an install, with --own-groups; after it;\n" +
			"and after an uninstall. It reads and dry-runs, and changes nothing.\n\n" +
			"It looks at every namespace unless -n names one, and takes the installed configuration unless --config names a file.\n\n" +
			"Exit codes: 0 nothing to do; 1 a finding needs action; 2 could not do the job, or found nothing but could not see everything.",
		Example: "  genstamp doctor --own-groups example.com\n  genstamp doctor -o values > new-values.yaml",
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	cmd.Flags().StringVarP(&c.output, "output", "o", "text", "text, json, or values for Helm")
	cmd.Flags().IntVar(&c.samples, "samples", 8, "the most objects of one kind to dry-run, unless some may be locked")
	c.ownGroups.AddFlag(cmd.Flags(), "examine an install with these as ownGroups")
	return cmd
}

var formats = map[string]func(*report, io.Writer) error{
	"text":   (*report).writeText,
	"json":   (*report).writeJSON,
	"values": (*report).writeValues,
}

func (c *command) run(cmd *cobra.Command, _ []string) error {
	write, known := formats[c.output]
	switch {
	case !known:
		return fmt.Errorf("-o: expected text, json or values, found %q", c.output)
	case c.samples < 1:
		return errors.New("--samples must be at least 1")
	}
	api, err := factory.Connect(cmd, c.globals)
	if err != nil {
		return err
	}
	cfg, err := api.Configuration(cmd.Context())
	if err != nil {
		return err
	}

	e := &examiner{client: api.Client, namespace: *c.globals.Kube.Namespace, samples: c.samples, progress: output.StatusLine(cmd.ErrOrStderr())}
	for _, name := range []string{"kubeconfig", "context", "cluster"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed {
			e.kubectlFlags = append(e.kubectlFlags, "--"+name+"="+flag.Value.String())
		}
	}
	result, err := e.run(cmd.Context(), cfg, c.ownGroups)
	e.progress("")
	if err != nil {
		return err
	}
	if err := write(result, cmd.OutOrStdout()); err != nil {
		return err
	}
	switch {
	case result.actions() > 0:
		return cli.ErrFindings
	case result.incomplete():
		return errors.New("no finding needs action, but part of the cluster could not be read or tried")
	}
	return nil
}
