package audit

import (
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

// Each object is in a situation from a public bug report. Three ways of looking must agree on it:
// as an administrator, as a team that may not read CRDs, and from saved objects.
func TestAuditOnRealOperatorsHabits(t *testing.T) {
	t.Parallel()
	const group = "habits.bare.example"
	namespace := cluster.NewNamespace(t)
	releases := live.Kind{Name: "Release", Group: group, Status: live.GoodStatus}.Install(t)
	routes := live.Kind{Name: "Route", Group: group, Status: live.RouteStatus}.Install(t)
	portals := live.Kind{Name: "Portal", Group: group, Status: live.GatewayStatus}.Install(t)
	settings := live.Kind{Name: "Setting", Group: group, Status: "{type: object}"}.Install(t)
	records := live.Kind{Name: "Record", Group: group, Status: live.GoodStatus}
	bed.Must(t, live.Apply(cluster.Client, strings.Replace(records.CRD(), "subresources: {status: {}}", "", 1)))
	records.AwaitServed(t)

	edited := func(k live.Kind, name string) live.Object {
		return k.Object(t, namespace, name).Deploy("{v: 1}").Deploy("{v: 2}")
	}
	for _, name := range []string{"failing", "failing-too"} {
		edited(releases, name).Report(`{observedGeneration: -1, conditions: [{type: Ready, status: "False", reason: SourceMissing, observedGeneration: 2}]}`)
	}
	edited(releases, "logged").Report(`{observedGeneration: 2, conditions: [{type: Deployed, status: "False"}, {type: Deployed, status: "True"}]}`)
	edited(releases, "stalled").Report(`{observedGeneration: 2, conditions: [{type: Stalled, status: "True", reason: GaveUp, observedGeneration: 2}]}`)
	edited(releases, "paused").Report(live.ReadyAt(1, 1)).Patch(`metadata: {annotations: {strimzi.io/pause-reconciliation: "true"}}`)
	edited(releases, "suspended").Report(live.ReadyAt(2, 2)).Deploy("{suspend: true}")
	edited(releases, "static").Patch("metadata: {annotations: {genstamp.io/ignore-status: never reconciled}, labels: {sort: static}}")
	edited(routes, "moved").Report(`{parents: [{conditions: [{type: Accepted, status: "False", observedGeneration: 1}]},
		{conditions: [{type: Accepted, status: "True", observedGeneration: 2}]}]}`)
	portals.Object(t, namespace, "new").Deploy("{}")
	settings.Object(t, namespace, "data").Deploy("{}")
	bed.Must(t, live.Apply(cluster.Client, strings.Replace(records.Object(t, namespace, "of-another").Manifest("{observedGeneration: 7}"), "spec:", "status:", 1)))
	want := map[string]string{
		"Release/failing": "never-observed not-ready", "Release/failing-too": "never-observed not-ready",
		"Release/logged": "current ready", "Release/stalled": "current failed",
		"Release/paused": "suspended not-ready", "Release/suspended": "suspended not-ready", "Release/static": "unsupported ready",
		"Route/moved": "current ready", "Portal/new": "never-observed not-ready",
		"Setting/data": "unsupported ready", "Record/of-another": "unsupported ready",
	}
	audit := func(flags ...string) bed.Result {
		return cluster.Genstamp(append([]string{"audit", "-n", namespace, "--grace=0"}, flags...)...)
	}
	agrees := func(exitCode int, flags ...string) error {
		r := audit(append(flags, "--all", "-o", "json")...)
		if r.ExitCode != exitCode || !maps.Equal(live.Judgements(t, r), want) {
			return fmt.Errorf("%s: exit %d, want %d and %v\n%s%s", r.Command, r.ExitCode, exitCode, want, r.Stdout, r.Stderr)
		}
		return nil
	}
	var crds, resources []string
	for _, k := range []live.Kind{releases, routes, portals, settings, records} {
		crds, resources = append(crds, "crd/"+k.Resource()), append(resources, k.Resource())
	}
	named := strings.Join(resources, ",")

	bed.Must(t, agrees(1))
	table := audit()
	bed.Expect(t, table, 1, "release.habits.bare.example/failing-too", "SourceMissing", "3 faults among 11 objects")
	bed.Must(t, bed.Same("the controllers that look stuck", strings.Count(table.Stdout, "stuck"), 0))
	bed.Expect(t, audit("route."+group, records.Resource()), 0, "0 faults among 2 objects")
	bed.Expect(t, audit("-l", "sort=static"), 0, "0 faults among 1 object ")

	bed.Must(t, cluster.Kubectl("", "create", "role", "team", "-n", namespace, "--verb=list", "--resource="+named).Err())
	bed.Must(t, cluster.Kubectl("", "create", "rolebinding", "team", "-n", namespace, "--role=team", "--user=team").Err())
	bed.Eventually(t, func() error { return agrees(1, named, "--as=team") })
	bed.Must(t, agrees(2, "--as=team"))
	bed.Must(t, bed.Same("the lines about the configuration and forbidden kinds", strings.Count(audit("--as=team").Stderr, "\n"), 2))

	for _, format := range []string{"yaml", "json"} {
		objects := bed.TempFile(t, "objects", cluster.Kubectl("", "get", named, "-n", namespace, "-o", format).Stdout)
		schemas := bed.TempFile(t, "crds", cluster.Kubectl("", append([]string{"get", "-o", format}, crds...)...).Stdout)
		bed.Must(t, agrees(1, "-f", objects, "-f", schemas))
	}
}

func TestARedeploymentLeavesAnOldFaultAFault(t *testing.T) {
	t.Parallel()
	const grace = 4 * time.Second
	namespace := cluster.NewNamespace(t)
	probes := live.Kind{Name: "Probe", Group: "audit.example", Status: live.GoodStatus}.Install(t)
	probes.Object(t, namespace, "sound").Deploy("{}").Report(live.ReadyAt(1, 1))
	probes.Object(t, namespace, "behind").Deploy("{v: 1}").Report(live.ReadyAt(1, 1)).Deploy("{v: 2}")
	states := func(grace time.Duration) map[string]string {
		return live.Audited(t, cluster.Genstamp("audit", probes.Resource(), "-n", namespace, "--grace="+grace.String(), "--all", "-o", "json"))
	}
	edited := time.Now()
	time.Sleep(grace)
	bed.Expect(t, cluster.Genstamp("redeploy", probes.Resource(), "sound", "behind", "-n", namespace), 0)

	// The longest grace period that the edit has used up, and so one that the redeployment has not.
	bed.Eventually(t, func() error {
		return bed.Same("the states", fmt.Sprint(states(time.Since(edited))), "map[Probe/behind:stale Probe/sound:pending]")
	})
}
