// Package tag_test runs `genstamp tag` as a plugin of the real Helm.
package tag_test

import (
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/test/bed"
)

// helmWithPlugin returns a Helm whose only plugin is genstamp's.
func helmWithPlugin(t *testing.T) func(env string, args ...string) bed.Result {
	bed.Must(t, bed.Build())
	home := t.TempDir()
	helm := func(env string, args ...string) bed.Result {
		cmd := exec.Command(bed.Tool("helm"), args...)
		cmd.Env = []string{"HOME=" + home, "PATH=" + bed.Binary("") + ":" + os.Getenv("PATH"), env}
		return bed.Run(cmd)
	}
	if !bed.IsHelm3() {
		bed.Must(t, helm("TRACEPARENT=", "plugin", "install", bed.Root("deploy", "helm-plugin")).Err())
	}
	return helm
}

// rendered returns the objects by name, each with the file that Helm says it came from.
func rendered(t *testing.T, result bed.Result) map[string]*unstructured.Unstructured {
	bed.Must(t, result.Err())
	objects := map[string]*unstructured.Unstructured{}
	for _, document := range strings.Split(result.Stdout, "---\n")[1:] {
		object := &unstructured.Unstructured{}
		bed.Must(t, yaml.Unmarshal([]byte(document), &object.Object))
		object.Object["source"], _, _ = strings.Cut(document, "\n")
		// An empty key is the same as none to the API server.
		if value, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "template", "metadata", "annotations"); value == nil {
			unstructured.RemoveNestedField(object.Object, "spec", "template", "metadata", "annotations")
		}
		objects[object.GetName()] = object
	}
	return objects
}

func TestThePluginSetsTheIDAndNothingElse(t *testing.T) {
	const trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"
	helm := helmWithPlugin(t)
	const own = "--own-groups=example.com"
	template := []string{"template", "shop", "testdata/shop"}
	for id, flags := range map[string][]string{
		trace:            bed.PostRenderer(own),
		`run $HOME, "7"`: bed.PostRenderer(own, `--id=run $HOME, "7"`),
	} {
		want := rendered(t, helm("TRACEPARENT=", template...))
		hooks := bed.InHelm4("migrate") // Helm 3 gives a post-renderer no hooks.
		for _, name := range append(hooks, "cache", "shares-annotations", "shares-in-flow-style", "shares-metadata", "shares-bare-metadata") {
			bed.Must(t, unstructured.SetNestedField(want[name].Object, id, "metadata", "annotations", stamp.DeploymentIDKey))
		}
		result := helm("TRACEPARENT="+trace, slices.Concat(template, flags)...)
		if !reflect.DeepEqual(rendered(t, result), want) {
			t.Errorf("%s gives\n%s", flags, result.Stdout)
		}
	}

	result := helm("TRACEPARENT=", append(template, bed.PostRenderer("--id=")...)...)
	if result.ExitCode != 1 || !strings.Contains(result.Stderr, "post render") {
		t.Errorf("an empty ID: %+v", result)
	}
}

func TestThePluginTakesOwnGroups(t *testing.T) {
	helm := helmWithPlugin(t)
	for groups, wantTagged := range map[string]bool{"other.example,example.com": true, "other.example": false} {
		flags := bed.PostRenderer("--id=r1", "--own-groups="+groups)
		objects := rendered(t, helm("TRACEPARENT=", append([]string{"template", "shop", "testdata/shop"}, flags...)...))
		isTagged := func(name string) bool { return objects[name].GetAnnotations()[stamp.DeploymentIDKey] == "r1" }
		if isTagged("cache") != wantTagged || !isTagged("shares-annotations") {
			t.Errorf("%s: got %v", groups, objects)
		}
	}
}
