package release

import (
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/workload"
)

const second, minute = time.Second, time.Minute

func TestOnePodMustKeepRunning(t *testing.T) {
	young, old := runningFor(19*second), runningFor(time.Hour)
	probed := old.specified("containers: [{name: app, livenessProbe: {periodSeconds: 10}}]")
	unhealthy := func(age time.Duration) string { return warning("Unhealthy", "Liveness probe failed: refused", age) }
	rolled := web(1, young)
	rolled.beneath = append(rolled.beneath, replicaSet("1", 1, old.changed(func(o *thing) { o.name = "web-old" })))
	runsOnce := func(o thing) thing { return o.specified(o.spec + ", restartPolicy: Never") }
	check(t, map[string]situation{
		"it is young":              {looks: once(web(1, young)), want: NotReady, why: "--min-uptime", never: "--skip"},
		"it has run long enough":   {looks: once(web(1, young).after(second)), want: Done},
		"one old one is enough":    {looks: once(web(1, young, old)), want: Done},
		"not of another revision":  {looks: once(rolled), want: NotReady},
		"no pod can be seen":       {looks: once(web(1)), want: Done},
		"--shallow":                {goal: with(func(g *Goal) { g.Shallow = true }), looks: once(web(1, young)), want: Done},
		"in an overview":           {goal: Overview, looks: once(web(1, young)), want: Unverified},
		"the node's clock is fast": {looks: inTurn(web(1, runningFor(-time.Hour)), web(1, runningFor(-time.Hour)).after(MinUptime)), want: Done},
		"a Job's pod":              {looks: once(job(complete, young)), want: Done},
		"a bare Pod that runs":     {looks: once(runsOnce(young)), want: NotReady},
		"a bare Pod that is done":  {looks: once(runsOnce(pod("phase: Succeeded"))), want: Done},
		"an operator's workload":   {looks: once(order("a", isTrue).with(web(1, young))), want: NotReady},
		"an operator's own pod":    {looks: once(order("a", isTrue).with(young)), want: NotReady},
		"an operator's errand":     {looks: once(order("a", isTrue).with(runsOnce(young), waitingFor("ErrImagePull"))), want: Done},

		"it ran briefly": {
			looks: once(web(1, runningFor(49*second, lastRun(1, 75*second, 50*second)))), want: NotReady,
			why: "stay up for 50s", cause: "exited with code 1", advice: "--skip", never: "s3cret",
		},
		"it has outlasted that": {looks: once(web(1, runningFor(50*second, lastRun(1, 76*second, 51*second)))), want: Done},
		"it had run for long":   {looks: once(web(1, runningFor(MinUptime, lastRun(1, time.Hour, 21*second)))), want: Done},
		"that is long ago":      {looks: once(web(1, runningFor(MinUptime, lastRun(1, 12*minute, 11*minute)))), want: Done},
		"its probe is failing":  {looks: once(web(1, probed.told(unhealthy(15*second)))), want: NotReady, cause: "Liveness probe failed"},
		"it is being killed": {
			looks: once(web(1, probed.told(unhealthy(30*second), warning("Killing", "", 30*second)))), want: NotReady, why: "liveness probe",
		},
		"its probe once failed": {looks: once(web(1, probed.told(unhealthy(30*second)))), want: Done},
	})
}

func TestWhatIsHopeless(t *testing.T) {
	fast := failFast(gate)
	forHalfAMinute := func(o thing) [][]thing { return inTurn(o, o.after(hopelessAfter)) }
	noImage := web(0, waitingFor("ImagePullBackOff"))
	unscheduled := web(0, pod(`conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]`))
	refused := web(0).saying(counts(0) + `, conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate, message: quota}]`)
	curing := web(0, runningFor(0))
	curing.beneath = append(curing.beneath, replicaSet("1", 0, crashingPod))
	database := thing{kind: statefulSets, name: "db", spec: template, status: "observedGeneration: 1"}
	check(t, map[string]situation{
		"an invalid image name":     {looks: once(web(0, waitingFor("InvalidImageName"))), want: Failed, cause: "InvalidImageName"},
		"crashes, by default":       {looks: once(web(0, crashingPod)), want: NotReady},
		"the second crash":          {goal: fast, looks: once(web(0, waitingFor("CrashLoopBackOff", lastRun(1, 0, -second)))), want: NotReady},
		"the third":                 {goal: fast, looks: once(web(0, waitingFor("CrashLoopBackOff", lastRun(2, 0, -second)))), want: Failed},
		"a run after two crashes":   {goal: fast, looks: once(web(1, runningFor(-2*second, lastRun(2, 0, -second)))), want: NotReady},
		"crashes before the wait":   {goal: fast, looks: once(web(0, waitingFor("CrashLoopBackOff", lastRun(9, minute, second)))), want: NotReady},
		"crashes of the one before": {goal: fast, looks: once(curing), want: NotReady, never: "CrashLoop"},
		"a third crash in a year":   {goal: fast, looks: once(web(1, runningFor(-second, lastRun(3, time.Hour, -second)))), want: NotReady},
		"a quota that only slows": {
			goal: fast, looks: inTurn(refused, refused.with(replicaSet("2", 0, runningFor(0).meta("creationTimestamp: "+ago(-20*second)))).after(hopelessAfter)),
			want: NotReady,
		},
		"an evicted pod":            {goal: fast, looks: once(web(0, pod("phase: Failed, reason: Evicted"))), want: NotReady},
		"a missing image, at first": {goal: fast, looks: inTurn(noImage, noImage.after(hopelessAfter-second)), want: NotReady},
		"a missing image":           {goal: fast, looks: forHalfAMinute(noImage), want: Failed},
		"one that came meanwhile":   {goal: fast, looks: inTurn(noImage, curing.after(20*second), noImage.after(20*second)), want: NotReady},
		"a missing key":             {goal: fast, looks: forHalfAMinute(web(0, waitingFor("CreateContainerConfigError"))), want: Failed},
		"no node":                   {goal: fast, looks: forHalfAMinute(unscheduled), want: NotReady, cause: "not scheduled"},
		"a refused pod":             {goal: fast, looks: forHalfAMinute(refused), want: Failed, why: "refused"},
		"a StatefulSet's":           {goal: fast, looks: forHalfAMinute(database.told(warning("FailedCreate", "quota", 0))), want: Failed, cause: "quota"},
		"beneath an operator":       {goal: fast, looks: once(order("a", "phase: Pending").with(web(0, crashingPod))), want: Failed},
	})
}

func TestAServiceMustReachPods(t *testing.T) {
	service := func(spec string) thing { return thing{kind: workload.Services, name: "web", spec: spec}.shipped("") }
	const port = ", ports: [{targetPort: 8080}]"
	typo, idle := service("selector: {app: wbe}"+port), web(0).shipped("")
	elsewhere := runningFor(time.Hour).meta("labels: {app: wbe}")
	check(t, map[string]situation{
		"it selects a template": {looks: once(service("selector: {app: web}"+port), idle), want: Skipped},
		"by a port's name":      {looks: once(service("selector: {app: web}, ports: [{targetPort: http}, {targetPort: x}]"), idle), want: Skipped},
		"a typing error":        {looks: once(typo, idle), want: NotReady, why: "app=wbe matches no pod", advice: "--skip service/web"},
		"no such port":          {looks: once(service("selector: {app: web}, ports: [{targetPort: htp}]"), idle), want: NotReady, why: "named htp"},
		"other pods":            {looks: once(typo.beside(elsewhere), idle), want: Skipped, never: "note"},
		"pods may not be read":  {looks: once(typo.changed(func(o *thing) { o.podsHidden = true }), idle), want: Skipped},
		"it is headless":        {looks: once(service("clusterIP: None, selector: {app: wbe}"), idle), want: Skipped, note: "matches no pod"},
		"it is for others":      {looks: once(service("selector: {app: web, role: replica}"+port), idle), want: Skipped, note: "role=replica"},
		"it selects nothing":    {looks: once(service("type: ExternalName"), idle), want: Skipped, never: "note"},
	})
}
