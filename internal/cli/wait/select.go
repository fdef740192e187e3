package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube/survey"
)

// selectByID finds the roots of the tree that status shows.
func selectByID(ctx context.Context, cluster *factory.Cluster, id string, options *Options) ([]release.Target, error) {
	targets, err := selectInTime(ctx, *options, func(ctx context.Context) ([]release.Target, error) {
		goal := options.withSkippedKinds(ctx, cluster.Client)
		goal.Overview = true // Any kind may hold the ID.
		reader := survey.NewReader(ctx, cluster.Client, survey.Options{Config: options.Config.Config, Goal: goal, IDs: survey.Only(id)})
		found, err := reader.Index(ctx, cluster.Namespace)
		if err := cmp.Or(err, found.Incomplete); err != nil {
			return nil, fmt.Errorf("part of the release may be missed: %w; --skip TYPE does without a kind", err)
		}
		if options.gaps = found.Gaps; options.Goal.Strict && len(found.Gaps.Silent) > 0 {
			return nil, errors.New("--strict: an API that does not answer may hold part of the release")
		}
		return found.Targets(id), nil
	})
	if errors.Is(err, factory.ErrNothingSelected) {
		if warning := options.gaps.Warning(); warning != "" {
			fmt.Fprintln(options.Log, warning)
		}
		return nil, survey.NoSuchID(id, cluster.Namespace)
	}
	return targets, err
}

// selectInTime asks the cluster for the targets, within the timeout. With --for=create it asks until there is one.
func selectInTime(ctx context.Context, options Options, find func(context.Context) ([]release.Target, error)) ([]release.Target, error) {
	for {
		finding, cancel := options.withDeadline(ctx)
		targets, err := find(finding)
		cancel()
		switch {
		case len(targets) > 0:
			return targets, err
		case ctx.Err() != nil:
			return nil, factory.ErrInterrupted
		case err != nil:
			return nil, err
		case !options.Goal.Create:
			return nil, factory.ErrNothingSelected
		case time.Since(options.Started)+2*askAgainAfter >= options.Timeout: // The next answer would come too late.
			return nil, nothingInTime(options)
		}
		select {
		case <-ctx.Done():
		case <-time.After(askAgainAfter):
		}
	}
}

const askAgainAfter = time.Second

func nothingInTime(options Options) error {
	const why = "nothing matches yet"
	fmt.Fprintf(options.Log, "timed out after %s: %s\n", options.Timeout, why)
	if options.Format == JSON {
		return cmp.Or(output.JSON(options.Out, jsonReport{Objects: []jsonObject{}, Cause: why}), cli.ErrFindings)
	}
	return cli.ErrFindings
}
