package status

import (
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/test/bed"
)

const (
	routeStatus   = `{type: object, properties: {parents: {type: array, items: {type: object, properties: {` + datedConditions + `}}}}}`
	gatewayStatus = `{type: object, default: {conditions: [{type: Programmed, status: Unknown, reason: Pending}]}, properties: {` + datedConditions + `}}`
)

// judgements returns "<state> <readiness>" for each <Kind>/<name> in the output of audit -o json.
func judgements(t testing.TB, r bed.Result) map[string]string {
	t.Helper()
	var report struct {
		Objects []struct{ Kind, Name, State, Readiness string }
	}
	if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil {
		t.Fatal(err, r.Err())
	}
	found := map[string]string{}
	for _, o := range report.Objects {
		found[o.Kind+"/"+o.Name] = o.State + " " + o.Readiness
	}
	return found
}

// Each object is in a situation from a public bug report. Three ways of looking must agree on it:
// as an administrator, as a team that may not read CRDs, and from saved objects.
func TestAuditOnRealOperatorsHabits(t *testing.T) {
	t.Parallel()
	const group = "habits.bare.example"
	namespace := newNamespace(t)
	releases := kind{name: "Release", group: group, status: goodStatus}.install(t)
	routes := kind{name: "Route", group: group, status: routeStatus}.install(t)
	portals := kind{name: "Portal", group: group, status: gatewayStatus}.install(t)
	settings := kind{name: "Setting", group: group, status: "{type: object}"}.install(t)
	records := kind{name: "Record", group: group, status: goodStatus}
	bed.Must(t, apply(cluster.Client, strings.Replace(records.crd(), "subresources: {status: {}}", "", 1)))
	records.awaitServed(t)

	edited := func(k kind, name string) object {
		return k.object(t, namespace, name).deploy("{v: 1}").deploy("{v: 2}")
	}
	for _, name := range []string{"failing", "failing-too"} {
		edited(releases, name).report(`{observedGeneration: -1, conditions: [{type: Ready, status: "False", reason: SourceMissing, observedGeneration: 2}]}`)
	}
	edited(releases, "logged").report(`{observedGeneration: 2, conditions: [{type: Deployed, status: "False"}, {type: Deployed, status: "True"}]}`)
	edited(releases, "stalled").report(`{observedGeneration: 2, conditions: [{type: Stalled, status: "True", reason: GaveUp, observedGeneration: 2}]}`)
	edited(releases, "paused").report(readyAt(1, 1)).patch(`metadata: {annotations: {strimzi.io/pause-reconciliation: "true"}}`)
	edited(releases, "suspended").report(readyAt(2, 2)).deploy("{suspend: true}")
	edited(releases, "static").patch("metadata: {annotations: {genstamp.io/ignore-status: never reconciled}, labels: {sort: static}}")
	edited(routes, "moved").report(`{parents: [{conditions: [{type: Accepted, status: "False", observedGeneration: 1}]},
		{conditions: [{type: Accepted, status: "True", observedGeneration: 2}]}]}`)
	portals.object(t, namespace, "new").deploy("{}")
	settings.object(t, namespace, "data").deploy("{}")
	bed.Must(t, apply(cluster.Client, strings.Replace(records.object(t, namespace, "of-another").manifest("{observedGeneration: 7}"), "spec:", "status:", 1)))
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
		if r.ExitCode != exitCode || !maps.Equal(judgements(t, r), want) {
			return fmt.Errorf("%s: exit %d, want %d and %v\n%s%s", r.Command, r.ExitCode, exitCode, want, r.Stdout, r.Stderr)
		}
		return nil
	}
	var crds, resources []string
	for _, k := range []kind{releases, routes, portals, settings, records} {
		crds, resources = append(crds, "crd/"+k.resource()), append(resources, k.resource())
	}
	named := strings.Join(resources, ",")

	bed.Must(t, agrees(1))
	table := audit()
	expect(t, table, 1, "release.habits.bare.example/failing-too", "SourceMissing", "3 faults among 11 objects")
	bed.Must(t, same("the controllers that look stuck", strings.Count(table.Stdout, "stuck"), 0))
	expect(t, audit("route."+group, records.resource()), 0, "0 faults among 2 objects")
	expect(t, audit("-l", "sort=static"), 0, "0 faults among 1 object ")

	bed.Must(t, cluster.Kubectl("", "create", "role", "team", "-n", namespace, "--verb=list", "--resource="+named).Err())
	bed.Must(t, cluster.Kubectl("", "create", "rolebinding", "team", "-n", namespace, "--role=team", "--user=team").Err())
	bed.Eventually(t, func() error { return agrees(1, named, "--as=team") })
	bed.Must(t, agrees(2, "--as=team"))
	bed.Must(t, same("the lines about the configuration and forbidden kinds", strings.Count(audit("--as=team").Stderr, "\n"), 2))

	for _, format := range []string{"yaml", "json"} {
		objects := writeFile(t, "objects", cluster.Kubectl("", "get", named, "-n", namespace, "-o", format).Stdout)
		schemas := writeFile(t, "crds", cluster.Kubectl("", append([]string{"get", "-o", format}, crds...)...).Stdout)
		bed.Must(t, agrees(1, "-f", objects, "-f", schemas))
	}
}

func TestARedeploymentLeavesAnOldFaultAFault(t *testing.T) {
	t.Parallel()
	const grace = 4 * time.Second
	namespace := newNamespace(t)
	probes := kind{name: "Probe", group: "audit.example", status: goodStatus}.install(t)
	probes.object(t, namespace, "sound").deploy("{}").report(readyAt(1, 1))
	probes.object(t, namespace, "behind").deploy("{v: 1}").report(readyAt(1, 1)).deploy("{v: 2}")
	states := func(grace time.Duration) map[string]string {
		return audited(t, cluster.Genstamp("audit", probes.resource(), "-n", namespace, "--grace="+grace.String(), "--all", "-o", "json"))
	}
	edited := time.Now()
	time.Sleep(grace)
	expect(t, cluster.Genstamp("redeploy", probes.resource(), "sound", "behind", "-n", namespace), 0)

	// The longest grace period that the edit has used up, and so one that the redeployment has not.
	bed.Eventually(t, func() error {
		return same("the states", fmt.Sprint(states(time.Since(edited))), "map[Probe/behind:stale Probe/sound:pending]")
	})
}
