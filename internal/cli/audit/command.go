package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/object"
)

type command struct {
	globals       *cli.Globals
	options       Options
	files         []string
	allNamespaces bool
	output        output.Format
}

// Command returns genstamp audit.
func Command(globals *cli.Globals) *cobra.Command {
	a := &command{globals: globals}
	cmd := &cobra.Command{
		Use:   "audit [TYPE...] [-A | -n NAMESPACE] [-l SELECTOR] [-f PATH]",
		Short: "Find objects whose status does not describe their spec",
		Long: "Judge every custom resource, Deployment, StatefulSet and DaemonSet, or the objects of each TYPE, and list the faults.\n" +
			"Objects that are current and not ready are listed too, and are no fault.\n\n" +
			"Exit codes: 0 no faults; 1 faults; 2 could not do the job, or could not list some kind.",
		Example: "  genstamp audit -A\n  genstamp audit databases,deploy -n shop -l team=orders -o json\n" +
			"  kubectl get stacks -o yaml | genstamp audit -f - --all --config genstamp.yaml",
		RunE: a.run,
	}
	flags := cmd.Flags()
	flags.BoolVarP(&a.allNamespaces, "all-namespaces", "A", false, "audit every namespace, and the cluster-scoped kinds")
	flags.StringArrayVarP(&a.files, "filename", "f", nil, "judge the objects saved in this file or folder, with no cluster; - is standard input")
	flags.StringVarP(&a.options.Selector, "selector", "l", "", "audit only the objects with these labels")
	flags.DurationVar(&a.options.Grace, "grace", 5*time.Minute, "how long an object may be behind before that is a fault; without it, the installed monitor's period holds if there is one")
	flags.BoolVar(&a.options.All, "all", false, "list every object, the healthy ones too")
	a.output.AddFlag(cmd)
	return cmd
}

func (a *command) run(cmd *cobra.Command, args []string) error {
	asJSON, err := a.output.IsJSON()
	switch {
	case err != nil:
		return err
	case a.options.Grace < 0:
		return errors.New("--grace must not be negative")
	case a.allNamespaces && cmd.Flags().Changed("namespace"):
		return errors.New("give -A or -n, not both")
	}
	if _, err := labels.Parse(a.options.Selector); err != nil {
		return fmt.Errorf("-l: %w", err)
	}
	for name := range strings.SplitSeq(strings.Join(args, ","), ",") {
		if strings.Contains(name, "/") {
			return fmt.Errorf("expected a kind, such as deployments, found %q; choose objects with -l", name)
		} else if name != "" {
			a.options.Kinds = append(a.options.Kinds, name)
		}
	}
	if a.options.Config, err = a.globals.Config(); err != nil {
		return err
	}

	report, err := a.audit(cmd)
	if err != nil {
		return err
	}
	write := report.WriteTable
	if asJSON {
		write = report.WriteJSON
	}
	if err := write(cmd.OutOrStdout()); err != nil {
		return err
	}
	// An incomplete audit ranks above faults, as more may hide in what was not listed.
	if err := report.Incomplete(); err != nil || report.Faults() == 0 {
		return err
	}
	return cli.ErrFindings
}

func (a *command) audit(cmd *cobra.Command) (*Report, error) {
	if len(a.files) > 0 {
		a.options.Namespace = *a.globals.Kube.Namespace // The kubeconfig's says nothing about a file.
		return RunFiles(cmd.Context(), a.files, cmd.InOrStdin(), a.options)
	}
	cluster, err := factory.Connect(cmd, a.globals)
	if err != nil {
		return nil, err
	}
	cfg, err := cluster.Configuration(cmd.Context())
	if err != nil {
		return nil, err
	}
	a.options.Config = cfg.Config
	if !cmd.Flags().Changed("grace") {
		a.options.Grace = cmp.Or(cluster.InstalledGrace(cmd.Context()), a.options.Grace)
	}
	kinds, err := a.namedKinds(cmd.Context(), cluster)
	if err != nil {
		return nil, err
	}
	if kinds == nil || slices.ContainsFunc(kinds, func(k object.Kind) bool { return k.Namespaced }) {
		a.options.Namespace = cluster.Namespace
	}
	status := output.StatusLine(cmd.ErrOrStderr())
	defer status("")
	return Run(cmd.Context(), cluster.Client, kinds, a.options, func(p Progress) {
		status(fmt.Sprintf("%d of %d kinds, %d objects", p.KindsDone, p.Kinds, p.Objects))
	})
}

func (a *command) namedKinds(ctx context.Context, cluster *factory.Cluster) ([]object.Kind, error) {
	if len(a.options.Kinds) == 0 {
		return nil, nil
	}
	discovered, err := cluster.Discover(ctx)
	if err != nil {
		return nil, err
	}
	return discovered.Named(strings.Join(a.options.Kinds, ","))
}
