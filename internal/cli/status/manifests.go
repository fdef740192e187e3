package status

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"genstamp.io/genstamp/internal/cli/status/await"
	"genstamp.io/genstamp/internal/manifest"
)

// manifests reads -f without asking the cluster, which may not have its kinds yet.
func (s *selection) manifests(cmd *cobra.Command, defaultNamespace string) (targets []await.Target, err error) {
	selector, err := labels.Parse(s.selector)
	if err != nil {
		return nil, fmt.Errorf("-l: %w", err)
	}
	add := func(o manifest.Object) error {
		if !selector.Matches(labels.Set(o.Labels)) {
			return nil
		}
		target := await.FromManifest(o, defaultNamespace)
		if target.Ref.Name == "" {
			return o.Unnamed()
		}
		targets = append(targets, target)
		return nil
	}
	for _, name := range s.files {
		if err := manifest.ReadSource(cmd.Context(), name, s.recursive, cmd.InOrStdin(), add); err != nil {
			return nil, err
		}
	}
	if len(targets) == 0 { // As when the command before the pipe has failed.
		return nil, fmt.Errorf("%w: the input holds none", await.ErrNothingSelected)
	}
	return distinct(targets), nil
}
