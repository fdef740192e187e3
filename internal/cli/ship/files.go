package ship

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/tag"
	"genstamp.io/genstamp/internal/cli/wait"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/manifest"
)

// shipFiles gives the command the tagged manifest as its standard input.
func (s *shipment) shipFiles(sources []string, recursive bool) error {
	tagged, err := cli.Load(s.cmd.Context(), func() (taggedFiles, error) { return s.tagFiles(sources, recursive) })
	if err != nil {
		return err
	}
	if len(tagged.targets) == 0 {
		return errors.New("-f holds no object to ship; if it is a pipe, see whether the command before has failed")
	}
	s.sayUndecided(tagged.undecided)
	process := s.process(s.line.args)
	process.Stdin = bytes.NewReader(tagged.text)
	applied := func(context.Context) (wait.Applied, error) { return wait.Applied{Objects: tagged.targets}, nil }
	return s.apply(process, applied, func() {})
}

type taggedFiles struct {
	text      []byte
	targets   []release.Target
	undecided []string
}

func (s *shipment) tagFiles(sources []string, recursive bool) (tagged taggedFiles, err error) {
	var files []*manifest.File
	for _, source := range sources {
		loaded, err := manifest.LoadSource(s.cmd.Context(), source, recursive, s.cmd.InOrStdin())
		if err != nil {
			return tagged, err
		}
		files = append(files, loaded...)
	}
	for i, file := range files {
		plain, err := file.Plain()
		if err != nil {
			return tagged, err
		}
		result, err := tag.Manifest(plain, s.id, s.tagging)
		if err != nil {
			return tagged, err
		}
		files[i] = manifest.FileOf(file.Path, result.Output)
		tagged.undecided = append(tagged.undecided, result.Undecided...)
		if len(files) > 1 { // Before the first too, or kubectl would take all of them for JSON if that one is.
			result.Output = fmt.Appendf(nil, "---\n%s\n", bytes.TrimSuffix(result.Output, []byte("\n")))
		}
		tagged.text = append(tagged.text, result.Output...)
	}
	slices.Sort(tagged.undecided)
	tagged.undecided = slices.Compact(tagged.undecided)
	tagged.targets, err = factory.TargetsOf(s.cluster.Namespace, s.line.selector, files...)
	return tagged, err
}
