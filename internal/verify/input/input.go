// Package input reads the user's files, or finds them in a project, before anything is started.
package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/verify/trial"
)

// Flags name the files. All are optional.
type Flags struct {
	Sample                     string
	Patches                    []string
	BadPatch                   string
	CRDs, OldCRDs, With, Needs []string

	InProject   bool // what is not named may be looked for in the working folder
	WebhooksOff bool // the operator is told not to serve its webhooks
	Stdin       io.Reader
	Note        func(line string) // is told what was found
}

// Input is a sample, with all that goes with it.
type Input struct {
	Sample        *unstructured.Unstructured
	Source        string // its file
	Patches       []trial.Patch
	BadPatch      *trial.Patch // optional
	CRDs, OldCRDs []*apiextensionsv1.CustomResourceDefinition
	With, Needs   []*unstructured.Unstructured
}

// contents is what some files hold.
type contents struct {
	crds    []*apiextensionsv1.CustomResourceDefinition
	objects []*unstructured.Unstructured
	files   map[*unstructured.Unstructured]string

	crdPatches map[string]*apiextensionsv1.CustomResourceDefinition // by file
}

type reader struct{ Flags }

// Read returns an input for each sample. There is at least one.
func Read(flags Flags) ([]Input, error) {
	r := &reader{flags}
	var in Input
	if err := r.readPatches(&in); err != nil {
		return nil, err
	}
	if err := r.readNamed(&in); err != nil {
		return nil, err
	}
	if r.Sample == "" {
		return r.projectSamples(in)
	}
	if err := r.readSample(&in); err != nil {
		return nil, fmt.Errorf("-f: %w", err)
	}
	if len(r.CRDs) > 0 && !isBuiltIn(in.Sample) && definition(in.CRDs, in.Sample) == nil {
		return nil, fmt.Errorf("--crds: none defines the sample's kind, %s", in.Sample.GroupVersionKind().GroupKind())
	}
	if r.InProject {
		if err := r.readProject(".", &in); err != nil {
			return nil, err
		}
	}
	return []Input{in}, nil
}

func (r *reader) readPatches(in *Input) (err error) {
	for _, argument := range r.Patches {
		patch, err := readPatch(argument, r.Stdin)
		if err != nil {
			return fmt.Errorf("--patch: %w", err)
		}
		in.Patches = append(in.Patches, *patch)
	}
	if r.BadPatch != "" {
		if in.BadPatch, err = readPatch(r.BadPatch, r.Stdin); err != nil {
			return fmt.Errorf("--bad-patch: %w", err)
		}
	}
	return nil
}

func (r *reader) readNamed(in *Input) error {
	var problem error
	read := func(flag string, paths []string) contents {
		found, err := r.read(paths...)
		switch where := strings.Join(paths, ", "); {
		case problem != nil, where == "":
		case err != nil:
			problem = fmt.Errorf("%s: %w", flag, err)
		case strings.HasSuffix(flag, "crds") && len(found.crds) == 0:
			problem = fmt.Errorf("%s: there is no CRD in %s", flag, where)
		case flag == "--needs" && len(found.objects) == 0:
			problem = fmt.Errorf("%s: there is no object in %s", flag, where)
		}
		return found
	}
	crds, with, needs := read("--crds", r.CRDs), read("--with", r.With), read("--needs", r.Needs)
	in.CRDs, in.OldCRDs = slices.Concat(crds.crds, with.crds, needs.crds), read("--old-crds", r.OldCRDs).crds
	in.With, in.Needs = with.objects, needs.objects
	return problem
}

func isBuiltIn(o *unstructured.Unstructured) bool { return !stamp.IsCustom(o.GroupVersionKind().Group) }

// definition returns the CRD of an object's kind, or nil.
func definition(
	crds []*apiextensionsv1.CustomResourceDefinition, o *unstructured.Unstructured,
) *apiextensionsv1.CustomResourceDefinition {
	for _, crd := range crds {
		if crd.Spec.Group == o.GroupVersionKind().Group && crd.Spec.Names.Kind == o.GetKind() {
			return crd
		}
	}
	return nil
}

// readSample takes the file's one object, or its one custom resource. The rest, such as its Secret, are as from --with.
func (r *reader) readSample(in *Input) error {
	found, err := r.read(r.Sample)
	if err != nil {
		return err
	}
	candidates := found.objects
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(slices.Clone(candidates), isBuiltIn)
	}
	if len(candidates) != 1 {
		return fmt.Errorf("%s holds %d custom resources; give one as the sample, and what it needs with --with",
			r.Sample, len(candidates))
	}
	in.Sample, in.Source = candidates[0], r.Sample
	if isScaffold(in.Sample) && len(in.Patches) == 0 {
		return fmt.Errorf("%s %s", r.Sample, stillScaffold)
	}
	in.CRDs = append(in.CRDs, found.crds...)
	in.With = append(in.With, slices.DeleteFunc(found.objects, func(o *unstructured.Unstructured) bool {
		return o == in.Sample
	})...)
	return nil
}

// read takes files and folders. A folder may hold the files of kustomize too, which are passed over.
func (r *reader) read(paths ...string) (contents, error) {
	found := contents{
		files:      map[*unstructured.Unstructured]string{},
		crdPatches: map[string]*apiextensionsv1.CustomResourceDefinition{},
	}
	files, problems := manifest.Files(paths)
	if len(problems) > 0 {
		return found, problems[0]
	}
	for _, file := range files {
		_, err := manifest.ReadFile(file, r.Stdin, func(saved manifest.Object) error {
			switch {
			case saved.Group == "kustomize.config.k8s.io":
				return nil
			case saved.Group == object.CRDs.Group && saved.Kind == object.CRDs.Kind:
				return found.addCRD(saved, file)
			case saved.Name == "" && saved.GenerateName == "":
				return saved.Unnamed()
			}
			o, err := asNew(saved)
			found.objects, found.files[o] = append(found.objects, o), file
			return err
		})
		if err != nil && (slices.Contains(paths, file) || !errors.Is(err, manifest.ErrNotAnObject)) {
			return found, err
		}
	}
	return found, nil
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

func (c *contents) addCRD(saved manifest.Object, file string) error {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := json.Unmarshal(saved.JSON, crd); err != nil {
		return err
	}
	switch {
	case crd.Spec.Names.Kind == "": // A patch of kustomize's, as in config/crd/patches.
		c.crdPatches[file] = crd
	case saved.Version != object.CRDs.Version:
		return fmt.Errorf("%s is of %s, which Kubernetes no longer serves", crd.Name, saved.GroupVersion())
	default:
		crd.ResourceVersion, crd.UID = "", ""
		c.crds = append(c.crds, crd)
	}
	return nil
}
