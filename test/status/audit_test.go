package status

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

var (
	deployments  = kind{name: "Deployment", group: "apps"}
	statefulSets = kind{name: "StatefulSet", group: "apps"}
)

const workloadSpec = `{replicas: 0, selector: {matchLabels: {app: a}}, template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}`

func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	bed.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// grant lets a new user do no more than the rules say, and returns the flag that acts as that user.
func grant(t *testing.T, rules string) string {
	t.Helper()
	name := strings.ToLower(strings.ReplaceAll(t.Name(), "/", "-"))
	const header = "apiVersion: rbac.authorization.k8s.io/v1\nmetadata: {name: %[1]s}\n"
	bed.Must(t, apply(cluster.Client, fmt.Sprintf(header+"kind: ClusterRole\nrules: %s", name, rules)))
	bed.Must(t, apply(cluster.Client, fmt.Sprintf(header+"kind: ClusterRoleBinding\nroleRef: {kind: ClusterRole, name: %[1]s}\nsubjects: [{kind: User, name: %[1]s}]", name)))
	return "--as=" + name
}

func TestAuditJudgesEveryState(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	things := kind{name: "Thing", group: "audit.example", status: goodStatus}.install(t)
	blobs := kind{name: "Blob", group: "audit.bare.example", status: opaqueStatus}.install(t)
	twice := func(k kind, name string) object {
		return k.object(t, namespace, name).deploy("{v: 1}").deploy("{v: 2}")
	}
	twice(things, "current").report(readyAt(2, 2))
	stale := twice(things, "stale").report(readyAt(1, 1))
	twice(things, "stale-conditions").report(readyAt(2, 1))
	twice(things, "ahead").report(readyAt(7, 7))
	twice(things, "never-observed")
	twice(things, "suspended").deploy("{suspend: true}")
	twice(things, "terminating").patch("metadata: {finalizers: [audit.example/hold]}").delete()
	twice(blobs, "wrong-type").report(`{observedGeneration: "2"}`)
	twice(blobs, "unsupported")
	statefulSets.object(t, namespace, "never-observed").deploy(workloadSpec) // The bed runs no StatefulSet controller.
	expect(t, deployments.object(t, namespace, "current").deploy(workloadSpec).genstamp("wait"), 0)

	all := audited(t, cluster.Genstamp("audit", "-n", namespace, "--grace=0", "--all", "-o", "json"))
	bed.Must(t, same("the number of objects", len(all), 11))
	for name, state := range all {
		bed.Must(t, same(name, state, filepath.Base(name)))
	}

	table := cluster.Genstamp("audit", "-n", namespace, "--grace=0")
	expect(t, table, 1, "thing.audit.example/stale ", "Done", stale.id(), "6 faults among 11 objects")
	if strings.Contains(table.Stdout, "/current") || table.Stderr != "" {
		t.Errorf("a healthy object is listed, or progress went to a pipe:\n%s%s", table.Stdout, table.Stderr)
	}
	expect(t, cluster.Genstamp("audit", "-n", namespace, "--grace=5m"), 1, "2 faults", "4 pending")
	bed.Eventually(t, func() error { // The installed grace period is two seconds.
		return same("that an object is pending", strings.Contains(cluster.Genstamp("audit", "-n", namespace).Stdout, "pending"), false)
	})
	lenient := writeFile(t, "config.yaml", `crds: {overrides: [{match: ["*.example"], level: warn}]}`)
	expect(t, cluster.Genstamp("audit", "-n", namespace, "--config", lenient, "--grace=5m"), 0, "ahead (no fault)", "0 faults")
}

func TestAuditFindsAStuckController(t *testing.T) {
	t.Parallel()
	regions := kind{name: "Region", group: "audit.example", status: goodStatus, clusterScoped: true}.install(t)
	controller := regions.control(t, sound, onNewGeneration)
	for _, name := range []string{"a", "b", "c", "idle"} {
		controller.await(regions.object(t, "", name).deploy("{}"))
	}
	controller.stop()
	expect(t, cluster.Genstamp("redeploy", regions.resource(), "a", "b", "c"), 0)

	result := cluster.Genstamp("audit", "-A", "--grace=0")
	expect(t, result, 1, "The controller of regions.audit.example looks stuck: 3 of 4 objects are behind")
	bed.Must(t, same("the rows about regions", strings.Count(result.Stdout, "region.audit.example/"), 3))
	expect(t, cluster.Genstamp("audit", "regions.v1.audit.example", "--grace=0"), 1, "3 faults among 4 objects in the cluster")
}

// This test is not parallel, as its broken kind would show in every other audit.
func TestAuditReportsWhatItCannotListAndGoesOn(t *testing.T) {
	namespace := newNamespace(t)
	open := kind{name: "Open", group: "unlisted.example", status: goodStatus}.install(t)
	closed := kind{name: "Closed", group: "unlisted.example", status: goodStatus}.install(t)
	open.object(t, namespace, "a").deploy("{}")
	closed.object(t, namespace, "a").deploy("{}")
	expectOnlyOpen := func(t *testing.T, cause string, flags ...string) {
		bed.Eventually(t, func() error {
			r := cluster.Genstamp(append([]string{"audit", "-n", namespace, "--grace=0", "-o", "json"}, flags...)...)
			if r.ExitCode != 2 || !maps.Equal(audited(t, r), map[string]string{"Open/a": "never-observed"}) || !strings.Contains(r.Stderr, cause) {
				return fmt.Errorf("exit %d\n%s%s", r.ExitCode, r.Stdout, r.Stderr)
			}
			expect(t, r, 2, "cannot list ", `"kind": "Closed"`)
			return nil
		})
	}

	t.Run("forbidden", func(t *testing.T) {
		expectOnlyOpen(t, "forbidden", grant(t, `[{apiGroups: ["*"], resources: [customresourcedefinitions, opens], verbs: [list]}]`))
		expect(t, cluster.Genstamp("audit", "--as=nobody"), 2, ": forbidden", "Incomplete")
	})

	t.Run("its conversion webhook is down", func(t *testing.T) {
		t.Cleanup(breakConversion(t, closed))
		expectOnlyOpen(t, "cannot list closeds.unlisted.example")
	})
}

// breakConversion moves a kind's storage to a new version, behind a conversion webhook whose Service does not exist.
func breakConversion(t *testing.T, k kind) (repair func()) {
	t.Helper()
	crd := k.crd()
	_, v1, _ := strings.Cut(crd, "  versions:\n")
	twoVersions := strings.Replace(crd, "storage: true", "storage: false", 1) + strings.Replace(v1, "name: v1", "name: v2", 1)
	bed.Must(t, apply(cluster.Client, twoVersions+
		"  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: default, name: absent}}}}"))
	return func() {
		bed.Must(t, cluster.Kubectl("", "patch", "crd", k.resource(), "--type=merge", "-p", `{"spec":{"conversion":{"strategy":"None","webhook":null}}}`).Err())
		bed.Eventually(t, func() error { return cluster.Kubectl("", "get", k.resource(), "-A").Err() })
	}
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	for args, message := range map[string]string{
		"audit -o yaml":                             "expected table or json",
		"audit -A -n x":                             "not both",
		"audit -n absent":                           `there is no namespace "absent"`,
		"audit --grace=-1s":                         "must not be negative",
		"audit absents":                             `the cluster has no kind "absents"`,
		"audit deploy/a":                            "expected a kind",
		"audit -l a=(":                              "-l: ",
		"wait":                                      "name the objects",
		"wait deploy/absent":                        "not found",
		"wait deploy/a --for=delete":                "expected condition=TYPE",
		"wait deploy -l app=absent":                 "no object with a generation was selected",
		"redeploy deploy/a --id=":                   "printable ASCII",
		"redeploy deploy/a --dry-run=client":        "expected none or server",
		"redeploy deploy/a --dry-run=server --wait": "nothing to --wait for",
		"redeploy deploy/a --timeout=1m":            "need --wait",
		"redeploy deploy":                           "no name was specified",
	} {
		expect(t, cluster.Genstamp(strings.Fields(args)...), 2, message)
	}
}
