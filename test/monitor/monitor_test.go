package monitor

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

// The tests that stop the monitor or delete a CRD are not parallel.

func metricIs(want float64, name string, labels ...string) error {
	got, err := cluster.Metric("monitor", "genstamp_monitor_"+name, labels...)
	return errors.Join(err, bed.Same(fmt.Sprint(name, labels), got, want))
}

func awaitMetric(t *testing.T, want float64, name string, labels ...string) {
	t.Helper()
	bed.Eventually(t, func() error { return metricIs(want, name, labels...) })
}

// withoutMonitor kills every replica, runs meanwhile, and lets them start again.
func withoutMonitor(t *testing.T, meanwhile func()) {
	t.Helper()
	defer cluster.Node.Kill("monitor")()
	meanwhile()
	// This spares the wait for the dead leader's Lease to expire.
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: bed.Namespace, Name: "genstamp-monitor"}}
	bed.Must(t, cluster.Client.Delete(t.Context(), lease))
}

func TestMonitorFollowsAKindFromItsCRDsComingToItsGoing(t *testing.T) {
	const label, group = `kind="Disk"`, `group="monitored.example"`
	disks := live.Kind{Name: "Disk", Group: "monitored.example", Status: live.GoodStatus}.Install(t)
	zone := live.Kind{Name: "Zone", Group: "monitored.example", Status: live.GoodStatus, ClusterScoped: true}.Install(t).Object(t, "", "a").Deploy("{}")
	ignored := live.Kind{Name: "Disk", Group: "unmonitored.example", Status: live.GoodStatus}.Install(t).Object(t, cluster.NewNamespace(t), "a").Deploy("{}")
	awaitMetric(t, 1, "kind_up", label) // 1 over both replicas
	awaitMetric(t, 2, "group_kinds", group)
	bed.Must(t, bed.Same("the series of a kind with no object, kind_up among them", strings.Count(monitorMetrics(t), label), 1))

	disk := disks.Object(t, cluster.NewNamespace(t), "a").Deploy("{size: 1}")
	neverObserved := "never-observed: it is at generation 1 and no controller has set status.observedGeneration [correlation ID %s]"
	disk.AwaitOneEvent("StatusStale", fmt.Sprintf(neverObserved, disk.ID()))
	zone.AwaitOneEvent("StatusStale", fmt.Sprintf(neverObserved, zone.ID()))
	awaitMetric(t, 1, "objects", label, `state="never-observed"`)
	awaitMetric(t, 1, "faults", label)
	awaitMetric(t, 1, "namespace_faults", label, `namespace="`+disk.Key.Namespace+`"`)

	disk.Report(live.ReadyAt(1, 1)).AwaitOneEvent("StatusRecovered", "current: status describes generation 1 [correlation ID "+disk.ID()+"]")
	awaitMetric(t, 0, "faults", label)
	awaitMetric(t, 0, "namespace_faults", label)
	awaitMetric(t, 1, "observation_seconds_count", label)
	bed.Must(t, metricIs(0, "observation_seconds_bucket", label, `le="1"`)) // It took longer than the grace period.

	withoutMonitor(t, func() {})
	bed.Eventually(t, func() error {
		duplicates, err := cluster.Metric("monitor", "genstamp_monitor_events_total", `result="duplicate"`)
		return errors.Join(err, bed.Same("that the new leader met the zone's Event", duplicates > 0, true))
	})
	bed.Must(t, bed.Same("the zone's Events", len(zone.Events("StatusStale")), 1))
	bed.Must(t, bed.Same("the disk's Events", len(disk.Events("StatusStale"))+len(disk.Events("StatusRecovered")), 2))
	bed.Must(t, bed.Same("the Events outside the listed groups", len(ignored.Events("StatusStale")), 0))

	awaitMetric(t, 1, "objects", label, `state="current"`)
	repair := disks.BreakConversion(t)
	awaitMetric(t, 0, "objects", label)
	awaitMetric(t, 0, "kind_up", label)
	repair()
	awaitMetric(t, 1, "objects", label, `state="current"`)

	bed.Must(t, cluster.Kubectl("", "delete", "crd", disks.Resource()).Err())
	bed.Eventually(t, func() error {
		return bed.Same("that the kind has metrics", strings.Contains(monitorMetrics(t), label), false)
	})
	awaitMetric(t, 1, "group_kinds", group)
}

// watchProxy stands before the API server as a load balancer does, and counts the reads of one kind.
type watchProxy struct {
	*httptest.Server
	lists, watches atomic.Int32
	refusing       atomic.Bool
	answer         http.Handler // of the reads of that kind; at first, the API server
}

func newWatchProxy(t testing.TB, k live.Kind) *watchProxy {
	t.Helper()
	target, err := url.Parse(cluster.Config.Host)
	bed.Must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport, err = rest.TransportFor(cluster.Config)
	bed.Must(t, err)
	p := &watchProxy{answer: forward}
	p.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.HasSuffix(r.URL.Path, "/"+k.Plural()):
			forward.ServeHTTP(w, r)
			return
		case p.refusing.Load():
			w.WriteHeader(http.StatusForbidden)
			return
		case r.URL.Query().Has("watch"):
			p.watches.Add(1)
		default:
			p.lists.Add(1)
		}
		p.answer.ServeHTTP(w, r)
	}))
	t.Cleanup(p.Close)
	return p
}

func (p *watchProxy) kubeconfig(t testing.TB) string {
	return bed.TempFile(t, "kubeconfig", fmt.Sprintf(
		"{apiVersion: v1, kind: Config, current-context: c, contexts: [{name: c, context: {cluster: c}}], clusters: [{name: c, cluster: {server: %q}}]}", p.URL))
}

func TestMonitorMissesNothingWhenACRDChangesOrGoes(t *testing.T) {
	const group = "changing.example"
	valves, pumps := live.Kind{Name: "Valve", Group: group, Status: live.GoodStatus}.Install(t), live.Kind{Name: "Pump", Group: group, Status: live.GoodStatus}.Install(t)
	namespace, proxy := cluster.NewNamespace(t), newWatchProxy(t, valves)
	pump, valve := pumps.Object(t, namespace, "a").Deploy("{}"), valves.Object(t, namespace, "a").Deploy("{}")
	config := bed.TempFile(t, "config.yaml", "wake: [{when: valves.changing.example, redeploy: pumps.changing.example, by: name}]")
	m := live.StartMonitor(t, "--api-groups="+group, "--grace=0s", "--config="+config, "--kubeconfig="+proxy.kubeconfig(t))
	unseen := func(change func()) {
		m.AwaitMetric(t, 1, "kind_up", `kind="Valve"`)
		proxy.refusing.Store(true)
		proxy.CloseClientConnections()
		m.AwaitMetric(t, 0, "kind_up", `kind="Valve"`)
		change()
	}
	bed.Eventually(t, func() error {
		return errors.Join(pump.AtGeneration(2), bed.Same("the number of faults reported", len(valve.Events("StatusStale")), 1))
	})

	t.Run("a recovery during an upgrade is reported", func(t *testing.T) {
		unseen(func() {
			valve.Report(live.ReadyAt(1, 1))
			upgraded := valves
			upgraded.Status = strings.Replace(live.GoodStatus, "{type: object,", "{type: object, default: {observedGeneration: -1},", 1)
			upgraded.Install(t)
			live.Kind{Name: "Marker", Group: group, Status: live.GoodStatus}.Install(t)
			m.AwaitMetric(t, 3, "group_kinds") // So it has heard of the upgrade, which came first.
		})
		proxy.refusing.Store(false)
		bed.Eventually(t, func() error { return bed.Same("the number of recoveries", len(valve.Events("StatusRecovered")), 1) })
	})

	t.Run("a source that goes with its CRD wakes its counterpart", func(t *testing.T) {
		unseen(func() { bed.Must(t, cluster.Kubectl("", "delete", "crd", valves.Resource()).Err()) })
		bed.Eventually(t, func() error { return pump.AtGeneration(3) })
	})
}

func TestMonitorKeepsOneWatchAndItsMetricsThroughADrop(t *testing.T) {
	t.Parallel()
	const group = "dropped.example"
	relays := live.Kind{Name: "Relay", Group: group, Status: live.GoodStatus}.Install(t)
	namespace, proxy := cluster.NewNamespace(t), newWatchProxy(t, relays)
	config := bed.TempFile(t, "config.yaml", `wake:
  - {when: origins.dropped.example, redeploy: relays.dropped.example, by: name}
  - {when: relays.dropped.example, redeploy: ends.dropped.example, by: name}`)
	m := live.StartMonitor(t, "--api-groups="+group, "--config="+config, "--kubeconfig="+proxy.kubeconfig(t))

	bed.Eventually(t, func() error { return bed.Same("the number of watches", proxy.watches.Load(), 1) })

	const drops = 3
	for n := 1; n <= drops; n++ {
		relays.Object(t, namespace, fmt.Sprint("r", n)).Deploy("{}")
		m.AwaitMetric(t, n, "objects")
		proxy.CloseClientConnections()
		bed.Eventually(t, func() error {
			text, err := bed.Get("http://" + m.Address + "/metrics")
			bed.Must(t, errors.Join(err, bed.Same("the objects", bed.SumMetric(text, "genstamp_monitor_objects"), float64(n)),
				bed.Same("kind_up", bed.SumMetric(text, "genstamp_monitor_kind_up", `kind="Relay"`), 1)))
			return bed.Same("the number of watches", proxy.watches.Load(), int32(n+1))
		})
	}
	bed.Must(t, bed.Same("the number of lists", proxy.lists.Load(), 1))
}

func monitorMetrics(t *testing.T) (all string) {
	t.Helper()
	for _, pod := range cluster.Node.Pods("monitor") {
		text, err := pod.Get("metrics", "/metrics")
		bed.Must(t, err)
		all += text
	}
	return all
}

func TestMonitorHasOnlyTheRightsThatItNeeds(t *testing.T) {
	t.Parallel()
	for request, answer := range map[string]string{
		"list deployments.apps":         "yes",
		"patch deployments.apps":        "no",
		"list controllerrevisions.apps": "no",
		"list secrets":                  "no",
		"get secrets":                   "no",
		"list configmaps":               "no",
	} {
		args := append(strings.Fields("auth can-i "+request), "-n", bed.Namespace, "--as=system:serviceaccount:genstamp:genstamp-monitor")
		bed.Must(t, bed.Same(request, strings.TrimSpace(cluster.Kubectl("", args...).Stdout), answer))
	}
}

func TestChartRefusesAMonitorThatReadsTooMuchOrTooLittle(t *testing.T) {
	t.Parallel()
	const rule = "\nconfig: {wake: [{when: as.a.example, redeploy: bs.b.example, by: name}]}"
	watching := func(groups string) string { return "monitor: {enabled: true, apiGroups: [" + groups + "]}" }
	for values, message := range map[string]string{
		watching(``):                          "needs monitor.apiGroups",
		watching(`""`):                        `found ""`,
		watching(`"*"`):                       `found "*"`,
		watching(`"*.example.com"`):           `found "*.example.com"`,
		watching(`rbac.authorization.k8s.io`): `found "rbac.authorization.k8s.io"`,
		watching(`a.example`) + rule:          "the group of bs.b.example is not in monitor.apiGroups",
		watching(`b.example`) + rule:          "the group of as.a.example is not in monitor.apiGroups",
		rule:                                  "config.wake needs monitor.enabled",
	} {
		bed.Expect(t, bed.Render(values), 1, message)
	}
}

func TestAlertsAndDashboardUseMetricsThatExist(t *testing.T) {
	t.Parallel()
	rendered := bed.Render(values, "--set=alerts.enabled=true,serviceMonitor.enabled=true,networkPolicy.enabled=true,monitor.dashboard.enabled=true")
	bed.Expect(t, rendered, 0, "GenstampStaleStatus", "GenstampNotReady", "GenstampWakeRuleFailing", `"uid": "genstamp-status"`, "honorLabels: true", "monitor-networkpolicy.yaml")
	dashboard, err := os.ReadFile(bed.Root("deploy", "helm", "dashboards", "genstamp-status.json"))
	bed.Must(t, errors.Join(err, bed.Same("that the dashboard is JSON", json.Valid(dashboard), true)))

	// Counts by namespace have a series only while they are above zero. This group is at level warn.
	gauges, namespace := live.Kind{Name: "Gauge", Group: "foreign.example", Status: live.GoodStatus, LeftAsSent: true}.Install(t), cluster.NewNamespace(t)
	gauges.Object(t, namespace, "a").Deploy("{}")
	gauges.Object(t, namespace, "b").Deploy("{}").Report(`{observedGeneration: 1, conditions: [{type: Ready, status: "False"}]}`)
	awaitMetric(t, 1, "namespace_unready", `namespace="`+namespace+`"`)
	for _, name := range regexp.MustCompile(`genstamp_monitor_\w+`).FindAllString(rendered.Stdout, -1) {
		bed.Eventually(t, func() error {
			return bed.Same("that the monitor exports "+name, strings.Contains(monitorMetrics(t), "\n"+name+"{"), true)
		})
	}
}
