package status

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/test/bed"
)

// meter is a proxy to the API server that counts what passes through it.
type meter struct {
	flags []string // that make genstamp use it

	mu                          sync.Mutex
	requests, throttled         int
	watches, open, peakInFlight int
}

func newMeter(t testing.TB) *meter {
	m := &meter{}
	target, err := url.Parse(cluster.Config.Host)
	bed.Must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // The client has left.
	proxy.ErrorLog = log.New(io.Discard, "", 0)
	proxy.Transport, err = rest.TransportFor(cluster.Config)
	bed.Must(t, err)
	proxy.ModifyResponse = func(r *http.Response) error {
		m.count(func() {
			m.open--
			if r.StatusCode == http.StatusTooManyRequests {
				m.throttled++
			}
		})
		return nil
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.count(func() {
			m.requests, m.open = m.requests+1, m.open+1
			m.peakInFlight = max(m.peakInFlight, m.open)
			if r.URL.Query().Has("watch") {
				m.watches++
			}
		})
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	m.flags = []string{"--kubeconfig=" + os.DevNull, "--server=" + server.URL}
	return m
}

func (m *meter) count(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

// spread is a release of ten ready objects of each kind in each namespace.
type spread struct {
	kinds      []kind
	namespaces []string
	manifests  []string
}

const spreadID = "spread"

func newSpread(t testing.TB, group string, kinds int) *spread {
	s := &spread{}
	for i := range kinds {
		s.kinds = append(s.kinds, kind{name: fmt.Sprintf("Piece%dx", i), group: group, status: goodStatus}.install(t))
	}
	return s
}

func (s *spread) grow(t testing.TB, namespaces int, spec string) (file string) {
	var writes errgroup.Group
	writes.SetLimit(8)
	for len(s.namespaces) < namespaces {
		namespace := newNamespace(t)
		s.namespaces = append(s.namespaces, namespace)
		for i := range 10 * len(s.kinds) {
			o := s.kinds[i/10].object(t, namespace, fmt.Sprint("object-", i%10))
			manifest := withID(o.manifest(spec), spreadID)
			s.manifests = append(s.manifests, manifest)
			writes.Go(func() error { return errors.Join(apply(cluster.Client, manifest), o.writeStatus(readyAt(1, 1))) })
		}
	}
	bed.Must(t, writes.Wait())
	file = filepath.Join(t.TempDir(), "release.yaml")
	bed.Must(t, os.WriteFile(file, []byte(strings.Join(s.manifests, "---\n")), 0o600))
	return file
}

// account returns the flag for a service account that has these rules in the release's namespaces, or else in the whole cluster.
func (s *spread) account(t testing.TB, rules string, clusterWide bool) string {
	name := "pipeline-" + newNamespace(t)
	bed.Must(t, apply(cluster.Client, fmt.Sprintf("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: %s}, rules: %s}", name, rules)))
	bind := func(binding, namespace string) {
		bed.Must(t, apply(cluster.Client, fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: %s, metadata: {name: %s, namespace: %q},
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
		return cluster.Kubectl("", "get", s.kinds[0].resource(), "object-0", "-n", s.namespaces[len(s.namespaces)-1], as).Err()
	})
	return as
}

const readAll = `[{apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}]`

func TestWaitListsAsWidelyAsItMay(t *testing.T) {
	t.Parallel()
	s := newSpread(t, "wide.bare.example", 1)
	file := s.grow(t, 14, "{}")
	const named = `[{apiGroups: [wide.bare.example], resources: ["*"], verbs: [%s], resourceNames: [object-0, object-1, object-2, object-3, object-4, object-5, object-6, object-7, object-8, object-9]}]`
	late := s.kinds[0].object(t, s.namespaces[0], "object-9")
	for _, c := range []struct {
		rules       string
		clusterWide bool
		maxWatches  int
	}{{readAll, true, 1}, {readAll, false, 14}, {fmt.Sprintf(named, "get, list, watch"), false, 128}, {fmt.Sprintf(named, "get"), false, 0}} {
		m := newMeter(t)
		late.report("{observedGeneration: 0}")
		wait := start(t, slices.Concat([]string{"wait", "-f", file, "--for=ready", "--shallow", longEnough, s.account(t, c.rules, c.clusterWide)}, m.flags)...)
		wait.says("waiting for piece0x.wide.bare.example/object-9")
		late.report(readyAt(1, 1))
		expect(t, wait.result(), 0)
		m.count(func() {
			if m.watches > c.maxWatches || m.peakInFlight > 64 || c.rules == readAll && m.requests > 15+3*c.maxWatches {
				t.Errorf("with %s: %d requests, %d at once, and %d watches", c.rules, m.requests, m.peakInFlight, m.watches)
			}
		})
	}
}

// BenchmarkLargeRelease gates 2,000 and then 20,000 ready objects as a service account. Run it alone, with -run='^$' -benchtime=1x.
func BenchmarkLargeRelease(b *testing.B) {
	s := newSpread(b, "large.bare.example", scaleKinds)
	genstamp := bed.Binary("genstamp")
	b.Run("2000", func(b *testing.B) {
		file := s.grow(b, 10, scaleSpec())
		for rights, maxRequests := range map[string]int{"cluster": 800, "namespaces": 1500} {
			m := newMeter(b)
			used := profile(b, genstamp, 0, append([]string{"wait", "-f", file, "--for=ready", s.account(b, readAll, rights == "cluster")}, m.flags...)...)
			m.count(func() {
				for unit, value := range map[string]float64{"requests": float64(m.requests), "429s": float64(m.throttled), "MB": used.megabytes, "s": used.elapsed.Seconds()} {
					b.ReportMetric(value, rights+"-"+unit)
				}
				if m.requests > maxRequests || m.throttled > 0 || used.megabytes > 80 {
					b.Errorf("with rights in the %s: %d requests, %d of them throttled, and %.0f MB", rights, m.requests, m.throttled, used.megabytes)
				}
			})
		}
		b.ReportMetric(0, "ns/op")
	})
	b.Run("20000", func(b *testing.B) {
		file := s.grow(b, 100, scaleSpec())
		as := s.account(b, readAll, true)
		const rounds = 3
		var audit, wait, status usage
		for range rounds {
			audit.addShare(profile(b, genstamp, 0, "audit", "-A", as), rounds)
			wait.addShare(profile(b, genstamp, 0, "wait", "-f", file, "--for=ready", as), rounds)
			status.addShare(profile(b, genstamp, 0, "status", spreadID, "-A", as), rounds)
		}
		for name, used := range map[string]usage{"audit": audit, "wait": wait, "status": status} {
			b.ReportMetric(used.elapsed.Seconds(), name+"-s")
			b.ReportMetric(used.cpu.Seconds(), name+"-cpu-s")
			b.ReportMetric(used.megabytes, name+"-MB")
			if used.elapsed > 3*audit.elapsed {
				b.Errorf("%s took %s, over three times audit's %s", name, used.elapsed, audit.elapsed)
			}
		}
		b.ReportMetric(0, "ns/op")
	})
}
