package tag

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/pkg/config"
)

// Configuration returns the one to tag by. Its own groups are those of --own-groups, else those of --config, else
// those of installed, which may be nil. If none of these names any, the result's NamesOwnGroups is false.
func Configuration(globals *cli.Globals, flag factory.OwnGroups, installed *config.Config) (*config.Config, error) {
	cfg, err := globals.Config()
	if err != nil {
		return nil, err
	}
	if installed != nil && globals.ConfigPath == "" {
		cfg = installed
	}
	switch {
	case flag != nil:
		return cfg.WithOwnGroups(flag), nil
	case !cfg.NamesOwnGroups() && installed != nil && installed.NamesOwnGroups():
		return cfg.WithOwnGroups(installed.OwnGroups), nil
	}
	return cfg, nil
}

var whyNoGroups = map[factory.Source]string{
	factory.Installed:    "the installed configuration has no ownGroups",
	factory.NotInstalled: "genstamp is not installed in the cluster",
	factory.Unpublished:  "the webhook's configuration is in no ConfigMap",
	factory.Forbidden:    "you may not read the installed configuration",
}

// readInstalled returns the installed configuration, or an error that says why the cluster names no own groups.
func readInstalled(cmd *cobra.Command, globals *cli.Globals) (*config.Config, error) {
	flags := globals.Kube
	*flags.Context = cmp.Or(*flags.Context, os.Getenv("HELM_KUBECONTEXT"))
	restConfig, err := flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	kubeconfig, _ := flags.ToRawKubeConfigLoader().RawConfig() // It has just been read.
	if restConfig.Host == clientcmd.ClusterDefaults.Server && *flags.APIServer == "" && len(kubeconfig.Clusters) == 0 {
		return nil, errors.New("no kubeconfig names a cluster to ask")
	}
	cluster, err := factory.Connect(cmd, globals)
	if err != nil {
		return nil, err
	}
	installed, err := cluster.InstalledConfiguration(cmd.Context())
	switch {
	case err != nil:
		return nil, err
	case !installed.NamesOwnGroups():
		return nil, errors.New(whyNoGroups[installed.Source])
	}
	// What applies the output may go to another cluster, so say which one was asked.
	fmt.Fprintf(cmd.ErrOrStderr(), "genstamp: own groups are those of the cluster at %s: %v\n",
		restConfig.Host, installed.OwnGroups)
	return installed.Config, nil
}
