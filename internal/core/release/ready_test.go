package release

import (
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/pkg/config"
)

func TestAStatusMustBeAboutThisSpec(t *testing.T) {
	strict := with(func(g *Goal) { g.Strict = true })
	good, settled := cache(isTrue), cache(isTrue).after(Settle)
	check(t, map[string]situation{
		"it is behind":             {looks: once(order("a", stalled).meta("generation: 2")), want: Behind, why: "it last said"},
		"and suspended":            {looks: once(order("a", isTrue).meta("generation: 2").specified("suspend: true")), want: Failed},
		"no generation, at first":  {looks: inTurn(good, good.after(Settle-time.Second)), want: NotReady, why: "believed after"},
		"no generation, settled":   {looks: inTurn(good, settled), want: Unverified},
		"no generation, written":   {looks: inTurn(cache(stalled), good), want: Unverified},
		"an old failure":           {looks: once(cache(stalled)), want: NotReady},
		"a failure that stands":    {looks: inTurn(cache(stalled), cache(stalled).after(Settle)), want: Failed},
		"a label is no write":      {looks: inTurn(good, good.meta("labels: {a: b}")), want: NotReady},
		"a new spec starts afresh": {looks: inTurn(good, settled, good.meta("generation: 2")), want: NotReady},
		"so does a namesake":       {looks: inTurn(good, settled, good.meta("uid: b")), want: NotReady},
		"and the release's ID":     {looks: inTurn(good.shippedAs("r2"), settled.shippedAs("r2").meta(hasID("r2"))), want: NotReady},
		"an old listed one":        {looks: once(appliedAt("a", commit1).with(good)), want: Unverified},
		"in an overview":           {goal: Overview, looks: once(good.meta("creationTimestamp: " + ago(0))), want: Unverified},
		"under --strict":           {goal: strict, looks: once(good), want: Undecidable, why: "--strict"},
		"a Job needs none":         {goal: strict, looks: once(job(complete)), want: Done},
		"current skips a Job":      {goal: current, looks: once(job("active: 1").shipped("")), want: Skipped},
	})
}

func TestAStatusThatCannotBeRead(t *testing.T) {
	unclear, sound := order("a", obscure), web(1, runningFor(time.Hour))
	failing := config.StatusOverride{Match: config.Match{"*"}, Ready: "status.last.ok"}
	check(t, map[string]situation{
		"at first": {looks: once(unclear), want: Unknown},
		"settled": {
			looks: inTurn(unclear, unclear.after(Settle)), want: Undecidable, why: "Frobnicated=Maybe", advice: `match: ["orders.example.com"]`,
		},
		"while it changes":       {looks: inTurn(order("a", "phase: Pending"), unclear.after(time.Minute)), want: Unknown},
		"its workloads are":      {looks: once(unclear.with(sound)), want: Unverified},
		"its workloads are not":  {looks: inTurn(unclear.with(web(0)), unclear.with(web(0)).after(time.Hour)), want: NotReady},
		"it has nothing to read": {looks: once(order("a", "size: 1")), want: Unverified},
		"nor a generation":       {looks: inTurn(cache("size: 1"), cache("size: 1").after(Settle)), want: Undecidable},
		"it is listed":           {looks: once(appliedAt("k", commit1).with(unclear)), want: Undecidable, advice: "--skip order.example.com/a"},
		"its profile fails": {
			profile: failing, looks: inTurn(unclear.with(sound), unclear.with(sound).after(Settle)), want: Undecidable, why: "no such key: last",
		},
	})
}

func TestWhichFailuresEndTheWait(t *testing.T) {
	missed := func(age time.Duration) thing {
		return web(0).saying(counts(0) + `, conditions: [{type: Progressing, status: "False", reason: ProgressDeadlineExceeded,
			lastUpdateTime: ` + ago(age) + `}]`)
	}
	shippedLater := "generation: 2, managedFields: [{manager: helm, time: " + ago(-time.Minute) + "}]"
	cured := missed(-time.Second).meta(shippedLater).after(time.Minute)
	cured.status = strings.Replace(cured.status, "observedGeneration: 1", "observedGeneration: 2", 1)
	check(t, map[string]situation{
		"Stalled":                     {looks: once(order("a", stalled)), want: Failed},
		"a failed Job":                {looks: once(job(jobFailed)), want: Failed, why: "BackoffLimitExceeded"},
		"a fresh deadline":            {looks: inTurn(web(0), missed(-time.Second).after(time.Second)), want: Failed},
		"a deadline before the wait":  {looks: once(missed(0)), want: NotReady},
		"a deadline before the spec":  {looks: inTurn(web(0), cured), want: NotReady},
		"a deadline in an overview":   {goal: Overview, looks: once(missed(time.Minute)), want: Failed},
		"a bare Pod in a crash loop":  {looks: once(crashingPod), want: NotReady},
		"a bare Pod that has failed":  {looks: once(pod("phase: Failed, reason: Evicted")), want: Failed, cause: "Evicted"},
		"a Job that is shipped still": {looks: once(job("startTime: null, ready: 0").specified("suspend: true")), want: Unverified},
	})
}

func TestAPodWhoseImageWasEdited(t *testing.T) {
	edited := func(o thing) thing {
		return o.meta("generation: 2, managedFields: [{manager: kubectl, time: " + ago(0) + "}]").specified(o.spec + ", terminationGracePeriodSeconds: 30")
	}
	old := edited(runningFor(time.Hour))
	check(t, map[string]situation{
		"the old container runs": {looks: once(old), want: NotReady, why: "no container has started since"},
		"it has started again":   {looks: once(edited(runningFor(0, "restartCount: 1")).after(MinUptime)), want: Done},
		"the status lags":        {looks: once(old.told(warning("Killing", "definition changed", 0)).after(time.Minute)), want: NotReady},
		"its stop was no crash": {
			looks: once(edited(runningFor(-2*second, lastRun(1, minute, -second))).after(MinUptime + 2*second)), want: Done,
		},
		"the new image fails": {
			looks: once(edited(waitingFor("CrashLoopBackOff", lastRun(0, minute, -second))).told(warning("Failed", "Error: ErrImagePull", 0))),
			want:  NotReady, cause: "ErrImagePull",
		},
		"the edit was of another": {looks: once(old.after(time.Minute)), want: Done},
	})
}

func TestAnAddress(t *testing.T) {
	address := Goal{Address: true}
	balancer := thing{kind: workload.Services, name: "web", spec: "type: LoadBalancer"}
	check(t, map[string]situation{
		"none yet":       {goal: address, looks: once(balancer), want: NotReady},
		"one":            {goal: address, looks: once(balancer.saying("loadBalancer: {ingress: [{ip: 192.0.2.1}]}")), want: Done, why: "192.0.2.1"},
		"none is needed": {goal: address, looks: once(balancer.specified("")), want: Skipped},
		"it is listed":   {goal: with(func(g *Goal) { g.Address = true }), looks: once(appliedAt("a", commit1).with(balancer)), want: NotReady},
	})
}
