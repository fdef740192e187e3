// Package factory gives the commands their client, their configuration and the objects that the user selects.
package factory

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/safetext"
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
