package release

import (
	"testing"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/workload"
)

func at(revisions ...applier.Revision) Goal {
	goal := gate
	goal.Revisions = revisions
	return goal
}

func TestAnApplierIsHeldToItsRevision(t *testing.T) {
	vendor := appliedAt("vendor", commit3).specified("sourceRef: {kind: GitRepository, name: vendor}")
	check(t, map[string]situation{
		"it is there":       {goal: at(commit2), looks: once(appliedAt("a", commit2)), want: Done, why: "applied main@sha1:2222222"},
		"it has not come":   {goal: at(commit2), looks: once(appliedAt("a", commit1)), want: Behind, why: "has not arrived: it is at main@sha1:1111111"},
		"it is being made":  {goal: at(commit2), looks: once(applying("a", commit2)), want: Behind, why: "is being applied"},
		"another one fails": {goal: at(commit3), looks: once(rejecting("a", commit2)), want: Behind, why: "which failed", cause: "in ./apps"},
		"it is suspended":   {goal: at(commit2), looks: once(appliedAt("a", commit1).suspended()), want: Failed, why: "it is suspended"},
		"it fails":          {goal: at(commit2), looks: once(rejecting("a", commit2)), want: NotReady, why: "no such file", cause: "in ./apps"},
		"it fails fast":     {goal: failFast(at(commit2)), looks: once(rejecting("a", commit2)), want: Failed},
		"it is tried again": {goal: at(commit2), looks: inTurn(rejecting("a", commit2), applying("a", commit2)), want: NotReady, why: "no such file"},
		"it is reverted": {
			goal: at(commit2), looks: inTurn(rejecting("a", commit2), appliedAt("a", commit3)), want: Failed, why: "overtaken", cause: "in ./apps",
		},
		"it is overtaken": {goal: at(commit2), looks: inTurn(appliedAt("a", commit2), appliedAt("a", commit3)), want: Unverified, why: "overtaken"},

		"a nested one lags": {
			goal: at(commit2), looks: once(appliedAt("a", commit2).with(appliedAt("b", commit1))), want: NotReady, why: "/b -n shop: revision",
		},
		"a nested one fails": {
			goal: at(commit2), looks: once(appliedAt("a", commit2).with(rejecting("b", commit2))), want: NotReady, cause: "in ./apps",
		},
		"a nested one fails fast": {
			goal: failFast(at(commit2)), looks: once(appliedAt("a", commit2).with(rejecting("b", commit2))), want: Failed,
		},
		"a nested one is reverted": {
			goal: at(commit2), want: Failed, why: "overtaken",
			looks: inTurn(appliedAt("a", commit2).with(rejecting("b", commit2)), appliedAt("a", commit3).with(appliedAt("b", commit3))),
		},
		"a nested one is suspended":     {goal: at(commit2), looks: once(appliedAt("a", commit2).with(appliedAt("b", commit1).suspended())), want: Done},
		"a nested one reads elsewhere":  {goal: at(commit2), looks: once(appliedAt("a", commit2).with(vendor)), want: Done},
		"a nested one has the other":    {goal: at(commit2, commit3), looks: once(appliedAt("a", commit2).with(vendor)), want: Done},
		"no applier has the other":      {goal: at(commit2, commit3), looks: once(appliedAt("a", commit2)), want: Behind, why: "revision 3333333"},
		"the release before is crashed": {goal: failFast(at(commit2)), looks: once(applying("a", commit2).with(web(0, crashingPod))), want: Behind},
	})
}

func TestWhatAnApplierListsCounts(t *testing.T) {
	listing := func(listed thing) [][]thing { return once(appliedAt("a", commit1).with(listed)) }
	check(t, map[string]situation{
		"a ready object":     {looks: listing(order("b", isTrue)), want: Done},
		"an unready object":  {looks: listing(order("b", "phase: Pending")), want: NotReady, why: "beneath it, order.example.com/b"},
		"a failed object":    {looks: listing(order("b", stalled)), want: NotReady, cause: "GaveUp"},
		"one that is silent": {looks: listing(order("b", "size: 1")), want: Unverified},
		"a missing object":   {looks: listing(order("b", "").gone()), want: NotReady, why: "not found"},
		"missing plain data": {looks: listing(thing{kind: configMaps, name: "b"}.gone()), want: Done},
		"a missing Job":      {looks: listing(thing{kind: workload.Jobs, name: "b"}.gone()), want: Unverified, why: "ttlSecondsAfterFinished"},
		"a crashing pod":     {looks: listing(web(0, crashingPod)), want: NotReady, cause: "pod/web-a -n shop: container app"},
		"a crash, fast":      {goal: failFast(gate), looks: listing(web(0, crashingPod)), want: Failed, cause: "exited with code 1"},
		"a suspended applier that is behind": {
			looks: listing(appliedAt("b", commit1).suspended().meta("generation: 2")), want: Unverified, why: "suspended",
		},
	})
}
