// Package tag holds `genstamp tag`, which gives the objects of a manifest one deployment ID.
package tag

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/safetext"
)

// Command returns `genstamp tag`.
func Command(globals *cli.Globals) *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use:   "tag [--id ID]",
		Short: "Give the objects of a manifest one deployment ID",
		Long: `Copy a manifest from standard input to standard output, and set ` + stamp.DeploymentIDKey + ` on its
workloads and custom resources. Only each object's own annotations change, so no pod restarts.

Kinds that must hold no key, by the catalogue or by --config, are left as they are.

Exit codes: 0 done; 2 the input could not be read, and nothing was printed.`,
		Example: `  kustomize build overlays/prod | genstamp tag --id release-118 | kubectl apply -f -
  helm upgrade shop ./chart --post-renderer genstamp --post-renderer-args --id=release-118`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("tag takes no arguments: pass the manifest on standard input, and the ID with --id")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd, globals, id) },
	}
	cmd.Flags().StringVar(&id, "id", "", "the deployment's ID; without it $TRACEPARENT, or else a new one, which is printed to standard error")
	return cmd
}

func run(cmd *cobra.Command, globals *cli.Globals, id string) error {
	origin := "--id"
	if !cmd.Flags().Changed("id") { // An empty --id is a pipeline's unset variable, and is refused below.
		origin, id = "TRACEPARENT", cmp.Or(os.Getenv("TRACEPARENT"), uuid.NewString())
	}
	if !stamp.UsableID(id) {
		return fmt.Errorf("%s: an ID is 1 to %d printable ASCII characters, and %.140q is not", origin, stamp.MaxIDLength, id)
	}
	cfg, err := globals.Config()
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
	for _, resource := range leftOut {
		fmt.Fprintf(cmd.ErrOrStderr(), "genstamp: %s must hold no genstamp annotation, and is not tagged\n", safetext.Line(resource))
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
