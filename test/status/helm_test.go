package status

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
)

var (
	shopScrapers  = kind{name: "Scraper", group: "shop.bare.example", status: "{type: object}"}
	shopDatabases = kind{name: "Database", group: "shop.bare.example", status: goodStatus}
	shopRoutes    = kind{name: "Route", group: "shop.bare.example", status: routeStatus}
	shopCaches    = kind{name: "Cache", group: "shop.bare.example", status: missingStatus}
)

// runShopControllers starts a controller for each kind in testdata/shop.
func runShopControllers(t *testing.T, inNamespace func(string) bool) {
	t.Helper()
	runPods(t, inNamespace)
	const started = `startTime: "2020-01-01T00:00:00Z"`
	kind{name: "Job", group: "batch"}.control(t, func(_ context.Context, u *unstructured.Unstructured) string {
		return map[string]string{
			"runs": `{` + started + `, active: 1}`,
			"completes": `{` + started + `, completionTime: "2020-01-01T00:01:00Z", succeeded: 1,
				conditions: ` + bed.CompleteJobConditions() + `}`,
			"fails": `{` + started + `, failed: 7, conditions: [{type: FailureTarget, status: "True", reason: BackoffLimitExceeded},
				{type: Failed, status: "True", reason: BackoffLimitExceeded}]}`,
		}[u.GetLabels()["fares"]]
	}, onNewGeneration)

	shopScrapers.install(t)
	for k, statuses := range map[kind]map[string]string{
		shopDatabases: {
			"sound":  `{observedGeneration: GENERATION, conditions: [{type: Ready, status: "True"}]}`,
			"stalls": `{observedGeneration: GENERATION, conditions: [{type: Stalled, status: "True", reason: QuotaExceeded}]}`,
		},
		shopRoutes: {
			"sound":   `{parents: [{conditions: [{type: Accepted, status: "True", observedGeneration: GENERATION}]}]}`,
			"refused": `{parents: [{conditions: [{type: Accepted, status: "False", reason: NotAllowedByListeners, observedGeneration: GENERATION}]}]}`,
		},
		shopCaches: {"sound": `{conditions: [{type: Ready, status: "True"}]}`},
	} {
		k.install(t).control(t, func(_ context.Context, u *unstructured.Unstructured) string {
			fares, _, _ := unstructured.NestedString(u.Object, "spec", "fares")
			return strings.ReplaceAll(statuses[fares], "GENERATION", fmt.Sprint(u.GetGeneration()))
		}, onNewGeneration)
	}
}

// Each row upgrades a sound release in one way. Run with -v, it prints the table in docs/reference/wait.md.
func TestWaitBesideHelm(t *testing.T) {
	t.Parallel()
	const passes, fails = "passes", "fails"
	rows := []struct {
		story, set string
		helm4      string
		exitCode   int
		early      bool
		says       string
	}{
		{"nothing is wrong", "image=newer", passes, 0, false, "unverified:\n  cache.shop.bare.example/sessions"},
		{"the new pod is never ready", "image=broken", fails, 1, false, "deployment.apps/web -n NAMESPACE: not ready"},
		{"the Job fails at once", "job=fails", fails, 1, true, "BackoffLimitExceeded"},
		{"the Job does not finish", "job=runs", passes, 1, false, "job.batch/migrate-2 -n NAMESPACE: not ready"},
		{"the database stalls", "database=stalls", fails, 1, true, "QuotaExceeded"},
		{"the route is refused", "route=refused", passes, 1, false, "NotAllowedByListeners"},
		{"the route's controller is down", "route=ignored", passes, 1, false, "stale: status describes generation 1 of 2"},
		{"the cache breaks a moment later", "cache=breaks", passes, 1, false, "OutOfMemory"},
	}
	namespaces := map[string]bool{}
	var ordered []string
	for range rows {
		ordered = append(ordered, newNamespace(t))
		namespaces[ordered[len(ordered)-1]] = true
	}
	runShopControllers(t, func(name string) bool { return namespaces[name] })
	version := strings.TrimSpace(cluster.Helm("", "version", "--short").Stdout)
	isHelm4 := strings.HasPrefix(version, "v4.")

	record := make([]string, len(rows))
	var upgrades sync.WaitGroup // They mostly sleep, so they need not take turns as parallel tests do.
	for i, row := range rows {
		upgrades.Go(func() {
			t.Run(row.story, func(t *testing.T) {
				namespace := ordered[i]
				helm := func(args ...string) bed.Result {
					return bed.Run(cluster.Command(bed.Tool("helm"), append(args, "--namespace", namespace)...))
				}
				gate := []string{"wait", "-n", namespace, "--for=ready"}
				bed.Must(t, helm("install", "shop", "testdata/shop").Err())
				everything := helm("get", "manifest", "shop").Stdout + helm("get", "hooks", "shop").Stdout
				expect(t, genstampFrom(everything, append(gate, "-f", "-", "--settle=0", patiently)...), 0,
					"skipping secret/password", "skipping scraper.shop.bare.example/web", "it is a hook, and is gone")

				timeout := "--timeout=10s"
				if isHelm4 && row.helm4 == passes {
					timeout = patiently
				}
				upgrade, did := helm("upgrade", "shop", "testdata/shop", "--set", row.set, "--wait", timeout), passes
				if upgrade.ExitCode != 0 {
					did = fails
				}
				_, why, _ := strings.Cut(upgrade.Stderr, "Error: ")
				record[i] = fmt.Sprintf("%-32s %s %s", row.story, did, strings.Join(strings.Fields(why), " "))
				if isHelm4 && did != row.helm4 {
					t.Errorf("the docs say that helm --wait %s, but it %s: %s", row.helm4, did, upgrade.Stderr)
				}

				manifest, says := helm("get", "manifest", "shop").Stdout, strings.ReplaceAll(row.says, "NAMESPACE", namespace)
				switch {
				case row.set == "cache=breaks":
					wait := start(t, append(gate, "-f", writeFile(t, "shop.yaml", manifest), "--settle=1h", "--timeout=10s")...)
					wait.says("believed after its next write")
					shopCaches.object(t, namespace, "sessions").report(`{conditions: [{type: Ready, status: "False", reason: OutOfMemory}]}`)
					expect(t, wait.result(), row.exitCode, says)
				case row.early:
					endsEarly(t, genstampFrom(manifest, append(gate, "-f", "-", patiently)...), says)
				case row.exitCode == 0:
					expect(t, genstampFrom(manifest, append(gate, "-f", "-", "--settle=1s", patiently)...), 0, says)
				default:
					expect(t, genstampFrom(manifest, append(gate, "-f", "-", "--settle=1s", "--timeout=5s")...), row.exitCode, says)
				}
			})
		})
	}
	upgrades.Wait()
	t.Logf("helm %s upgrade --wait:\n%s", version, strings.Join(record, "\n"))
}
