package check

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

const unfixed = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec: {versions: [{name: v1, served: true, schema: {openAPIV3Schema: {type: object}}}]}
`

// fixWhile fixes a file, and calls meanwhile after it is read and before it is written.
func fixWhile(ctx context.Context, t *testing.T, meanwhile func(path string)) (r *run, content string, err error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "crd.yaml")
	if err := os.WriteFile(path, []byte(unfixed), 0o600); err != nil {
		t.Fatal(err)
	}
	r = &run{policy: *config.Default(), stderr: io.Discard}
	err = r.fixFiles(ctx, []string{path}, func(crd *object.CRD) []crdpolicy.Violation {
		meanwhile(path)
		return r.fixable(crd)
	})
	saved, readErr := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); readErr != nil || len(entries) != 1 {
		t.Fatalf("the folder holds %v: %v", entries, readErr)
	}
	return r, string(saved), err
}

func TestFixWritesAFileThatNothingDisturbs(t *testing.T) {
	if _, content, err := fixWhile(t.Context(), t, func(string) {}); err != nil || !strings.Contains(content, "observedGeneration") {
		t.Errorf("got %v and\n%s", err, content)
	}
}

func TestFixKeepsAnEditSavedWhileItRuns(t *testing.T) {
	edited := strings.Replace(unfixed, "widgets", "gadgets", 1) // The size stays, and the time may too.
	r, content, err := fixWhile(t.Context(), t, func(path string) {
		if err := os.WriteFile(path, []byte(edited), 0o600); err != nil {
			t.Fatal(err)
		}
	})
	if err != nil || content != edited || len(r.report.Problems) != 1 || !strings.Contains(r.report.Problems[0].Error(), "changed while") {
		t.Errorf("got %v, %v and\n%s", err, r.report.Problems, content)
	}
}

func TestFixWritesNothingAfterAnInterrupt(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	if _, content, err := fixWhile(ctx, t, func(string) { interrupt() }); !errors.Is(err, context.Canceled) || content != unfixed {
		t.Errorf("got %v and\n%s", err, content)
	}
}
