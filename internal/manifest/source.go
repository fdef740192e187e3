package manifest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	apiwait "k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/resource"
	"k8s.io/client-go/util/retry"
)

// ReadSource takes what kubectl's -f takes. kubectl's own reader loses all but the first document of a file whose lines end in CR.
func ReadSource(ctx context.Context, name string, recursive bool, stdin io.Reader, each func(Object) error) error {
	if isURL(name) {
		return readURL(ctx, name, func(url string, body io.Reader) error {
			_, err := read(Split(url, decode(body), math.MaxInt), each)
			return err
		})
	}
	files, err := filesOf(name, recursive)
	for i := 0; err == nil && i < len(files); i++ {
		_, err = ReadFile(files[i], stdin, each)
	}
	return err
}

// LoadSource is ReadSource for files that are to be edited.
func LoadSource(ctx context.Context, name string, recursive bool, stdin io.Reader) (files []*File, err error) {
	if isURL(name) {
		err = readURL(ctx, name, func(url string, body io.Reader) error {
			file, err := Load(Stdin, body)
			if err == nil {
				file.Path, files = url, []*File{file}
			}
			return err
		})
		return files, err
	}
	paths, err := filesOf(name, recursive)
	files = make([]*File, len(paths))
	for i := 0; err == nil && i < len(paths); i++ {
		files[i], err = Load(paths[i], stdin)
	}
	return files, err
}

func isURL(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

// filesOf expands a file, a folder or a pattern.
func filesOf(name string, recursive bool) (files []string, err error) {
	paths := []string{name}
	if name == Stdin {
		return paths, nil
	}
	if _, missing := os.Stat(name); missing != nil {
		if paths, _ = filepath.Glob(name); len(paths) == 0 {
			return nil, missing
		}
	}
	for _, path := range paths {
		visitors, err := resource.ExpandPathsToFileVisitors(nil, path, recursive, resource.FileExtensions, nil)
		if err != nil {
			return nil, err
		}
		for _, visitor := range visitors {
			files = append(files, visitor.(*resource.FileVisitor).Path)
		}
	}
	return files, nil
}

// readURL tries three times, as kubectl does.
func readURL(ctx context.Context, url string, take func(url string, body io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	unfetched := func(err error) bool { return !errors.As(err, new(*Problem)) && ctx.Err() == nil }
	return retry.OnError(apiwait.Backoff{Steps: 3, Duration: time.Second}, unfetched, func() error {
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s: the server answered %s", request.URL.Redacted(), response.Status)
		}
		return take(request.URL.Redacted(), response.Body)
	})
}
