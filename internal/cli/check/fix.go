package check

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/term"

	"genstamp.io/genstamp/internal/cli/check/fix"
	"genstamp.io/genstamp/internal/cli/check/report"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/safetext"
)

// fixFiles edits the files, or prints the edits. The check that follows reads them again, and so
// reports what is left.
func (r *run) fixFiles(ctx context.Context, paths []string, selected fix.Selector) error {
	for _, path := range paths {
		info, err := os.Stat(path)
		if path == manifest.Stdin || err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("--fix and --diff edit files, and %q is a stream; save it first", path)
		}
	}
	var done []report.FileChanges
	defer func() { report.Changes(r.stderr, done, r.diff) }()
	for _, path := range paths {
		file, err := manifest.Load(path, nil)
		if err != nil {
			continue // The check meets the same error.
		}
		fixed, changes := fix.Text(ctx, file, selected)
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := r.deliver(file, fixed); err != nil {
			r.note(manifest.Place{File: path}.Blame(fmt.Errorf("not fixed: %w", err)))
			continue
		}
		done = append(done, report.FileChanges{File: path, Changes: changes})
	}
	return nil
}

// fixable leaves out a CRD whose author has exempted it on purpose.
func (r *run) fixable(crd *object.CRD) []crdpolicy.Violation {
	var findings []crdpolicy.Violation
	for _, finding := range r.judge(crd) {
		if finding.Outcome == crdpolicy.Exempted {
			return nil
		}
		findings = append(findings, finding.Violation)
	}
	return findings
}

func (r *run) deliver(file *manifest.File, fixed []byte) error {
	switch {
	case bytes.Equal(file.Text, fixed):
		return nil
	case !r.diff:
		return file.Save(fixed)
	}
	name := safetext.Line(filepath.ToSlash(file.Path))
	patch := diff.Diff(name, file.Text, name, fixed)
	out, isFile := r.stdout.(*os.File)
	if !isFile || !term.IsTerminal(int(out.Fd())) { // Even a dumb terminal may act on control characters.
		_, err := r.stdout.Write(patch)
		return err
	}
	for line := range bytes.Lines(patch) {
		fmt.Fprintln(r.stdout, safetext.Line(string(bytes.TrimRight(line, "\r\n"))))
	}
	return nil
}
