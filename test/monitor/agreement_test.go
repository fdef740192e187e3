package monitor

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

// chartConfig returns the flag for the configuration file that the chart makes of these values and its defaults.
func chartConfig(t *testing.T, values string) string {
	t.Helper()
	rendered := bed.Render(values, "--show-only=templates/configmap.yaml")
	var configMap corev1.ConfigMap
	bed.Must(t, errors.Join(rendered.Err(), yaml.Unmarshal([]byte(rendered.Stdout), &configMap)))
	return "--config=" + bed.TempFile(t, "config.yaml", configMap.Data["config.yaml"])
}

// Each object has a kind to itself, so that the metrics show the monitor's verdict on it.
func TestMonitorAgreesWithAuditInAWarnInstall(t *testing.T) {
	t.Parallel()
	const group = "agreed.bare.example"
	config := chartConfig(t, `
config:
  crds: {level: warn}
  status:
    overrides:
      - {match: ["*stacks.`+group+`"], observed: status.last.generation, ready: status.last.state == 'won', failed: status.last.state == 'lost'}`)
	namespace := cluster.NewNamespace(t)
	edited := func(name, status string) live.Object {
		return live.Kind{Name: name, Group: group, Status: status}.Install(t).Object(t, namespace, "a").Deploy("{v: 1}").Deploy("{v: 2}")
	}
	const accepted = `{parents: [{conditions: [{type: Accepted, status: "True", observedGeneration: %d}]}]}`
	stale := edited("Stale", live.GoodStatus).Report(live.ReadyAt(1, 1))
	edited("Route", live.RouteStatus).Report(fmt.Sprintf(accepted, 2))
	edited("OldRoute", live.RouteStatus).Report(fmt.Sprintf(accepted, 1))
	edited("Portal", live.GatewayStatus)
	edited("Paused", live.GoodStatus).Report(live.ReadyAt(1, 1)).Patch(`metadata: {annotations: {crossplane.io/paused: "true"}}`)
	edited("Setting", "{type: object}")
	edited("Ignored", live.GoodStatus).Patch("metadata: {annotations: {genstamp.io/ignore-status: never reconciled}}")
	edited("Silent", live.GoodStatus).Report("{observedGeneration: 2}")
	edited("LostStack", live.OpaqueStatus).Report("{last: {generation: 2, state: lost}}")
	edited("OldStack", live.OpaqueStatus).Report("{last: {generation: 1, state: won}}")
	want := map[string]string{
		"Stale/a": "stale not-ready", "Route/a": "current ready", "OldRoute/a": "stale not-ready", "Portal/a": "never-observed not-ready",
		"Paused/a": "suspended not-ready", "Setting/a": "unsupported ready", "Ignored/a": "unsupported ready", "Silent/a": "current unknown",
		"LostStack/a": "current failed", "OldStack/a": "stale not-ready",
	}

	m := live.StartMonitor(t, "--api-groups="+group, "--grace=0", config)
	if got := live.Judgements(t, cluster.Genstamp("audit", "-n", namespace, "--grace=0", "--all", "-o", "json", config)); !maps.Equal(got, want) {
		t.Errorf("audit says %v, want %v", got, want)
	}
	for name, verdict := range want {
		state, readiness, _ := strings.Cut(verdict, " ")
		label := fmt.Sprintf("kind=%q", strings.TrimSuffix(name, "/a"))
		m.AwaitMetric(t, 1, "objects", label, fmt.Sprintf("state=%q", state))
		m.AwaitMetric(t, 1, "readiness", label, fmt.Sprintf("readiness=%q", readiness))
	}
	m.AwaitMetric(t, 4, "faults")
	m.AwaitMetric(t, 4, "namespace_faults", fmt.Sprintf("namespace=%q", namespace))
	stale.AwaitOneEvent("StatusStale", "stale: status describes generation 1 of 2, 1 behind")
}

func TestMonitorKeepsAnOldFaultThroughARedeploy(t *testing.T) {
	t.Parallel()
	const group = "renewed.example"
	pump := live.Kind{Name: "Pump", Group: group, Status: live.GoodStatus}.Install(t).Object(t, cluster.NewNamespace(t), "a").Deploy("{}")
	flags := []string{"--api-groups=" + group, "--grace=8s"}
	m := live.StartMonitor(t, flags...)
	m.AwaitMetric(t, 1, "faults")

	bed.Expect(t, pump.Genstamp("redeploy"), 0)
	bed.Must(t, pump.AtGeneration(2))
	// The status write comes behind the redeployment, and shows in the metrics.
	pump.Report(`{conditions: [{type: Stalled, status: "True", observedGeneration: 2}]}`)
	for _, m := range []live.Monitor{m, live.StartMonitor(t, flags...)} {
		m.AwaitMetric(t, 1, "readiness", `readiness="failed"`)
		m.AwaitMetric(t, 1, "kind_up", `kind="Pump"`)
		text, err := bed.Get("http://" + m.Address + "/metrics")
		bed.Must(t, errors.Join(err, bed.Same("the faults", bed.SumMetric(text, "genstamp_monitor_faults"), 1)))
	}
}
