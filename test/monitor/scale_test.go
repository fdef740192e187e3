package monitor

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/testutil/collector"
	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

// BenchmarkMonitorMemory gives the monitor's peak resident memory over two lists of one kind, which is
// its worst case. Each object is unready, and has eight conditions with messages of 600 bytes.
func BenchmarkMonitorMemory(b *testing.B) {
	const group = "memory.bare.example"
	k := live.Kind{Name: "Verbose", Group: group, Status: live.OpaqueStatus}.Install(b)
	conditions := []string{`{type: Ready, status: "False", reason: Unavailable, message: ` + strings.Repeat("why ", 150) + "}"}
	for i := range 7 {
		conditions = append(conditions, fmt.Sprintf(`{type: Step%d, status: "True", reason: Done, observedGeneration: 1, message: %s}`, i, strings.Repeat("how ", 150)))
	}
	o := k.Object(b, cluster.NewNamespace(b), "original")
	bed.Must(b, live.Apply(cluster.Client, strings.Replace(o.Manifest(live.ScaleSpec()), "metadata:", "metadata:\n  annotations: {genstamp.io/correlation-id: release-118}", 1)))
	original := o.Report("{observedGeneration: 1, conditions: [" + strings.Join(conditions, ", ") + "]}").Get()
	text, err := original.MarshalJSON()
	bed.Must(b, err)

	b.Setenv("GOMEMLIMIT", "256MiB") // as the chart sets it
	for _, c := range []struct {
		objects  int
		traces   bool
		limitMiB float64
	}{{1, false, 128}, {10_000, false, 128}, {40_000, false, 128}, {40_000, true, 256}} {
		b.Run(fmt.Sprintf("%d/traces=%t", c.objects, c.traces), func(b *testing.B) {
			if c.traces {
				b.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.Start(b).URL)
			}
			for b.Loop() {
				proxy := newWatchProxy(b, k)
				proxy.answer = copies(proxy, string(text), string(original.GetUID()), c.objects)
				m := live.StartMonitor(b, "--api-groups="+group, "--kubeconfig="+proxy.kubeconfig(b))
				bed.Eventually(b, func() error { return bed.Same("the number of watches", proxy.watches.Load(), 2) })
				m.AwaitMetric(b, c.objects, "objects")
				peak := bed.PeakMegabytes(m.Cmd.Process.Pid) * 1e6 / (1 << 20)
				m.Stop()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(peak, "peak-MiB")
				if peak == 0 || peak > c.limitMiB {
					b.Errorf("want at most %.0f MiB, got %.0f", c.limitMiB, peak)
				}
			}
		})
	}
}

// copies lists one stored object under many names, since writing so many would take a quarter of an hour.
// It lets the first watch expire, so that the monitor lists again while it holds every object.
func copies(proxy *watchProxy, original, uid string, count int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Query().Has("watch") {
			if proxy.watches.Load() == 1 {
				w.WriteHeader(http.StatusGone)
			} else {
				<-r.Context().Done()
			}
			return
		}
		from, _ := strconv.Atoi(r.URL.Query().Get("continue"))
		limit, _ := strconv.Atoi(r.URL.Query().Get("limit"))
		var items []string
		for i := from; i < min(from+limit, count); i++ {
			named := strings.Replace(original, `"original"`, fmt.Sprintf(`"an-object-of-a-team-%d"`, i), 1)
			items = append(items, strings.Replace(named, uid, fmt.Sprintf("%036d", i), 1))
		}
		next := ""
		if from+limit < count {
			next = strconv.Itoa(from + limit)
		}
		_, _ = io.WriteString(w, `{"metadata":{"resourceVersion":"1","continue":"`+next+`"},"items":[`+strings.Join(items, ",")+"]}")
	}
}
