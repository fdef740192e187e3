package audit

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

const (
	scaleKinds = 20
	scaleGroup = "scale.bare.example"

	auditMegabytes   = 100
	monitorMegabytes = 150
)

// BenchmarkScale audits and monitors 1,000 and then 10,000 objects, beside kubectl get -o json over
// the same kinds. Run it alone, with -run='^$' -benchtime=1x.
func BenchmarkScale(b *testing.B) {
	f := fleet{namespace: cluster.NewNamespace(b), planted: map[string]string{}}
	for i := range scaleKinds {
		f.kinds = append(f.kinds, live.Kind{Name: fmt.Sprintf("Kind%dx", i), Group: scaleGroup, Status: live.GoodStatus}.Install(b))
	}
	var runs []scaleRun
	for _, size := range []int{1000, 10000} {
		f.grow(b, size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			var run scaleRun
			for b.Loop() {
				run = f.measure(b)
			}
			run.report(b)
			runs = append(runs, run)
		})
	}
	// Elapsed time is nearly all the API server's, and linear, so noise alone takes it past ten times.
	if len(runs) == 2 && (runs[1].auditCPU > 10*runs[0].auditCPU || runs[1].audit > 12*runs[0].audit || runs[1].monitor > 12*runs[0].monitor) {
		b.Errorf("ten times the objects took over ten times the CPU, or twelve times as long: %+v", runs)
	}
}

type fleet struct {
	namespace string
	kinds     []live.Kind
	size      int
	planted   map[string]string // the state of each <Kind>/<name> that has a fault
}

// plants are the faults that one object in 97 has, in turn. Each object is at generation 2.
var plants = []struct{ state, status string }{
	{"stale", live.ReadyAt(1, 1)},
	{"stale-conditions", live.ReadyAt(2, 1)},
	{"never-observed", "{observedGeneration: -1}"},
	{"ahead", live.ReadyAt(9, 9)},
}

func (f *fleet) grow(b *testing.B, size int) {
	var writes errgroup.Group
	writes.SetLimit(8)
	for spec := live.ScaleSpec(); f.size < size; f.size++ {
		o, status, faulty := f.kinds[f.size%scaleKinds].Object(b, f.namespace, fmt.Sprint("object-", f.size)), live.ReadyAt(1, 1), f.size%97 == 0
		if faulty {
			plant := plants[len(f.planted)%len(plants)]
			f.planted[o.Name+"/"+o.Key.Name], status = plant.state, plant.status
			o.Deploy("{}")
		}
		writes.Go(func() error { return errors.Join(live.Apply(cluster.Client, o.Manifest(spec)), o.WriteStatus(status)) })
	}
	bed.Must(b, writes.Wait())
}

type scaleRun struct {
	audit, auditCPU, kubectl, monitor time.Duration
	auditMB, kubectlMB, monitorMB     float64
	faults                            int
}

func (f *fleet) measure(b *testing.B) (run scaleRun) {
	var resources []string
	for _, k := range f.kinds {
		resources = append(resources, k.Resource())
	}
	// Means over equal work. The best of a few short runs would miss the API server's garbage
	// collections, which every long run includes.
	const gets = 3
	audits := 50_000 / f.size
	for range audits {
		used := cluster.Measure(b, bed.Binary("genstamp"), 1, "audit", "-A", "--grace=0", "-o", "json")
		found := live.Audited(b, bed.Result{Stdout: used.Output})
		if !maps.Equal(found, f.planted) {
			b.Fatalf("audit found\n%v\nwant\n%v", found, f.planted)
		}
		run.audit += used.Elapsed / time.Duration(audits)
		run.auditCPU += used.CPU / time.Duration(audits)
		run.auditMB, run.faults = max(run.auditMB, used.Megabytes), len(found)
	}
	for range gets {
		used := cluster.Measure(b, bed.Tool("kubectl"), 0, "get", strings.Join(resources, ","), "-A", "-o", "json")
		run.kubectl, run.kubectlMB = run.kubectl+used.Elapsed/gets, max(run.kubectlMB, used.Megabytes)
	}

	began := time.Now()
	monitor := live.StartMonitor(b, "--api-groups="+scaleGroup, "--grace=0")
	defer monitor.Stop()
	monitor.AwaitMetric(b, f.size, "objects")
	run.monitor = time.Since(began)
	monitor.AwaitMetric(b, len(f.planted), "faults")
	monitor.AwaitMetric(b, len(f.planted), "events_total")
	run.monitorMB = bed.PeakMegabytes(monitor.Cmd.Process.Pid)
	return run
}

func (r scaleRun) report(b *testing.B) {
	for unit, value := range map[string]float64{
		"ns/op": 0, "faults": float64(r.faults), "audit/kubectl": r.audit.Seconds() / r.kubectl.Seconds(),
		"audit-s": r.audit.Seconds(), "audit-cpu-s": r.auditCPU.Seconds(), "kubectl-s": r.kubectl.Seconds(), "monitor-start-s": r.monitor.Seconds(),
		"audit-MB": r.auditMB, "kubectl-MB": r.kubectlMB, "monitor-MB": r.monitorMB,
	} {
		b.ReportMetric(value, unit)
	}
	if r.audit >= r.kubectl || r.auditMB >= auditMegabytes || r.monitorMB >= monitorMegabytes || r.auditMB == 0 || r.monitorMB == 0 {
		b.Errorf("want audit faster than kubectl and under %d MB, and the monitor under %d MB: %+v", auditMegabytes, monitorMegabytes, r)
	}
}
