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
	"time"

	"golang.org/x/sync/errgroup"

	"genstamp.io/genstamp/test/bed"
)

// controller is the test operator with some habits and faults, and what verify must say of it.
type controller struct {
	habits      string
	sample, crd string // optional
	hasWebhooks bool
	secretFlag  string   // optional: another than --needs
	flags       []string // optional: more of them
	outcome
}

func (c controller) command(t testing.TB) *exec.Cmd {
	args := append([]string{
		"-f", cmp.Or(c.sample, database), "--crds", cmp.Or(c.crd, crds), cmp.Or(c.secretFlag, "--needs"), secret,
		"--patch", upgrade, "--bad-patch", `{"spec":{"version":"0"}}`, "-o", "json",
	}, c.flags...)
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
		habits: "finalizes elects-leader migrates makes-random-things",
		outcome: outcome{says: []string{"came back unasked", `"enabled": true`,
			"the same end after each of 5 restarts"}},
	},
	"is slow, polls and has a heartbeat": {
		habits:  "is-slow starts-slowly polls hashes-spec-and-id owns-StatefulSet inspects-pods",
		outcome: outcome{says: []string{"service/orders came back after a redeploy"}},
	},
	"is cluster-scoped, above another kind": {
		habits: "has-tenants", sample: tenant,
		outcome: outcome{says: []string{`drops the unknown field "spec.region"`}},
	},
}

const restart = "survives-restart"

var needGenerations = []string{"observes-change", "observes-redeploy", "observes-failure"}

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
		habits: "throttles",
		outcome: outcome{"observes-change", []string{restart},
			[]string{"after a burst of changes, the status stayed behind"}},
	},
	"milo skips a write that changes no condition": {
		habits: "skips-same-conditions",
		outcome: outcome{"observes-redeploy", []string{"observes-change?", restart},
			[]string{"after a redeploy, the status stayed behind"}},
	},
	"returns an error before its status": {
		habits:  "hides-failure",
		outcome: outcome{"observes-failure", nil, []string{"neither the status nor a condition names generation"}},
	},
	"Kamaji names a generation before the work": {
		habits:  "names-generation-first",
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
		outcome: outcome{"keeps-annotations", []string{"observes-redeploy", "redeploy-is-harmless", restart},
			[]string{"spec.volumeAnnotations cannot change"}},
	},
	"records its work before doing it": {
		habits: "records-work-first",
		outcome: outcome{restart, nil, []string{
			"it was killed after it updated database/orders", "image = db:16, where an undisturbed run has db:17",
		}},
	},
	"acts only on changes that it sees happen": {
		habits:  "acts-only-on-events",
		outcome: outcome{restart, nil, []string{"it was killed before its first write"}},
	},
}

// variants reach the same checks by other ways.
var variants = map[string]controller{
	"owns nothing, behind webhooks that forbid a downgrade": {
		habits: "owns-nothing", hasWebhooks: true,
		outcome: outcome{"", []string{"not-early", "repairs", restart}, []string{"No burst was tried"}},
	},
	"writes no status until its pods answer, and has no field": {
		habits: "waits-for-pods", secretFlag: "--with", crd: "testdata/free-form-crd.yaml",
		outcome: outcome{"schema", append(needGenerations, "observes-create", "watches-dependency", "not-early"), nil},
	},
	"calls into its pods, and writes no status until they answer": {
		habits: "calls-its-pods owns-StatefulSet", secretFlag: "--with",
		outcome: outcome{"", append(needGenerations, "observes-create", "watches-dependency", "not-early", "repairs?",
			restart+"?"), []string{
			"try it in a cluster, with --context", "The operator's last error: ", "does not have a host assigned",
		}},
	},
	"refuses a downgrade in its controller": {
		habits:  "refuses-downgrades",
		outcome: outcome{"", []string{restart}, []string{"in both directions"}},
	},
	"swallows a failure after saying that it is at work": {
		habits:  "says-it-is-at-work is-slow swallows-failure",
		outcome: outcome{"observes-failure", nil, []string{"the status still says ready"}},
	},
	"counts old pods as ready": {
		habits:  "counts-old-pods",
		outcome: outcome{"not-early", nil, []string{"it was ready at generation 2 while deployment/orders had not rolled out, and still had pods of the old revision", "; Ready=True (Available)"}},
	},
}

func TestControllers(t *testing.T) {
	t.Parallel()
	all := maps.Clone(faulty)
	maps.Copy(all, variants)
	for name, c := range all {
		// Restarts cost the most. BenchmarkVerify has them all.
		if c.fails != restart && !slices.Contains(c.skips, restart) {
			c.flags, c.skips = []string{"--skip", restart}, append(slices.Clone(c.skips), restart)
			all[name] = c
		}
	}
	maps.Copy(all, honest)
	together(t, all, func(t *testing.T, c controller) { c.check(t, run(t, c.command(t), nil)) })
}

// BenchmarkVerify times whole runs with the default timeout and every check: of an honest controller,
// and of each faulty one.
func BenchmarkVerify(b *testing.B) {
	timeRun := func(name string, c controller) time.Duration {
		var started time.Time // not while it waits for its turn
		result := run(b, c.command(b), func(string) { started = cmp.Or(started, time.Now()) })
		took := time.Since(started)
		c.check(b, result)
		fmt.Printf("%4.0f s  %s\n", took.Seconds(), name)
		return took
	}
	for b.Loop() {
		b.ReportMetric(timeRun("honest", honest["watches what it owns"]).Seconds(), "honest-s")
		var slowest time.Duration
		var mu sync.Mutex
		var runs errgroup.Group
		runs.SetLimit(5) // They mostly wait, so a few do not slow each other.
		for name, c := range faulty {
			runs.Go(func() error {
				took := timeRun(name, c)
				mu.Lock()
				defer mu.Unlock()
				slowest = max(slowest, took)
				return nil
			})
		}
		bed.Must(b, runs.Wait())
		b.ReportMetric(slowest.Seconds(), "slowest-fault-s")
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

// BenchmarkVerifySlowStart passes an operator that takes a minute for each start, with the default timeout.
func BenchmarkVerifySlowStart(b *testing.B) {
	for b.Loop() {
		script := "sleep 60; " + operator
		cmd := verify(b, "-f", database, "--crds", crds, "--with", secret, "--patch", upgrade, "-o", "json", "--", "sh", "-c", script)
		outcome{skips: []string{"observes-failure", "watches-dependency"}}.check(b, run(b, cmd, nil))
	}
}
