package wait

import (
	"fmt"
	"io"
	"log"
	"math"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"text/tabwriter"
	"time"

	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/node"
)

const (
	peerTimeout = " --timeout=100s"
	minUptime   = 20 * time.Second
)

// Helm applies each release and waits for it. The others start as it begins to wait, so all judge the same pods.
var watchers = []struct{ name, command string }{
	{"helm", "helm upgrade --install shop chart --wait --wait-for-jobs" + peerTimeout},
	{"kubectl", `for workload in $WORKLOADS; do kubectl rollout status $workload` + peerTimeout + ` || exit 1; done`},
	{"genstamp", "genstamp wait -f release.yaml" + peerTimeout},
	{"fail-fast", "genstamp wait -f release.yaml --fail-fast" + peerTimeout},
}

const byHelm, byGenstamp = 0, 2

// finding is what one watcher made of one release.
type finding struct {
	exitCode int
	took     time.Duration // since Helm began to wait
	requests int64
}

// BenchmarkGateBesidePeers runs each release that is no more than an apply and a wait.
func BenchmarkGateBesidePeers(b *testing.B) {
	plain := slices.DeleteFunc(slices.Clone(releases), func(r release) bool {
		return r.apply != "" || r.afterward != "" || strings.Contains(r.flags, asReader) || r.flags == "--logs"
	})
	findings := make([][]finding, len(plain))
	var all sync.WaitGroup
	for i, r := range plain {
		term := r.open(b)
		all.Go(func() { findings[i] = watch(b, term, r) })
		time.Sleep(5 * time.Second) // The times are to be the tools', and not those of a busy node.
	}
	all.Wait()
	if b.Failed() {
		return
	}
	printFindings(plain, findings)
	printTotals(plain, findings)

	var longestLag time.Duration
	for i, r := range plain {
		helm, gate := findings[i][byHelm], findings[i][byGenstamp]
		if r.want == passes && !r.isSlower && helm.exitCode == 0 {
			longestLag = max(longestLag, gate.took-helm.took-minUptime)
		}
	}
	b.ReportMetric(longestLag.Seconds(), "s-past-helm-and-min-uptime")
	b.ReportMetric(0, "ns/op")
}

func watch(b *testing.B, term *node.Terminal, r release) []finding {
	term.Write("chart/Chart.yaml", "{apiVersion: v2, name: shop, version: 1.0.0}")
	if r.earlier != "" {
		term.Write("chart/templates/all.yaml", r.earlier)
		term.Must("helm install shop chart")
	}
	term.Must(r.prepare)
	term.Write("chart/templates/all.yaml", r.manifest)
	workloads := term.Must(`kubectl create --dry-run=client --output=name -f release.yaml |
		sed -En '/^(deployment|statefulset|daemonset)/p'`)
	term.Env = append(term.Env, "WORKLOADS="+workloads)

	var began time.Time
	waiting := make(chan struct{})
	begin := sync.OnceFunc(func() {
		began = time.Now()
		close(waiting)
	})
	findings := make([]finding, len(watchers))
	var all sync.WaitGroup
	for i, watcher := range watchers {
		var requests atomic.Int64
		kubeconfig := throughProxy(b, term, func(request *http.Request) {
			requests.Add(1)
			if i != byHelm || strings.Contains(request.URL.Path, "/secrets") {
				return
			}
			if request.Method != http.MethodGet {
				requests.Store(0) // Helm's count starts after its last write of the release's objects.
			} else if request.URL.Query().Has("watch") {
				begin()
			}
		})
		all.Go(func() {
			if i != byHelm {
				<-waiting
			}
			result := term.Run("export KUBECONFIG=" + kubeconfig + "; " + watcher.command)
			begin()
			findings[i] = finding{result.ExitCode, time.Since(began), requests.Load()}
		})
	}
	<-waiting
	term.Must(r.meanwhile)
	all.Wait()
	term.Must("kubectl delete --wait=false -f release.yaml --ignore-not-found")
	return findings
}

// throughProxy returns the path of a kubeconfig whose requests are each shown to see.
func throughProxy(b *testing.B, term *node.Terminal, see func(*http.Request)) string {
	server, err := url.Parse(node.Cluster.Config.Host)
	bed.Must(b, err)
	proxy := httputil.NewSingleHostReverseProxy(server)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ErrorLog = log.New(io.Discard, "", 0) // Each watch that a client ends would be an error.
	proxy.Transport, err = rest.TransportFor(node.Cluster.Config)
	bed.Must(b, err)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		see(request)
		proxy.ServeHTTP(w, request)
	}))
	b.Cleanup(front.Close)

	name := fmt.Sprint("kubeconfig-", front.Listener.Addr())
	name = strings.ReplaceAll(name, ":", "-") // A colon would make KUBECONFIG a list.
	term.Write(name, fmt.Sprintf(`current-context: proxy
clusters: [{name: proxy, cluster: {server: %q}}]
contexts: [{name: proxy, context: {cluster: proxy, namespace: %s}}]`, front.URL, term.Namespace))
	return name
}

func (f finding) isRight(r release) bool { return (f.exitCode == 0) == (r.want == passes) }

func printFindings(releases []release, findings [][]finding) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprint(table, "\nexit code, seconds, requests; ! is wrong\tright")
	for _, watcher := range watchers {
		fmt.Fprint(table, "\t", watcher.name)
	}
	for i, r := range releases {
		fmt.Fprintf(table, "\n%s\t%d", r.name, r.exitCode())
		for _, found := range findings[i] {
			mark := " "
			if !found.isRight(r) {
				mark = "!"
			}
			fmt.Fprintf(table, "\t%s%d %5.1f %3d", mark, found.exitCode, found.took.Seconds(), found.requests)
		}
	}
	fmt.Fprintln(table)
}

func printTotals(releases []release, findings [][]finding) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "\nreleases\twatcher\tright\tmedian seconds to a right verdict\tmedian requests")
	for exitCode, kind := range []string{"healthy", "broken"} {
		for w, watcher := range watchers {
			var seconds, requests []float64
			for i, r := range releases {
				if r.exitCode() != exitCode {
					continue
				}
				found := findings[i][w]
				requests = append(requests, float64(found.requests))
				if found.isRight(r) {
					seconds = append(seconds, found.took.Seconds())
				}
			}
			fmt.Fprintf(table, "%s\t%s\t%d of %d\t%.1f\t%.0f\n",
				kind, watcher.name, len(seconds), len(requests), median(seconds), median(requests))
		}
	}
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
