// Package ship is genstamp ship. It names a release, runs the user's own command, and ends with the gate's verdict.
package ship

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/cli/tag"
	"genstamp.io/genstamp/internal/cli/wait"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

type command struct {
	globals   *cli.Globals
	flags     wait.Flags
	format    wait.Format
	ownGroups factory.OwnGroups
	files     []string
	recursive bool
	rollback  bool
}

// Command returns genstamp ship.
func Command(globals *cli.Globals) *cobra.Command {
	c := &command{globals: globals}
	cmd := &cobra.Command{
		Use:   "ship (-- HELM COMMAND | -f PATH [-- COMMAND])",
		Short: "Run your Helm or kubectl command, and gate what it ships",
		Long: `Give a release an ID, run your own command, and wait until all that it applied is
ready and keeps running. If it is not, say why.

With -f, the tagged manifest is the standard input of the command, which by
default is kubectl apply -f -.

Exit codes: 0 the release is good; 1 it is bad, or the command failed; 2 nobody
can tell.`,
		Example: `  genstamp ship --rollback -- helm upgrade --install shop ./chart -n shop
  genstamp ship -f release.yaml -n shop
  kustomize build . | genstamp ship -f - -- kubectl apply --server-side -f -`,
		DisableFlagsInUseLine: true,
		RunE:                  c.run,
	}
	c.flags.Add(cmd)
	c.format.AddFlag(cmd)
	flags := cmd.Flags()
	flags.String("id", "", "the release's `ID`; without it $TRACEPARENT, or else a new one")
	c.ownGroups.AddFlag(flags, "without it, the ownGroups of --config or of the cluster")
	flags.StringArrayVarP(&c.files, "filename", "f", nil,
		"the `PATH` of a manifest or a folder of manifests to ship; - is standard input")
	flags.BoolVarP(&c.recursive, "recursive", "R", false, "with -f, read subfolders too")
	flags.BoolVar(&c.rollback, "rollback", false, "if the release is bad, have Helm return to the revision that was deployed")
	flags.Lookup("timeout").Usage = "how long to wait once the command has ended; 0 looks once"
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w\nyour command and its flags go after --", err)
	})
	return cmd
}

// shipment is one run.
type shipment struct {
	cmd     *cobra.Command
	line    commandLine
	cluster *factory.Cluster
	id      string
	tagging *config.Config
	options wait.Options
}

func (c *command) run(cmd *cobra.Command, args []string) (err error) {
	s := &shipment{cmd: cmd}
	s.options, err = c.flags.Options(cmd)
	if err := cmp.Or(err, c.format.Check()); err != nil {
		return err
	}
	s.options.Format, s.options.Started, s.options.PodsMayGo = c.format, time.Now(), c.rollback
	if s.id, err = tag.ID(cmd, "ship-"+strings.ToLower(rand.Text()[:10])); err != nil {
		return err
	}
	if s.line, err = c.readLine(cmd, args); err != nil {
		return err
	}
	if s.line, err = s.line.shareConnection(cmd.Flags()); err != nil {
		return err
	}
	if s.cluster, err = factory.Connect(cmd, c.globals); err != nil {
		return err
	}
	if err := c.configure(cmd.Context(), s); err != nil {
		return err
	}
	if len(c.files) > 0 {
		return s.shipFiles(c.files, c.recursive)
	}
	return s.shipChart(c.rollback)
}

func (c *command) readLine(cmd *cobra.Command, args []string) (commandLine, error) {
	hasFiles := len(c.files) > 0
	switch {
	case len(args) > 0 && cmd.ArgsLenAtDash() != 0:
		return commandLine{}, errors.New("put -- before your command, and ship's own flags before that")
	case hasFiles && len(args) > 0 && isHelm(args[0]):
		return commandLine{}, errors.New("ship's -f is for a manifest, and Helm takes none: put Helm's -f after --")
	case hasFiles && c.rollback:
		return commandLine{}, errors.New("--rollback needs Helm, which keeps the revision to return to")
	case hasFiles && len(args) == 0:
		return readKubectl([]string{"kubectl", "apply", "-f", "-"})
	case hasFiles && isKubectl(args[0]):
		return readKubectl(args)
	case hasFiles:
		return commandLine{args: args}, nil
	case len(args) == 0 || !isHelm(args[0]):
		return commandLine{}, errors.New("give helm install or helm upgrade after --, or else a manifest with -f")
	}
	return readHelm(args)
}

// configure finds the configuration to judge by, and the one to tag by.
func (c *command) configure(ctx context.Context, s *shipment) (err error) {
	s.options.Config, err = s.cluster.Configuration(ctx)
	installed := s.options.Config
	if err == nil && installed.Source == factory.FromFile && c.ownGroups == nil && !installed.NamesOwnGroups() {
		installed, err = s.cluster.InstalledConfiguration(ctx)
	}
	switch {
	case err != nil && !s.line.isDryRun: // A dry run may need no cluster.
		return err
	case installed.Source != factory.Installed:
		installed.Config = nil
	}
	s.tagging, err = tag.Configuration(c.globals, c.ownGroups, installed.Config)
	return err
}

// say takes a text that is not safe yet.
func (s *shipment) say(format string, details ...any) {
	line := safetext.Line(fmt.Sprintf(format, details...))
	fmt.Fprintln(s.options.Log, output.Wrap(line, output.Width(s.options.Log)))
}

func (s *shipment) sayUndecided(kinds []string) {
	if len(kinds) > 0 {
		s.say("note: no own groups are known, so these go untagged: %s", safetext.FirstOf(kinds, 5))
		s.say("  name the API groups that your own teams write with --own-groups")
	}
}
