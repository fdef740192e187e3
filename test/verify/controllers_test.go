package verify

import (
	"cmp"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

// controller is the test operator with some habits and faults, and what verify must say of it.
type controller struct {
	habits      string
	sample, crd string // optional
	hasWebhooks bool
	secretFlag  string // optional: another than --needs
	outcome
}

func (c controller) command(t testing.TB) *exec.Cmd {
	timeout := "1m"
	if c.fails != "" { // Many faults show only when it has passed.
		timeout = "20s"
	}
	args := []string{
		"-f", cmp.Or(c.sample, database), "--crds", cmp.Or(c.crd, crds), cmp.Or(c.secretFlag, "--needs"), secret,
		"--patch", upgrade, "--bad-patch", `{"spec":{"version":"0"}}`, "--timeout", timeout, "-o", "json",
	}
	command := []string{"--", operator}
	if c.hasWebhooks {
		port, err := bed.FreePort()
		bed.Must(t, err)
		args = append(args, "--with", webhooks, "--webhook-port", fmt.Sprint(port))
		command = append(command, "--webhook-port", fmt.Sprint(port))
	}
	return verify(t, slices.Concat(args, command, strings.Fields(c.habits))...)
}

var honest = map[string]controller{
	"watches what it owns": {
		habits:  "finalizes elects-leader migrates",
		outcome: outcome{says: []string{"came back unasked", `"enabled": true`}},
	},
	"is slow, polls and has a heartbeat": {
		habits:  "is-slow polls hashes-spec-and-id owns-StatefulSet",
		outcome: outcome{says: []string{"service/orders came back after a redeploy"}},
	},
	"is cluster-scoped, above another kind": {
		habits: "has-tenants", sample: tenant,
		outcome: outcome{says: []string{`drops the unknown field "spec.region"`}},
	},
}

var needGenerations = []string{"observes-change", "observes-redeploy", "observes-failure", "not-early"}

// faulty has one controller for each check.
var faulty = map[string]controller{
	"Helm operator has a free-form status": {
		habits: "names-no-generation", crd: "testdata/free-form-crd.yaml",
		outcome: outcome{"schema", append(needGenerations, "observes-create"), []string{"v1 breaks opaque-status"}},
	},
	"never sets the field": {
		habits:  "names-no-generation",
		outcome: outcome{"observes-create", needGenerations, []string{"status names no generation, and says ready"}},
	},
	"loses changes that come quickly": {
		habits:  "throttles",
		outcome: outcome{"observes-change", nil, []string{"after a burst of changes, the status stayed behind"}},
	},
	"milo skips a write that changes no condition": {
		habits:  "skips-same-conditions",
		outcome: outcome{"observes-redeploy", []string{"observes-change?"}, []string{"after a redeploy, the status stayed behind"}},
	},
	"returns an error before its status": {
		habits:  "hides-failure",
		outcome: outcome{"observes-failure", nil, []string{"neither the status nor a condition names generation"}},
	},
	"Kamaji names a generation before the work": {
		habits:  "names-generation-first is-slow",
		outcome: outcome{"not-early", nil, []string{"beside the Ready condition of an older one, while deployment/orders had not rolled out"}},
	},
	"naiserator skips an unchanged spec": {
		habits:  "hashes-spec",
		outcome: outcome{"repairs", nil, []string{"deployment/orders and service/orders did not come back"}},
	},
	"Temporal does not watch what it reads": {
		habits:  "ignores-secrets",
		outcome: outcome{"watches-dependency", nil, []string{"it did not notice --needs"}},
	},
	"Redis operator copies annotations": {
		habits:  "copies-annotations owns-StatefulSet",
		outcome: outcome{"keeps-annotations", nil, []string{"copied into the pod template of statefulset/orders", `"enabled": false`}},
	},
	"puts the generation into its pods": {
		habits:  "labels-pods-with-generation owns-DaemonSet",
		outcome: outcome{"redeploy-is-harmless", []string{"keeps-annotations"}, []string{"changed the pod template of daemonset/orders", `"generationBump": false`}},
	},
	"wakes itself with a timestamp": {
		habits:  "stamps-time",
		outcome: outcome{"rests", nil, []string{"times in ten idle seconds"}},
	},
	"EMQX locks the object": {
		habits: "mirrors-annotations", hasWebhooks: true,
		outcome: outcome{"keeps-annotations", []string{"observes-redeploy", "redeploy-is-harmless"}, []string{"spec.volumeAnnotations cannot change"}},
	},
}

// variants reach the same checks by other ways.
var variants = map[string]controller{
	"owns nothing, behind webhooks that forbid a downgrade": {
		habits: "owns-nothing", hasWebhooks: true,
		outcome: outcome{"", []string{"not-early", "repairs"}, []string{"No burst was tried"}},
	},
	"writes no status until its pods answer, and has no field": {
		habits: "waits-for-pods", secretFlag: "--with", crd: "testdata/free-form-crd.yaml",
		outcome: outcome{"schema", append(needGenerations, "observes-create", "watches-dependency"), nil},
	},
	"refuses a downgrade in its controller": {habits: "refuses-downgrades"},
	"swallows a failure after saying that it is at work": {
		habits:  "says-it-is-at-work is-slow swallows-failure",
		outcome: outcome{"observes-failure", nil, []string{"the status still says ready"}},
	},
	"counts old pods as ready": {
		habits:  "counts-old-pods",
		outcome: outcome{"not-early", nil, []string{"it was ready at generation 2 while deployment/orders had not rolled out"}},
	},
}

func TestControllers(t *testing.T) {
	t.Parallel()
	all := maps.Clone(honest)
	maps.Copy(all, faulty)
	maps.Copy(all, variants)
	together(t, all, func(t *testing.T, c controller) { c.check(t, run(t, c.command(t), nil)) })
}

// BenchmarkVerify times a whole run on an honest controller, with every check decided.
func BenchmarkVerify(b *testing.B) {
	c := honest["watches what it owns"]
	for b.Loop() {
		c.check(b, run(b, c.command(b), nil))
	}
}

// BenchmarkVerifyFalseAlarms runs each honest controller ten times, all at once, and fails unless every check passes every time.
func BenchmarkVerifyFalseAlarms(b *testing.B) {
	var results sync.Map
	for b.Loop() {
		var runs sync.WaitGroup
		for _, c := range honest {
			for range 10 {
				cmd := c.command(b)
				runs.Go(func() { results.Store(cmd, run(b, cmd, nil)) })
			}
		}
		runs.Wait()
	}
	passed := 0
	for _, result := range results.Range {
		outcome{}.check(b, result.(bed.Result))
		passed++
	}
	b.ReportMetric(float64(passed), "passed")
}

// BenchmarkVerifySlowStart passes an operator that takes a minute to start, with the default timeout.
func BenchmarkVerifySlowStart(b *testing.B) {
	for b.Loop() {
		script := "sleep 60; " + operator
		cmd := verify(b, "-f", database, "--crds", crds, "--with", secret, "--patch", upgrade, "-o", "json", "--", "sh", "-c", script)
		outcome{skips: []string{"observes-failure", "watches-dependency"}}.check(b, run(b, cmd, nil))
	}
}
