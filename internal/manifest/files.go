package manifest

import (
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// StdinName is what output calls standard input.
const StdinName = "<stdin>"

var extensions = []string{".yaml", ".yml", ".json"}

// Files lists what paths name, each file once. A folder gives the YAML and JSON files at any depth
// below it, in order of name, without those in hidden folders.
func Files(paths []string) ([]string, []*Problem) {
	f := finder{seen: map[string]bool{}}
	for _, path := range paths {
		f.visit(path, true)
	}
	return f.files, f.problems
}

type finder struct {
	files    []string
	problems []*Problem
	seen     map[string]bool
}

func (f *finder) visit(path string, named bool) {
	isManifest := slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
	info, err := os.Stat(path)
	switch {
	case named && path == Stdin:
		f.add(path)
	case err != nil:
		if named || isManifest {
			f.problems = append(f.problems, FileProblem(path, err))
		}
	case info.IsDir():
		if named || !strings.HasPrefix(filepath.Base(path), ".") {
			f.walk(path)
		}
	case named, isManifest && info.Mode().IsRegular():
		f.add(path)
	}
}

func (f *finder) add(file string) {
	if f.isNew(file) {
		f.files = append(f.files, file)
	}
}

func (f *finder) walk(folder string) {
	if !f.isNew(folder) {
		return
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		f.problems = append(f.problems, FileProblem(folder, err))
	}
	for _, entry := range entries {
		f.visit(filepath.Join(folder, entry.Name()), false)
	}
}

// isNew resolves links, so that a file counts once and a loop of links ends.
func (f *finder) isNew(path string) bool {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	seen := f.seen[path]
	f.seen[path] = true
	return !seen
}

// Documents splits a file, or Stdin. maxBytes is MaxFileBytes, or else no limit.
func Documents(path string, stdin io.Reader, maxBytes int) iter.Seq[Document] {
	return func(yield func(Document) bool) {
		name, content, err := open(path, stdin, maxBytes)
		if err != nil {
			yield(Document{unreadable: FileProblem(name, err)})
			return
		}
		defer content.Close()
		Split(name, decode(content), maxBytes)(yield)
	}
}

// open refuses a file that is too large before any of it is read.
func open(path string, stdin io.Reader, maxBytes int) (name string, content io.ReadCloser, err error) {
	if path == Stdin {
		return StdinName, io.NopCloser(stdin), nil
	}
	info, err := os.Stat(path)
	if err == nil && info.Size() > int64(maxBytes) {
		return path, nil, errFileTooLarge
	}
	content, err = os.Open(path)
	return path, content, err
}
