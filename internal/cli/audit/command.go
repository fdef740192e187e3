package audit

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/object"
)

type auditCommand struct {
	globals       *cli.Globals
	options       Options
	files         []string
	allNamespaces bool
	output        output.Format
}

// Command returns genstamp audit.
func Command(globals *cli.Globals) *cobra.Command {
	a := &auditCommand{globals: globals}
	cmd := &cobra.Command{
		Use:   "audit [TYPE...] [-A | -n NAMESPACE] [-l SELECTOR] [-f PATH]",
		Short: "Find objects whose status does not describe their spec",
		Long: "Judge every custom resource, Deployment, StatefulSet and DaemonSet, or the objects of each TYPE, and list the faults.\n\n" +
			"Exit codes: 0 no faults; 1 faults; 2 could not do the job, or could not list some kind.",
		Example: "  genstamp audit -A\n  genstamp audit databases,deploy -n shop -l team=orders -o json\n" +
			"  kubectl get stacks -o yaml | genstamp audit -f - --all --config genstamp.yaml",
		RunE: a.run,
	}
	flags := cmd.Flags()
	flags.BoolVarP(&a.allNamespaces, "all-namespaces", "A", false, "audit every namespace, and the cluster-scoped kinds")
	flags.StringArrayVarP(&a.files, "filename", "f", nil, "judge the objects saved in this file or folder, with no cluster; - is standard input")
	flags.StringVarP(&a.options.Selector, "selector", "l", "", "audit only the objects with these labels")
	flags.DurationVar(&a.options.Grace, "grace", 5*time.Minute, "how long an object may be behind before that is a fault")
	flags.BoolVar(&a.options.All, "all", false, "list every object, the healthy ones too")
	a.output.AddFlag(cmd)
	return cmd
}

func (a *auditCommand) run(cmd *cobra.Command, args []string) error {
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

func (a *auditCommand) audit(cmd *cobra.Command) (*Report, error) {
	if len(a.files) > 0 {
		a.options.Namespace = *a.globals.Kube.Namespace // The kubeconfig's says nothing about a file.
		return RunFiles(cmd.Context(), a.files, cmd.InOrStdin(), a.options)
	}
	client, namespace, err := factory.Connect(a.globals)
	if err != nil {
		return nil, err
	}
	installed, err := factory.ReadConfig(cmd, a.globals, client)
	if err != nil {
		return nil, err
	}
	a.options.Config.Status.Overrides = installed.Status.Overrides // Its levels would change the exit code, which is for --config to do.
	var kinds []object.Kind
	for _, name := range a.options.Kinds {
		kind, err := a.findKind(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(kinds, func(k object.Kind) bool { return k.Resource() == kind.Resource() }) {
			kinds = append(kinds, kind)
		}
	}
	if !a.allNamespaces && (kinds == nil || slices.ContainsFunc(kinds, func(k object.Kind) bool { return k.Namespaced })) {
		a.options.Namespace = namespace
	}
	status := cli.StatusLine(cmd.ErrOrStderr())
	defer status("")
	return Run(cmd.Context(), client, kinds, a.options, func(p Progress) {
		status(fmt.Sprintf("%d of %d kinds, %d objects", p.KindsDone, p.Kinds, p.Objects))
	})
}

// findKind takes a plural, a singular or a short name, with or without its group or its version and group.
func (a *auditCommand) findKind(name string) (object.Kind, error) {
	mapper, err := a.globals.Kube.ToRESTMapper()
	if err != nil {
		return object.Kind{}, err
	}
	versioned, resource := schema.ParseResourceArg(strings.ToLower(name))
	gvk, err := mapper.KindFor(resource.WithVersion(""))
	if err != nil && versioned != nil {
		gvk, err = mapper.KindFor(*versioned)
	}
	if meta.IsNoMatchError(err) {
		return object.Kind{}, fmt.Errorf("the cluster has no kind %q", name)
	} else if err != nil {
		return object.Kind{}, err
	}
	mapping, err := mapper.RESTMapping(gvk.GroupKind(), gvk.Version)
	if err != nil {
		return object.Kind{}, err
	}
	return factory.KindOf(mapping), nil
}
