package crdfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"

	"golang.org/x/sync/errgroup"

	"genstamp.io/genstamp/internal/manifest"
)

// Result is what became of one document, or of a file that could not be read.
type Result[T any] struct {
	Values   []T // one for each CRD
	Problems []*manifest.Problem
}

var errTemplate = fmt.Errorf("%w: helm template --include-crds CHART | genstamp check -", manifest.ErrTemplate)

// backlog is how many results may wait behind a large document before parsing pauses.
const backlog = 64

// Scan parses files on every core, and passes the results to collect in the order of the input.
// Only what extract returns outlives a document, so memory does not grow with the input.
// extract is called from several goroutines at once.
func Scan[T any](ctx context.Context, files []string, stdin io.Reader, extract func(CRD) T, collect func(Result[T])) error {
	pending := make(chan chan Result[T], backlog) // a channel for each document, on which its result will arrive
	go func() {
		defer close(pending)
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for _, file := range files {
			for doc := range manifest.Documents(file, stdin) {
				result := make(chan Result[T], 1)
				select {
				case pending <- result:
					workers.Go(func() error { result <- scanDocument(doc, extract); return nil })
				case <-ctx.Done():
					return
				}
			}
		}
	}()
	lastTemplate := ""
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
				if result.Problems[0].File == lastTemplate { // Say it once for each file.
					continue
				}
				lastTemplate = result.Problems[0].File
			}
			collect(result)
		}
	}
}

func scanDocument[T any](doc manifest.Document, extract func(CRD) T) Result[T] {
	tree, problem := doc.Parse()
	if problem != nil {
		if errors.Is(problem, manifest.ErrTemplate) {
			problem.Cause = errTemplate
		}
		return Result[T]{Problems: []*manifest.Problem{problem}}
	}
	crds, problems := CRDs(tree)
	result := Result[T]{Problems: problems}
	for _, crd := range crds {
		result.Values = append(result.Values, extract(crd))
	}
	return result
}
