package wait

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

func answering(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
}

var outages = map[string]outage{
	"stalled":          {answer: func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, keepsOpened: true},
	"dropped":          {answer: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }},
	"its token is old": {answer: answering(http.StatusUnauthorized)},
	"its role is gone": {answer: answering(http.StatusForbidden)},
}

// Each gate would exit 0 or 1 on what it last saw.
func TestAGateThatCannotSeeGivesNoVerdict(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	ready := orders.Install(t).Object(t, namespace, "ready").Deploy("{}").Report(live.ReadyAt(1, 1))
	behind := orders.Object(t, namespace, "behind").Deploy("{}")
	var running sync.WaitGroup // They mostly sleep, so more run at once than parallel tests would.
	for name, o := range outages {
		for seen, args := range map[string][]string{"ready": ready.Args("wait", "--stable-for=20s"), "behind": behind.Args("wait")} {
			running.Go(func() {
				t.Run(name+" while "+seen, func(t *testing.T) {
					p := newProxy(t)
					wait := cluster.Background(t, "", slices.Concat(args, p.flags, []string{"--timeout=30s"})...)
					p.play(t, o)
					bed.Expect(t, wait.Result(), 2, "nobody can tell")
				})
			})
		}
	}
	running.Wait()
}

func TestWaitSurvivesAnOutage(t *testing.T) {
	t.Parallel()
	p, order := newProxy(t), orders.Install(t).Object(t, cluster.NewNamespace(t), "a").Deploy("{}")
	wait := cluster.Background(t, "", slices.Concat(order.Args("wait", longEnough), p.flags)...)
	p.play(t, outage{answer: answering(http.StatusServiceUnavailable)})
	wait.Says("it cannot be read")
	order.Report(live.ReadyAt(1, 1))
	p.outage.Store(nil)
	bed.Expect(t, wait.Result(), 0, "ready")
}

func TestAGateWithoutItsConfigurationGivesNoVerdict(t *testing.T) {
	t.Parallel()
	order := orders.Install(t).Object(t, cluster.NewNamespace(t), "a").Deploy("{}").Report(live.ReadyAt(1, 1))
	for name, answer := range map[string]http.HandlerFunc{
		"it does not come": answering(http.StatusInternalServerError),
		"it does not parse": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, `{"data": {"config.yaml": "status: ["}}`)
		},
	} {
		p := newProxy(t)
		onward := p.server.Config.Handler
		p.server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.Contains(r.URL.Path, "/configmaps/") {
				answer(w, r)
			} else {
				onward.ServeHTTP(w, r)
			}
		})
		if err := cluster.Genstamp(slices.Concat(order.Args("wait"), p.flags)...).Check(2, "installed configuration"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
