package input

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/types"
)

func writeFiles(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700),
			os.WriteFile(name, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestEveryFormOfAPatchIsTheSame(t *testing.T) {
	const want = `{"spec":{"replicas":3}}`
	writeFiles(t, map[string]string{"a.json": want, "windows.yaml": "\ufeff---\r\nspec:\r\n  replicas: 3\r\n---\r\n# end\r\n"})
	for _, argument := range []string{want, "spec: {replicas: 3}", "{spec: {replicas: 3}}", "a.json", "@a.json", "windows.yaml", "-"} {
		patch, err := readPatch(argument, strings.NewReader(want))
		if err != nil || patch.Type != types.MergePatchType || string(patch.Body) != want {
			t.Errorf("%s: %s, %v", argument, patch, err)
		}
	}
	if patch, err := readPatch("- {op: remove, path: /spec/a}", nil); err != nil || patch.Type != types.JSONPatchType {
		t.Errorf("a list: %s, %v", patch, err)
	}
}

func crd(kind, properties string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: x},
  spec: {group: example.com, names: {kind: %s}, versions: [{name: v1, storage: true, schema: {openAPIV3Schema: {properties: {%s}}}}]}}`,
		kind, properties)
}

func sample(version, kind, name, spec string) string {
	return fmt.Sprintf("apiVersion: example.com/%s\nkind: %s\nmetadata: {name: %s}\nspec: %s\n", version, kind, name,
		spec)
}

func TestWhatIsFoundInAProject(t *testing.T) {
	const db, scaffold = "config/samples/db.yaml", "# Add fields here"
	project := map[string]string{
		"config/crd/bases/db.yaml":          crd("Database", "status: {}"),
		"config/crd/bases/backup.yaml":      crd("Backup", "status: {}"),
		"config/crd/bases/settings.yaml":    crd("Settings", "spec: {}"),
		"config/samples/kustomization.yaml": "resources: [db.yaml]",
	}
	orders := sample("v1", "Database", "orders", "{}")
	const webhooks = "{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: hooks}}"
	for name, c := range map[string]struct {
		files map[string]string
		flags Flags
		want  string // each sample, and what is created before it; or part of the error
	}{
		"one sample, and webhooks": {files: map[string]string{db: orders, webhooksFile: webhooks},
			want: "orders +hooks;"},
		"webhooks that are off": {map[string]string{db: orders, webhooksFile: webhooks}, Flags{WebhooksOff: true},
			"orders;"},
		"a sample that is named": {map[string]string{db: orders, webhooksFile: webhooks},
			Flags{Sample: db, InProject: true}, "orders +hooks;"},
		"saved on Windows": {
			files: map[string]string{db: "\ufeff---\r\n" + strings.ReplaceAll(orders, "\n", "\r\n") + "---\r\n"},
			want:  "orders;",
		},
		"a sample that names another": {
			files: map[string]string{db: orders,
				"config/samples/backup.yaml": sample("v1", "Backup", "nightly", "{of: orders}")},
			want: "nightly +orders;orders;",
		},
		"samples that would tell nothing": {
			files: map[string]string{db: strings.Join([]string{
				orders, sample("v1", "Settings", "plain", "{}"),
				sample("v1", "Queue", "undefined", "{}"), sample("v1", "Backup", "empty", scaffold),
			}, "---\n")},
			want: "orders;",
		},
		"no sample": {want: "there is no sample: config/samples holds no custom resource"},
		"the scaffold": {files: map[string]string{db: sample("v1", "Database", "a", scaffold)},
			want: db + " still has the scaffold's empty spec"},
		"the scaffold, named": {map[string]string{db: sample("v1", "Database", "a", scaffold)}, Flags{Sample: db},
			"scaffold's empty spec"},
		"one patch for two": {map[string]string{db: orders + "---\n" + sample("v1", "Backup", "b", "{}")},
			Flags{Patches: []string{"{}"}}, "name it with -f"},
	} {
		t.Run(name, func(t *testing.T) {
			files := maps.Clone(project)
			maps.Copy(files, c.files)
			writeFiles(t, files)
			c.flags.Note = func(string) {}
			inputs, err := Read(c.flags)
			var got string
			for _, in := range inputs {
				got += in.Sample.GetName()
				for _, o := range in.With {
					got += " +" + o.GetName()
				}
				got += ";"
			}
			if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %q, %v; want %q", got, err, c.want)
			}
		})
	}
}

func TestAConversionCountsIfTheKustomizationNamesIt(t *testing.T) {
	for line, want := range map[string]bool{"- path: patches/convert.yaml": true, "#- path: patches/convert.yaml": false} {
		writeFiles(t, map[string]string{
			"config/samples/db.yaml":        sample("v1", "Database", "orders", "{}"),
			"config/crd/bases/db.yaml":      crd("Database", "status: {}"),
			"config/crd/kustomization.yaml": "patches:\r\n" + line,
			"config/crd/patches/convert.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, " +
				"metadata: {name: x}, spec: {conversion: {strategy: Webhook}}}",
		})
		inputs, err := Read(Flags{Note: func(string) {}})
		if err != nil || (inputs[0].CRDs[0].Spec.Conversion != nil) != want {
			t.Errorf("%s: %v", line, err)
		}
	}
}

func TestAFolderWithNoProjectOrSeveral(t *testing.T) {
	for want, files := range map[string]map[string]string{
		"there is no sample: no config/samples is here or below": {"main.go": ""},
		"there are several projects here: a, operators/b": {"a/config/crd/x": "",
			"operators/b/config/samples/x": ""},
	} {
		writeFiles(t, files)
		if _, err := Read(Flags{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}
