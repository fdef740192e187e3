// Package tag holds `genstamp tag`, which gives the objects of a manifest one release ID.
package tag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

type options struct {
	id        string
	ownGroups []string
}

// Command returns `genstamp tag`.
func Command(globals *cli.Globals) *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "tag [--id ID] [--own-groups GROUPS]",
		Short: "Give the objects of a manifest one release ID",
		Long: `Copy a manifest from standard input to standard output, and set ` + stamp.DeploymentIDKey + ` on its
workloads and custom resources. Only each object's own annotations change.

Some operators copy those into pod templates. So pass the chart's ownGroups as --own-groups, and custom
resources are tagged only where that is known to be harmless. Kinds that are left out are named on standard error.

Exit codes: 0 done; 2 the input could not be read, and nothing was printed.`,
		Example: `  kustomize build overlays/prod | genstamp tag --id release-118 --own-groups example.com | kubectl apply -f -
  helm upgrade shop ./chart --post-renderer genstamp --post-renderer-args --id=release-118 --post-renderer-args --own-groups=example.com`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("tag takes no arguments: pass the manifest on standard input, and the ID with --id")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd, globals, o) },
	}
	cmd.Flags().StringVar(&o.id, "id", "", "the release's `ID`; without it $TRACEPARENT, or else a new one, which is printed to standard error")
	cmd.Flags().StringSliceVar(&o.ownGroups, "own-groups", nil,
		"tag only the kinds that are stamped under these own `GROUPS`, as in the chart's ownGroups; comma-separated or repeated")
	return cmd
}

// withOwnGroups returns the configuration as the chart's ownGroups would make it. As there, an empty list counts.
func withOwnGroups(cfg config.Config, groups []string) (*config.Config, error) {
	cfg.Stamp.Scope = config.ScopeKnown
	for _, group := range groups {
		switch group = strings.TrimSpace(group); {
		case group == "":
		case config.ValidGroup(group):
			cfg.Stamp.OwnGroups = append(cfg.Stamp.OwnGroups, group)
		default:
			return nil, fmt.Errorf("--own-groups: %.80q is not an API group, such as example.com, which also covers those beneath it", group)
		}
	}
	return &cfg, nil
}

func run(cmd *cobra.Command, globals *cli.Globals, o options) error {
	origin, id := "--id", o.id
	if !cmd.Flags().Changed("id") { // An empty --id is a pipeline's unset variable, and is refused below.
		origin, id = "TRACEPARENT", cmp.Or(os.Getenv("TRACEPARENT"), uuid.NewString())
	}
	if !stamp.UsableID(id) {
		return fmt.Errorf("%s: an ID is 1 to %d printable ASCII characters, and %.140q is not", origin, stamp.MaxIDLength, id)
	}
	cfg, err := globals.Config()
	if err == nil && cmd.Flags().Changed("own-groups") {
		cfg, err = withOwnGroups(*cfg, o.ownGroups)
	}
	if err != nil {
		return err
	}
	input, err := load(cmd.Context(), cmd.InOrStdin())
	if err != nil {
		return err
	}
	output, leftOut, err := Manifest(input, id, cfg)
	if err := cmp.Or(err, context.Cause(cmd.Context())); err != nil { // An interrupt may have cut the input short.
		return err
	}
	for _, resource := range slices.Sorted(maps.Keys(leftOut)) {
		why := "must hold no genstamp annotation"
		if leftOut[resource].LeftAsSent {
			why = "is in no own group"
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "genstamp: %s %s, and is not tagged\n", safetext.Line(resource), why)
	}
	if origin != "--id" {
		fmt.Fprintln(cmd.ErrOrStderr(), "genstamp: the deployment ID is", safetext.Line(id))
	}
	_, err = cmd.OutOrStdout().Write(output)
	return err
}

// load returns on an interrupt, even if the input stays open.
func load(ctx context.Context, stdin io.Reader) (*manifest.File, error) {
	var file *manifest.File
	done := make(chan error, 1)
	go func() {
		var err error
		file, err = manifest.Load(manifest.Stdin, stdin)
		done <- err
	}()
	select {
	case err := <-done:
		return file, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}
