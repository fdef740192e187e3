// Package factory gives the commands their client, their configuration and the objects that the user selects.
package factory

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/kube/survey"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

// Cluster is the one that kubectl's flags name.
type Cluster struct {
	*kube.Client
	Namespace string // that of -n, or else of the kubeconfig. It is empty under -A

	globals *cli.Globals
	log     io.Writer
	warns   atomic.Bool
}

// Connect sends no request. It heeds the command's -A, if it has one.
func Connect(cmd *cobra.Command, globals *cli.Globals) (*Cluster, error) {
	everywhere, _ := cmd.Flags().GetBool("all-namespaces")
	if everywhere && cmd.Flags().Changed("namespace") {
		return nil, errors.New("give -A or -n, not both")
	}
	restConfig, err := globals.Kube.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	c := &Cluster{globals: globals, log: cmd.ErrOrStderr()}
	if !everywhere {
		if c.Namespace, _, err = globals.Kube.ToRawKubeConfigLoader().Namespace(); err != nil {
			return nil, err
		}
	}
	restConfig = rest.CopyConfig(restConfig)
	restConfig.WarningHandler = c
	c.Client, err = kube.NewClient(restConfig)
	return c, err
}

// ShowWarnings turns the API server's warnings on or off. Those about a write matter; a search gets one for each deprecated kind.
func (c *Cluster) ShowWarnings(on bool) { c.warns.Store(on) }

// HandleWarningHeader is for client-go.
func (c *Cluster) HandleWarningHeader(_ int, _, text string) {
	if c.warns.Load() {
		fmt.Fprintln(c.log, "warning:", safetext.Line(text))
	}
}

// Configuration is the one that counts for a command.
type Configuration struct {
	*config.Config
	// Known is false if the defaults stand in for a configuration that is not there, or could not be read.
	Known bool
}

// Configuration returns --config, or else the installed one, or else the defaults. It says so if it could not look.
func (c *Cluster) Configuration(ctx context.Context) (Configuration, error) {
	if c.globals.ConfigPath != "" {
		given, err := c.globals.Config()
		return Configuration{Config: given, Known: true}, err
	}
	installed, err := c.installed(ctx)
	switch {
	case installed.Known:
		return installed, nil
	case apierrors.IsForbidden(err):
		fmt.Fprintln(c.log, "warning: using the default configuration, as you may not read the installed one: pass --config, or have the chart's pipeline role bound to you")
	case err != nil:
		fmt.Fprintln(c.log, "warning: using the default configuration:", safetext.Line(err.Error()))
	}
	return Configuration{Config: config.Default()}, nil
}

func (c *Cluster) installed(ctx context.Context) (Configuration, error) {
	ctx, cancel := context.WithTimeout(ctx, survey.Patience) // It counts towards a wait's timeout.
	defer cancel()
	installation, err := c.Installation(ctx)
	if installation == nil {
		return Configuration{}, err
	}
	cfg, err := c.InstalledConfig(ctx, installation)
	return Configuration{Config: cfg, Known: err == nil}, err
}

// InstalledGrace returns the grace period of the installed monitor, or 0 if none can be read or --config stands in for the installation.
func (c *Cluster) InstalledGrace(ctx context.Context) time.Duration {
	if c.globals.ConfigPath != "" {
		return 0
	}
	installation, _ := c.Installation(ctx) // Configuration tells of an error, where that matters.
	if installation == nil {
		return 0
	}
	facts, _ := c.InstalledFacts(ctx, installation)
	return facts.Monitor.Grace.Duration
}
