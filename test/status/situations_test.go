package status

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/testutil/collector"
	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

// An outcome, in the words of wait, of status and of a trace.
type outcome struct {
	wait, status, trace string
	exitCode            int
}

var (
	isDone       = outcome{"done", "done", "ready", 0}
	isUnverified = outcome{"unverified", "unverified", "unverified", 0}
	isNotReady   = outcome{"waiting", "not ready", "not-ready", 1}
	isBehind     = outcome{"waiting", "behind", "unobserved", 1}
	isUnreadable = outcome{"error", "unknown", "unreadable", 2}
	isFailed     = outcome{"failed", "failed", "failed", 1}
)

// It sets variables, so it is not parallel.
func TestWaitStatusAndTracesAgree(t *testing.T) {
	const (
		group   = "situations.bare.example"
		ready   = `conditions: [{type: Ready, status: "True"}]`
		busy    = `conditions: [{type: Ready, status: "False"}]`
		stalled = `conditions: [{type: Stalled, status: "True"}]`
	)
	dated, undated := live.Kind{Name: "Dated", Group: group, Status: live.GoodStatus}.Install(t), live.Kind{Name: "Undated", Group: group, Status: live.OpaqueStatus}.Install(t)
	// Each object goes from generation 1 to 2 with the first status, and its controller then writes the second, if there is one.
	situations := map[string]struct {
		kind          live.Kind
		before, after string
		want          outcome
	}{
		"ready":               {dated, "observedGeneration: 1, " + ready, "observedGeneration: 2", isDone},
		"cured":               {dated, "observedGeneration: 1, " + stalled, "observedGeneration: 2, " + ready, isDone},
		"silent":              {dated, "observedGeneration: 1", "observedGeneration: 2", isUnverified},
		"obscure":             {dated, "observedGeneration: 1, " + ready, `observedGeneration: 2, conditions: [{type: Frobnicated, status: Maybe}]`, isUnreadable},
		"busy":                {dated, "observedGeneration: 1, " + ready, "observedGeneration: 2, " + busy, isNotReady},
		"stalled":             {dated, "observedGeneration: 1, " + ready, "observedGeneration: 2, " + stalled, isFailed},
		"missed":              {dated, "observedGeneration: 1, " + ready, "", isBehind},
		"missed-once-stalled": {dated, "observedGeneration: 1, " + stalled, "", isBehind},
		"restored":            {dated, "observedGeneration: 9, " + ready, "", isBehind},
		"undated-unchanged":   {undated, ready, "", isUnverified},
		"undated-rewritten":   {undated, busy, ready, isUnverified},
		"undated-busy":        {undated, ready, busy, isNotReady},
		"undated-stalled":     {undated, ready, stalled, isFailed},
		"undated-left-so":     {undated, stalled, "", isFailed},
		"dated-by-a-string":   {undated, "observedGeneration: abc, " + ready, "", isUnverified},
	}
	namespace, received := cluster.NewNamespace(t), collector.Start(t)
	for name, s := range situations {
		s.kind.Object(t, namespace, name).Deploy("{v: 1}").Report("{" + s.before + "}")
	}
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", received.URL)
	t.Setenv("OTEL_BSP_SCHEDULE_DELAY", "100")
	live.StartMonitor(t, "--api-groups="+group, "--grace=11s").AwaitMetric(t, 3, "kind_up") // with that of CRDs
	for name, s := range situations {
		o := s.kind.Object(t, namespace, name).Patch("{metadata: {annotations: {genstamp.io/correlation-id: " + name + "}}, spec: {v: 2}}")
		if s.after != "" {
			o.Report("{" + s.after + "}")
		}
	}
	bed.Eventually(t, func() error { return bed.Same("the number of spans", len(received.Spans()), len(situations)) })

	for name, s := range situations { // By now each has settled.
		spans := received.Spans()
		span := spans[slices.IndexFunc(spans, func(s collector.Span) bool { return s.Attributes["genstamp.name"] == name })]
		wait := cluster.Genstamp("wait", "--id", name, "-n", namespace, "--for=ready", "--settle=0s", "--timeout=0", "-o", "json")
		status := cluster.Genstamp("status", name, "-n", namespace)
		var report struct{ Objects [1]struct{ Outcome string } }
		_, summary, _ := strings.Cut(status.Stdout, namespace+": 1 ")
		err := json.Unmarshal([]byte(wait.Stdout), &report)
		got := outcome{report.Objects[0].Outcome, strings.TrimSuffix(summary, ".\n"), span.Attributes["genstamp.outcome"], status.ExitCode}
		if err := errors.Join(err, bed.Same("the outcome", got, s.want), bed.Same("the exit code of wait", wait.ExitCode, s.want.exitCode)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}

	fresh := undated.Object(t, namespace, "undated-left-so").Patch("spec: {v: 3}")
	bed.Expect(t, cluster.Genstamp("status", fresh.Key.Name, "-n", namespace), 1, ": 1 not ready.")
}
