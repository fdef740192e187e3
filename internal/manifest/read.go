package manifest

import (
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"genstamp.io/genstamp/internal/core/object"
)

// Object is an object of a manifest, or one that kubectl get has printed.
type Object struct {
	Place
	schema.GroupVersionKind
	object.Metadata

	JSON []byte
}

// Unnamed is the error for an object that needs a name, and has none.
func (o Object) Unnamed() error { return fmt.Errorf("a %s has no metadata.name", o.Kind) }

// ReadFile calls each for every object in a file of any size, or in Stdin. A List with no entries does not count as empty.
func ReadFile(path string, stdin io.Reader, each func(Object) error) (empty bool, err error) {
	return read(Documents(path, stdin, math.MaxInt), each)
}

func read(documents iter.Seq[Document], each func(Object) error) (empty bool, err error) {
	empty = true
	for doc := range documents {
		tree, problem := doc.Parse()
		if problem != nil {
			return false, problem
		}
		empty = empty && !slices.ContainsFunc(tree.Roots, func(root *yaml.Node) bool { return !isEmpty(root) })
		for _, item := range tree.Items() {
			o, problem := item.object()
			if problem != nil {
				return false, problem
			}
			if err := each(o); err != nil {
				return false, o.Blame(err)
			}
		}
	}
	return empty, nil
}

func (i Item) object() (Object, *Problem) {
	if problem := i.Validate(); problem != nil {
		return Object{}, problem
	}
	data := i.JSON()
	metadata, err := object.ParseMetadata(data)
	if err != nil {
		return Object{}, i.Blame(fmt.Errorf("this is not a Kubernetes object: %w", err))
	}
	return Object{i.PlaceOf(), i.GroupVersionKind(), metadata, data}, nil
}
