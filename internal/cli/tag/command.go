// Package tag holds `genstamp tag`, which gives the objects of a manifest one release ID.
package tag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/safetext"
)

// Command returns `genstamp tag`.
func Command(globals *cli.Globals) *cobra.Command {
	var ownGroups factory.OwnGroups
	cmd := &cobra.Command{
		Use:   "tag [--id ID] [--own-groups GROUPS]",
		Short: "Give the objects of a manifest one release ID",
		Long: `Copy a manifest from standard input to standard output, and set ` + stamp.DeploymentIDKey + ` on its
workloads and custom resources. Only each object's own annotations change.

Some operators copy those into pod templates. So a custom resource is tagged only if it is in one of your
own groups, or known to be safe. Kinds that are left out are named on standard error.

Exit codes: 0 done; 2 the input could not be read, or the own groups are not known, and nothing was printed.`,
		Example: `  kustomize build overlays/prod | genstamp tag --id release-118 --own-groups example.com | kubectl apply -f -
  helm upgrade shop ./chart --post-renderer genstamp --post-renderer-args --id=release-118 --post-renderer-args --own-groups=example.com`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("tag takes no arguments: pass the manifest on standard input, and the ID with --id")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd, globals, ownGroups) },
	}
	cmd.Flags().String("id", "", "the release's `ID`; without it $TRACEPARENT, or else a new one, which is printed to standard error")
	ownGroups.AddFlag(cmd.Flags(), "without it, the ownGroups of --config or of the cluster")
	return cmd
}

// ID returns that of the command's --id, or else of TRACEPARENT, or else the fresh one.
func ID(cmd *cobra.Command, fresh string) (string, error) {
	origin, id := "--id", cmd.Flag("id").Value.String()
	if !cmd.Flags().Changed("id") { // An empty --id is a pipeline's unset variable, and is refused below.
		origin, id = "TRACEPARENT", cmp.Or(os.Getenv("TRACEPARENT"), fresh)
	}
	if !stamp.UsableID(id) {
		return "", fmt.Errorf("%s: an ID is 1 to %d printable ASCII characters, and %.140q is not", origin, stamp.MaxIDLength, id)
	}
	return id, nil
}

func run(cmd *cobra.Command, globals *cli.Globals, ownGroups factory.OwnGroups) error {
	id, err := ID(cmd, uuid.NewString())
	if err != nil {
		return err
	}
	result, err := tagInput(cmd, globals, ownGroups, id)
	if err := cmp.Or(err, context.Cause(cmd.Context())); err != nil { // An interrupt may have cut the input short.
		return err
	}
	for _, resource := range result.LeftOut {
		fmt.Fprintf(cmd.ErrOrStderr(), "genstamp: %s is not stamped, so it is not tagged\n", safetext.Line(resource))
	}
	if !cmd.Flags().Changed("id") {
		fmt.Fprintln(cmd.ErrOrStderr(), "genstamp: the deployment ID is", safetext.Line(id))
	}
	_, err = cmd.OutOrStdout().Write(result.Output)
	return err
}

// tagInput asks the cluster only if the manifest has a kind that it takes own groups to decide.
func tagInput(cmd *cobra.Command, globals *cli.Globals, flag factory.OwnGroups, id string) (Result, error) {
	cfg, err := Configuration(globals, flag, nil)
	if err != nil {
		return Result{}, err
	}
	input, err := cli.Load(cmd.Context(), func() (*manifest.File, error) {
		return manifest.Load(manifest.Stdin, cmd.InOrStdin())
	})
	if err != nil {
		return Result{}, err
	}
	result, err := Manifest(input, id, cfg)
	if err != nil || len(result.Undecided) == 0 {
		return result, err
	}
	installed, err := readInstalled(cmd, globals)
	if err != nil {
		const mostNames = 5
		return Result{}, fmt.Errorf("cannot tell whether to tag %s: %w; "+
			"name your own API groups with --own-groups, or none with --own-groups=",
			safetext.FirstOf(result.Undecided, mostNames), err)
	}
	if cfg, err = Configuration(globals, flag, installed); err != nil {
		return Result{}, err
	}
	return Manifest(input, id, cfg)
}
