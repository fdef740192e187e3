package status

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/test/bed"
)

// chartConfig returns the flag for the configuration file that the chart makes of these values and its defaults.
func chartConfig(t *testing.T, values string) string {
	t.Helper()
	rendered := render(values, "--show-only=templates/configmap.yaml")
	var configMap corev1.ConfigMap
	bed.Must(t, errors.Join(rendered.Err(), yaml.Unmarshal([]byte(rendered.Stdout), &configMap)))
	return "--config=" + writeFile(t, "config.yaml", configMap.Data["config.yaml"])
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
	namespace := newNamespace(t)
	edited := func(name, status string) object {
		return kind{name: name, group: group, status: status}.install(t).object(t, namespace, "a").deploy("{v: 1}").deploy("{v: 2}")
	}
	const accepted = `{parents: [{conditions: [{type: Accepted, status: "True", observedGeneration: %d}]}]}`
	stale := edited("Stale", goodStatus).report(readyAt(1, 1))
	edited("Route", routeStatus).report(fmt.Sprintf(accepted, 2))
	edited("OldRoute", routeStatus).report(fmt.Sprintf(accepted, 1))
	edited("Portal", gatewayStatus)
	edited("Paused", goodStatus).report(readyAt(1, 1)).patch(`metadata: {annotations: {crossplane.io/paused: "true"}}`)
	edited("Setting", "{type: object}")
	edited("Ignored", goodStatus).patch("metadata: {annotations: {genstamp.io/ignore-status: never reconciled}}")
	edited("Silent", goodStatus).report("{observedGeneration: 2}")
	edited("LostStack", opaqueStatus).report("{last: {generation: 2, state: lost}}")
	edited("OldStack", opaqueStatus).report("{last: {generation: 1, state: won}}")
	want := map[string]string{
		"Stale/a": "stale not-ready", "Route/a": "current ready", "OldRoute/a": "stale not-ready", "Portal/a": "never-observed not-ready",
		"Paused/a": "suspended not-ready", "Setting/a": "unsupported ready", "Ignored/a": "unsupported ready", "Silent/a": "current unknown",
		"LostStack/a": "current failed", "OldStack/a": "stale not-ready",
	}

	m := startMonitor(t, "--api-groups="+group, "--grace=0", config)
	if got := judgements(t, cluster.Genstamp("audit", "-n", namespace, "--grace=0", "--all", "-o", "json", config)); !maps.Equal(got, want) {
		t.Errorf("audit says %v, want %v", got, want)
	}
	for name, verdict := range want {
		state, readiness, _ := strings.Cut(verdict, " ")
		label := fmt.Sprintf("kind=%q", strings.TrimSuffix(name, "/a"))
		m.awaitMetric(t, 1, "objects", label, fmt.Sprintf("state=%q", state))
		m.awaitMetric(t, 1, "readiness", label, fmt.Sprintf("readiness=%q", readiness))
	}
	m.awaitMetric(t, 4, "faults")
	m.awaitMetric(t, 4, "namespace_faults", fmt.Sprintf("namespace=%q", namespace))
	stale.awaitOneEvent("StatusStale", "stale: status describes generation 1 of 2, 1 behind")
}

func TestTheInstalledProfilesCountWithoutAFile(t *testing.T) {
	t.Parallel()
	namespace := newNamespace(t)
	stack := kind{name: "Stack", group: "profiled.example", status: opaqueStatus}.install(t).object(t, namespace, "a").
		deploy("{v: 1}").deploy("{v: 2}").report("{last: {generation: 1, state: won}}")
	audit := []string{"audit", "stacks.profiled.example", "-n", namespace, "--grace=0", "--all"}

	expect(t, cluster.Genstamp(audit...), 1, "stale")
	expect(t, stack.genstamp("wait", "--timeout=0"), 1, "generation 1 of 2")
	expect(t, cluster.Genstamp(append(audit, "--config="+writeFile(t, "config.yaml", "{}"))...), 0, "1 unsupported")
	piped := cluster.Command(bed.Binary("genstamp"), append(audit, "--config=/dev/stdin")...)
	piped.Stdin = strings.NewReader("status: {overrides: [{match: [stacks.profiled.example], observed: metadata.generation}]}")
	expect(t, bed.Run(piped), 0, "1 current")
	stack.report("{last: {generation: 2, state: won}}")
	expect(t, stack.genstamp("wait", "--for=ready", "--strict", "--timeout=0"), 0, "ready")
}

func TestMonitorKeepsAnOldFaultThroughARedeploy(t *testing.T) {
	t.Parallel()
	const group = "renewed.example"
	pump := kind{name: "Pump", group: group, status: goodStatus}.install(t).object(t, newNamespace(t), "a").deploy("{}")
	flags := []string{"--api-groups=" + group, "--grace=8s"}
	m := startMonitor(t, flags...)
	m.awaitMetric(t, 1, "faults")

	expect(t, pump.genstamp("redeploy"), 0)
	bed.Must(t, pump.atGeneration(2))
	// The status write comes behind the redeployment, and shows in the metrics.
	pump.report(`{conditions: [{type: Stalled, status: "True", observedGeneration: 2}]}`)
	for _, m := range []looseMonitor{m, startMonitor(t, flags...)} {
		m.awaitMetric(t, 1, "readiness", `readiness="failed"`)
		m.awaitMetric(t, 1, "kind_up", `kind="Pump"`)
		text, err := bed.Get("http://" + m.address + "/metrics")
		bed.Must(t, errors.Join(err, same("the faults", bed.SumMetric(text, "genstamp_monitor_faults"), 1)))
	}
}
