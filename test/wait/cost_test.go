package wait

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

// spread is a release of ten ready objects of each kind in each namespace.
type spread struct {
	kinds      []live.Kind
	namespaces []string
	manifests  []string
}

const spreadID = "spread"

func newSpread(t testing.TB, group string, kinds int) *spread {
	s := &spread{}
	for i := range kinds {
		s.kinds = append(s.kinds, live.Kind{Name: fmt.Sprintf("Piece%dx", i), Group: group, Status: live.GoodStatus}.Install(t))
	}
	return s
}

func (s *spread) grow(t testing.TB, namespaces int, spec string) (file string) {
	var writes errgroup.Group
	writes.SetLimit(8)
	for len(s.namespaces) < namespaces {
		namespace := cluster.NewNamespace(t)
		s.namespaces = append(s.namespaces, namespace)
		for i := range 10 * len(s.kinds) {
			o := s.kinds[i/10].Object(t, namespace, fmt.Sprint("object-", i%10))
			manifest := live.WithID(o.Manifest(spec), spreadID)
			s.manifests = append(s.manifests, manifest)
			writes.Go(func() error {
				return errors.Join(live.Apply(cluster.Client, manifest), o.WriteStatus(live.ReadyAt(1, 1)))
			})
		}
	}
	bed.Must(t, writes.Wait())
	file = filepath.Join(t.TempDir(), "release.yaml")
	bed.Must(t, os.WriteFile(file, []byte(strings.Join(s.manifests, "---\n")), 0o600))
	return file
}

// account returns the flag for a service account that has these rules in the release's namespaces, or else in the whole cluster.
func (s *spread) account(t testing.TB, rules string, clusterWide bool) string {
	name := "pipeline-" + cluster.NewNamespace(t)
	bed.Must(t, live.Apply(cluster.Client, fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: %s}", name, rules)))
	bind := func(binding, namespace string) {
		bed.Must(t, live.Apply(cluster.Client, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s, namespace: %q},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: %[2]s}, subjects: [{kind: ServiceAccount, namespace: default, name: %[2]s}]}`, binding, name, namespace)))
	}
	if clusterWide {
		bind("ClusterRoleBinding", "")
	} else {
		for _, namespace := range s.namespaces {
			bind("RoleBinding", namespace)
		}
	}
	as := "--as=system:serviceaccount:default:" + name
	bed.Eventually(t, func() error {
		return cluster.Kubectl(s.manifests[len(s.manifests)-1], "get", "-f", "-", as).Err()
	})
	return as
}

const readAll = `[{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}]`

func TestWaitListsAsWidelyAsItMay(t *testing.T) {
	t.Parallel()
	s := newSpread(t, "wide.bare.example", 1)
	file := s.grow(t, 14, "{}")
	const named = `[{apiGroups: [wide.bare.example], resources: ["*"], verbs: [%s], resourceNames: [object-0, object-1, object-2, object-3, object-4, object-5, object-6, object-7, object-8, object-9]}]`
	late := s.kinds[0].Object(t, s.namespaces[0], "object-9")
	for _, c := range []struct {
		rules       string
		clusterWide bool
		maxWatches  int
	}{{readAll, true, 1}, {readAll, false, 14}, {fmt.Sprintf(named, "get, list, watch"), false, 128}, {fmt.Sprintf(named, "get"), false, 0}} {
		m := newProxy(t)
		late.Report("{observedGeneration: 0}")
		wait := cluster.Background(t, "", slices.Concat([]string{"wait", "-f", file, "--for=ready", "--shallow", longEnough, s.account(t, c.rules, c.clusterWide)}, m.flags)...)
		wait.Says("waiting for piece0x.wide.bare.example/object-9")
		late.Report(live.ReadyAt(1, 1))
		bed.Expect(t, wait.Result(), 0)
		m.count(func() {
			if m.watches > c.maxWatches || m.peakInFlight > 64 || c.rules == readAll && m.requests > 15+4*c.maxWatches {
				t.Errorf("with %s: %d requests, %d at once, and %d watches", c.rules, m.requests, m.peakInFlight, m.watches)
			}
		})
	}
}

// BenchmarkLargeRelease gates 2,000 and then 20,000 ready objects as a service account. Run it alone, with -run='^$' -benchtime=1x.
func BenchmarkLargeRelease(b *testing.B) {
	s := newSpread(b, "large.bare.example", 20)
	genstamp := bed.Binary("genstamp")
	b.Run("2000", func(b *testing.B) {
		file := s.grow(b, 10, live.ScaleSpec())
		for rights, maxRequests := range map[string]int{"cluster": 100, "namespaces": 1500} {
			m := newProxy(b)
			used := cluster.Measure(b, genstamp, 0, append([]string{"wait", "-f", file, "--for=ready", s.account(b, readAll, rights == "cluster")}, m.flags...)...)
			m.count(func() {
				for unit, value := range map[string]float64{"requests": float64(m.requests), "429s": float64(m.throttled), "MB": used.Megabytes, "s": used.Elapsed.Seconds()} {
					b.ReportMetric(value, rights+"-"+unit)
				}
				if m.requests > maxRequests || m.throttled > 0 || used.Megabytes > 80 {
					b.Errorf("with rights in the %s: %d requests, %d of them throttled, and %.0f MB", rights, m.requests, m.throttled, used.Megabytes)
				}
			})
		}
		b.ReportMetric(0, "ns/op")
	})
	b.Run("20000", func(b *testing.B) {
		file := s.grow(b, 100, live.ScaleSpec())
		as := s.account(b, readAll, true)
		const rounds = 3
		var audit, wait, status bed.Usage
		for range rounds {
			audit.AddShare(cluster.Measure(b, genstamp, 0, "audit", "-A", as), rounds)
			wait.AddShare(cluster.Measure(b, genstamp, 0, "wait", "-f", file, "--for=ready", as), rounds)
			status.AddShare(cluster.Measure(b, genstamp, 0, "status", spreadID, "-A", as), rounds)
		}
		for name, used := range map[string]bed.Usage{"audit": audit, "wait": wait, "status": status} {
			b.ReportMetric(used.Elapsed.Seconds(), name+"-s")
			b.ReportMetric(used.CPU.Seconds(), name+"-cpu-s")
			b.ReportMetric(used.Megabytes, name+"-MB")
			if used.Elapsed > 3*audit.Elapsed {
				b.Errorf("%s took %s, over three times audit's %s", name, used.Elapsed, audit.Elapsed)
			}
		}
		b.ReportMetric(0, "ns/op")
	})
}
