package wait

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/internal/kube/survey"
	"genstamp.io/genstamp/internal/text/safetext"
)

// askEvery is how often Follow asks what is being applied.
const askEvery = 500 * time.Millisecond

// Applied is what another program has applied, or is about to.
type Applied struct {
	Objects       []release.Target
	Hooks         []release.Target // those that it has begun, and not seen succeed
	FinishedHooks []release.Target
}

// Follow tells of trouble while another program applies the release, until ctx ends. It gives no verdict.
// That program may remove what failed, or roll it back, so the gate keeps what it has seen.
func (g *Gate) Follow(ctx context.Context, ask func(context.Context) (Applied, error)) {
	reader := g.newFollower(ctx)
	var applied Applied
	for asked := (time.Time{}); ctx.Err() == nil; reader.Await(ctx, tick) {
		if time.Since(asked) >= askEvery {
			applied, _ = ask(ctx) // If the error lasts, the caller meets it once the program has ended.
			asked = time.Now()
		}
		// Line by line, even on a terminal, where the program writes too.
		g.printer.tellNews(g.lookForTrouble(ctx, reader, applied))
	}
}

// Wait is the package's Wait, once the program has succeeded. The timeout counts from now.
func (g *Gate) Wait(ctx context.Context, applied Applied) error {
	targets := slices.Concat(applied.Objects, applied.Hooks, applied.FinishedHooks)
	if len(targets) == 0 {
		return errors.New("the release holds no object, so there is nothing to judge")
	}
	g.options.Started = time.Now()
	return g.wait(ctx, targets)
}

// Fail ends a release whose program has failed, with the trouble that may be the cause.
func (g *Gate) Fail(ctx context.Context, applied Applied, failure string) error {
	ctx, cancel := context.WithTimeout(ctx, survey.Patience)
	defer cancel()
	g.lookForTrouble(ctx, g.newFollower(ctx), applied)

	report, p := release.Report{Outcome: release.Failed}, g.printer
	for _, target := range slices.Concat(applied.Hooks, applied.Objects) {
		if root := g.trouble[locatorOf(target)]; root != nil {
			report.Roots = append(report.Roots, root)
		}
	}
	p.failure, p.PodsMayGo = safetext.Line(failure), true
	if p.list(p.failure, report.Roots); len(report.Roots) == 0 {
		p.line(p.Log, p.failure)
	}
	return p.writeFormat(report, time.Since(g.began), cli.ErrFindings)
}

// newFollower returns a reader that no verdict may rest on: it knows the kinds as they were before the release.
func (g *Gate) newFollower(ctx context.Context) *survey.Reader {
	quiet := g.options
	quiet.Log = io.Discard
	goal := quiet.withSkippedKinds(ctx, g.client)
	return survey.NewReader(ctx, g.client, survey.Options{Config: quiet.Config.Config, Goal: goal, Follow: true})
}

// lookForTrouble returns the results whose cause has yet to be told.
func (g *Gate) lookForTrouble(ctx context.Context, reader *survey.Reader, applied Applied) (news []*release.Result) {
	// Hooks are judged by themselves, since the rest of the release waits for them.
	hooks, objects := reader.Read(ctx, applied.Hooks), reader.Read(ctx, applied.Objects)
	if ctx.Err() != nil {
		return nil
	}
	var ofHooks, ofObjects release.Report
	ofHooks, g.hookMemory = release.Judge(hooks, reader.Goal, g.hookMemory, g.client.Now())
	ofObjects, g.memory = release.Judge(objects, reader.Goal, g.memory, g.client.Now())
	for _, root := range slices.Concat(ofHooks.Roots, ofObjects.Roots) {
		if !showsRelease(root) {
			continue
		}
		switch identity := locatorOf(*root.Target); {
		case root.Outcome.Passes(), root.IsAboutPods() && root.Outcome != release.Failed && !root.Cause.IsNews:
			delete(g.trouble, identity)
		case root.Outcome == release.NotReady, root.Outcome == release.Failed:
			if root.Cause.Depth == workload.Stuck {
				g.printer.words(root.Cause) // While its pod is still there.
			}
			if isWorthTelling(root.Cause) && !g.printer.told[gist(root.Cause)] {
				news = append(news, root)
			}
			g.trouble[identity] = withBetterCause(*root, g.trouble[identity])
		}
	}
	return news
}

// withBetterCause keeps a container in mind once its pod has gone.
func withBetterCause(now release.Result, before *release.Result) *release.Result {
	if before != nil && before.Cause.Run.Container != "" && now.Cause.Run.Container == "" &&
		now.Cause.Depth <= before.Cause.Depth {
		now.Cause = before.Cause
	}
	return &now
}

// showsRelease reports a root that this release has reached, and that has not been taken back.
func showsRelease(root *release.Result) bool {
	now, id := root.Snapshot, root.Target.ID
	return now != nil && !now.Terminating && (id == "" || now.DeploymentID == id)
}

// locatorOf is the same before and after the target's kind is looked up.
func locatorOf(t release.Target) release.Locator { return (&release.Node{Ref: t.Ref}).Locator() }
