package audit

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

func TestAuditJudgesEveryState(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	things := live.Kind{Name: "Thing", Group: "audit.example", Status: live.GoodStatus}.Install(t)
	blobs := live.Kind{Name: "Blob", Group: "audit.bare.example", Status: live.OpaqueStatus}.Install(t)
	twice := func(k live.Kind, name string) live.Object {
		return k.Object(t, namespace, name).Deploy("{v: 1}").Deploy("{v: 2}")
	}
	twice(things, "current").Report(live.ReadyAt(2, 2))
	stale := twice(things, "stale").Report(live.ReadyAt(1, 1))
	twice(things, "stale-conditions").Report(live.ReadyAt(2, 1))
	twice(things, "ahead").Report(live.ReadyAt(7, 7))
	twice(things, "never-observed")
	twice(things, "suspended").Deploy("{suspend: true}")
	twice(things, "terminating").Patch("metadata: {finalizers: [audit.example/hold]}").Delete()
	twice(blobs, "wrong-type").Report(`{observedGeneration: "2"}`)
	twice(blobs, "unsupported")
	live.StatefulSets.Object(t, namespace, "never-observed").Deploy(live.WorkloadSpec) // The bed runs no StatefulSet controller.
	bed.Expect(t, live.Deployments.Object(t, namespace, "current").Deploy(live.WorkloadSpec).Genstamp("wait", "--for=current"), 0)

	all := live.Audited(t, cluster.Genstamp("audit", "-n", namespace, "--grace=0", "--all", "-o", "json"))
	bed.Must(t, bed.Same("the number of objects", len(all), 11))
	for name, state := range all {
		bed.Must(t, bed.Same(name, state, filepath.Base(name)))
	}

	table := cluster.Genstamp("audit", "-n", namespace, "--grace=0")
	bed.Expect(t, table, 1, "thing.audit.example/stale ", "Done", stale.ID(), "6 faults among 11 objects")
	if strings.Contains(table.Stdout, "/current") || table.Stderr != "" {
		t.Errorf("a healthy object is listed, or progress went to a pipe:\n%s%s", table.Stdout, table.Stderr)
	}
	bed.Expect(t, cluster.Genstamp("audit", "-n", namespace, "--grace=5m"), 1, "2 faults", "4 pending")
	bed.Eventually(t, func() error { // The installed grace period is two seconds.
		return bed.Same("that an object is pending", strings.Contains(cluster.Genstamp("audit", "-n", namespace).Stdout, "pending"), false)
	})
	lenient := bed.TempFile(t, "config.yaml", `crds: {overrides: [{match: ["*.example"], level: warn}]}`)
	bed.Expect(t, cluster.Genstamp("audit", "-n", namespace, "--config", lenient, "--grace=5m"), 0, "ahead (no fault)", "0 faults")
}

func TestAuditFindsAStuckController(t *testing.T) {
	t.Parallel()
	regions := live.Kind{Name: "Region", Group: "audit.example", Status: live.GoodStatus, ClusterScoped: true}.Install(t)
	controller := regions.Control(t, live.Sound, live.OnNewGeneration)
	for _, name := range []string{"a", "b", "c", "idle"} {
		controller.Await(regions.Object(t, "", name).Deploy("{}"))
	}
	controller.Stop()
	bed.Expect(t, cluster.Genstamp("redeploy", regions.Resource(), "a", "b", "c"), 0)

	result := cluster.Genstamp("audit", "-A", "--grace=0")
	bed.Expect(t, result, 1, "The controller of regions.audit.example looks stuck: 3 of 4 objects are behind")
	bed.Must(t, bed.Same("the rows about regions", strings.Count(result.Stdout, "region.audit.example/"), 3))
	bed.Expect(t, cluster.Genstamp("audit", "regions.v1.audit.example", "--grace=0"), 1, "3 faults among 4 objects in the cluster")
}

// This test is not parallel, as its broken kind would show in every other audit.
func TestAuditReportsWhatItCannotListAndGoesOn(t *testing.T) {
	namespace := cluster.NewNamespace(t)
	open := live.Kind{Name: "Open", Group: "unlisted.example", Status: live.GoodStatus}.Install(t)
	closed := live.Kind{Name: "Closed", Group: "unlisted.example", Status: live.GoodStatus}.Install(t)
	open.Object(t, namespace, "a").Deploy("{}")
	closed.Object(t, namespace, "a").Deploy("{}")
	expectOnlyOpen := func(t *testing.T, cause string, flags ...string) {
		bed.Eventually(t, func() error {
			r := cluster.Genstamp(append([]string{"audit", "-n", namespace, "--grace=0", "-o", "json"}, flags...)...)
			if r.ExitCode != 2 || !maps.Equal(live.Audited(t, r), map[string]string{"Open/a": "never-observed"}) || !strings.Contains(r.Stderr, cause) {
				return fmt.Errorf("exit %d\n%s%s", r.ExitCode, r.Stdout, r.Stderr)
			}
			bed.Expect(t, r, 2, "cannot list ", `"kind": "Closed"`)
			return nil
		})
	}

	t.Run("forbidden", func(t *testing.T) {
		expectOnlyOpen(t, "forbidden", live.Grant(t, `[{apiGroups: ["*"], resources: [customresourcedefinitions, opens], verbs: [list]}]`))
		bed.Expect(t, cluster.Genstamp("audit", "--as=nobody"), 2, ": forbidden", "Incomplete")
	})

	t.Run("its conversion webhook is down", func(t *testing.T) {
		t.Cleanup(closed.BreakConversion(t))
		expectOnlyOpen(t, "cannot list closeds.unlisted.example")
	})
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	for args, message := range map[string]string{
		"audit -o yaml":     "expected table or json",
		"audit -A -n x":     "not both",
		"audit -n absent":   `there is no namespace "absent"`,
		"audit --grace=-1s": "must not be negative",
		"audit absents":     `the cluster has no kind "absents"`,
		"audit deploy/a":    "expected a kind",
		"audit -l a=(":      "-l: ",
	} {
		bed.Expect(t, cluster.Genstamp(strings.Fields(args)...), 2, message)
	}
}

func TestTheInstalledProfilesCountWithoutAFile(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	stack := live.Kind{Name: "Stack", Group: "profiled.example", Status: live.OpaqueStatus, LeftAsSent: true}.Install(t).Object(t, namespace, "a").
		Deploy("{v: 1}").Deploy("{v: 2}").Report("{last: {generation: 1, state: won}}")
	audit := []string{"audit", "stacks.profiled.example", "-n", namespace, "--grace=0", "--all"}

	bed.Expect(t, cluster.Genstamp(audit...), 1, "stale")
	bed.Expect(t, stack.Genstamp("wait", "--timeout=0"), 1, "generation 1 of 2")
	bed.Expect(t, cluster.Genstamp(append(audit, "--config="+bed.TempFile(t, "config.yaml", "{}"))...), 0, "1 unsupported")
	piped := cluster.Command(bed.Binary("genstamp"), append(audit, "--config=/dev/stdin")...)
	piped.Stdin = strings.NewReader("status: {overrides: [{match: [stacks.profiled.example], observed: metadata.generation}]}")
	bed.Expect(t, bed.Run(piped), 0, "1 current")
	stack.Report("{last: {generation: 2, state: won}}")
	bed.Expect(t, stack.Genstamp("wait", "--for=ready", "--strict", "--timeout=0"), 0, "ready")
}
