// Package verify is the command that tests a controller from outside.
//
// A trial drives one sample object and records every write. The checks then judge that record.
package verify

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/internal/verify/checks"
)

type options struct {
	globals *cli.Globals

	sample            string
	patch, badPatch   string
	crds, with, needs []string
	skip              []string
	timeout           time.Duration
	format            string

	command     []string
	log         string
	webhookPort int
}

// Command returns `genstamp verify`.
func Command(globals *cli.Globals) *cobra.Command {
	o := &options{globals: globals}
	cmd := &cobra.Command{
		Use:   "verify -f SAMPLE --patch PATCH (--crds PATH -- COMMAND... | --context CONTEXT)",
		Short: "Test that a controller honours every deployment",
		Long: `Create one sample object, change it, redeploy it, and judge its controller by what it writes.

With a COMMAND, verify starts a throwaway control plane from KUBEBUILDER_ASSETS and runs the command
against it. Without one, it works in a new namespace of the cluster that --context names, where the
operator already runs. genstamp explain lists the checks.

Exit codes: 0 no check failed; 1 a check failed; 2 could not do the job.`,
		Example: `  genstamp verify -f config/samples/db.yaml --patch '{"spec":{"replicas":3}}' --crds config/crd/bases -- ./bin/manager
  genstamp verify -f db.yaml --patch 'spec: {replicas: 3}' --context staging`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.command = args
			if err := o.validate(cmd); err != nil {
				return err
			}
			return o.run(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.sample, "filename", "f", "", "the `FILE` with the sample object, or - for standard input")
	flags.StringVar(&o.patch, "patch", "", "a change of the sample's spec: a merge `PATCH` or a JSON patch, in JSON or YAML, or a file with one")
	flags.StringVar(&o.badPatch, "bad-patch", "", "a `PATCH` that the schema accepts and the controller cannot carry out")
	flags.StringArrayVar(&o.crds, "crds", nil, "install the CRDs in the file or folder `PATH`; may be repeated")
	flags.StringArrayVar(&o.with, "with", nil, "create the objects in `PATH` before the sample; may be repeated")
	flags.StringArrayVar(&o.needs, "needs", nil, "create the objects in `PATH` after the sample, which cannot do without them; may be repeated")
	flags.StringSliceVar(&o.skip, "skip", nil, "leave a `CHECK` out; may be repeated")
	flags.DurationVar(&o.timeout, "timeout", 2*time.Minute, "the longest wait in each step, the operator's start included")
	flags.StringVarP(&o.format, "output", "o", formatText, "one of "+strings.Join(formats, ", "))
	flags.StringVar(&o.log, "log", "", "keep the command's output in `FILE`")
	flags.IntVar(&o.webhookPort, "webhook-port", 9443, "the `PORT` on which the command serves the webhooks that --with or a CRD registers")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp)))
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("skip", cobra.FixedCompletions(checks.IDs(), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (o *options) validate(cmd *cobra.Command) error {
	for _, id := range o.skip {
		if checks.Lookup(id) == nil {
			return fmt.Errorf("--skip: unknown check %q; the checks are %s", id, strings.Join(checks.IDs(), ", "))
		}
	}
	hasCommand, hasContext := len(o.command) > 0, *o.globals.Kube.Context != ""
	given, inputs := cmd.Flags().Changed, slices.Concat([]string{o.sample, o.patch, o.badPatch}, o.crds, o.with, o.needs)
	switch {
	case !slices.Contains(formats, o.format):
		return fmt.Errorf("unknown output %q; the formats are %s", o.format, strings.Join(formats, ", "))
	case hasCommand && cmd.ArgsLenAtDash() != 0:
		return fmt.Errorf("unexpected argument %q; give the sample with -f, and the operator's command after --", o.command[0])
	case o.sample == "":
		return errors.New("give a sample object with -f")
	case len(slices.DeleteFunc(inputs, func(path string) bool { return path != manifest.Stdin })) > 1:
		return errors.New("standard input can be read only once")
	case o.timeout <= 0:
		return errors.New("--timeout must be above 0")
	case given("patch") && o.patch == "", given("bad-patch") && o.badPatch == "":
		return errors.New("a patch is empty, so it changes nothing")
	case hasCommand && hasContext:
		return errors.New("a command runs against a throwaway control plane, so it takes no --context")
	case !hasCommand && !hasContext:
		return errors.New("give the operator's command after --, or name a cluster with --context. verify writes there, so it never assumes the current one")
	case hasContext && (given("crds") || given("log") || given("webhook-port")):
		return errors.New("--crds, --log and --webhook-port go with a command. A cluster must have the CRDs and the operator already")
	}
	return nil
}

func (o *options) run(cmd *cobra.Command) error {
	in, err := cli.Load(cmd.Context(), func() (*inputs, error) { return o.read(cmd) })
	if err != nil {
		return err
	}
	// No closed terminal, closed pipe or second Ctrl-C may end this process before it has cleaned up.
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, os.Interrupt, syscall.SIGTERM)

	in.Started = time.Now()
	in.Progress = func(line string) {
		fmt.Fprintf(in.stderr, "%4.0fs  verify %s\n", time.Since(in.Started).Seconds(), safetext.Line(line))
	}
	try := o.inSandbox
	if len(o.command) == 0 {
		try = func(ctx context.Context, in *inputs) (*report, error) { return o.inCluster(ctx, cmd, in) }
	}
	result, err := try(ctx, in)
	switch {
	case err != nil && ctx.Err() != nil:
		return errors.New("interrupted")
	case err != nil:
		return err
	}
	if err := result.write(cmd.OutOrStdout(), o.format); err != nil {
		return err
	}
	if result.count(checks.Fail) > 0 {
		return cli.ErrFindings
	}
	return nil
}
