package wait

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

// BenchmarkManyWorkloads gates 500 Deployments with 2,000 pods in ten namespaces as a service account, and then ten times
// that. It has a control plane of its own with no controllers, so that it can write every status itself.
func BenchmarkManyWorkloads(b *testing.B) {
	shared := cluster
	cluster = bed.New(b, bed.Options{NoControllers: true})
	defer func() { cluster = shared }()
	s := &spread{}
	var runs []bed.Usage
	for _, namespaces := range []int{10, 100} {
		for len(s.namespaces) < namespaces {
			s.addWorkloads(b)
		}
		file, as := bed.TempFile(b, "release.yaml", strings.Join(s.manifests, "---\n")), s.account(b, readAll, true)
		b.Run(fmt.Sprint(50*namespaces), func(b *testing.B) {
			const rounds = 3
			var used bed.Usage
			p := newProxy(b)
			for range rounds {
				used.AddShare(cluster.Measure(b, bed.Binary("genstamp"), 0, append([]string{"wait", "-f", file, as}, p.flags...)...), rounds)
			}
			runs = append(runs, used)
			p.count(func() {
				for unit, value := range map[string]float64{
					"requests": float64(p.requests / rounds), "429s": float64(p.throttled), "MB": used.Megabytes, "cpu-s": used.CPU.Seconds(), "ns/op": 0,
				} {
					b.ReportMetric(value, unit)
				}
				if namespaces == 10 && (p.requests > 200*rounds || p.throttled > 0 || used.Megabytes > 100) {
					b.Errorf("%d requests, %d of them throttled, and %.0f MB", p.requests/rounds, p.throttled, used.Megabytes)
				}
			})
		})
	}
	if len(runs) == 2 && runs[1].CPU > 12*runs[0].CPU {
		b.Errorf("ten times the workloads took %s of CPU, against %s", runs[1].CPU, runs[0].CPU)
	}
}

// addWorkloads adds a namespace with 50 Deployments of four pods, each of which has a liveness probe.
func (s *spread) addWorkloads(b *testing.B) {
	namespace := cluster.NewNamespace(b)
	s.namespaces = append(s.namespaces, namespace)
	var writes errgroup.Group
	writes.SetLimit(8)
	for i := range 50 {
		name := fmt.Sprint("web-", i)
		pod := `spec: {containers: [{name: app, image: "shop:1", ports: [{name: http, containerPort: 80}], livenessProbe: {httpGet: {port: http}},
			env: [{name: MODE, value: production}], resources: {requests: {cpu: 100m, memory: 64Mi}}}]}`
		head := func(apiVersion, kind, name, app string) string {
			return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {namespace: %s, name: %s, labels: {app: %s}}, ", apiVersion, kind, namespace, name, app)
		}
		spec := fmt.Sprintf("spec: {replicas: 4, selector: {matchLabels: {app: %s}}, template: {metadata: {labels: {app: %[1]s}}, %s}}}", name, pod)
		web := fixture.Parse(head("apps/v1", "Deployment", name, name) + spec)
		s.manifests = append(s.manifests, fixture.YAML(web))
		writes.Go(func() error {
			const counts = "observedGeneration: 1, replicas: 4, readyReplicas: 4, availableReplicas: 4"
			set := fixture.Parse(head("apps/v1", "ReplicaSet", name, name) + spec)
			err := create(b.Context(), web, nil, `{`+counts+`, updatedReplicas: 4,
				conditions: [{type: Available, status: "True"}, {type: Progressing, status: "True", reason: NewReplicaSetAvailable}]}`)
			if err == nil {
				err = create(b.Context(), set, web, "{"+counts+"}")
			}
			for n := 0; n < 4 && err == nil; n++ {
				err = create(b.Context(), fixture.Parse(head("v1", "Pod", fmt.Sprint(name, "-", n), name)+pod+"}"), set, `{phase: Running,
					conditions: [{type: Ready, status: "True"}], containerStatuses: [{name: app, image: "shop:1", imageID: "", ready: true,
					restartCount: 0, state: {running: {startedAt: "2020-01-01T00:00:00Z"}}}]}`)
			}
			return err
		})
	}
	bed.Must(b, writes.Wait())
}

func create(ctx context.Context, o, owner *unstructured.Unstructured, status string) error {
	if owner != nil {
		o.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})
	}
	if err := cluster.Client.Create(ctx, o); err != nil {
		return err
	}
	return fixture.WriteStatus(ctx, cluster.Client, o, status)
}
