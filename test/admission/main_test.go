// Package admission tests what the webhooks decide, through a real API server and real clients.
package admission

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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

	widgets      fixture.Kind = "widgets.example.com"
	unbumped     fixture.Kind = "gadgets.unbumped.example.com"
	disabled     fixture.Kind = "gadgets.disabled.example.com"
	copied       fixture.Kind = "gadgets.copied.example.com"
	opaqueRoots  fixture.Kind = "opaques.example.com"
	specless     fixture.Kind = "notes.example.com"
	namedNoSpecs fixture.Kind = "notes.named.example.com"
)

var values = fmt.Sprintf(`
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
		if err := b.Install(values); err != nil {
			return err
		}
		opaque, noSpec := fixture.Good, fixture.Good
		opaque.OpaqueRoot, noSpec.NoSpec = true, true
		return errors.Join(
			widgets.Install(b, fixture.Good), unbumped.Install(b, fixture.Good), disabled.Install(b, fixture.Good),
			copied.Install(b, fixture.Good), opaqueRoots.Install(b, opaque), specless.Install(b, noSpec), namedNoSpecs.Install(b, noSpec))
	})
}

var names atomic.Int64

func newName() string { return fmt.Sprintf("n%dx", names.Add(1)) }

func newKind(group string) fixture.Kind { return fixture.Kind(newName() + "s." + group) }

// send makes a write that must succeed.
func send(t *testing.T, w fixture.Write, manifest *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	reply := w.Send(cluster, manifest)
	bed.Must(t, reply.Err)
	return reply.Unstructured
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
