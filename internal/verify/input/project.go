package input

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"genstamp.io/genstamp/internal/verify/sandbox"
)

// Where kubebuilder and operator-sdk keep things.
const (
	crdFolder     = "config/crd"
	samplesFolder = "config/samples"
	webhooksFile  = "config/webhook/manifests.yaml"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// findProject returns the working folder if that is a project, and else the one project close below it.
func findProject() (string, error) {
	const deepest = 3
	var projects []string
	// What cannot be read holds no project.
	_ = filepath.WalkDir(".", func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || !entry.IsDir():
			return nil
		case path != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "vendor"):
		case exists(filepath.Join(path, crdFolder)), exists(filepath.Join(path, samplesFolder)):
			projects = append(projects, path)
		case strings.Count(path, string(filepath.Separator))+1 < deepest:
			return nil
		}
		return fs.SkipDir
	})
	switch len(projects) {
	case 0:
		return "", errors.New("there is no sample: no " + samplesFolder + " is here or below. " +
			"Run verify in a kubebuilder or operator-sdk project, or give a sample with -f and its CRD with --crds")
	case 1:
		return projects[0], nil
	}
	return "", fmt.Errorf("there are several projects here: %s. Run verify in one of them",
		strings.Join(projects, ", "))
}

// readProject adds a project's CRDs and webhooks, unless the user has named others.
func (r *reader) readProject(project string, in *Input) error {
	folder := filepath.Join(project, crdFolder)
	if len(r.CRDs) > 0 || !exists(folder) {
		return nil
	}
	found, err := r.read(folder)
	if err != nil || in.Sample != nil && definition(found.crds, in.Sample) == nil {
		return err
	}
	r.Note("takes the CRDs from " + folder)
	in.CRDs = append(in.CRDs, found.crds...)
	if r.WebhooksOff {
		return nil
	}
	found.addConversions(folder)

	file := filepath.Join(project, webhooksFile)
	if !exists(file) || slices.ContainsFunc(in.With, sandbox.IsWebhookConfiguration) {
		return nil
	}
	r.Note("takes the webhooks from " + file)
	found, err = r.read(file)
	in.With = append(in.With, found.objects...)
	return err
}

// addConversions applies the patches that turn conversion webhooks on. A scaffold has them commented out.
func (c contents) addConversions(folder string) {
	kustomization, _ := os.ReadFile(filepath.Join(folder, "kustomization.yaml")) // Without one, no patch applies.
	for file, patch := range c.crdPatches {
		named := regexp.MustCompile(`(?m)^[^#\n]*\b` + regexp.QuoteMeta(filepath.Base(file))).Match(kustomization)
		for _, crd := range c.crds {
			if named && crd.Name == patch.Name && patch.Spec.Conversion != nil {
				crd.Spec.Conversion = patch.Spec.Conversion
			}
		}
	}
}

// projectSamples returns an input for each sample in a project.
func (r *reader) projectSamples(common Input) ([]Input, error) {
	project, err := findProject()
	if err != nil {
		return nil, err
	}
	if err := r.readProject(project, &common); err != nil {
		return nil, err
	}
	folder := filepath.Join(project, samplesFolder)
	if !exists(folder) {
		return nil, fmt.Errorf("there is no sample: %s does not exist. Give one with -f", folder)
	}
	found, err := r.read(folder)
	if err != nil {
		return nil, err
	}
	var inputs []Input
	var passedOver []string
	for _, o := range slices.DeleteFunc(slices.Clone(found.objects), isBuiltIn) {
		if why := unfit(o, common.CRDs); why != "" {
			passedOver = append(passedOver, found.files[o]+" "+why)
			continue
		}
		in := common
		in.Sample, in.Source = o, found.files[o]
		in.With = slices.Concat(common.With, companions(o, found.objects, common))
		inputs = append(inputs, in)
	}
	switch {
	case len(inputs) == 0 && len(passedOver) == 0:
		return nil, fmt.Errorf("there is no sample: %s holds no custom resource. Give one with -f", folder)
	case len(inputs) == 0:
		return nil, fmt.Errorf("there is no sample to try: %s", strings.Join(passedOver, "; "))
	case len(inputs) > 1 && len(r.Patches)+len(r.BadPatch)+len(r.Needs) > 0:
		return nil, fmt.Errorf("%s holds %d samples, and a patch or --needs is for one; name it with -f", folder,
			len(inputs))
	}
	for _, why := range passedOver {
		r.Note("passes over a sample: " + why)
	}
	return inputs, nil
}

const stillScaffold = "still has the scaffold's empty spec; fill it in, or write spec: {} if the defaults will do"

func isScaffold(o *unstructured.Unstructured) bool {
	spec, named := o.Object["spec"]
	return named && spec == nil
}

// unfit says why a run on an object would tell nothing, or is empty.
func unfit(o *unstructured.Unstructured, crds []*apiextensionsv1.CustomResourceDefinition) string {
	if isScaffold(o) {
		return stillScaffold
	}
	if len(crds) == 0 { // The command installs them.
		return ""
	}
	crd := definition(crds, o)
	if crd == nil {
		return fmt.Sprintf("holds a %s, which no CRD defines", o.GroupVersionKind().GroupKind())
	}
	for _, version := range crd.Spec.Versions {
		if version.Name != o.GroupVersionKind().Version || version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
			continue
		}
		schema := version.Schema.OpenAPIV3Schema
		if _, has := schema.Properties["status"]; !has && schema.XPreserveUnknownFields == nil {
			return "is of a kind that has no status"
		}
	}
	return ""
}

// companions returns the objects beside a sample that it may need: the built-in ones, and those that
// its spec names. To create every other sample too would blur what this one causes.
func companions(
	sample *unstructured.Unstructured, all []*unstructured.Unstructured, given Input,
) (needed []*unstructured.Unstructured) {
	spec, _ := json.Marshal(sample.Object["spec"]) // It was read from JSON.
	for _, o := range all {
		isSame := func(other *unstructured.Unstructured) bool {
			return other.GetKind() == o.GetKind() && other.GetName() == o.GetName()
		}
		named := strings.Contains(string(spec), `"`+o.GetName()+`"`) && o.GetKind() != sample.GetKind()
		wanted := isBuiltIn(o) || named && definition(given.CRDs, o) != nil
		if wanted && !slices.ContainsFunc(slices.Concat(given.With, given.Needs, needed), isSame) {
			needed = append(needed, o)
		}
	}
	return needed
}
