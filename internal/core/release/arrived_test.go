package release

import (
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/object"
)

func TestArrivalByID(t *testing.T) {
	shipped := order("a", isTrue).shippedAs("r2")
	old, arrived := shipped.meta(hasID("r1")), shipped.meta(hasID("r2"))
	untagged := order("b", stalled).shipped("")
	secret := thing{kind: secrets, name: "key"}.shippedAs("r2")
	byFlux := `labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: shop}, ` + hasID("r1")
	const frozen = "annotations: {genstamp.io/deployment-id: r2, kustomize.toolkit.fluxcd.io/ssa: IfNotPresent}"
	check(t, map[string]situation{
		"the release before":      {looks: once(old), want: Behind, why: "r2 has not arrived: it has r1"},
		"it has come":             {looks: inTurn(old, arrived), want: Done},
		"it is not there yet":     {looks: once(shipped.gone()), want: Behind, why: "not found yet"},
		"nor is its kind":         {looks: once(shipped.changed(func(o *thing) { o.unserved = true })), want: Behind, why: "does not serve"},
		"an old failure":          {looks: once(old.saying("observedGeneration: 1, " + stalled)), want: Behind},
		"one with no ID waits":    {looks: once(untagged, old), want: Behind, why: "rest of the release"},
		"and is then judged":      {looks: once(untagged, arrived), want: Failed},
		"a rollback in the wait":  {looks: inTurn(arrived, old), want: Failed, why: "r2 was replaced by r1"},
		"the ID is dropped":       {looks: inTurn(arrived, shipped), want: Behind},
		"the webhook missed it":   {looks: once(shipped.meta("annotations: {genstamp.io/deployment-id: r2, genstamp.io/correlation-id: r1}")), want: Unverified},
		"its applier fails":       {looks: once(shipped.meta(byFlux).beside(rejecting("shop", commit2))), want: Behind, why: "failed", cause: "in ./apps"},
		"its applier is paused":   {looks: once(shipped.meta(byFlux).beside(appliedAt("shop", commit1).suspended())), want: Behind, why: "suspended"},
		"Flux creates it once":    {looks: once(old.shipped("metadata: {" + frozen + "}")), want: Done},
		"Flux is told to let it":  {looks: once(shipped.meta("annotations: {kustomize.toolkit.fluxcd.io/reconcile: disabled}")), want: Unverified},
		"only a Secret has an ID": {looks: once(secret), want: Behind},
		"that may not be read":    {looks: once(secret.unread(errForbidden), untagged), want: Undecidable, why: "no object with a deployment-id"},
		"another has one too":     {looks: once(secret.gone(), arrived), want: Skipped},
		"a CRD may not be read":   {looks: once(arrived, thing{kind: object.CRDs, name: "a"}.shippedAs("r2").unread(errForbidden)), want: Done},
		"a rollback to no ID": {
			looks: inTurn(arrived.foundBy("r2"), order("a", isTrue).foundBy("r2").specified("old: true")), want: Failed, why: "a release with no ID",
		},
	})
}

func TestArrivalByContent(t *testing.T) {
	const newImage = `spec: {template: {spec: {containers: [{name: app, image: "shop:2"}]}}}`
	live, cannotPatch := web(1, runningFor(time.Hour)), func(o *thing) { o.unconfirmed = errForbidden }
	resized := order("a", isTrue).specified("size: 1").meta(hasID("r2")).shipped("spec: {size: 2}, metadata: {" + hasID("r2") + "}")
	settings := thing{kind: configMaps, name: "settings"}.shipped("data: {password: s3cret}")
	check(t, map[string]situation{
		"it was applied":        {looks: once(live.shipped("spec: {" + template + "}")), want: Done},
		"it was never applied":  {looks: once(live.shipped(newImage)), want: Behind, why: "image is shop:1, and not shop:2", advice: "--skip deployment.apps/web"},
		"nor for current":       {goal: current, looks: once(live.shipped(newImage)), want: Behind},
		"its ID is an old one":  {looks: once(resized), want: Behind, why: "spec.size differs"},
		"no dry run, and no ID": {looks: once(live.shipped(newImage).changed(cannotPatch)), want: Unknown, why: "dry run"},
		"a dry run that fails":  {looks: once(resized.changed(func(o *thing) { o.unconfirmed = errAway })), want: Unknown, never: errAway.Error()},
		"no dry run, its ID":    {looks: once(resized.changed(cannotPatch)), want: Unverified},
		"a ConfigMap":           {looks: once(settings), want: Behind, why: "data.password", never: "s3cret"},
		"that is missing":       {looks: once(settings.gone()), want: Behind, why: "not found yet"},
		"that current ignores":  {goal: current, looks: once(settings.gone()), want: Skipped},
		"a Secret":              {looks: once(thing{kind: secrets, name: "a"}.shipped("data: {a: b}").gone()), want: Skipped},
		"the cure is to come":   {looks: once(order("a", stalled).shipped(""), settings), want: NotReady},
	})
}

func TestAnObjectThatIsNotThere(t *testing.T) {
	const ttl = "spec: {ttlSecondsAfterFinished: 0}"
	expiring := job("active: 1").specified("ttlSecondsAfterFinished: 0").shipped(ttl)
	other, completed := order("b", isTrue).shipped(""), "type: Normal, reason: Completed, lastTimestamp: "+ago(time.Second)
	gaveUp := warning("BackoffLimitExceeded", "too many", time.Second)
	tagged := expiring.shipped(ttl + ", metadata: {" + hasID("r2") + "}").gone()
	hook := func(events string) thing {
		return job(jobFailed).shipped("metadata: {annotations: {genstamp.io/deployment-id: r2, helm.sh/hook: " + events + "}}")
	}
	check(t, map[string]situation{
		"it never was":           {looks: once(order("a", "").gone()), want: Undecidable, why: "--for=create"},
		"it is waited for":       {goal: Goal{Create: true}, looks: once(order("a", "").gone()), want: Behind},
		"and comes":              {goal: Goal{Create: true}, looks: inTurn(order("a", "").gone(), order("a", "")), want: Done, why: "it exists"},
		"it was deleted":         {looks: inTurn(order("a", isTrue), order("a", "").gone()), want: NotReady, why: "deleted"},
		"after it was current":   {goal: current, looks: inTurn(order("a", isTrue), order("a", "").gone()), want: Done},
		"a Job that succeeded":   {looks: inTurn(expiring.saying(complete), expiring.gone()), want: Done},
		"a Job that was running": {looks: inTurn(expiring, expiring.gone()), want: NotReady},
		"its Event says it did":  {looks: once(expiring.gone().told(completed)), want: Unverified, why: "Completed"},
		"its Event says not":     {looks: once(expiring.gone().told(gaveUp)), want: Failed, why: "too many"},
		"its Events do not come": {looks: once(expiring.gone().changed(func(o *thing) { o.unlisted = errAway }), other), want: Unknown},
		"a later one has begun":  {looks: once(expiring.gone().told(completed, "reason: SuccessfulCreate, lastTimestamp: "+ago(0))), want: Undecidable},
		"a tagged one, alone":    {looks: once(tagged.told(completed)), want: Unverified},
		"an old failure of it":   {looks: once(tagged.told(gaveUp)), want: NotReady},
		"no Event, at first":     {looks: once(expiring.gone(), other), want: NotReady},
		"no Event, in the end":   {looks: [][]thing{{expiring.gone(), other}, {expiring.gone().after(Settle), other}}, want: Unverified},

		"a hook that is gone":     {looks: once(hook("pre-upgrade").gone()), want: Skipped},
		"a hook that is not run":  {looks: once(hook("test")), want: Skipped},
		"another release's hook":  {looks: once(hook("pre-upgrade")), want: Unverified},
		"this release's own hook": {looks: once(hook("pre-upgrade").meta(hasID("r2"))), want: Failed},
	})
}
