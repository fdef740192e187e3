package status

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/status/await"
	"genstamp.io/genstamp/internal/cli/status/follow"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

type waitCommand struct {
	objects selection
	flags   waitFlags
	output  string

	id            string
	allNamespaces bool
}

func newWait(globals *cli.Globals) *cobra.Command {
	w := &waitCommand{objects: selection{globals: globals}}
	cmd := &cobra.Command{
		Use:   "wait (TYPE/NAME... | TYPE -l SELECTOR | -f PATH | --id ID [-A])",
		Short: "Wait until status describes the present spec, or until a release is ready",
		Long: "Wait until each object's controller has seen its present spec. With --for=ready, wait until that went well.\n" +
			"A condition from an older generation never counts. With -f, a genstamp.io/deployment-id in a manifest must arrive first.\n\n" +
			"Exit codes: 0 done; 1 timed out, or an object failed; 2 could not do the job, or a status names no generation\n" +
			"(with --for=ready, only under --strict).",
		Example: "  helm get manifest shop | genstamp wait -f - --for=ready\n  genstamp wait --id release-118 -A --for=ready\n" +
			"  genstamp wait database/orders --for condition=Ready --timeout 10m\n  genstamp wait secret/orders-password --for=create",
		RunE: w.run,
	}
	w.objects.addFlags(cmd)
	w.flags.add(cmd)
	cmd.Flags().StringVarP(&w.output, "output", "o", "text", "text or json")
	cmd.Flags().StringVar(&w.id, "id", "", "wait for the objects of this deployment, as genstamp status finds them")
	cmd.Flags().BoolVarP(&w.allNamespaces, "all-namespaces", "A", false, "with --id, search every namespace, and the cluster-scoped kinds")
	return cmd
}

func (w *waitCommand) run(cmd *cobra.Command, args []string) error {
	options, err := w.flags.options(cmd, w.objects.globals)
	if err != nil {
		return err
	}
	if options.JSON = w.output == "json"; !options.JSON && w.output != "text" {
		return fmt.Errorf("-o: expected text or json, found %q", w.output)
	}
	if err := w.checkSelection(cmd, args); err != nil {
		return err
	}
	client, namespace, err := factory.Connect(w.objects.globals)
	if err != nil {
		return err
	}
	var targets []await.Target
	if len(w.objects.files) > 0 {
		if targets, err = abandonable(cmd.Context(), func() ([]await.Target, error) { return w.objects.manifests(cmd, namespace) }); err != nil {
			return err
		}
	}
	options.Started = time.Now() // Only now, as the program that writes to the pipe may have taken its time.
	switch options.Config, err = factory.ReadConfig(cmd, w.objects.globals, client); {
	case err != nil:
	case w.id != "":
		targets, err = w.searchByID(cmd, client, namespace, options)
	case len(args) > 0:
		targets, err = search(cmd.Context(), options, func(context.Context) ([]await.Target, error) { return w.objects.named(args) })
	}
	if err != nil {
		return err
	}
	return wait(cmd, client, targets, options)
}

func (w *waitCommand) checkSelection(cmd *cobra.Command, args []string) error {
	switch given := cmd.Flags().Changed; {
	case !given("id") && w.allNamespaces:
		return errors.New("-A needs --id")
	case !given("id"):
		return w.objects.check(args)
	case !stamp.UsableID(w.id):
		return fmt.Errorf("--id must be 1 to %d printable ASCII characters", stamp.MaxIDLength)
	case len(args) > 0 || given("filename") || given("selector"):
		return errors.New("--id finds the objects itself: give no TYPE, -f or -l")
	case w.allNamespaces && given("namespace"):
		return errors.New("give -A or -n, not both")
	}
	return nil
}

func (w *waitCommand) searchByID(cmd *cobra.Command, client *kube.Client, namespace string, options await.Options) ([]await.Target, error) {
	if w.allNamespaces {
		namespace = ""
	}
	warned := ""
	targets, err := search(cmd.Context(), options, func(ctx context.Context) (targets []await.Target, err error) {
		found, err := follow.Find(ctx, client, w.id, namespace, options.Config)
		if err != nil {
			return nil, err
		}
		if warning := found.Unlisted.Warning(); warning != "" && warning != warned {
			warned = warning
			fmt.Fprintln(options.Log, warning)
		}
		if options.Goal.Strict && len(found.Unlisted.Failed) > 0 {
			return nil, errors.New("--strict: a kind that could not be listed may hold part of the deployment")
		}
		for _, match := range found.Objects {
			targets = append(targets, await.Target{Ref: match.Ref, InRelease: true, Unstamped: match.Unstamped})
		}
		return targets, nil
	})
	if errors.Is(err, await.ErrNothingSelected) {
		return nil, follow.NoSuchID(w.id, namespace)
	}
	return targets, err
}

// search asks the cluster for the targets, within the timeout. With --for=create it asks until there is one.
func search(ctx context.Context, options await.Options, find func(context.Context) ([]await.Target, error)) ([]await.Target, error) {
	if options.Timeout > 0 {
		var cancel func()
		ctx, cancel = context.WithDeadline(ctx, options.Started.Add(max(options.Timeout, await.FirstLook)))
		defer cancel()
	}
	timedOut := func(why string) error {
		fmt.Fprintf(options.Log, "timed out after %s: %s\n", options.Timeout, why)
		if options.JSON {
			fmt.Fprintln(options.Out, `{"objects": []}`)
		}
		return cli.ErrFindings
	}
	for why := await.Unanswered; ; why = "nothing matches yet" {
		targets, err := abandonable(ctx, func() ([]await.Target, error) { return find(ctx) })
		switch {
		case len(targets) > 0:
			return targets, err
		case errors.Is(ctx.Err(), context.DeadlineExceeded):
			return nil, timedOut(why)
		case err != nil:
			return nil, err
		case !options.Goal.Create:
			return nil, await.ErrNothingSelected
		case time.Since(options.Started) >= options.Timeout:
			return nil, timedOut("nothing matches yet")
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

// abandonable returns when ctx ends, though work goes on: neither kubectl's resource builder nor standard input takes a context.
func abandonable(ctx context.Context, work func() ([]await.Target, error)) ([]await.Target, error) {
	type result struct {
		targets []await.Target
		err     error
	}
	finished := make(chan result, 1)
	go func() {
		targets, err := work()
		finished <- result{targets, err}
	}()
	select {
	case r := <-finished:
		return r.targets, r.err
	case <-ctx.Done():
		return nil, await.ErrInterrupted
	}
}

// waitFlags are those that wait and redeploy --wait share.
type waitFlags struct {
	goals           []string
	timeout, settle time.Duration
	strict          bool
}

func (f *waitFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.goals, "for", nil, "ready, create, condition=TYPE or condition=TYPE=STATUS; may be repeated")
	flags.DurationVar(&f.timeout, "timeout", 5*time.Minute, "how long to wait; 0 looks once")
	flags.DurationVar(&f.settle, "settle", 10*time.Second, "with --for=ready, how long until a status that names no generation is believed, unless it is written sooner")
	flags.BoolVar(&f.strict, "strict", false, "with --for=ready, exit 2 where an object would pass as unverified")
}

func (f *waitFlags) options(cmd *cobra.Command, globals *cli.Globals) (await.Options, error) {
	config, err := globals.Config()
	if err != nil {
		return await.Options{}, err
	}
	options := await.Options{Config: config, Timeout: f.timeout, Out: cmd.OutOrStdout(), Log: cmd.ErrOrStderr()}
	for _, text := range f.goals {
		if err := options.Goal.Add(text); err != nil {
			return options, fmt.Errorf("--for: %w", err)
		}
	}
	switch {
	case f.timeout < 0:
		return options, errors.New("--timeout must not be negative")
	case f.settle < 0:
		return options, errors.New("--settle must not be negative")
	case options.Goal.Ready:
		options.Goal.Settle, options.Goal.Strict = f.settle, f.strict
	case f.strict || cmd.Flags().Changed("settle"):
		return options, errors.New("--settle and --strict need --for=ready")
	}
	return options, nil
}

func wait(cmd *cobra.Command, client *kube.Client, targets []await.Target, options await.Options) error {
	err := await.Wait(cmd.Context(), client, targets, options)
	if errors.Is(err, await.ErrNotDone) {
		return cli.ErrFindings
	}
	return err
}
