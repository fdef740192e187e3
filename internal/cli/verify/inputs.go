package verify

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/safetext"
	"genstamp.io/genstamp/internal/text/yamltree"
	"genstamp.io/genstamp/internal/verify/trial"
)

// inputs are the user's files, read before anything is started.
type inputs struct {
	trial.Plan
	crds []*apiextensionsv1.CustomResourceDefinition
	with []*unstructured.Unstructured

	stderr io.Writer
}

func (o *options) read(cmd *cobra.Command) (_ *inputs, err error) {
	in := &inputs{Plan: trial.Plan{Skip: o.skip}, stderr: cmd.ErrOrStderr()}
	stdin := cmd.InOrStdin()
	if in.Patch, err = readPatch(o.patch, stdin); err != nil {
		return nil, fmt.Errorf("--patch: %w", err)
	}
	if in.BadPatch, err = readPatch(o.badPatch, stdin); err != nil {
		return nil, fmt.Errorf("--bad-patch: %w", err)
	}
	if _, err = in.readObjects(o.crds, stdin); err != nil {
		return nil, fmt.Errorf("--crds: %w", err)
	}
	if len(o.crds) > 0 && len(in.crds) == 0 {
		return nil, fmt.Errorf("--crds: there is no CRD in %s", strings.Join(o.crds, ", "))
	}
	if in.with, err = in.readObjects(o.with, stdin); err != nil {
		return nil, fmt.Errorf("--with: %w", err)
	}
	if in.Needs, err = in.readObjects(o.needs, stdin); err != nil {
		return nil, fmt.Errorf("--needs: %w", err)
	}
	if len(o.needs) > 0 && len(in.Needs) == 0 {
		return nil, fmt.Errorf("--needs: there is no object in %s", strings.Join(o.needs, ", "))
	}
	if err := in.readSample(o.sample, stdin); err != nil {
		return nil, fmt.Errorf("-f: %w", err)
	}
	if len(o.crds) > 0 && len(o.command) > 0 && isCustom(in.Sample) && !in.defines(in.Sample) {
		return nil, fmt.Errorf("--crds: none defines the sample's kind, %s", in.Sample.GroupVersionKind().GroupKind())
	}
	return in, nil
}

func (in *inputs) warn(text string) {
	for line := range strings.SplitSeq("warning: "+text, "\n") {
		fmt.Fprintln(in.stderr, safetext.Line(line))
	}
}

func isCustom(o *unstructured.Unstructured) bool { return stamp.IsCustom(o.GroupVersionKind().Group) }

func (in *inputs) defines(o *unstructured.Unstructured) bool {
	return slices.ContainsFunc(in.crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool {
		return crd.Spec.Group == o.GroupVersionKind().Group && crd.Spec.Names.Kind == o.GetKind()
	})
}

// readSample takes the file's one object, or its one custom resource. The rest, such as its Secret, are as from --with.
func (in *inputs) readSample(path string, stdin io.Reader) error {
	objects, err := in.readObjects([]string{path}, stdin)
	if err != nil {
		return err
	}
	candidates := objects
	if len(objects) > 1 {
		candidates = slices.DeleteFunc(slices.Clone(objects), func(o *unstructured.Unstructured) bool { return !isCustom(o) })
	}
	if len(candidates) != 1 {
		return fmt.Errorf("%s holds %d custom resources; give one as the sample, and what it needs with --with", path, len(candidates))
	}
	in.Sample = candidates[0]
	delete(in.Sample.Object, "status")
	in.with = append(in.with, slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool { return o == in.Sample })...)
	return nil
}

// readObjects returns the objects in files and folders, and keeps the CRDs among them apart. A folder may hold
// the files of kustomize too, which are passed over.
func (in *inputs) readObjects(paths []string, stdin io.Reader) (objects []*unstructured.Unstructured, err error) {
	files, problems := manifest.Files(paths)
	if len(problems) > 0 {
		return nil, problems[0]
	}
	for _, file := range files {
		_, err := manifest.ReadFile(file, stdin, func(saved manifest.Object) error {
			switch {
			case saved.Group == "kustomize.config.k8s.io":
				return nil
			case saved.Group == object.CRDs.Group && saved.Kind == object.CRDs.Kind:
				return in.addCRD(saved)
			case saved.Name == "" && saved.GenerateName == "":
				return saved.Unnamed()
			}
			o, err := asNew(saved)
			objects = append(objects, o)
			return err
		})
		if err != nil && (slices.Contains(paths, file) || !errors.Is(err, manifest.ErrNotAnObject)) {
			return nil, err
		}
	}
	return objects, nil
}

// asNew leaves out what only the object that it was saved from can have.
func asNew(saved manifest.Object) (*unstructured.Unstructured, error) {
	o := &unstructured.Unstructured{}
	if err := utiljson.Unmarshal(saved.JSON, &o.Object); err != nil {
		return nil, err
	}
	o.SetGroupVersionKind(saved.GroupVersionKind)
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "ownerReferences"} {
		unstructured.RemoveNestedField(o.Object, "metadata", field)
	}
	return o, nil
}

func (in *inputs) addCRD(saved manifest.Object) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := json.Unmarshal(saved.JSON, crd); err != nil {
		return err
	}
	switch {
	case crd.Spec.Names.Kind == "": // A patch of kustomize's, as in config/crd/patches.
	case saved.Version != object.CRDs.Version:
		return fmt.Errorf("%s is of %s, which Kubernetes no longer serves", crd.Name, saved.GroupVersion())
	default:
		crd.ResourceVersion, crd.UID = "", ""
		in.crds = append(in.crds, crd)
	}
	return nil
}

// readPatch takes a patch, or the path of a file that holds one. It returns nil for "".
func readPatch(argument string, stdin io.Reader) (*trial.Patch, error) {
	if argument == "" {
		return nil, nil
	}
	source, documents := "the text", manifest.Split("the text", strings.NewReader(argument), manifest.MaxFileBytes)
	path, marked := strings.CutPrefix(argument, "@")
	_, missing := os.Stat(path)
	if missing == nil || marked || path == manifest.Stdin {
		source, documents = path, manifest.Documents(path, stdin, manifest.MaxFileBytes)
	}
	var roots []*yaml.Node
	for document := range documents {
		tree, problem := document.Parse()
		if problem != nil {
			return nil, problem
		}
		roots = append(roots, slices.DeleteFunc(tree.Roots, yamltree.IsNull)...)
	}
	switch {
	case len(roots) != 1:
		return nil, fmt.Errorf("%s holds %d patches, where one is needed", source, len(roots))
	case roots[0].Kind == yaml.MappingNode:
		return &trial.Patch{Type: types.MergePatchType, Body: yamltree.AppendJSON(nil, roots[0])}, nil
	case roots[0].Kind == yaml.SequenceNode:
		return &trial.Patch{Type: types.JSONPatchType, Body: yamltree.AppendJSON(nil, roots[0])}, nil
	}
	return nil, fmt.Errorf(`%q is neither a patch, such as {"spec":{"replicas":3}}, nor a file that holds one`, argument)
}
