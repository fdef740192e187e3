package status

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

const (
	releaseSize     = 20
	statusMegabytes = 100
)

// BenchmarkStatus finds one release among other objects, beside kubectl get -o json over their kinds.
// Only the larger size is held to a goal: at the smaller, most of the time goes on the built-in kinds,
// which kubectl is not asked for. Run it alone, with -run='^$' -benchtime=1x.
func BenchmarkStatus(b *testing.B) {
	for _, size := range []struct{ objects, kinds int }{{200, 10}, {10_000, 100}} {
		b.Run(fmt.Sprintf("%d-of-%d-kinds", size.objects, size.kinds), func(b *testing.B) {
			namespace := cluster.NewNamespace(b)
			resources, release := hideRelease(b, namespace, size.objects, size.kinds)
			var status, kubectl bed.Usage
			for b.Loop() {
				const rounds = 3
				status, kubectl = bed.Usage{}, bed.Usage{}
				for round := range rounds + 1 {
					ours := cluster.Measure(b, bed.Binary("genstamp"), 0, "status", "release-118", "-n", namespace, "-o", "json")
					theirs := cluster.Measure(b, bed.Tool("kubectl"), 0, "get", strings.Join(resources, ","), "-n", namespace, "-o", "json")
					if found := live.Audited(b, bed.Result{Stdout: ours.Output}); !maps.Equal(found, release) {
						b.Fatalf("status found\n%v\nwant\n%v", found, release)
					}
					if round > 0 { // The first fills kubectl's discovery cache.
						status.AddShare(ours, rounds)
						kubectl.AddShare(theirs, rounds)
					}
				}
			}
			for unit, value := range map[string]float64{
				"ns/op": 0, "status/kubectl": status.Elapsed.Seconds() / kubectl.Elapsed.Seconds(),
				"status-s": status.Elapsed.Seconds(), "status-cpu-s": status.CPU.Seconds(), "status-MB": status.Megabytes,
				"kubectl-s": kubectl.Elapsed.Seconds(), "kubectl-cpu-s": kubectl.CPU.Seconds(), "kubectl-MB": kubectl.Megabytes,
			} {
				b.ReportMetric(value, unit)
			}
			if status.Megabytes == 0 || status.Megabytes >= statusMegabytes || size.objects >= 10_000 && status.Elapsed >= kubectl.Elapsed {
				b.Errorf("want status faster than kubectl and under %d MB: %+v, %+v", statusMegabytes, status, kubectl)
			}
		})
	}
}

// hideRelease creates objects with the annotations of a webhook that keeps five deployments. It returns
// their kinds, and the state of each <Kind>/<name> of release-118.
func hideRelease(b *testing.B, namespace string, objects, kindCount int) (resources []string, release map[string]string) {
	var kinds []live.Kind
	for i := range kindCount {
		kinds = append(kinds, live.Kind{Name: fmt.Sprintf("Part%dx", i), Group: fmt.Sprintf("team%d.bare.example", i%10), Status: live.GoodStatus})
		bed.Must(b, live.Apply(cluster.Client, kinds[i].CRD()))
	}
	for _, k := range kinds {
		k.AwaitServed(b)
		resources = append(resources, k.Resource())
	}

	release = map[string]string{}
	var writes errgroup.Group
	writes.SetLimit(8)
	for i, spec := 0, live.ScaleSpec(); i < objects; i++ {
		o, id := kinds[i%kindCount].Object(b, namespace, fmt.Sprint("object-", i)), fmt.Sprint("other-", i)
		inRelease := i%7 == 0 && len(release) < releaseSize // Seven spreads them over the kinds.
		if inRelease {
			id, release[o.Name+"/"+o.Key.Name] = "release-118", "current"
		}
		const entry = `{"id":%q,"generation":1,"deployedBy":"system:serviceaccount:ci:release"}`
		history := fmt.Sprintf("["+entry+"%s]", id, strings.Repeat(","+fmt.Sprintf(entry, "earlier"), 4))
		annotations := fmt.Sprintf("metadata:\n  annotations: {genstamp.io/correlation-id: %s, genstamp.io/deployment-id: %[1]s, genstamp.io/history: %q}\n", id, history)
		writes.Go(func() error {
			if err := live.Apply(cluster.Client, strings.Replace(o.Manifest(spec), "metadata:\n", annotations, 1)); err != nil {
				return err
			}
			return o.WriteStatus(live.ReadyAt(1, 1))
		})
	}
	bed.Must(b, writes.Wait())
	return resources, release
}
