package wait

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/kube/survey"
)

// tick is how late the end of a timeout, or of the time to settle, can be noticed.
const tick = 100 * time.Millisecond

// Options say what to wait for, and where to tell.
type Options struct {
	Config  factory.Configuration
	Goal    release.Goal
	Started time.Time     // from when the timeout counts
	Timeout time.Duration // 0 judges once
	JSON    bool
	Out     io.Writer // a line for each object that is done, or the JSON
	Log     io.Writer // why the others are not
}

// withDeadline bounds the reads. The API server gets some time for its first answers, however short the timeout.
func (o Options) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, o.Started.Add(max(o.Timeout, survey.Patience)))
}

// Wait returns once every target has reached the goal. A timeout or a failed object, of which it has told, is cli.ErrFindings.
func Wait(ctx context.Context, client *kube.Client, targets []release.Target, options Options) error {
	reading, cancel := options.withDeadline(ctx)
	defer cancel()
	reader := survey.NewReader(client, survey.Options{Config: options.Config.Config, Known: options.Config.Known, Follow: options.Timeout > 0})
	gate := release.NewGate(targets, options.Goal)
	refs := make([]object.Ref, len(targets))
	for i, t := range targets {
		refs[i] = t.Ref
	}
	p := newPrinter(gate, options)
	for {
		observations := reader.Observe(reading, refs, gate.Needs)
		gate.Judge(observations, time.Now())
		p.changes()
		elapsed := time.Since(options.Started)
		if !gate.Outcome().IsWaiting() || elapsed >= options.Timeout || ctx.Err() != nil {
			return conclude(p, ctx.Err() != nil)
		}
		p.progress(elapsed)
		reader.Await(reading, tick)
	}
}

func conclude(p *printer, interrupted bool) error {
	p.erase()
	gate := p.gate
	if p.JSON {
		if err := writeJSON(p.Out, gate); err != nil {
			return err
		}
	}
	p.list("unverified", release.Unverified)
	switch outcome := gate.Outcome(); {
	case outcome == release.Undecidable:
		p.list("failed", release.Failed)
		var causes []error
		for _, root := range gate.With(release.Undecidable) {
			causes = append(causes, errors.New("cannot wait for "+describe(root)))
		}
		return errors.Join(causes...)
	case outcome == release.Failed:
		p.list("not ready yet", release.NotReady, release.Behind)
		p.list("waiting is useless", release.Failed)
		return cli.ErrFindings
	case outcome.IsWaiting() && interrupted:
		p.list("not done", release.NotReady, release.Behind)
		return factory.ErrInterrupted
	case outcome.IsWaiting():
		p.list(fmt.Sprintf("timed out after %s", p.Timeout), release.NotReady, release.Behind)
		return cli.ErrFindings
	case outcome == release.Unverified && gate.Goal.Strict:
		return errors.New("--strict lets nothing pass unverified")
	case gate.AskedNothing():
		return factory.ErrNothingSelected
	}
	return nil
}
