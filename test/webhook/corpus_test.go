package webhook

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"genstamp.io/genstamp/internal/testutil/corpus"
	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// Each published CRD is dry-run under a group of its own, so that the chart's bypass does not hide it.
func TestVerdictsOnPublishedCRDs(t *testing.T) {
	findings := map[string]map[string][]string{} // by file and CRD
	rows := corpus.Expected(t)
	for _, row := range rows {
		file, crd, version, want := row.File, row.CRD, row.Version, strings.Join(row.Rules, ",")
		if file == corpus.NeedsMinor31 && bed.Minor() < 31 {
			continue
		}
		if findings[file] == nil {
			findings[file] = judgeFile(t, filepath.Join(corpus.Dir(t), file))
		}
		all, judged := findings[file][crd]
		var rules []string
		for _, finding := range all {
			if rule, ok := strings.CutPrefix(finding, version+" "); ok {
				rules = append(rules, rule)
			}
		}
		if got := strings.Join(rules, ","); !judged || got != want {
			t.Errorf("%s %s %s: got %q (judged: %t), want %s", file, crd, version, got, judged, want)
		}
	}
	t.Logf("%d rows", len(rows))
}

func judgeFile(t *testing.T, path string) map[string][]string {
	file, err := os.Open(path)
	bed.Must(t, err)
	defer file.Close()
	findings := map[string][]string{}
	for decoder := yaml.NewYAMLToJSONDecoder(file); ; {
		crd := &unstructured.Unstructured{}
		err := decoder.Decode(&crd.Object)
		if errors.Is(err, io.EOF) {
			return findings
		}
		bed.Must(t, err)
		if crd.GetKind() != "CustomResourceDefinition" {
			continue
		}
		name := crd.GetName()
		plural, _, _ := strings.Cut(name, ".")
		crd.SetName(plural + ".corpus.example.com")
		crd.SetNamespace("")
		crd.SetAnnotations(nil)
		bed.Must(t, unstructured.SetNestedField(crd.Object, "corpus.example.com", "spec", "group"))

		findings[name] = nil
		if err := (f.Write{Method: f.Create, DryRun: true}).Send(cluster, crd).Err; err != nil {
			if findings[name] = findingsIn(err.Error()); findings[name] == nil {
				t.Errorf("%s: %v", name, err)
			}
		}
	}
}
