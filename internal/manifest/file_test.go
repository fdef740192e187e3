package manifest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// appendThroughLink adds a line to a new file by way of a symbolic link, and returns the file as it ends up.
func appendThroughLink(t *testing.T, content string, mode fs.FileMode) (string, error) {
	t.Helper()
	dir := t.TempDir()
	target, link := filepath.Join(dir, "crd.yaml"), filepath.Join(dir, "link.yaml")
	if err := errors.Join(os.WriteFile(target, []byte(content), mode), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	file, err := Load(link, nil)
	if err != nil {
		t.Fatal(err)
	}
	saveErr := file.Save([]byte(string(file.Text) + "b: ü\n"))

	saved, readErr := os.ReadFile(target)
	info, statErr := os.Stat(target)
	entries, listErr := os.ReadDir(dir)
	if err := errors.Join(readErr, statErr, listErr); err != nil {
		t.Fatal(err)
	}
	if info.Mode() != mode || len(entries) != 2 {
		t.Errorf("mode %v, want %v; the folder holds %v", info.Mode(), mode, entries)
	}
	return string(saved), saveErr
}

func TestSaveKeepsTheEncoding(t *testing.T) {
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		before, _ := e.NewEncoder().String("a: ä\n")
		want, _ := e.NewEncoder().String("a: ä\nb: ü\n")
		if got, err := appendThroughLink(t, before, 0o640); err != nil || got != want {
			t.Errorf("%v: got %q, %v; want %q", e, got, err, want)
		}
	}
}

func TestSaveRefusesAndLosesNothing(t *testing.T) {
	for content, mode := range map[string]fs.FileMode{"latin: \xe4\n": 0o600, "read: only\n": 0o400} {
		if got, err := appendThroughLink(t, content, mode); err == nil || got != content {
			t.Errorf("%q became %q, with error %v", content, got, err)
		}
	}
}
