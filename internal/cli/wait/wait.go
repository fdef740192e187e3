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

	warnedOfKinds bool // that could not be listed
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
	w := newWaiter(client, targets, options)
	for first := true; ; first = false {
		hasTrees := w.look(reading)
		// The roots' watches may be ahead of those of what they own, and polls lag, so a pass is confirmed by lists.
		if !first && w.passes() && (hasTrees || w.reader.Polls()) {
			w.reader.Forget()
			w.look(reading)
		}
		w.changes()
		elapsed := time.Since(options.Started)
		if w.passes() || w.gate.Outcome() >= release.Failed || elapsed >= options.Timeout || ctx.Err() != nil {
			w.findCauses(ctx)
			w.holdIfUnstable()
			return w.conclude(ctx.Err() != nil)
		}
		w.progress(elapsed)
		w.reader.Hurry(w.gate.With(release.NotReady, release.Behind))
		w.reader.Await(reading, tick)
	}
}

type waiter struct {
	*printer

	client   *kube.Client
	reader   *survey.Reader
	refs     []object.Ref
	unstable time.Duration // what is left of --stable-for
}

func newWaiter(client *kube.Client, targets []release.Target, options Options) *waiter {
	w := &waiter{printer: newPrinter(release.NewGate(targets, options.Goal), options), client: client}
	w.reader = survey.NewReader(client, survey.Options{
		Config: options.Config.Config, Follow: options.Timeout > 0, Addresses: options.Goal.Address,
	})
	for _, t := range targets {
		w.refs = append(w.refs, t.Ref)
	}
	return w
}

func (w *waiter) passes() bool { return w.gate.Outcome().Passes() && w.unstable == 0 }

// look judges the roots, and then the trees that matter.
func (w *waiter) look(ctx context.Context) (hasTrees bool) {
	observations := w.reader.Observe(ctx, w.refs, w.gate.Needs)
	w.gate.Judge(observations, time.Now())
	awaited := w.gate.AwaitedAppliers()
	w.gate.Blame(awaited, w.reader.Observe(ctx, awaited, nil))
	forest, depth := w.gate.Forest(), survey.WhatCounts
	if w.Goal.FailFast {
		depth = survey.DownToPods
	}
	unlisted, err := w.reader.Grow(ctx, depth, forest)
	w.gate.Weigh(err)
	w.warn(unlisted, forest)
	w.unstable = w.gate.Unstable(time.Now())
	return len(forest) > 0
}

// holdIfUnstable turns a pass that has not lasted for --stable-for into not ready.
func (w *waiter) holdIfUnstable() {
	if w.gate.Outcome().Passes() && !w.passes() {
		why := fmt.Sprintf("; everything has been done for only %s of --stable-for=%s", (w.Goal.StableFor - w.unstable).Truncate(time.Second), w.Goal.StableFor)
		for _, root := range w.gate.Roots {
			root.Result = release.Result{Outcome: release.NotReady, Why: root.Why + why}
		}
	}
}

// conclude tells how the wait ended, and returns the command's error.
func (p *printer) conclude(interrupted bool) error {
	p.erase()
	gate := p.gate
	if p.JSON {
		if err := writeJSON(p.Out, gate, p.causes); err != nil {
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
	case gate.AskedForNoAddress():
		return errors.New("--for=address: no Ingress, Gateway or LoadBalancer Service was selected")
	case gate.AskedNothing():
		return factory.ErrNothingSelected
	}
	return nil
}
