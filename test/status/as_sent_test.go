package status

import (
	"os"
	"path/filepath"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

func TestAKindThatIsLeftAsSent(t *testing.T) {
	n := newNamespace(t)
	known := filepath.Join(t.TempDir(), "config.yaml")
	bed.Must(t, os.WriteFile(known, []byte("stamp: {scope: known, ownGroups: [example.com]}"), 0o600))
	known = "--config=" + known
	n.grantList("team", bares)

	n.apply("ci", bares.Object("left-over", 1))
	leftOver := n.apply("ci", bares.Object("left-over", 2), f.DeploymentIDKey, "r2", f.IDKey, "r1", f.StampedForKey, "1/0", f.HistoryKey, `[{"id":"r1","deployedBy":"ci"}]`)
	for _, o := range []*unstructured.Unstructured{leftOver, n.apply("ci", bares.Object("plain", 1), f.DeploymentIDKey, "r2")} {
		bed.Must(t, f.ReportReady(t.Context(), cluster.Client, o))
	}
	n.awaitStatus("r2", 0, "Bare/left-over current ready r2\nBare/plain current ready r2", known)
	expect(t, n.genstamp("status", "r2", known), 0, `left-over .* ago$`, `plain .* ago$`, `: 2 done.$`)
	expect(t, n.genstamp("status", "r1", known), 2, `has the ID "r1"`)
	expect(t, n.genstamp("wait", "--id=r2", "--for=ready", "--strict", known), 0, `left-over .*: ready: .* \[r2\]$`)
	expect(t, n.genstamp("history", "bare/left-over", known), 0, `\AID .*\nr2 +- +-\nnote: .* is not stamped`)

	// The installed configuration says that the kind is stamped. This user may not read it, and so cannot know.
	expect(t, n.genstamp("status", "r2"), 0, `plain .* it has no correlation ID, though its kind is stamped$`, `did not stamp this write`)
	bed.Eventually(t, func() error { return n.genstamp("status", "r2", "--as=team").Err() })
	expect(t, n.genstamp("status", "r2", "--as=team"), 0, `plain .* ago$`, `: 2 done.$`)

	tofu := f.Annotated(queues.Object("of-terraform", 1), f.DeploymentIDKey, "r3")
	tofu.SetNamespace(n.name)
	bed.Must(t, f.Write{Method: f.Apply, FieldManager: "Terraform"}.Send(cluster, tofu).Err)
	expect(t, n.genstamp("history", "queue/of-terraform", known), 0, `is not stamped`)

	copied := f.Workload("Deployment", "copy", "replicas: 0")
	bed.Must(t, unstructured.SetNestedField(copied.Object, "r2", "spec", "template", "metadata", "annotations", f.DeploymentIDKey))
	copied.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(leftOver, bares.GVK())})
	n.apply("operator", copied)
	const warning = `^warning: the deployment-id of bare.bare.example/left-over .* pod template of deployment.apps/copy `
	bed.Eventually(t, func() error { return n.genstamp("status", "r2", known).Err() })
	expect(t, n.genstamp("status", "r2", known), 0, warning)
	expect(t, n.genstamp("wait", "--id=r2", "--for=ready", known), 0, warning)
}
