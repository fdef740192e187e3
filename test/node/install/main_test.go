// Package install tests what users get from `make publish` and `helm install`. A cluster has one genstamp, so these
// tests take turns, and each removes what it installed.
package install

import (
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
	"genstamp.io/genstamp/test/node"
)

const widgets f.Kind = "widgets.example.com"

func TestMain(m *testing.M) { node.Main(m, node.Options{Fetch: fetchPrevious}) }

// takeTurn opens a terminal in genstamp's namespace, and empties the cluster again after the test.
func takeTurn(t *testing.T) *node.Terminal {
	cleaner := node.TerminalIn(t, "default")
	t.Cleanup(func() {
		cleaner.Must(`helm uninstall genstamp --namespace genstamp --ignore-not-found &&
			kubectl delete clusterroles,clusterrolebindings --selector=app.kubernetes.io/instance=genstamp &&
			kubectl delete customresourcedefinitions,deployments,statefulsets --all &&
			kubectl delete pods --namespace genstamp --all --now &&
			kubectl delete namespace genstamp --ignore-not-found`)
	})
	term := node.TerminalIn(t, bed.Namespace)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(term.Run(`kubectl logs deployment/genstamp --all-pods | grep -v '"dryRun"' | tail -n 40`).Stdout)
		}
	})
	return term
}

// install runs the README's command.
func install(term *node.Terminal, version, moreFlags string) {
	term.Must(fmt.Sprintf("helm install genstamp %s --version %s %s %s",
		node.Chart, version, node.InstallFlags, moreFlags))
}

// awaitStamping waits until the webhook has taken up the Widgets' API group.
func awaitStamping(t *testing.T) {
	t.Helper()
	bed.Must(t, f.AwaitStamp(node.Cluster, widgets.Object("probe", 1)))
}

// awaitPods waits until the webhook's two pods run this version, and no other is left.
func awaitPods(t *testing.T, term *node.Terminal, version string) {
	t.Helper()
	term.Must("kubectl rollout status deployment/genstamp --timeout=5m")
	bed.Eventually(t, func() error {
		images := term.Must("kubectl get pods --selector=app.kubernetes.io/component=webhook " +
			"--output=jsonpath={.items[*].spec.containers[*].image}")
		if len(strings.Fields(images)) != 2 || strings.Count(images, "/genstamp:"+version) != 2 {
			return fmt.Errorf("the pods run %s, want two of %s", images, version)
		}
		return nil
	})
}
