package check

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"genstamp.io/genstamp/internal/cli/check/crdfile"
	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/text/glob"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

// readCluster adopts the settings that the cluster judges CRDs by, and then passes each installed CRD on.
func (r *run) readCluster(ctx context.Context, each func(*object.CRD)) error {
	access, err := r.globals.Kube.ToRESTConfig()
	if err != nil {
		return err
	}
	client, err := kube.NewClient(access)
	if err != nil {
		return err
	}
	notes := r.adoptInstallation(ctx, client)
	parse := func(data []byte) (*object.CRD, error) { return crdfile.Parse(bytes.Clone(data)) } // List reuses data.
	if _, err := kube.List(ctx, client, kube.Query{Kind: object.CRDs}, parse, each); err != nil {
		return fmt.Errorf("list the CRDs at %s: %w", access.Host, err)
	}
	for _, note := range notes {
		fmt.Fprintln(r.stderr, "genstamp:", safetext.Line(note))
	}
	return nil
}

// adoptInstallation takes the configuration and the bypass list from the genstamp in the cluster, and
// says what is used. Reading them needs more rights than listing CRDs, so a failure ends nothing.
func (r *run) adoptInstallation(ctx context.Context, client *kube.Client) (notes []string) {
	source := "the default configuration"
	if r.globals.ConfigPath != "" {
		source = "the configuration in " + r.globals.ConfigPath
	}
	installed, err := client.Installation(ctx)
	switch {
	case err != nil:
		return []string{fmt.Sprintf("using %s and no bypass list, as the installed ones cannot be read: %v", source, err)}
	case installed == nil:
		r.bypass = catalogue.PlatformCRDs.Groups()
		return []string{fmt.Sprintf("using %s and the chart's default bypass list, as genstamp is not installed in this cluster", source)}
	case r.globals.ConfigPath == "":
		if cfg, err := client.InstalledConfig(ctx, installed); err != nil {
			source += fmt.Sprint(", as the installed one cannot be read: ", err)
		} else {
			r.usePolicy(cfg)
			source = fmt.Sprintf("the installed configuration (ConfigMap %s, %s)", installed.Key, describeLevels(cfg))
		}
	}
	bypass := "the CRD webhook is turned off in this cluster; this is what it would say"
	if installed.CRDs != nil {
		bypass = "using the installed bypass list: the platform's CRDs that it names are not judged"
		values, err := client.InstalledValues(ctx, installed)
		if r.bypass = values.Bypass; err != nil {
			bypass = "using the chart's default bypass list, as the installed one cannot be read"
		}
	}
	return []string{"using " + source, bypass}
}

func describeLevels(cfg *config.Config) string {
	const longest = 120
	level := fmt.Sprint("crds.level: ", cfg.CRDs.Level)
	if len(cfg.OwnGroups) == 0 {
		return level
	}
	return level + ", and deny in " + safetext.Clip(strings.Join(cfg.OwnGroups, ", "), longest)
}

// isBypassed reports whether the API server would keep a CRD away from the webhook.
func (r *run) isBypassed(crd *object.CRD) bool {
	_, group, _ := strings.Cut(crd.Name, ".")
	return glob.Any(r.bypass, group)
}
