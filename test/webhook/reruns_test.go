package webhook

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// GalleyBytes' operator starts a whole Terraform run for each generation. The last kind shows what the others are spared.
func TestANewReleaseStartsNoTerraformRun(t *testing.T) {
	for kind, want := range map[f.Kind]int64{"terraforms.tf.isaaguilar.com": 1, "terraforms.tf.galleybytes.com": 1, "terraforms.tf.example.com": 2} {
		t.Run(string(kind), func(t *testing.T) {
			install(t, kind)
			manifest := kind.Object("network", 1)
			var stored *unstructured.Unstructured
			for _, id := range []string{"first", "second"} {
				tagged := f.Annotated(manifest, f.DeploymentIDKey, id)
				bed.Must(t, cluster.Kubectl(f.YAML(tagged), "apply", "-f", "-").Err())
				stored = get(t, manifest)
			}
			if stored.GetGeneration() != want || f.ID(stored) != "second" {
				t.Errorf("after two releases the generation is %d, with the ID %q; want %d", stored.GetGeneration(), f.ID(stored), want)
			}
		})
	}
}
