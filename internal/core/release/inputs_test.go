package release

import (
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/object"
)

var (
	gitRepositories = object.Kind{Group: "source.toolkit.fluxcd.io", Version: "v1", Kind: "GitRepository", Plural: "gitrepositories",
		Namespaced: true, Schema: object.Schema{Known: true, Declared: true}}
	knativeRevision = custom("serving.knative.dev", "Revision", object.Schema{Known: true, Declared: true})
	canaries        = object.Kind{Group: "flagger.app", Version: "v1", Kind: "Canary", Plural: "canaries", Namespaced: true,
		Schema: object.Schema{Known: true}}
)

func fetched(commit string) thing {
	status := `observedGeneration: 1, artifact: {revision: "main@sha1:` + commit + `"}, ` + isTrue
	return thing{kind: gitRepositories, name: "shop", spec: "interval: 1m", status: status}
}

func TestAnApplierIsHeldToItsSource(t *testing.T) {
	old := appliedAt("a", commit1)
	stalledOnOld := kustomization("a", commit1, commit1, `{type: Stalled, status: "True", observedGeneration: 1}`)
	unreachable := fetched(commit1).saying(`observedGeneration: 1, artifact: {revision: "main@sha1:` + commit1 + `"},
		conditions: [{type: Ready, status: "False", reason: GitOperationFailed, message: no such branch}]`)
	blocked := kustomization("a", commit1, commit1, `{type: Ready, status: "False", reason: DependencyNotReady, message: db is not ready}`)
	check(t, map[string]situation{
		"it has caught up": {looks: once(old.reading(fetched(commit1))), want: Done},
		"it lags":          {looks: once(old.reading(fetched(commit2))), want: Behind, why: "not taken up main@sha1:2222222", advice: "--skip gitrepository"},
		"a nested one lags": {
			looks: once(appliedAt("top", commit2).with(old).reading(fetched(commit2))), want: NotReady, why: "/a -n shop: its inputs",
		},
		"it lags, and only its generation is asked for": {goal: current, looks: once(old.reading(fetched(commit2))), want: Behind},

		"it is stalled":                {looks: once(stalledOnOld.reading(fetched(commit1))), want: Failed},
		"it is stalled, and cured":     {goal: failFast(gate), looks: once(stalledOnOld.reading(fetched(commit2))), want: Behind},
		"a dependency holds it up":     {looks: once(blocked.reading(fetched(commit2))), want: Behind, why: "db is not ready"},
		"it holds up only a later run": {looks: once(blocked.reading(fetched(commit1))), want: Done},

		"the source cannot fetch":    {goal: at(commit2), looks: once(old.reading(unreachable)), want: Behind, cause: "shop: GitOperationFailed: no such branch"},
		"it could when it had to":    {goal: at(commit1), looks: once(old.reading(unreachable)), want: Done},
		"the source is missing":      {looks: once(old.reading(fetched(commit1).gone())), want: Behind, why: "does not exist"},
		"the source is forbidden":    {looks: once(old.reading(fetched(commit2).unread(errForbidden))), want: Unverified, why: "may not read"},
		"the source cannot be read":  {looks: once(old.reading(fetched(commit1).unread(errAway))), want: Unknown, why: "connection refused"},
		"the source is skipped":      {goal: skipping("gitrepository/shop"), looks: once(old.reading(fetched(commit2))), want: Done},
		"the applier is suspended":   {looks: once(old.suspended().reading(fetched(commit2))), want: Done},
		"a crash outweighs a secret": {looks: once(substituting("Secret").with(web(0, crashingPod))), want: NotReady},
	})
}

func substituting(kind string) thing {
	return appliedAt("a", commit1).specified("interval: 10m, postBuild: {substituteFrom: [{kind: " + kind + ", name: values}]}")
}

func writtenAgo(d time.Duration, field string) string {
	return "managedFields: [{manager: kubectl, time: " + ago(d) + ", fieldsV1: {" + field + "}}]"
}

func TestAnApplierIsHeldToItsValues(t *testing.T) {
	values := thing{kind: configMaps, name: "values", metadata: writtenAgo(time.Minute, "'f:data': {}")}
	looked := func(d time.Duration) thing {
		return substituting("ConfigMap").meta("managedFields: [{manager: flux, subresource: status, time: " + ago(d) + "}]").reading(values)
	}
	check(t, map[string]situation{
		"it has not looked":    {looks: once(looked(5 * time.Minute)), want: Unknown, why: "flux reconcile", advice: "--skip configmap/values"},
		"it has looked":        {looks: once(looked(time.Second)), want: Done},
		"they are secret":      {looks: once(substituting("Secret")), want: Unverified, why: "reads no Secret"},
		"a secret is skipped":  {goal: skipping("secret/values"), looks: once(substituting("Secret")), want: Done},
		"they are not allowed": {looks: once(looked(5 * time.Minute).reading(values.unread(errForbidden))), want: Unverified},
	})
}

func TestACanaryIsHeldToItsTarget(t *testing.T) {
	canary := func(phase, promoted string, since time.Duration) thing {
		return thing{kind: canaries, name: "web", spec: "targetRef: {kind: Deployment, name: web}", status: "phase: " + phase +
			`, conditions: [{type: Promoted, status: "` + promoted + `", reason: ` + phase + ", lastUpdateTime: " + ago(since) + "}]"}
	}
	target := func(available int, pod thing) thing {
		o := web(available, pod)
		return o.meta(o.metadata + ", " + writtenAgo(20*time.Second, "'f:spec': {'f:template': {}}"))
	}
	idle, broken := canary("Succeeded", "True", time.Hour).reading(target(1, runningFor(time.Hour))), target(0, waitingFor("ErrImagePull"))
	failed := func(since time.Duration) [][]thing {
		o := canary("Failed", "False", since).reading(broken)
		return inTurn(o, o.after(Settle))
	}
	check(t, map[string]situation{
		"Flagger has not looked":    {looks: inTurn(idle, idle.after(Settle)), want: Unknown, why: "every 1m0s"},
		"it has found nothing new":  {looks: inTurn(idle, idle.after(time.Minute)), want: Unverified, why: "names no generation"},
		"the target cannot start":   {looks: once(canary("Progressing", "Unknown", time.Second).reading(broken)), want: NotReady, cause: "pod/web-a"},
		"the analysis has failed":   {looks: failed(time.Second), want: Failed},
		"an earlier one had failed": {looks: failed(time.Hour), want: Unknown},
	})
}

func TestARevisionThatWasSeenToBreakIsNotSavedByARevert(t *testing.T) {
	shop := func(commit string, listed ...thing) thing { return appliedAt("a", commit).with(listed...) }
	crashing, starting, sound := web(0, crashingPod), web(0, waitingFor("ContainerCreating")), web(1, runningFor(time.Hour))
	replaced := sound.meta("annotations: {deployment.kubernetes.io/revision: '3'}").with(replicaSet("3", 1, runningFor(time.Hour)))
	rejected := rejecting("b", commit1).specified("sourceRef: {kind: OCIRepository, name: b}")
	turns := func(want Outcome, looks ...thing) situation {
		return situation{goal: at(commit2), looks: inTurn(looks...), want: want}
	}
	reverted := turns(Failed, shop(commit2, crashing), shop(commit3, replaced))
	reverted.why, reverted.cause = "seen to break", "exited with code 1"
	check(t, map[string]situation{
		"it crashes, and is reverted":           reverted,
		"it crashes, and is pruned":             turns(Failed, shop(commit2, crashing), shop(commit3)),
		"it lacks its image, and is reverted":   turns(Failed, shop(commit2, web(0, waitingFor("ImagePullBackOff"))), shop(commit3, replaced)),
		"a nested one fails, and is reverted":   turns(Failed, shop(commit2, rejected), shop(commit3, appliedAt("b", commit3).specified(rejected.spec))),
		"it is starting, and is overtaken":      turns(Unverified, shop(commit2, starting), shop(commit3, replaced)),
		"it crashes, mends, and is overtaken":   turns(Unverified, shop(commit2, crashing), shop(commit2, sound), shop(commit3, replaced)),
		"it crashes, is overtaken, and mends":   turns(Unverified, shop(commit2, crashing), shop(commit3, crashing), shop(commit3, sound)),
		"the one before crashed":                turns(Unverified, shop(commit1, crashing), shop(commit2, replaced), shop(commit3, replaced)),
		"it was not applied when that was seen": turns(Unverified, applying("a", commit2).with(crashing), shop(commit2, replaced), shop(commit3, replaced)),
	})
}

func TestARevisionMayBeShippedAgain(t *testing.T) {
	after := func(result string) thing {
		o := appliedAt("a", commit2).reading(fetched(commit2))
		return o.saying(o.status + `, history: [{lastReconciledStatus: ` + result + `, metadata: {revision: "main@sha1:` + commit1 + `"}}]`)
	}
	applied, failed := after("ReconciliationSucceeded"), after("PruneFailed")
	check(t, map[string]situation{
		"it was applied":           {goal: at(commit1), looks: once(applied), want: Unknown, why: "shipped again"},
		"it had failed":            {goal: at(commit1), looks: once(failed), want: Unknown},
		"its second try passes":    {goal: at(commit1), looks: inTurn(failed, appliedAt("a", commit1)), want: Done},
		"it does not come":         {goal: at(commit1), looks: inTurn(applied, applied.after(2*time.Minute)), want: Unverified, why: "overtaken"},
		"nor does one that failed": {goal: at(commit1), looks: inTurn(failed, failed.after(2*time.Minute)), want: Failed},
	})
}

func TestWhatIsNeverCreatedOrIsLeftBehind(t *testing.T) {
	listing := func(o thing) thing { return appliedAt("a", commit1).with(o) }
	ignored := listing(order("b", "").gone())
	revision := func(state string) [][]thing {
		old := thing{kind: knativeRevision, name: "old", metadata: "labels: {serving.knative.dev/routingState: " + state + "}",
			status: "observedGeneration: 1, phase: Pending"}
		return once(order("service", isTrue).with(old.with(web(0, crashingPod))))
	}
	far := appliedAt("a", commit1).specified("kubeConfig: {}")
	check(t, map[string]situation{
		"Flux is ready without it": {looks: inTurn(ignored, ignored.after(Settle)), want: Unverified, why: "ready without it"},
		"it was there":             {looks: inTurn(listing(order("b", isTrue)), ignored, ignored.after(Settle)), want: NotReady},
		"an unrouted revision":     {looks: revision("reserve"), want: Done},
		"a routed revision":        {looks: revision("active"), want: NotReady},
		"it is in another cluster": {looks: once(far), want: Unverified, why: "another cluster"},
	})
}
