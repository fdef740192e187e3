package check

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/check/crdfile"
	"genstamp.io/genstamp/internal/cli/check/report"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/process/settings"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/pkg/config"
)

// run is one run of check.
type run struct {
	options
	globals        *cli.Globals
	stdin          io.Reader
	stdout, stderr io.Writer

	policy config.Config
	bypass []string // API groups, as globs
	now    time.Time
	old    map[string]*object.CRD // what an upgrade starts from, by name
	report report.Report
}

func check(cmd *cobra.Command, globals *cli.Globals, o options) error {
	cfg, err := globals.Config()
	if err != nil {
		return err
	}
	r := &run{
		options: o, globals: globals, stdin: cmd.InOrStdin(), stdout: cmd.OutOrStdout(), stderr: cmd.ErrOrStderr(),
		now: time.Now(), old: map[string]*object.CRD{},
	}
	r.usePolicy(cfg)
	ctx := cmd.Context()
	if err := r.loadOld(ctx); err != nil {
		return err
	}
	if r.cluster {
		err = r.readCluster(ctx, func(crd *object.CRD) { r.record(report.CRD{Name: crd.Name, Findings: r.judge(crd)}) })
	} else {
		err = r.judgeFiles(ctx)
	}
	if err != nil {
		return err
	}
	if len(r.report.CRDs) == 0 && len(r.report.Problems) == 0 && !r.allowEmpty {
		return errors.New("found no CRD; pass --allow-empty if that is expected")
	}
	if err := errors.Join(r.print(), r.problems()); err != nil {
		return err
	}
	// A baseline exists to admit its findings, so they are no failure.
	tally := r.report.Tally()
	if r.format != formatConfig && (tally.Denied > 0 || r.strict && tally.Warned > 0) {
		return cli.ErrFindings
	}
	return nil
}

func (r *run) usePolicy(cfg *config.Config) {
	r.policy = *cfg
	if r.format == formatConfig { // A baseline prepares for deny, and is usually made while the level is still warn.
		r.policy.CRDs.Level = config.Deny
	}
}

func (r *run) judge(crd *object.CRD) []crdpolicy.Finding {
	if r.isBypassed(crd) {
		return nil
	}
	return crdpolicy.Judge(settings.Policy(&r.policy, crd.Name, r.now), crdpolicy.Write{CRD: crd, Old: r.old[crd.Name]}).Findings
}

func (r *run) loadOld(ctx context.Context) error {
	remember := func(crd *object.CRD) { r.old[crd.Name] = crd }
	if r.againstCluster {
		return r.readCluster(ctx, remember)
	}
	if len(r.against) == 0 {
		return nil
	}
	err := r.scan(ctx, r.find(r.against), func(crd crdfile.CRD) { remember(crd.CRD) })
	if err == nil && len(r.old) == 0 && len(r.report.Problems) == 0 && !r.allowEmpty {
		return errors.New("found no CRD in --against; pass --allow-empty if that is expected")
	}
	return err
}

func (r *run) judgeFiles(ctx context.Context) error {
	files := r.find(r.paths)
	if r.fix || r.diff {
		if err := r.fixFiles(ctx, files, r.fixable); err != nil {
			return err
		}
	}
	return r.scan(ctx, files, r.judgeInFile)
}

func (r *run) judgeInFile(crd crdfile.CRD) {
	judged := report.CRD{Name: crd.Name, File: crd.Item.Tree.File, Findings: r.judge(crd.CRD), Lines: map[crdpolicy.Violation]int{}}
	for _, f := range judged.Findings {
		judged.Lines[f.Violation] = crd.Line(f.Violation)
	}
	r.record(judged)
}

func (r *run) record(crd report.CRD) { r.report.CRDs = append(r.report.CRDs, crd) }

func (r *run) find(paths []string) []string {
	files, problems := manifest.Files(paths)
	r.note(problems...)
	return files
}

func (r *run) note(problems ...*manifest.Problem) {
	for _, problem := range problems {
		if errors.Is(problem, crdfile.ErrPartial) {
			fmt.Fprintln(r.stderr, "genstamp:", safetext.Line(problem.Error()))
		} else {
			r.report.Problems = append(r.report.Problems, problem)
		}
	}
}

func (r *run) scan(ctx context.Context, files []string, each func(crdfile.CRD)) error {
	return crdfile.Scan(ctx, files, r.stdin, func(result crdfile.Result) {
		r.note(result.Problems...)
		for _, crd := range result.CRDs {
			each(crd)
		}
	})
}

func (r *run) print() (err error) {
	out := bufio.NewWriter(r.stdout)
	switch {
	case r.diff:
		fmt.Fprintln(r.stderr, r.report.Tally())
	case r.format == formatJSON:
		err = report.JSON(out, r.report)
	case r.format == formatSARIF:
		err = report.SARIF(out, r.report)
	case r.format == formatConfig:
		err = report.Baseline(out, r.report, r.policy.CRDs.Overrides)
	case r.format == formatGitHub:
		report.GitHub(out, r.report)
	default:
		report.Text(out, r.report, report.Palette(output.IsTerminal(r.stdout) && os.Getenv("NO_COLOR") == ""))
	}
	return errors.Join(err, out.Flush())
}

// problems lists what could not be read. It comes after the report, where it cannot scroll away.
func (r *run) problems() error {
	if len(r.report.Problems) == 0 {
		return nil
	}
	for _, problem := range r.report.Problems {
		fmt.Fprintln(r.stderr, "genstamp:", safetext.Line(problem.Error()))
	}
	return fmt.Errorf("the result is incomplete: %s with the input", output.Count(len(r.report.Problems), "problem"))
}
