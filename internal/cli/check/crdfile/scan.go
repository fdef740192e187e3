package crdfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"genstamp.io/genstamp/internal/manifest"
)

// Result is what became of one document, or of a file that could not be read.
type Result struct {
	CRDs     []CRD
	Problems []*manifest.Problem
}

var errTemplate = fmt.Errorf("%w: helm template --include-crds CHART | genstamp check -", manifest.ErrTemplate)

// Scan parses files on every core, and passes the results to collect in the order of the input.
// It parses only a few documents ahead, so memory does not grow with the input.
func Scan(ctx context.Context, files []string, stdin io.Reader, collect func(Result)) error {
	pending := make(chan chan Result, runtime.GOMAXPROCS(0)) // a channel for each document, on which its result will arrive
	go func() {
		defer close(pending)
		for _, file := range files {
			for doc := range manifest.Documents(file, stdin, manifest.MaxFileBytes) {
				result := make(chan Result, 1)
				select {
				case pending <- result:
					go func() { result <- scanDocument(doc) }()
				case <-ctx.Done():
					return
				}
			}
		}
	}()
	templates := map[string]bool{} // Say it once for each file.
	for {
		select {
		case <-ctx.Done(): // The goroutine may be blocked on standard input.
			return context.Cause(ctx)
		case next, more := <-pending:
			if !more {
				return context.Cause(ctx)
			}
			result := <-next
			if len(result.Problems) > 0 && errors.Is(result.Problems[0], manifest.ErrTemplate) {
				problem := result.Problems[0]
				if templates[problem.File] {
					continue
				}
				templates[problem.File], problem.Cause = true, errTemplate
			}
			collect(result)
		}
	}
}

func scanDocument(doc manifest.Document) Result {
	tree, problem := doc.Parse()
	if problem != nil {
		return Result{Problems: []*manifest.Problem{problem}}
	}
	return Find(tree)
}
