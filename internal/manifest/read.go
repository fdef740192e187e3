package manifest

import (
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"reflect"
	"slices"

	"github.com/go-json-experiment/json"
	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Object is an object of a manifest, or one that kubectl get has printed.
type Object struct {
	Place
	schema.GroupVersionKind
	Metadata

	JSON []byte
}

// Metadata is what selects and names an Object.
type Metadata struct {
	Namespace    string            `json:"namespace"`
	Name         string            `json:"name"`
	GenerateName string            `json:"generateName"`
	Labels       map[string]string `json:"labels"`
	Annotations  map[string]string `json:"annotations"`
}

// Unnamed is the error for an object that needs a name, and has none.
func (o Object) Unnamed() error { return fmt.Errorf("a %s has no metadata.name", o.Kind) }

// ReadFile is Read for a path, which may be Stdin.
func ReadFile(path string, stdin io.Reader, each func(Object) error) (empty bool, err error) {
	if path == Stdin {
		return Read(StdinName, stdin, each)
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return Read(path, file, each)
}

// Read calls each for every object in a file's bytes, however many. A List with no entries does not count as empty.
func Read(file string, content io.Reader, each func(Object) error) (empty bool, err error) {
	empty = true
	for doc := range split(file, Decode(content), math.MaxInt) {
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
	o := Object{Place: i.PlaceOf(), GroupVersionKind: i.GroupVersionKind(), JSON: i.JSON()}
	envelope := struct {
		Metadata *Metadata `json:"metadata"`
	}{&o.Metadata}
	if mismatch, found := errors.AsType[*json.SemanticError](json.Unmarshal(o.JSON, &envelope)); found {
		wanted := "an object"
		if mismatch.GoType.Kind() == reflect.String {
			wanted = "a string"
		}
		return o, o.Blame(fmt.Errorf("this is not a Kubernetes object: %s is not %s", mismatch.JSONPointer, wanted))
	}
	return o, nil
}
