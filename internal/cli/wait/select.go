package wait

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube/survey"
)

// selectByID finds the roots of the tree that status shows.
func selectByID(ctx context.Context, cluster *factory.Cluster, id string, options *Options) ([]release.Target, error) {
	targets, err := selectInTime(ctx, *options, func(ctx context.Context) (targets []release.Target, err error) {
		reader := survey.NewReader(cluster.Client, survey.Options{Config: options.Config.Config, IDs: survey.Only(id)})
		index, unlisted, err := reader.Index(ctx, survey.Everything, cluster.Namespace)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if warning := unlisted.Warning(); warning != "" && !options.warnedOfKinds {
			options.warnedOfKinds = true
			fmt.Fprintln(options.Log, warning)
		}
		if options.Goal.Strict && len(unlisted.Failed) > 0 {
			return nil, errors.New("--strict: a kind that could not be listed may hold part of the release")
		}
		for _, root := range index.Roots(id) {
			targets = append(targets, release.Target{Ref: root.Ref, InRelease: true, FoundByID: id})
		}
		return targets, nil
	})
	if errors.Is(err, factory.ErrNothingSelected) {
		return nil, survey.NoSuchID(id, cluster.Namespace)
	}
	return targets, err
}

// selectInTime asks the cluster for the targets, within the timeout. With --for=create it asks until there is one.
func selectInTime(ctx context.Context, options Options, find func(context.Context) ([]release.Target, error)) ([]release.Target, error) {
	for why := release.Unanswered; ; why = nothingYet {
		finding, cancel := options.withDeadline(ctx)
		targets, err := find(finding)
		late := finding.Err() != nil
		cancel()
		switch {
		case len(targets) > 0:
			return targets, err
		case ctx.Err() != nil:
			return nil, factory.ErrInterrupted
		case late:
			return nil, nothingInTime(options, why)
		case err != nil:
			return nil, err
		case !options.Goal.Create:
			return nil, factory.ErrNothingSelected
		case time.Since(options.Started) >= options.Timeout:
			return nil, nothingInTime(options, nothingYet)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Second):
		}
	}
}

const nothingYet = "nothing matches yet"

func nothingInTime(options Options, why string) error {
	fmt.Fprintf(options.Log, "timed out after %s: %s\n", options.Timeout, why)
	if options.JSON {
		fmt.Fprintln(options.Out, `{"objects": [], "cause": "`+why+`"}`) // Both reasons are constants.
	}
	return cli.ErrFindings
}
