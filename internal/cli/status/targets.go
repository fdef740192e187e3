package status

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/cli-runtime/pkg/resource"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/cli/factory"
	"genstamp.io/genstamp/internal/cli/status/await"
	"genstamp.io/genstamp/internal/kube"
)

// selection holds the flags that name objects, as in kubectl.
type selection struct {
	globals   *cli.Globals
	files     []string
	recursive bool
	selector  string
}

func (s *selection) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&s.files, "filename", "f", nil, "a manifest or a folder of manifests that names the objects; - is standard input")
	flags.BoolVarP(&s.recursive, "recursive", "R", false, "with -f, read subfolders too")
	flags.StringVarP(&s.selector, "selector", "l", "", "a label selector over the objects of TYPE")
}

func (s *selection) check(args []string) error {
	if (len(args) == 0) == (len(s.files) == 0) {
		return errors.New("name the objects in one way: TYPE/NAME..., TYPE -l SELECTOR, or -f PATH")
	}
	return nil
}

// liveObject is an object as it was last read or written.
type liveObject struct {
	Ref    kube.Ref
	Object kube.Object
}

// read returns the selected objects as they are now. Any that cannot be read fails the whole
// selection, so that a slip in one name changes nothing.
func (s *selection) read(cmd *cobra.Command, args []string) (*kube.Client, []liveObject, error) {
	if err := s.check(args); err != nil {
		return nil, nil, err
	}
	client, _, err := factory.Connect(s.globals)
	if err != nil {
		return nil, nil, err
	}
	var targets []await.Target
	if len(args) > 0 {
		targets, err = s.named(args)
	} else {
		targets, err = s.inFiles(cmd)
	}
	if err != nil {
		return nil, nil, err
	}
	var objects []liveObject
	for _, target := range targets {
		ref := target.Ref
		// An application's manifests hold Secrets, Ingresses and the like beside what is deployed.
		var object kube.Object
		if len(args) > 0 || !await.NeverReports(ref.Kind) {
			if object, err = kube.Get(cmd.Context(), client, ref, kube.ParseObject); err != nil {
				return nil, nil, fmt.Errorf("%s: %w", ref, err)
			}
		}
		if len(args) == 0 && await.ReportsNothing(ref.Kind, object) {
			fmt.Fprintf(cmd.ErrOrStderr(), "skipping %s: %s\n", ref, await.NoGeneration)
			continue
		}
		objects = append(objects, liveObject{ref, object})
	}
	if len(objects) == 0 {
		return nil, nil, await.ErrNothingSelected
	}
	return client, objects, nil
}

// inFiles returns the objects of -f, with their kinds in full. As in kubectl, -n refuses any other namespace.
func (s *selection) inFiles(cmd *cobra.Command) (targets []await.Target, err error) {
	namespace, explicit, err := s.globals.Kube.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, err
	}
	mapper, err := s.globals.Kube.ToRESTMapper()
	if err != nil {
		return nil, err
	}
	manifests, err := abandonable(cmd.Context(), func() ([]await.Target, error) { return s.manifests(cmd, namespace) })
	for _, m := range manifests {
		mapping, err := mapper.RESTMapping(schema.GroupKind{Group: m.Ref.Kind.Group, Kind: m.Ref.Kind.Kind}, m.Ref.Kind.Version)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", m.Ref, err)
		}
		if explicit && factory.KindOf(mapping).Namespaced && m.Ref.Namespace != namespace {
			return nil, fmt.Errorf("%s: its namespace does not match -n %s", m.Ref, namespace)
		}
		targets = append(targets, targetOf(mapping, m.Ref.Key))
	}
	return distinct(targets), err
}

// named returns the objects that the arguments name or select. They need not exist.
func (s *selection) named(args []string) (targets []await.Target, err error) {
	namespace, _, err := s.globals.Kube.ToRawKubeConfigLoader().Namespace()
	if err != nil {
		return nil, err
	}
	err = resource.NewBuilder(s.globals.Kube).
		Unstructured().
		NamespaceParam(namespace).DefaultNamespace().
		LabelSelectorParam(s.selector).RequestChunksOf(500).
		ResourceTypeOrNameArgs(false, args...).
		RequireObject(false).
		Flatten().
		Do().
		Visit(func(info *resource.Info, err error) error {
			if err == nil {
				targets = append(targets, targetOf(info.Mapping, kube.Key{Namespace: info.Namespace, Name: info.Name}))
			}
			return err
		})
	if err != nil {
		return nil, err
	}
	return distinct(targets), nil
}

func targetOf(mapping *meta.RESTMapping, key kube.Key) await.Target {
	kind := factory.KindOf(mapping)
	if !kind.Namespaced {
		key.Namespace = ""
	}
	return await.Target{Ref: kube.Ref{Kind: kind, Key: key}}
}

// distinct keeps one target for each object. Of two manifests the last counts, as it would in an apply.
func distinct(all []await.Target) (targets []await.Target) {
	places := map[kube.Ref]int{}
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
