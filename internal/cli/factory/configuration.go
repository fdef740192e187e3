package factory

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/pflag"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

// configPatience is how long the installed configuration may take to come.
const configPatience = 10 * time.Second

// Source says where a Configuration comes from, or why config.StandIn has taken its place.
type Source int

// The sources.
const (
	FromFile     Source = iota // --config
	Installed                  // the chart's ConfigMap
	NotInstalled               // the cluster has no webhook of genstamp's
	Unpublished                // it has one that was set up by hand, with no ConfigMap
	Forbidden                  // the role may not look
)

// Configuration is the one that counts for a command.
type Configuration struct {
	*config.Config

	Source Source
}

// Configuration returns --config, or else the installed one, or else a stand-in, and warns if that may be wrong.
// An installed configuration that does not parse, or does not come, is an error.
func (c *Cluster) Configuration(ctx context.Context) (Configuration, error) {
	if c.globals.ConfigPath != "" {
		given, err := c.globals.Config()
		return Configuration{Config: given, Source: FromFile}, err
	}
	installed, err := c.InstalledConfiguration(ctx)
	const warning = "warning: using the default configuration, as "
	switch installed.Source {
	case Forbidden:
		fmt.Fprintln(c.log, warning+"you may not read the installed one: "+
			"pass --config, or have the chart's pipeline role bound to you")
	case Unpublished:
		fmt.Fprintln(c.log, warning+"the webhook's is in no ConfigMap: pass --config")
	default:
	}
	return installed, err
}

// InstalledConfiguration is Configuration without --config, and without the warning.
func (c *Cluster) InstalledConfiguration(ctx context.Context) (Configuration, error) {
	ctx, cancel := context.WithTimeout(ctx, configPatience)
	defer cancel()
	installation, err := c.Installation(ctx)
	var cfg *config.Config
	if installation != nil {
		cfg, err = c.InstalledConfig(ctx, installation)
	}
	switch {
	case apierrors.IsForbidden(err):
		return Configuration{config.StandIn(), Forbidden}, nil
	case errors.Is(err, kube.ErrUnpublished):
		return Configuration{config.StandIn(), Unpublished}, nil
	case err != nil:
		return Configuration{}, fmt.Errorf("cannot get the installed configuration: %w", err)
	case installation == nil:
		return Configuration{config.StandIn(), NotInstalled}, nil
	}
	return Configuration{cfg, Installed}, nil
}

// InstalledGrace returns the grace period of the installed monitor. It is 0 if none can be read, or under --config.
func (c *Cluster) InstalledGrace(ctx context.Context) time.Duration {
	if c.globals.ConfigPath != "" {
		return 0
	}
	installation, _ := c.Installation(ctx) // Configuration tells of an error, where that matters.
	if installation == nil {
		return 0
	}
	values, _ := c.InstalledValues(ctx, installation)
	return values.Monitor.Grace.Duration
}

// OwnGroups is the value of --own-groups. It is nil without the flag, and empty for --own-groups=.
type OwnGroups []string

// AddFlag adds --own-groups.
func (g *OwnGroups) AddFlag(flags *pflag.FlagSet, purpose string) {
	flags.Var(g, "own-groups", "the API `GROUPS` that your own teams write, comma-separated or repeated; "+purpose)
}

// Set is for pflag.
func (g *OwnGroups) Set(list string) error {
	*g = append(OwnGroups{}, *g...)
	for group := range strings.SplitSeq(list, ",") {
		if group = strings.TrimSpace(group); group == "" {
			continue
		}
		if err := config.CheckOwnGroup(group); err != nil {
			return err
		}
		*g = append(*g, group)
	}
	return nil
}

func (g *OwnGroups) String() string { return strings.Join(*g, ",") }

// Type is for pflag.
func (*OwnGroups) Type() string { return "strings" }
