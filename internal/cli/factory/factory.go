// Package factory gives the commands their client, their configuration and the objects that the user selects.
package factory

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

// Connect returns a client, and the namespace that -n or the kubeconfig names.
func Connect(globals *cli.Globals) (client *kube.Client, namespace string, err error) {
	config, err := globals.Kube.ToRESTConfig()
	if err != nil {
		return nil, "", err
	}
	if namespace, _, err = globals.Kube.ToRawKubeConfigLoader().Namespace(); err != nil {
		return nil, "", err
	}
	client, err = kube.NewClient(config)
	return client, namespace, err
}

// ReadConfig returns --config, or else the installed configuration. Most users may not read that,
// and get the defaults, which know the catalogue.
func ReadConfig(cmd *cobra.Command, globals *cli.Globals, client *kube.Client) (*config.Config, error) {
	if globals.ConfigPath == "" {
		ctx, cancel := context.WithTimeout(cmd.Context(), 5*time.Second) // It counts towards a wait's timeout.
		defer cancel()
		var cfg *config.Config
		installed, err := client.Installation(ctx)
		if installed != nil {
			if cfg, err = client.InstalledConfig(ctx, installed); err == nil {
				return cfg, nil
			}
		}
		if err != nil && !apierrors.IsForbidden(err) {
			fmt.Fprintf(cmd.ErrOrStderr(), "warning: using the default configuration: %s\n", safetext.Line(err.Error()))
		}
	}
	return globals.Config()
}
