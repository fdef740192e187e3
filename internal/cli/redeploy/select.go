package redeploy

import (
	"fmt"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube"
)

// target is an object as it was read.
type target struct {
	ref    object.Ref
	object object.Object
}

// read returns the selected objects as they are now. Any that cannot be read fails the whole
// selection, so that a slip in one name changes nothing.
func (c *command) read(cmd *cobra.Command, args []string) (targets []target, err error) {
	var selected []release.Target
	if len(args) > 0 {
		selected, err = c.objects.Named(cmd.Context(), c.cluster, args)
	} else {
		selected, err = c.inFiles(cmd)
	}
	if err != nil {
		return nil, err
	}
	for _, s := range selected {
		t := target{ref: s.Ref}
		// An application's manifests hold Secrets, Ingresses and the like beside what is deployed.
		if s.Origin == release.Named || !release.NeverReports(t.ref.Kind) {
			if t.object, err = kube.Get(cmd.Context(), c.cluster.Client, t.ref, object.Parse); err != nil {
				return nil, fmt.Errorf("%s: %w", t.ref, err)
			}
		}
		if s.Origin != release.Named && release.ReportsNothing(t.ref.Kind, t.object) {
			fmt.Fprintf(cmd.ErrOrStderr(), "skipping %s: %s\n", t.ref, release.NoGeneration)
			continue
		}
		targets = append(targets, t)
	}
	if len(targets) == 0 {
		return nil, factory.ErrNothingSelected
	}
	return targets, nil
}

// inFiles returns the objects of -f, with their kinds in full. As in kubectl, -n refuses any other namespace.
func (c *command) inFiles(cmd *cobra.Command) ([]release.Target, error) {
	targets, err := c.objects.Manifests(cmd, c.cluster.Namespace)
	if err != nil {
		return nil, err
	}
	discovered, err := c.cluster.Discover(cmd.Context())
	if err != nil {
		return nil, err
	}
	for i, t := range targets {
		kind, err := discovered.Find(t.Ref.Kind)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t.Ref, err)
		}
		if cmd.Flags().Changed("namespace") && kind.Namespaced && t.Ref.Namespace != c.cluster.Namespace {
			return nil, fmt.Errorf("%s: its namespace does not match -n %s", t.Ref, c.cluster.Namespace)
		}
		targets[i].Ref = t.Ref.As(kind)
	}
	return targets, nil
}
