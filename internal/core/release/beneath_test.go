package release

import (
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/pkg/config"
)

func TestWhatCountsBeneathARoot(t *testing.T) {
	owning := func(children ...thing) [][]thing { return once(order("a", isTrue).with(children...)) }
	merelyOwned := func(o *thing) { o.link = Owned }
	copier := web(1).specified("template: {metadata: {" + hasID("r2") + "}}")
	check(t, map[string]situation{
		"a workload that is not ready":          {looks: owning(web(0)), want: NotReady, why: "beneath it, deployment.apps/web"},
		"one past a resource that is behind":    {looks: owning(order("b", "").meta("generation: 2").with(web(0))), want: NotReady},
		"one that it owns and does not control": {looks: owning(order("b", isTrue).changed(merelyOwned).with(web(0))), want: Done},
		"the pods of a resource between":        {looks: owning(order("b", isTrue).with(crashingPod)), want: NotReady, cause: "CrashLoopBackOff"},
		"a ReplicaSet of its own":               {looks: owning(replicaSet("1", 0)), want: NotReady},
		"a resource that is behind":             {looks: owning(order("b", "").meta("generation: 2")), want: Done},
		"a resource that cannot be read":        {looks: owning(order("b", obscure)), want: Done},
		"a resource that failed":                {looks: owning(order("b", stalled).changed(merelyOwned)), want: NotReady},
		"that, in an overview":                  {goal: Overview, looks: owning(order("b", stalled)), want: Failed},
		"last night's failed Job":               {looks: owning(job(jobFailed)), want: Done},
		"a scheduled Job":                       {looks: once(thing{kind: builtIn("batch", "CronJob"), name: "a"}.with(job(jobFailed))), want: Skipped},
		"--shallow":                             {goal: with(func(g *Goal) { g.Shallow = true }), looks: owning(web(0)), want: Done},
		"an owner with no status":               {looks: once(thing{kind: custom("a.example", "Mute", object.Schema{Known: true, NoStatus: true}), name: "a"}.with(web(0))), want: NotReady},
		"a copy of the ID":                      {looks: once(order("a", isTrue).meta(hasID("r2")).with(copier)), want: Done, note: "restarts its pods"},
	})
}

func TestTheCause(t *testing.T) {
	database := func(pods ...thing) thing {
		return thing{kind: statefulSets, name: "db", spec: template, status: "observedGeneration: 1, updateRevision: new", beneath: pods}
	}
	claim := thing{kind: workload.Claims, name: "data", status: "phase: Pending"}.told(warning("ProvisioningFailed", "no class fast-ssd", 0))
	unscheduled := func(message string) thing {
		return pod(`conditions: [{type: PodScheduled, status: "False", message: ` + message + `}]`).
			specified("volumes: [{persistentVolumeClaim: {claimName: data}}]")
	}
	leaving := runningFor(time.Hour).meta("deletionGracePeriodSeconds: 600, deletionTimestamp: " + ago(-8*time.Minute))
	recreated := web(0)
	recreated.beneath = append(recreated.beneath, replicaSet("1", 0, leaving))
	check(t, map[string]situation{
		"a probe that kills": {
			looks: once(web(0, crashingPod.told(warning("Unhealthy", "Liveness probe failed: refused", 0)))), want: NotReady,
			cause: "code 1 (Error), after: Liveness probe failed",
		},
		"a volume": {
			looks: once(web(0, waitingFor("ContainerCreating").told(warning("FailedMount", "no secret", 0)))), want: NotReady, cause: "FailedMount",
		},
		"a warning that stops nothing": {
			looks: once(web(0, waitingFor("ContainerCreating").told(warning("MissingClusterDNS", "", 0)))), want: NotReady, never: "DNS",
		},
		"a claim":             {looks: once(database(unscheduled("unbound PersistentVolumeClaims").beside(claim))), want: NotReady, cause: "fast-ssd"},
		"no room for it":      {looks: once(database(unscheduled("Insufficient cpu").beside(claim))), want: NotReady, cause: "Insufficient cpu"},
		"a claim by itself":   {looks: once(claim), want: NotReady, cause: "fast-ssd"},
		"an old pod stays":    {looks: once(recreated), want: NotReady, cause: "terminating for 2m"},
		"an old pod is stuck": {looks: once(database(crashingPod.meta("labels: {controller-revision-hash: old}"))), want: NotReady, cause: "kubectl delete pod web-a"},
		"an old pod is sound": {
			looks: once(database(runningFor(minute, lastRun(1, time.Hour, minute)).meta("labels: {controller-revision-hash: old}"))),
			want:  NotReady, never: "delete",
		},
		"an exec probe's output": {
			looks: once(web(0, pod("containerStatuses: [{name: app}]").specified("containers: [{name: app, readinessProbe: {exec: {}}}]").
				told(warning("Unhealthy", "(combined from similar events): Readiness probe failed: s3cret", 0)))),
			want: NotReady, cause: "Readiness probe failed", never: "s3cret",
		},
		"a Job's pod that is gone": {looks: inTurn(job("active: 1", crashingPod), job(jobFailed)), want: Failed, cause: "exited with code 1"},
		"a claim that nothing uses": {
			looks: once(claim.specified("storageClassName: late").told("reason: WaitForFirstConsumer")), want: Unverified,
		},
		"a new one is":        {looks: once(database(crashingPod.meta("labels: {controller-revision-hash: new}"))), want: NotReady, never: "delete"},
		"a failed Job's pod":  {looks: once(job(jobFailed, pod("phase: Failed, containerStatuses: [{name: app, state: {terminated: {exitCode: 3}}}]"))), want: Failed, cause: "code 3"},
		"an operator's Event": {looks: once(order("a", "phase: Pending").told(warning("NoLicence", "it ran out", 0))), want: NotReady, cause: "it ran out"},
		"an operator's Job":   {looks: once(order("a", "phase: Pending").with(job("active: 1", crashingPod))), want: NotReady, cause: "CrashLoopBackOff"},
		"the spec before":     {looks: once(order("a", "").meta("generation: 2").with(web(0, crashingPod))), want: Behind, never: "CrashLoop"},
		"under a condition":   {goal: Goal{Current: true, Conditions: []Condition{{"Done", "True"}}}, looks: once(web(0, crashingPod)), want: NotReady, cause: "CrashLoop"},
	})
}

func TestTheReleaseAsAWhole(t *testing.T) {
	good, stable := order("a", isTrue), with(func(g *Goal) { g.StableFor = time.Minute })
	for name, s := range map[string]situation{
		"the worst root decides": {looks: once(good, order("b", stalled), order("c", "").unread(errForbidden)), want: Undecidable},
		"it is not stable yet":   {goal: stable, looks: inTurn(good, good.after(50*second)), want: NotReady, why: "only 50s"},
		"it is stable":           {goal: stable, looks: inTurn(good, good.after(minute)), want: Done},
		"a lapse":                {goal: stable, looks: inTurn(good, order("a", "phase: Pending").after(50*second), good, good.after(50*second)), want: NotReady},
		"a gap":                  {goal: stable, looks: inTurn(good, good.unread(errAway), good.after(minute)), want: NotReady},
		"--strict":               {goal: with(func(g *Goal) { g.Strict = true }), looks: once(order("a", "size: 1")), want: Undecidable, why: "--strict"},
		"nothing reports":        {goal: current, looks: once(thing{kind: configMaps, name: "a"}.shipped("")), want: Undecidable, why: "no object with"},
		"nothing has an address": {goal: Goal{Address: true}, looks: once(good), want: Undecidable, why: "--for=address"},
	} {
		if report := s.play(t); report.Outcome != s.want || !strings.Contains(report.Reason.String(), s.why) {
			t.Errorf("%s: got %s (%s), want %s (%s)", name, report.Outcome, report.Reason, s.want, s.why)
		}
	}
}

func TestJudgingChangesNothingThatItIsGiven(t *testing.T) {
	r := reading{T: t, config: config.Default(), goal: gate}
	_, memory := Judge(r.forest([]thing{cache(isTrue)}), gate, Memory{}, began)
	_, _ = Judge(r.forest([]thing{cache(isTrue).meta("generation: 2")}), gate, memory, began.Add(Settle))
	if report, _ := Judge(r.forest([]thing{cache(isTrue)}), gate, memory, began.Add(Settle)); report.Outcome != Unverified {
		t.Errorf("a look at another spec has changed the memory before it: %s", report.Roots[0].Why())
	}
}

func TestGapsAreOneLine(t *testing.T) {
	gaps := Gaps{}.With(workload.Pods, errForbidden).With(orders, errForbidden).With(workload.Pods, errForbidden).With(caches, errAway).With(secrets, nil)
	const want = "warning: objects may be missing: you may not list orders.example.com, pods; so nothing shows that pods keep running; " +
		"could not list caches.example.com (connection refused)"
	if got := gaps.Warning(); got != want || (Gaps{}).Warning() != "" {
		t.Errorf("got %s", got)
	}
}
