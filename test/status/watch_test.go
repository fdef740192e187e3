package status

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// watch starts status --watch. await reads its reports until one has this outline.
func (n namespace) watch(id string, flags ...string) (await func(want string), interrupt func() error) {
	cmd := cluster.Command(bed.Binary("genstamp"), append([]string{"status", id, "--watch", "-o", "json", "-n", n.name}, flags...)...)
	stdout, err := cmd.StdoutPipe()
	bed.Must(n, errors.Join(err, cmd.Start()))
	ctx, cancel := context.WithTimeout(n.Context(), 2*time.Minute)
	n.Cleanup(cancel)
	context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
	reports, last := json.NewDecoder(stdout), "none yet"
	await = func(want string) {
		n.Helper()
		for last != want {
			var report struct{ Objects []object }
			if err := reports.Decode(&report); err != nil {
				n.Fatalf("%v, after\n%s\nwant\n%s", err, last, want)
			}
			last = strings.TrimSpace(outline(report.Objects, ""))
		}
	}
	return await, func() error { return errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()) }
}

func TestWatchFollowsAReleaseThatHasNotArrivedYet(t *testing.T) {
	n := newNamespace(t)
	await, interrupt := n.watch("live")
	await("")

	const newcomers f.Kind = "newcomers.example.com"
	bed.Must(t, newcomers.Install(cluster, f.WithConditions))
	first := n.apply("ci", newcomers.Object("first", 1), f.DeploymentIDKey, "live")
	await("Newcomer/first never-observed not-ready live ci")
	bed.Must(t, f.ReportReady(t.Context(), cluster.Client, first))
	const ready = "Newcomer/first current ready live ci"
	await(ready)
	settings := f.Parse(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: settings,
  ownerReferences: [{apiVersion: example.com/v1, kind: Newcomer, name: first, uid: %q}]}}`, first.GetUID()))
	settings = n.apply("operator", settings)
	await(ready + "\n  ConfigMap/settings unsupported ready")
	bed.Must(t, cluster.Client.Delete(t.Context(), settings))
	await(ready)

	bed.Must(t, interrupt())
}

func TestWatchPollsWhatItMayOnlyList(t *testing.T) {
	n := newNamespace(t)
	n.grantList("team", queues)
	mail := n.apply("ci", queues.Object("mail", 1), f.DeploymentIDKey, "polled")
	const behind = "Queue/mail never-observed not-ready polled ci"
	n.awaitStatus("polled", 1, behind, "--as=team")

	await, interrupt := n.watch("polled", "--as=team")
	await(behind)
	bed.Must(t, f.ReportReady(t.Context(), cluster.Client, mail))
	await("Queue/mail current ready polled ci")
	bed.Must(t, interrupt())
}
