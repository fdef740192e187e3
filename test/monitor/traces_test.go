package monitor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/testutil/collector"
	"genstamp.io/genstamp/pkg/freshness"
	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

// monitorPod returns the pod that the chart makes of more values for the monitor.
func monitorPod(t *testing.T, values string) corev1.PodSpec {
	t.Helper()
	rendered := bed.Render("monitor: {enabled: true, apiGroups: [apps], "+values+"}", "--show-only=templates/monitor-deployment.yaml")
	var deployment appsv1.Deployment
	bed.Must(t, errors.Join(rendered.Err(), yaml.UnmarshalStrict([]byte(rendered.Stdout), &deployment)))
	return deployment.Spec.Template.Spec
}

func TestChartPassesTraceSettingsToTheMonitor(t *testing.T) {
	t.Parallel()
	variables := func(pod corev1.PodSpec) (found []string) {
		for _, v := range pod.Containers[0].Env {
			if v.ValueFrom != nil && v.ValueFrom.SecretKeyRef != nil {
				v.Value = v.ValueFrom.SecretKeyRef.Name + "/" + v.ValueFrom.SecretKeyRef.Key
			}
			if name, isOurs := strings.CutPrefix(v.Name, "OTEL_"); isOurs {
				found = append(found, name+"="+v.Value)
			}
		}
		return found
	}
	pod := monitorPod(t, `traces: {endpoint: "https://collector.example:4317", protocol: grpc, headersSecret: {name: otlp}},
  extraEnv: [{name: OTEL_SERVICE_NAME, value: prod}], extraVolumes: [{name: ca, configMap: {name: ca}}], extraVolumeMounts: [{name: ca, mountPath: /ca}]`)
	bed.Must(t, errors.Join(
		bed.Same("the variables", strings.Join(variables(pod), " "),
			"SERVICE_NAME=prod EXPORTER_OTLP_ENDPOINT=https://collector.example:4317 EXPORTER_OTLP_PROTOCOL=grpc EXPORTER_OTLP_HEADERS=otlp/headers"),
		bed.Same("the volumes and mounts", len(pod.Volumes)+len(pod.Containers[0].VolumeMounts), 2),
		bed.Same("the variables by default", len(variables(monitorPod(t, ""))), 0),
		bed.Same("the variables of an older release's values", len(variables(monitorPod(t, "traces: null, extraEnv: null, extraVolumes: null, extraVolumeMounts: null"))), 0),
	))
	bed.Expect(t, bed.Render(`monitor: {traces: {endpoint: "collector.example:4317"}}`), 1, "endpoint")
}

// It sets variables, so it is not parallel.
func TestMonitorTracesARelease(t *testing.T) {
	const group, grace = "traced.example", 10 * time.Second
	const traceID, pipeline = "0123456789abcdef0123456789abcdef", "fedcba9876543210"
	const id = "00-" + traceID + "-" + pipeline + "-01"
	received := collector.Start(t)
	for _, v := range monitorPod(t, fmt.Sprintf(`traces: {endpoint: %q, protocol: grpc}, extraEnv: [{name: OTEL_BSP_SCHEDULE_DELAY, value: "100"}]`, received.URL)).Containers[0].Env {
		if strings.HasPrefix(v.Name, "OTEL_") {
			t.Setenv(v.Name, v.Value)
		}
	}
	spanOf := func(o live.Object) (found collector.Span) {
		t.Helper()
		bed.Eventually(t, func() error {
			spans := received.Spans()
			i := slices.IndexFunc(spans, func(s collector.Span) bool { return s.Attributes["genstamp.name"] == o.Key.Name })
			if i < 0 {
				return errors.New("no span has come for " + o.Key.Name)
			}
			found = spans[i]
			return nil
		})
		return found
	}
	namespace := cluster.NewNamespace(t)
	stores, shards := live.Kind{Name: "Store", Group: group, Status: live.GoodStatus}.Install(t), live.Kind{Name: "Shard", Group: group, Status: live.GoodStatus}.Install(t)
	orders := stores.Object(t, namespace, "orders").Deploy("{}").Report(live.ReadyAt(1, 1))
	missed := stores.Object(t, namespace, "missed").Deploy("{}").Report(live.ReadyAt(1, 1))
	lead := func() live.Monitor {
		m := live.StartMonitor(t, "--api-groups="+group, "--grace="+grace.String())
		m.AwaitMetric(t, 3, "kind_up") // with that of CRDs
		return m
	}
	first := lead()

	release := "metadata: {annotations: {genstamp.io/deployment-id: " + id + "}}"
	sent := time.Now()
	orders.Patch(release)
	first.AwaitMetric(t, 1, "objects", `state="pending"`)
	shard := shards.Object(t, namespace, "orders-0")
	owner := fmt.Sprintf("metadata:\n  ownerReferences: [{apiVersion: %s/v1, kind: Store, name: orders, uid: %s, controller: true}]", group, orders.Get().GetUID())
	bed.Must(t, live.Apply(cluster.Client, strings.Replace(shard.Manifest("{}"), "metadata:", owner, 1)))
	shard.Report(live.ReadyAt(1, 1))
	answered := time.Now()
	orders.Report(`{observedGeneration: 2, conditions: [{type: Ready, status: "False", observedGeneration: 2}]}`)
	finished := time.Now()
	orders.Report(live.ReadyAt(2, 2))

	span, child := spanOf(orders), spanOf(shard)
	times := []time.Time{sent, span.Start, answered, span.Events["observed"], span.Events["ready"], time.Now()}
	bed.Must(t, errors.Join(
		bed.Same("the span", fmt.Sprint(span.Name, span.Trace, span.Parent, span.Status), fmt.Sprint("deploy Store."+group, traceID, pipeline, "OK")),
		bed.Same("the span that a controller would join", freshness.SpanContext(orders.Get()).SpanID().String(), span.ID),
		bed.Same(fmt.Sprint("that these are in order: ", times), slices.IsSortedFunc(times, time.Time.Compare), true),
		bed.Same("that it ends when it is ready", span.End.Equal(span.Events["ready"]) && span.End.After(finished), true),
		bed.Same("the place of the owned object", child.Trace+child.Parent, traceID+span.ID),
	))
	for key, want := range map[string]string{
		"service.name": "genstamp-monitor", "k8s.namespace.name": namespace, "genstamp.group": group, "genstamp.kind": "Store",
		"genstamp.uid": string(orders.Get().GetUID()), "genstamp.generation": "2", "genstamp.correlation_id": id,
		"genstamp.outcome": "ready", "genstamp.state": "current", "genstamp.readiness": "ready", "genstamp.verified": "true", "genstamp.estimated": "false",
	} {
		bed.Must(t, bed.Same(key, span.Attributes[key], want))
	}
	first.AwaitMetric(t, 2, "spans_total", `result="exported"`)

	// The next leader finishes what is under way, in the same trace, and repeats nothing.
	missed.Patch(release)
	bed.Must(t, errors.Join(first.Cmd.Process.Signal(syscall.SIGTERM), first.Cmd.Wait()))
	lead()
	span = spanOf(missed)
	bed.Must(t, errors.Join(
		bed.Same("the missed object's span", span.Trace+span.Parent+span.ID, traceID+pipeline+freshness.SpanContext(missed.Get()).SpanID().String()),
		bed.Same("its status", span.Status+" "+span.Message, "ERROR stale: status describes generation 1 of 2, 1 behind"),
		bed.Same("its length", span.End.Sub(span.Start), grace),
		bed.Same("its events", len(span.Events), 0),
		bed.Same("that its start is estimated", span.Attributes["genstamp.estimated"], "true"),
		bed.Same("the number of spans", len(received.Spans()), 3),
	))
}
