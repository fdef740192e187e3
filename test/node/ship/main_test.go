// Package ship tests `genstamp ship` with Helm 4, Helm 3 and kubectl, on a real node that has no genstamp installed.
package ship

import (
	"os"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/node"
)

func TestMain(m *testing.M) { node.Main(m, node.Options{}) }

const (
	ship    = "genstamp ship --min-uptime=1s "
	upgrade = " -- helm upgrade --install shop ./chart "
	// crash is a release whose new pod never gets ready, so that the verdict does not depend on timing.
	crash = `--set-literal run='echo no such table; exit 3' `
)

// user is a terminal that has the chart in ./chart.
type user struct {
	*node.Terminal

	t       testing.TB
	isHelm3 bool
}

// newUser fails the test if a file is left in the temporary folder, whose name has a space.
func newUser(t testing.TB, isHelm3 bool) user {
	u := user{node.NewTerminal(t), t, isHelm3}
	if isHelm3 {
		u.UseHelm3()
	}
	bed.Must(t, os.CopyFS(u.Dir+"/chart", os.DirFS("testdata/shop")))
	temporary := u.Dir + "/my tmp"
	bed.Must(t, os.Mkdir(temporary, 0o700))
	u.Env = append(u.Env, "TMPDIR="+temporary, "TRACEPARENT=", "GITHUB_STEP_SUMMARY=")
	t.Cleanup(func() {
		if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
			t.Errorf("left behind: %v (%v)", left, err)
		}
	})
	return u
}

func withEachHelm(t *testing.T, test func(*testing.T, user)) {
	t.Parallel()
	for name, isHelm3 := range map[string]bool{"Helm4": false, "Helm3": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newUser(t, isHelm3))
		})
	}
}

func (u user) expect(line string, exitCode int, texts ...string) bed.Result {
	u.t.Helper()
	result := u.Run(line)
	u.t.Logf("$ %s\n%s%s", line, result.Stdout, result.Stderr)
	bed.Expect(u.t, result, exitCode, texts...)
	return result
}

func (u user) prints(line, want string) {
	u.t.Helper()
	bed.Must(u.t, bed.Same(line, strings.Join(strings.Fields(u.Must(line)), " "), want))
}

// hasRevisions takes the status of each, the oldest first.
func (u user) hasRevisions(want string) {
	u.t.Helper()
	u.prints("kubectl get secrets -l owner=helm -o jsonpath='{.items[*].metadata.labels.status}'", want)
}

func (u user) start(line string) *bed.Running { return bed.InBackground(u.t, u.Command(line)) }

const (
	liveID     = `kubectl get deployment web -o jsonpath='{.metadata.annotations.genstamp\.io/deployment-id}'`
	liveScript = `kubectl get deployment web -o jsonpath='{.spec.template.spec.containers[0].command[2]}'`
	webPods    = `kubectl get pods -l app=web -o name`
)
