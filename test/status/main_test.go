// Package status tests `genstamp status` and `genstamp history` on a real API server.
package status

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
	"genstamp.io/genstamp/test/fixture/live"
)

const values = `
ownGroups: [example.com, bare.example]
replicas: 1
crdWebhook: {bypass: [bare.example, "*.bare.example"]}
stampWebhook: {skipGroups: [bare.example, "*.bare.example"], timeoutSeconds: 30}
config:
  stamp: {requestAnnotations: [pipeline.example/run]}
`

const (
	widgets   f.Kind = "widgets.example.com"   // their operator reports them ready
	databases f.Kind = "databases.example.com" // theirs also gives each a Deployment
	queues    f.Kind = "queues.example.com"    // they have no operator
	bares     f.Kind = "bares.bare.example"    // nor do these, and the webhook never sees them
)

var cluster *bed.Bed

func TestMain(m *testing.M) {
	live.Main(m, func(b *bed.Bed) error {
		cluster = b
		ctx, changed := context.Background(), predicate.GenerationChangedPredicate{}
		err := b.Install(values)
		for _, kind := range []f.Kind{widgets, databases, queues, bares} {
			err = errors.Join(err, kind.Install(b, f.WithConditions))
		}
		return errors.Join(err, f.AwaitStamp(b, widgets.Object("probe", 1)), f.StartKubelet(ctx, b),
			f.Run(ctx, b, widgets, f.ReportReady, changed),
			f.Run(ctx, b, databases, func(ctx context.Context, api client.Client, o *unstructured.Unstructured) error {
				return errors.Join(f.OwnWorkload(ctx, api, o), f.ReportReady(ctx, api, o))
			}, changed))
	})
}

// namespace is one test's own.
type namespace struct {
	*testing.T
	name string
}

func newNamespace(t *testing.T) namespace {
	return namespace{t, cluster.NewNamespace(t)}
}

// apply sends an object as a user, with more annotations.
func (n namespace) apply(user string, object *unstructured.Unstructured, annotations ...string) *unstructured.Unstructured {
	n.Helper()
	object = f.Annotated(object, annotations...)
	object.SetNamespace(n.name)
	reply := f.Write{Method: f.Apply, User: user}.Send(cluster, object)
	bed.Must(n, reply.Err)
	return reply.Unstructured
}

func (n namespace) kubectl(args ...string) {
	n.Helper()
	bed.Must(n, cluster.Kubectl("", append(args, "-n", n.name)...).Err())
}

// grantList gives a user the least that status needs.
func (n namespace) grantList(user string, kind f.Kind) {
	n.kubectl("create", "role", user, "--verb=list", "--resource="+string(kind))
	n.kubectl("create", "rolebinding", user, "--role="+user, "--user="+user)
}

func (n namespace) genstamp(args ...string) bed.Result {
	return cluster.Genstamp(append(args, "-n", n.name)...)
}

type object struct {
	Group, Kind, Namespace, Name, State, Readiness, CorrelationID, DeployedBy string
	Superseded                                                                bool
	Children                                                                  []object
}

var (
	uuid      = regexp.MustCompile(`[0-9a-f]{8}-[0-9a-f-]{27}`)
	generated = regexp.MustCompile(`((?:ReplicaSet|Pod)/[a-z]+)-\S+`)
)

// outline gives a line for each object, without the names and IDs that differ from run to run.
func outline(objects []object, indent string) (text string) {
	for _, o := range objects {
		fields := []string{o.Kind + "/" + o.Name, o.State, o.Readiness, o.CorrelationID, o.DeployedBy}
		if o.Superseded {
			fields = append(fields, "superseded")
		}
		text += indent + strings.Join(strings.Fields(strings.Join(fields, " ")), " ") + "\n" + outline(o.Children, indent+"  ")
	}
	return generated.ReplaceAllString(uuid.ReplaceAllString(text, "UUID"), "$1")
}

func compare(r bed.Result, exitCode int, want string) error {
	var report struct{ Objects []object }
	if err := json.Unmarshal([]byte(r.Stdout), &report); err != nil || strings.Contains(r.Stdout, "null") {
		return fmt.Errorf("%s printed %s%s", r.Command, r.Stdout, r.Stderr)
	}
	if got := outline(report.Objects, ""); strings.TrimSpace(got) != strings.TrimSpace(want) || r.ExitCode != exitCode {
		return fmt.Errorf("%s: exit %d\n%s%s\nwant exit %d%s", r.Command, r.ExitCode, got, r.Stderr, exitCode, want)
	}
	return nil
}

// awaitStatus waits for the controllers, until status gives this outline.
func (n namespace) awaitStatus(id string, exitCode int, want string, flags ...string) (last bed.Result) {
	n.Helper()
	bed.Eventually(n, func() error {
		last = n.genstamp(append([]string{"status", id, "-o", "json"}, flags...)...)
		return compare(last, exitCode, want)
	})
	return last
}

// expectHistory takes "<ID> <generation> <user>" for each deployment.
func (n namespace) expectHistory(name string, want ...string) bed.Result {
	n.Helper()
	r := n.genstamp("history", name, "-o", "json")
	var report struct {
		Deployments []struct {
			ID, DeployedBy string
			Generation     int
		}
	}
	bed.Must(n, errors.Join(r.Err(), json.Unmarshal([]byte(r.Stdout), &report)))
	var got []string
	for _, d := range report.Deployments {
		got = append(got, strings.TrimSpace(fmt.Sprint(uuid.ReplaceAllString(d.ID, "UUID"), " ", d.Generation, " ", d.DeployedBy)))
	}
	if fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) || report.Deployments == nil {
		n.Fatalf("%s printed %s\nwant %q", r.Command, r.Stdout, want)
	}
	return r
}

// expect checks how a command ended, and that what it printed matches each pattern.
func expect(t *testing.T, r bed.Result, exitCode int, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if r.ExitCode != exitCode || !regexp.MustCompile("(?m)"+pattern).MatchString(r.Stdout+r.Stderr) {
			t.Fatalf("%s: exit %d\n%s%s\nwant exit %d and %s", r.Command, r.ExitCode, r.Stdout, r.Stderr, exitCode, pattern)
		}
	}
}
