package factory

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/release"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/manifest"
)

// The ways in which nothing comes of a selection.
var (
	ErrNothingSelected = errors.New("no object with a generation was selected")
	ErrInterrupted     = errors.New("interrupted")
)

// Selection holds the flags that name objects, as in kubectl.
type Selection struct {
	files     []string
	recursive bool
	selector  string
}

// AddFlags adds -f, -R and -l to a command.
func (s *Selection) AddFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&s.files, "filename", "f", nil, "the `PATH` of a manifest or a folder of manifests that names the objects; - is standard input")
	flags.BoolVarP(&s.recursive, "recursive", "R", false, "with -f, read subfolders too")
	flags.StringVarP(&s.selector, "selector", "l", "", "a label selector over the objects of TYPE")
}

// Check refuses both arguments and -f, or neither.
func (s *Selection) Check(args []string) error {
	if (len(args) == 0) == (len(s.files) == 0) {
		return errors.New("name the objects in one way: TYPE/NAME..., TYPE -l SELECTOR, or -f PATH")
	}
	return nil
}

// Named returns the objects of TYPE/NAME..., TYPE NAME... or TYPE -l SELECTOR. Those that are named need not exist.
func (s *Selection) Named(ctx context.Context, c *Cluster, args []string) (targets []release.Target, err error) {
	pairs, err := typesAndNames(args, s.selector != "")
	if err != nil {
		return nil, err
	}
	discovered, err := c.Discover(ctx)
	if err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		types, name, _ := strings.Cut(pair, "/")
		kinds, err := discovered.Named(types)
		if err != nil {
			return nil, err
		}
		for _, kind := range kinds {
			ref := object.Ref{Key: object.Key{Namespace: c.Namespace, Name: name}}.As(kind)
			if name != "" {
				targets = append(targets, release.Target{Ref: ref})
				continue
			}
			add := func(m object.Metadata) {
				targets = append(targets, release.Target{Ref: object.Ref{Kind: kind, Key: m.Key}})
			}
			query := kube.Query{Kind: kind, Key: ref.Key, Selector: s.selector, MetadataOnly: true}
			if _, err := kube.List(ctx, c.Client, query, object.ParseMetadata, add); err != nil {
				return nil, err
			}
		}
	}
	return distinct(targets), nil
}

// typesAndNames gives arguments the one form TYPE/NAME, or with a selector TYPE.
func typesAndNames(args []string, hasSelector bool) ([]string, error) {
	pairs := args
	if len(args) > 1 && !strings.Contains(args[0], "/") {
		pairs = nil
		for _, name := range args[1:] {
			pairs = append(pairs, args[0]+"/"+name)
		}
	}
	for _, pair := range pairs {
		types, name, named := strings.Cut(pair, "/")
		switch {
		case named && hasSelector:
			return nil, errors.New("give names or -l, not both")
		case types != "" && name == "" && !hasSelector:
			return nil, fmt.Errorf("no name was specified for %q: give TYPE/NAME, or -l SELECTOR", types)
		case types == "", strings.Contains(name, "/"):
			return nil, fmt.Errorf("expected TYPE/NAME..., TYPE NAME... or TYPE -l SELECTOR, found %q", strings.Join(args, " "))
		}
	}
	return pairs, nil
}

// Manifests reads -f without asking the cluster, which may not have its kinds yet. Objects are in namespace unless they name another.
func (s *Selection) Manifests(cmd *cobra.Command, namespace string) (targets []release.Target, err error) {
	found, err := cli.Load(cmd.Context(), func() (found []release.Target, err error) {
		err = s.readManifests(cmd, namespace, func(t release.Target) { found = append(found, t) })
		return found, err
	})
	if cmd.Context().Err() != nil {
		return nil, ErrInterrupted
	}
	if err == nil && len(found) == 0 {
		err = fmt.Errorf("%w: the input holds none; if it comes from a pipe, see whether the command before has failed", ErrNothingSelected)
	}
	return distinct(found), err
}

func (s *Selection) readManifests(cmd *cobra.Command, namespace string, each func(release.Target)) error {
	add, err := targetReader(namespace, s.selector, each)
	for i := 0; err == nil && i < len(s.files); i++ {
		err = manifest.ReadSource(cmd.Context(), s.files[i], s.recursive, cmd.InOrStdin(), add)
	}
	return err
}

// TargetsOf is Manifests for files that have been loaded. They may hold no object.
func TargetsOf(namespace, selector string, files ...*manifest.File) (targets []release.Target, err error) {
	add, err := targetReader(namespace, selector, func(t release.Target) { targets = append(targets, t) })
	for i := 0; err == nil && i < len(files); i++ {
		err = files[i].Read(add)
	}
	return distinct(targets), err
}

func targetReader(namespace, labelSelector string, each func(release.Target)) (func(manifest.Object) error, error) {
	selector, err := labels.Parse(labelSelector)
	if err != nil {
		return nil, fmt.Errorf("-l: %w", err)
	}
	return func(o manifest.Object) error {
		d, err := object.Decode(o.JSON)
		if err != nil || !selector.Matches(labels.Set(d.Metadata.Labels)) {
			return err
		}
		kind := object.Kind{Group: o.Group, Version: o.Version, Kind: o.Kind}
		target := release.TargetOf(object.Ref{Kind: kind, Key: object.Key{Namespace: cmp.Or(o.Namespace, namespace), Name: o.Name}}, d)
		if target.Ref.Name == "" {
			return o.Unnamed()
		}
		each(target)
		return nil
	}, nil
}

// distinct keeps one target for each object. Of two manifests the last counts, as it would in an apply.
func distinct(all []release.Target) (targets []release.Target) {
	places := map[object.Ref]int{}
	for _, target := range all {
		identity := target.Ref
		identity.Kind.Version = ""
		if i, seen := places[identity]; seen {
			targets[i] = target
		} else {
			places[identity], targets = len(targets), append(targets, target)
		}
	}
	return targets
}
