// Package crdfile finds the CRDs in YAML and JSON files, and remembers where each part of them is.
package crdfile

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/jsonscan"
	"genstamp.io/genstamp/internal/text/yamltree"
)

const (
	crdKind       = "CustomResourceDefinition"
	crdGroup      = "apiextensions.k8s.io"
	crdAPIVersion = crdGroup + "/v1"
)

// ErrPartial marks a patch for a CRD, which is skipped. kubebuilder projects keep them beside their CRDs.
var ErrPartial = errors.New("skipped: a CRD with neither spec.group nor spec.versions, as in a kustomize patch")

// CRD is a CustomResourceDefinition in a document.
type CRD struct {
	*object.CRD
	Item manifest.Item

	indexes map[string]int // in spec.versions, by name
}

// Find returns the CRDs of a document. Whatever else it holds is no problem.
func Find(tree *manifest.Tree) (found Result) {
	for _, item := range tree.Items() {
		if !mayHoldCRD(item) {
			continue
		}
		if crd, problem := read(item); problem != nil {
			found.Problems = append(found.Problems, problem)
		} else {
			found.CRDs = append(found.CRDs, crd)
		}
	}
	return found
}

// mayHoldCRD also finds a CRD with a misspelt type, and a CRD or a List that runs into the next object.
func mayHoldCRD(item manifest.Item) bool {
	namesCRD := slices.ContainsFunc(yamltree.Occurrences(item.Node, "kind"), func(kind yamltree.Member) bool { return kind.Text() == crdKind })
	hasAPIVersion := item.APIVersion == crdAPIVersion && item.Kind != "ConversionReview" && item.Kind != crdKind+"List"
	return yamltree.IsMapping(item.Node) && (item.Kind == crdKind || namesCRD || hasAPIVersion || manifest.IsList(item.Node))
}

func read(item manifest.Item) (CRD, *manifest.Problem) {
	switch problem := item.Validate(); {
	case problem != nil && errors.Is(problem, manifest.ErrSecondObject):
		return CRD{}, problem
	case item.Kind == crdKind && item.APIVersion == crdGroup+"/v1beta1":
		return CRD{}, item.Blame(fmt.Errorf("a v1beta1 CRD, which Kubernetes has not served since 1.22; convert it to %s", crdAPIVersion), "apiVersion")
	case item.Kind != crdKind || item.APIVersion != crdAPIVersion:
		return CRD{}, item.Blame(fmt.Errorf("a CRD has apiVersion %s and kind %s; this has %.60q and %.60q", crdAPIVersion, crdKind, item.APIVersion, item.Kind))
	}
	parsed, err := Parse(item.JSON())
	switch {
	case err != nil:
		pointer, _, _ := strings.Cut(err.Error(), " ") // The error opens with the path of the value.
		return CRD{}, item.Blame(err, strings.Split(pointer, "/")[1:]...)
	case isPatch(item):
		return CRD{}, item.Blame(ErrPartial)
	case len(parsed.Versions) == 0:
		return CRD{}, item.Blame(errors.New("the CRD has no entry in spec.versions"), "spec", "versions")
	case parsed.Name == "":
		return CRD{}, item.Blame(errors.New("the CRD has no metadata.name"), "metadata")
	}
	crd := CRD{parsed, item, map[string]int{}}
	for i, version := range crd.Versions {
		_, repeated := crd.indexes[version.Name]
		if repeated || version.Name == "" { // Findings name their version.
			return CRD{}, item.Blame(errors.New("each version needs a name of its own"), "spec", "versions", strconv.Itoa(i))
		}
		crd.indexes[version.Name] = i
	}
	return crd, nil
}

// Parse reads a CRD as the webhook does. The result aliases data.
func Parse(data []byte) (*object.CRD, error) {
	r := jsonscan.NewReader(data)
	crd := object.ReadCRD(r)
	return crd, r.Close()
}

// isPatch is false where there is an unknown key at the top. Then the spec is misspelled or badly indented.
func isPatch(crd manifest.Item) bool {
	isStray := func(m yamltree.Member) bool {
		return !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status", "$patch"}, m.Name)
	}
	spec := yamltree.Find(crd.Node, "spec").Value
	return yamltree.Find(spec, "group").Key == nil && yamltree.Find(spec, "versions").Key == nil && !slices.ContainsFunc(yamltree.Members(crd.Node), isStray)
}

// EntryPath leads to the entry of spec.versions that a violation names.
func (c CRD) EntryPath(violation crdpolicy.Violation) []string {
	return []string{"spec", "versions", strconv.Itoa(c.indexes[violation.Version])}
}

// Line returns the line nearest to where a violation is put right.
func (c CRD) Line(violation crdpolicy.Violation) int {
	return c.Item.PlaceOf(append(c.EntryPath(violation), strings.Split(violation.Rule.Path, ".")...)...).Line
}
