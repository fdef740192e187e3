// Package check holds the commands that judge CRDs before admission does: check and explain.
package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/manifest"
)

// The values of --output.
const (
	formatText   = "text"
	formatJSON   = "json"
	formatSARIF  = "sarif"
	formatGitHub = "github"
	formatConfig = "config"
)

var formats = []string{formatText, formatJSON, formatSARIF, formatGitHub, formatConfig}

type options struct {
	paths          []string
	cluster        bool
	against        []string
	againstCluster bool
	format         string
	strict         bool
	allowEmpty     bool
	fix, diff      bool
}

// Commands returns the commands of this package.
func Commands(globals *cli.Globals) []*cobra.Command {
	return []*cobra.Command{newCheck(globals), newExplain()}
}

func newCheck(globals *cli.Globals) *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "check (PATH... | - | --cluster)",
		Short: "Judge CRDs as the webhook would, and fix them",
		Long: `Judge CRDs with the webhook's own rules and configuration file.

A PATH is a YAML or JSON file, a folder to search, or - for standard input.

--cluster and --against-cluster use the configuration and the bypass list of the genstamp that is
installed there, where you may read them. --config replaces that configuration.

Exit codes: 0 all would be admitted; 1 some would be denied; 2 some input could not be read, or held no CRD.`,
		Example: `  genstamp check config/crd
  helm template --include-crds ./chart | genstamp check -
  genstamp check --against-cluster new-crds.yaml
  genstamp check --cluster -o config > baseline.yaml
  genstamp check --fix config/crd`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			o.paths = paths
			if err := o.validate(); err != nil {
				return err
			}
			return check(cmd, globals, o)
		},
	}
	flags := cmd.Flags()
	// This hides the kubeconfig flag of the same name; --context chooses among clusters.
	flags.BoolVar(&o.cluster, "cluster", false, "judge the CRDs that are installed, as if each were created anew")
	flags.StringArrayVar(&o.against, "against", nil, "judge as an upgrade from the CRDs in `PATH`; may be repeated")
	flags.BoolVar(&o.againstCluster, "against-cluster", false, "judge as an upgrade from the CRDs that are installed")
	flags.StringVarP(&o.format, "output", "o", formatText, "one of "+strings.Join(formats, ", "))
	flags.BoolVar(&o.strict, "strict", false, "exit 1 on warnings too")
	flags.BoolVar(&o.allowEmpty, "allow-empty", false, "permit input that holds no CRD")
	flags.BoolVar(&o.fix, "fix", false, "add the field and the status subresource to the files")
	flags.BoolVar(&o.diff, "diff", false, "print what --fix would change, and change nothing")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (o options) validate() error {
	upgrade := len(o.against) > 0 || o.againstCluster
	switch {
	case !slices.Contains(formats, o.format):
		return fmt.Errorf("unknown output %q; the formats are %s", o.format, strings.Join(formats, ", "))
	case len(o.paths) == 0 && !o.cluster:
		return errors.New("nothing to check: name files or folders, - for standard input, or --cluster")
	case len(o.paths) > 0 && o.cluster:
		return errors.New("--cluster takes no path or name; choose a cluster with --context, or compare files to it with --against-cluster")
	case o.againstCluster && (o.cluster || len(o.against) > 0):
		return errors.New("--against-cluster goes with neither --cluster nor --against")
	case slices.Contains(o.paths, manifest.Stdin) && slices.Contains(o.against, manifest.Stdin):
		return errors.New("standard input can be read only once")
	case o.format == formatConfig && upgrade:
		return errors.New("-o config is for a cluster with nothing to upgrade from, so it takes neither --against nor --against-cluster")
	case (o.fix || o.diff) && o.cluster:
		return errors.New("--fix and --diff edit files, not a cluster")
	case o.diff && o.format != formatText:
		return errors.New("--diff prints a patch, so it takes no --output")
	}
	return nil
}
