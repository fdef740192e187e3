package audit

import (
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/manifest"
)

// RunFiles audits saved objects. CRDs among them serve as schemas, and are not judged.
func RunFiles(ctx context.Context, paths []string, stdin io.Reader, options Options) (*Report, error) {
	files, problems := manifest.Files(paths)
	if len(problems) > 0 {
		return nil, problems[0]
	}
	selector, err := labels.Parse(options.Selector)
	if err != nil {
		return nil, fmt.Errorf("-l: %w", err)
	}
	s := &savedObjects{selector: selector, kinds: manifest.NewKinds(options.Config)}
	s.packer, _ = flate.NewWriter(&s.packed, flate.BestSpeed) // Only a bad level is an error.
	allEmpty := true
	for _, file := range files {
		empty, err := cli.Load(ctx, func() (bool, error) { return manifest.ReadFile(file, stdin, s.hold) })
		if err != nil {
			return nil, err
		}
		allEmpty = allEmpty && empty
	}
	if allEmpty {
		return nil, errors.New("-f: the input holds no object")
	}
	return s.judge(options)
}

// savedObjects holds the objects, packed, until every CRD has been seen.
type savedObjects struct {
	selector labels.Selector
	kinds    *manifest.Kinds
	held     []heldObject
	packed   bytes.Buffer
	packer   *flate.Writer
}

type heldObject struct {
	kind  schema.GroupVersionKind
	place manifest.Place
	size  int
}

func (s *savedObjects) hold(o manifest.Object) error {
	if o.Name == "" {
		return o.Unnamed()
	}
	if isCRD, err := s.kinds.Learn(o.GroupVersionKind, o.JSON); isCRD {
		return err
	}
	if !s.selector.Matches(labels.Set(o.Labels)) {
		return nil
	}
	s.held = append(s.held, heldObject{o.GroupVersionKind, o.Place, len(o.JSON)})
	_, err := s.packer.Write(o.JSON)
	return err
}

func (s *savedObjects) judge(options Options) (*Report, error) {
	if err := s.packer.Close(); err != nil {
		return nil, err
	}
	report, now := &Report{Options: options, saved: true}, time.Now()
	judges, reports := map[schema.GroupVersionKind]*health.Judge{}, map[schema.GroupKind]*KindReport{}
	unpacker := flate.NewReader(&s.packed)
	var data []byte
	for _, held := range s.held {
		data = slices.Grow(data[:0], held.size)[:held.size]
		if _, err := io.ReadFull(unpacker, data); err != nil {
			return nil, err
		}
		if judges[held.kind] == nil {
			judges[held.kind] = health.New(options.Config.ForKind(s.kinds.Of(held.kind)))
		}
		o, err := judges[held.kind].Parse(data)
		if err != nil {
			return nil, held.place.Blame(err)
		}
		k := reports[held.kind.GroupKind()]
		if k == nil {
			k = newKindReport(s.kinds.Of(held.kind), options, now)
			reports[held.kind.GroupKind()], report.Kinds = k, append(report.Kinds, k)
		}
		if options.Namespace == "" || o.Namespace == options.Namespace {
			k.add(judges[held.kind], o, now)
		}
	}
	report.sort()
	return report, report.keepKinds(options.Kinds)
}

// keepKinds drops the kinds that none of the names fits. With no names it keeps all.
func (r *Report) keepKinds(names []string) error {
	var kept []*KindReport
	for _, name := range names {
		word, group, hasGroup := strings.Cut(strings.ToLower(name), ".")
		fitting := slices.DeleteFunc(slices.Clone(r.Kinds), func(k *KindReport) bool {
			return word != k.Kind.Plural && word != strings.ToLower(k.Kind.Kind) || hasGroup && group != k.Kind.Group
		})
		if len(fitting) == 0 {
			return fmt.Errorf("no saved object that was selected is of the kind %q", name)
		}
		kept = append(kept, fitting...)
	}
	r.Kinds = slices.DeleteFunc(r.Kinds, func(k *KindReport) bool { return len(names) > 0 && !slices.Contains(kept, k) })
	return nil
}
