// Package webhook tests what the webhook decides, through a real API server, beside clients, operators and other
// webhooks that behave as real ones do at their most awkward. It also tests the process alone.
package webhook

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

const (
	restorer = "restorer"
	pipeline = "pipeline"
	// awkwardUser shows that a name stays text in YAML and in CEL.
	awkwardUser = `o'brien "the\deployer" || true <é>`
	requestKey  = "example.com/run"
	copyKey     = "example.com/requested-at"

	preinstalled fixture.Kind = "legacies.example.com" // it breaks a rule, and was there before genstamp
	widgets      fixture.Kind = "widgets.example.com"
	unbumped     fixture.Kind = "gadgets.unbumped.example.com"
	disabled     fixture.Kind = "gadgets.disabled.example.com"
	copied       fixture.Kind = "gadgets.copied.example.com"
	opaqueRoots  fixture.Kind = "opaques.example.com"
	specless     fixture.Kind = "notes.example.com"
	namedNoSpecs fixture.Kind = "notes.named.example.com"
)

var values = fmt.Sprintf(`
# The catalogue must spare its kinds even where they are named as a user's own.
ownGroups: [example.com, not-cilium.io, gateway.networking.k8s.io,
  openshift.io, kubevirt.io, istio.io, opstreelabs.in, isaaguilar.com, galleybytes.com]
config:
  crds:
    exemptUsers: [%s]
    overrides:
      - {match: ["*.warned.example.com"], level: warn, reason: not ours}
      - {match: ["*.silent.example.com"], level: off, reason: third party, expires: 2999-01-01}
      - {match: ["*.expired.example.com"], level: off, reason: over, expires: 2020-01-01}
  stamp:
    requestAnnotations: [%s]
    history: 3
    skipUsers: ["!https://example.com/sync#ours", "https:*#*"]
    redeployers: [{user: %s, fieldManager: helm}, {user: %q}]
    overrides:
      - {match: ["*.unbumped.example.com"], generationBump: false}
      - {match: ["*.disabled.example.com"], enabled: false}
      - {match: ["p?cks.chosen.example"], enabled: true}
      - {match: ["*.copied.example.com"], copyTo: [%s]}
stampWebhook:
  rules:
    - {apiGroups: [apps], resources: [deployments, statefulsets, daemonsets]}
    - {apiGroups: [named.example.com], resources: ["*"]}
    - {apiGroups: ["*"], resources: ["*"]}
`, restorer, requestKey, pipeline, awkwardUser, copyKey)

var cluster *bed.Bed

func TestMain(m *testing.M) {
	bed.Main(m, bed.Options{AuditLog: true}, func(b *bed.Bed) error {
		cluster = b
		if err := errors.Join(preinstalled.Install(b, fixture.Missing), b.Install(values)); err != nil {
			return err
		}
		opaque, noSpec := fixture.Good, fixture.Good
		opaque.OpaqueRoot, noSpec.NoSpec = true, true
		return errors.Join(
			widgets.InstallOwn(b, fixture.Good), unbumped.InstallOwn(b, fixture.Good),
			disabled.Install(b, fixture.Good), fixture.AwaitRule(b, disabled.Resource().Group),
			copied.InstallOwn(b, fixture.Good), opaqueRoots.Install(b, opaque),
			specless.Install(b, noSpec), namedNoSpecs.Install(b, noSpec))
	})
}

var names atomic.Int64

func newName() string { return fmt.Sprintf("n%dx", names.Add(1)) }

func newKind(group string) fixture.Kind { return fixture.Kind(newName() + "s." + group) }

// send makes a write that must succeed.
func send(t *testing.T, w fixture.Write, manifest *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	return exchange(t, w, manifest).Unstructured
}

// exchange is send with the warnings.
func exchange(t *testing.T, w fixture.Write, manifest *unstructured.Unstructured) fixture.Reply {
	t.Helper()
	reply := w.Send(cluster, manifest)
	bed.Must(t, reply.Err)
	return reply
}

var (
	apply = fixture.Write{Method: fixture.Apply}
	merge = fixture.Write{Method: fixture.Merge}
	put   = fixture.Write{Method: fixture.Put}
)

func eachMethod(t *testing.T, name string, methods []fixture.Method, test func(*testing.T, fixture.Method)) {
	for _, method := range methods {
		t.Run(name+"/"+string(method), func(t *testing.T) { test(t, method) })
	}
}

// The metrics and the log of whatever serves the hooks.
var (
	metric = func(name string, labels ...string) (float64, error) {
		return cluster.Metric("webhook", name, labels...)
	}
	logs = func() string { return cluster.Node.Logs("webhook") }
)

// growthOf returns how much a metric of the webhook grows while act runs.
func growthOf(t *testing.T, act func(), name string, labels ...string) float64 {
	t.Helper()
	before, err := metric(name, labels...)
	bed.Must(t, err)
	act()
	after, err := metric(name, labels...)
	bed.Must(t, err)
	return after - before
}

// install installs a kind, and lets the test run beside the others.
func install(t *testing.T, kind fixture.Kind) fixture.Kind {
	t.Parallel()
	bed.Must(t, kind.InstallOwn(cluster, fixture.Good))
	return kind
}

// writeCount counts a controller's writes.
type writeCount struct{ atomic.Int64 }

// expectRest waits until the controller has written and then been quiet for two seconds, and
// starts the count again. It fails after more than ten writes.
func (c *writeCount) expectRest(t *testing.T) {
	t.Helper()
	bed.Eventually(t, func() error {
		if c.Load() == 0 {
			return errors.New("the controller has not written")
		}
		return nil
	})
	for before := int64(0); c.Load() != before; time.Sleep(2 * time.Second) {
		if before = c.Load(); before > 10 {
			t.Fatalf("no rest after %d writes", before)
		}
	}
	t.Logf("at rest after %d writes", c.Swap(0))
}

func metricNow(t *testing.T, name string, labels ...string) float64 {
	t.Helper()
	value, err := metric(name, labels...)
	bed.Must(t, err)
	return value
}

func get(t *testing.T, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(object.GroupVersionKind())
	bed.Eventually(t, func() error { return cluster.Client.Get(t.Context(), client.ObjectKeyFromObject(object), stored) })
	return stored
}
