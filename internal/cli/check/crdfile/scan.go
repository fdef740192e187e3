package crdfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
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
func Scan[T any](ctx context.Context, files []string, stdin io.Reader, extract func(file string, crd CRD) T, collect func(Result[T])) error {
	pending := make(chan chan Result[T], backlog) // a channel for each document, on which its result will arrive
	go func() {
		defer close(pending)
		var workers errgroup.Group
		workers.SetLimit(runtime.GOMAXPROCS(0))
		for _, file := range files {
			for doc := range documents(file, stdin) {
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
	for lastTemplate := ""; ; {
		select {
		case <-ctx.Done(): // The goroutine may be blocked on standard input.
			return context.Cause(ctx)
		case next, more := <-pending:
			if !more {
				return context.Cause(ctx)
			}
			result := <-next
			if len(result.Problems) == 0 || !errors.Is(result.Problems[0], manifest.ErrTemplate) {
				collect(result)
			} else if file := result.Problems[0].File; file != lastTemplate { // Say it once for each file.
				lastTemplate = file
				collect(result)
			}
		}
	}
}

func scanDocument[T any](doc manifest.Document, extract func(string, CRD) T) Result[T] {
	roots, problem := doc.Parse()
	if problem != nil {
		if errors.Is(problem, manifest.ErrTemplate) {
			problem.Cause = errTemplate
		}
		return Result[T]{Problems: []*manifest.Problem{problem}}
	}
	crds, problems := CRDs(doc, roots)
	result := Result[T]{Problems: problems}
	for _, crd := range crds {
		result.Values = append(result.Values, extract(doc.File, crd))
	}
	return result
}

func documents(path string, stdin io.Reader) iter.Seq[manifest.Document] {
	if path == manifest.Stdin {
		return manifest.Split(manifest.StdinName, manifest.Decode(stdin))
	}
	return func(yield func(manifest.Document) bool) {
		file, err := manifest.Open(path)
		if err != nil {
			yield(manifest.Document{Unreadable: manifest.FileProblem(path, err)})
			return
		}
		defer file.Close()
		manifest.Split(path, manifest.Decode(file))(yield)
	}
}
