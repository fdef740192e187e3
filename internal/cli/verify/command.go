// Package verify is the command that tests a controller from outside: its flags, and its report.
package verify

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/verify/checks"
	"genstamp.io/genstamp/internal/verify/input"
)

type options struct {
	globals *cli.Globals

	files   input.Flags
	skip    []string
	timeout time.Duration
	format  string

	command     []string
	log         string
	webhookPort int
}

// Command returns `genstamp verify`.
func Command(globals *cli.Globals) *cobra.Command {
	o := &options{globals: globals}
	cmd := &cobra.Command{
		Use:   "verify (-- COMMAND... | -f SAMPLE --patch PATCH --context CONTEXT)",
		Short: "Test that a controller honours every deploy",
		Long: `Create a sample object, change it, redeploy it, and judge its controller by what it writes.

With a COMMAND, verify starts a throwaway control plane from KUBEBUILDER_ASSETS and runs the command
against it. In a kubebuilder or operator-sdk project it finds the CRDs, samples and webhooks, and derives
patches. Without a command, it works in a new namespace of the cluster that --context names, where the
operator already runs. genstamp explain lists the checks.

Exit codes: 0 no check failed; 1 a check failed; 2 could not do the job, or could not decide the main checks.`,
		Example: `  genstamp verify -- go run ./cmd
  genstamp verify -f db.yaml --patch '{"spec":{"version":"17"}}' --crds crds/ -- ./bin/manager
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
	flags.StringVarP(&o.files.Sample, "filename", "f", "", "the `FILE` with the sample object, or - for standard input")
	flags.StringArrayVar(&o.files.Patches, "patch", nil,
		"a change of the sample's spec: a merge `PATCH` or a JSON patch, in JSON or YAML, or a file with one; may be repeated")
	flags.StringVar(&o.files.BadPatch, "bad-patch", "",
		"a `PATCH` that the schema accepts and the controller cannot carry out")
	flags.StringArrayVar(&o.files.CRDs, "crds", nil, "install the CRDs in the file or folder `PATH`; may be repeated")
	flags.StringArrayVar(&o.files.OldCRDs, "old-crds", nil,
		"create the sample under the CRDs in `PATH`, and then upgrade them; may be repeated")
	flags.StringArrayVar(&o.files.With, "with", nil, "create the objects in `PATH` before the sample; may be repeated")
	flags.StringArrayVar(&o.files.Needs, "needs", nil,
		"create the objects in `PATH` after the sample, which cannot do without them; may be repeated")
	flags.StringSliceVar(&o.skip, "skip", nil, "leave a `CHECK` out; may be repeated")
	flags.DurationVar(&o.timeout, "timeout", 2*time.Minute,
		"the longest wait in each step, the operator's start included; if given, it is waited out however quiet the operator is")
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
	given, files := cmd.Flags().Changed, o.files
	inputs := slices.Concat([]string{files.Sample, files.BadPatch}, files.Patches, files.CRDs, files.OldCRDs,
		files.With, files.Needs)
	switch {
	case !slices.Contains(formats, o.format):
		return fmt.Errorf("unknown output %q; the formats are %s", o.format, strings.Join(formats, ", "))
	case hasCommand && cmd.ArgsLenAtDash() != 0:
		return fmt.Errorf("unexpected argument %q; give the sample with -f, and the operator's command after --", o.command[0])
	case files.Sample == "" && hasContext && !hasCommand:
		return errors.New("give a sample object with -f")
	case len(slices.DeleteFunc(inputs, func(path string) bool { return path != manifest.Stdin })) > 1:
		return errors.New("standard input can be read only once")
	case o.timeout <= 0:
		return errors.New("--timeout must be above 0")
	case slices.Contains(files.Patches, ""), given("bad-patch") && files.BadPatch == "":
		return errors.New("a patch is empty, so it changes nothing")
	case hasCommand && hasContext:
		return errors.New("a command runs against a throwaway control plane, so it takes no --context")
	case !hasCommand && !hasContext:
		return errors.New("give the operator's command after --, or name a cluster with --context. verify writes there, so it never assumes the current one")
	case hasContext && (given("crds") || given("old-crds") || given("log") || given("webhook-port")):
		return errors.New("--crds, --old-crds, --log and --webhook-port go with a command. A cluster must have the CRDs and the operator already")
	}
	return nil
}
