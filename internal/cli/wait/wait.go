package wait

import (
	"context"
	"fmt"
	"io"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/kube/survey"
	"genstamp.io/genstamp/internal/text/safetext"
)

// tick is how late the end of a timeout, or of the time to settle, can be noticed.
const tick = 200 * time.Millisecond

// Options say what to wait for, and where to tell.
type Options struct {
	Config  factory.Configuration
	Goal    release.Goal
	Started time.Time     // from when the timeout counts
	Timeout time.Duration // 0 judges once
	Format  Format
	Logs    bool      // a container's own words were asked for
	Out     io.Writer // a line for each object that is done, or the JSON
	Log     io.Writer // why the others are not
	// PodsMayGo says that a rollback may remove a failed pod before anyone can read its log.
	PodsMayGo bool
	// IsRollback leaves out the line that says "passed", which a reader would take for the release's verdict.
	IsRollback bool

	gaps release.Gaps // of the search that found the targets
}

// withDeadline bounds the reads. The API server gets some time for its first answers, however short the timeout.
func (o Options) withDeadline(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Timeout == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, o.Started.Add(max(o.Timeout, survey.Patience)))
}

// Wait returns once every target has reached the goal. A bad release, of which it has told, is cli.ErrFindings.
func Wait(ctx context.Context, client *kube.Client, targets []release.Target, options Options) error {
	return NewGate(client, options).wait(ctx, targets)
}

// Gate is one wait. Its methods are for one goroutine at a time, and the last to be called is Wait or Fail.
type Gate struct {
	client  *kube.Client
	printer *printer
	options Options
	began   time.Time

	memory, hookMemory release.Memory
	trouble            map[release.Locator]*release.Result // the most telling that Follow has seen of each object
}

// NewGate returns one that has seen nothing.
func NewGate(client *kube.Client, options Options) *Gate {
	return &Gate{
		client: client, options: options, began: options.Started, printer: newPrinter(options, newWords(client, options)),
		trouble: map[release.Locator]*release.Result{},
	}
}

func (g *Gate) wait(ctx context.Context, targets []release.Target) error {
	client, options, p := g.client, g.options, g.printer
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	inTime, cancel := options.withDeadline(ctx)
	defer cancel()
	goal := options.withSkippedKinds(inTime, client)
	reader := survey.NewReader(ctx, client, survey.Options{Config: options.Config.Config, Goal: goal, Follow: options.Timeout > 0})

	var report release.Report
	look := func(ctx context.Context) (isOver bool) {
		forest := reader.Read(ctx, targets)
		report, g.memory = release.Judge(forest, goal, g.memory, client.Now())
		return !report.Outcome.IsWaiting() || time.Since(options.Started) >= options.Timeout
	}
	began := time.Now()
	isOver := look(inTime)
	timeForLists := 2 * (survey.Patience + time.Since(began))
	for !isOver && ctx.Err() == nil {
		p.progress(report, time.Since(g.began))
		reader.Await(inTime, tick)
		// A watch can stall without a sign, so no verdict rests on one.
		if isOver = look(inTime); isOver && ctx.Err() == nil {
			reader.Forget()
			confirming, cancel := context.WithTimeout(ctx, timeForLists)
			isOver = look(confirming)
			cancel()
		}
	}
	return p.conclude(report, time.Since(g.began), ctx.Err() != nil)
}

// withSkippedKinds returns the goal, in which each --skip has the kinds that the cluster knows by its name.
func (o Options) withSkippedKinds(ctx context.Context, client *kube.Client) release.Goal {
	goal := o.Goal
	if len(goal.Skips) == 0 {
		return goal
	}
	discovered, err := client.Discover(ctx)
	if err != nil { // Each object will say so.
		return goal
	}
	goal.Skips = slices.Clone(goal.Skips)
	for i, skip := range goal.Skips {
		if goal.Skips[i].Kinds, err = discovered.Named(skip.Type); err != nil {
			fmt.Fprintln(o.Log, "warning: --skip:", safetext.Line(err.Error()), "so far")
		}
	}
	return goal
}
