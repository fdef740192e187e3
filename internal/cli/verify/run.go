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
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/internal/verify"
	"genstamp.io/genstamp/internal/verify/checks"
	"genstamp.io/genstamp/internal/verify/input"
	"genstamp.io/genstamp/internal/verify/record"
)

func (o *options) run(cmd *cobra.Command) error {
	job := o.newJob(cmd)
	files := o.files
	files.Stdin, files.Note, files.InProject = cmd.InOrStdin(), job.Progress, len(o.command) > 0
	// As kubebuilder has it.
	files.WebhooksOff = slices.Contains(append(os.Environ(), o.command...), "ENABLE_WEBHOOKS=false")
	inputs, err := cli.Load(cmd.Context(), func() ([]input.Input, error) { return input.Read(files) })
	if err != nil {
		return err
	}
	command := verify.Command{Args: o.command, WebhookPort: o.webhookPort}
	if o.log != "" {
		log, err := os.Create(o.log)
		if err != nil {
			return err
		}
		defer log.Close()
		command.Log = log
	}
	// No closed terminal, closed pipe or second Ctrl-C may end this process before it has cleaned up.
	ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE, os.Interrupt, syscall.SIGTERM)

	var reports []*report
	var problems []error
	for _, job.Input = range inputs {
		job.Started = time.Now()
		if o.files.Sample == "" {
			job.Progress("tries " + job.Source)
		}
		run, err := o.try(ctx, cmd, job, command)
		if ctx.Err() != nil {
			return errors.New("interrupted")
		}
		if err == nil {
			result := newReport(run, job.Source)
			if reports = append(reports, result); !result.failed() {
				err = proof(run)
			}
		}
		if err != nil && len(inputs) > 1 {
			err = fmt.Errorf("%s: %w", job.Source, err)
		}
		problems = append(problems, err)
	}
	if err := write(cmd.OutOrStdout(), reports, o.format); err != nil {
		return err
	}
	problem := errors.Join(problems...)
	if !slices.ContainsFunc(reports, (*report).failed) {
		return problem
	}
	if problem != nil {
		job.Warn(problem.Error())
	}
	return cli.ErrFindings
}

func (o *options) newJob(cmd *cobra.Command) *verify.Job {
	job := &verify.Job{Namespace: *o.globals.Kube.Namespace, Timeout: o.timeout}
	job.Skip, job.WaitsOut, job.Started = o.skip, cmd.Flags().Changed("timeout"), time.Now()
	job.Progress = func(line string) {
		fmt.Fprintf(cmd.ErrOrStderr(), "%4.0fs  verify %s\n", time.Since(job.Started).Seconds(), safetext.Line(line))
	}
	job.Warn = func(text string) {
		for line := range strings.SplitSeq("warning: "+text, "\n") {
			fmt.Fprintln(cmd.ErrOrStderr(), safetext.Line(line))
		}
	}
	return job
}

func (o *options) try(
	ctx context.Context, cmd *cobra.Command, job *verify.Job, command verify.Command,
) (_ *record.Run, err error) {
	if len(command.Args) > 0 {
		if job.Config, err = o.globals.Config(); err != nil {
			return nil, err
		}
		return verify.InSandbox(ctx, *job, command)
	}
	cluster, err := factory.Connect(cmd, o.globals)
	if err != nil {
		return nil, err
	}
	configuration, err := cluster.Configuration(ctx)
	if err != nil {
		return nil, err
	}
	restConfig, err := o.globals.Kube.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	job.Config = configuration.Config
	return verify.InCluster(ctx, *job, restConfig)
}

// proof keeps a run from passing on nothing.
func proof(run *record.Run) error {
	if unproved := checks.Unproved(run); len(unproved) > 0 {
		return fmt.Errorf("%s could not be decided, so nothing shows that the controller honours every deploy. "+
			"Mend the cause in the report, or waive a check with --skip", strings.Join(unproved, ", "))
	}
	return nil
}
