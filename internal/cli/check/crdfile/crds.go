// Package crdfile finds the CRDs in YAML and JSON files, and remembers where each part of them is.
package crdfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/manifest"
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
	*crdpolicy.CRD
	Node *yaml.Node

	lineOf  func(*yaml.Node) int
	entries map[string]*yaml.Node // of spec.versions, by name
}

// CRDs returns the CRDs among the values that Parse gave, those in lists included.
func CRDs(d manifest.Document, roots []*yaml.Node) ([]CRD, []*manifest.Problem) {
	c := collector{file: d.File, lineOf: d.LineFinder()}
	for _, root := range roots {
		c.visit(root, objectType{})
	}
	return c.crds, c.problems
}

type objectType struct{ apiVersion, kind string }

type collector struct {
	file     string
	lineOf   func(*yaml.Node) int
	crds     []CRD
	problems []*manifest.Problem
}

func (c *collector) refuse(at *yaml.Node, cause error) {
	c.problems = append(c.problems, &manifest.Problem{File: c.file, Line: c.lineOf(at), Cause: cause})
}

// visit looks for CRDs in node. The items of a typed list name no type of their own, so the list implies one.
func (c *collector) visit(node *yaml.Node, implied objectType) {
	for _, entry := range yamltree.Entries(node) {
		c.visit(entry, implied)
	}
	if !yamltree.IsMapping(node) {
		return
	}
	declared := objectType{yamltree.Find(node, "apiVersion").Text(), yamltree.Find(node, "kind").Text()}
	if declared == (objectType{}) {
		declared = implied
	}
	items := yamltree.Entries(yamltree.Find(node, "items").Value)
	switch second := secondKind(node); {
	case second != nil:
		c.refuse(second, errors.New("a second kind in one document, of which kubectl keeps only the last; is a --- missing?"))
	case items != nil, declared.kind == crdKind+"List": // To kubectl, whatever has items is a list.
		for _, item := range items {
			c.visit(item, objectType{declared.apiVersion, strings.TrimSuffix(declared.kind, "List")})
		}
	case declared == objectType{crdAPIVersion, crdKind}:
		c.read(node)
	case declared == objectType{crdGroup + "/v1beta1", crdKind}:
		c.refuse(yamltree.Nearest(node, "apiVersion"),
			fmt.Errorf("a v1beta1 CRD, which Kubernetes has not served since 1.22; convert it to %s", crdAPIVersion))
	case declared.kind == crdKind, declared.apiVersion == crdAPIVersion && declared.kind != "ConversionReview":
		c.refuse(node, fmt.Errorf("a CRD has apiVersion %s and kind %s; this has %.60q and %.60q",
			crdAPIVersion, crdKind, declared.apiVersion, declared.kind))
	}
}

// secondKind finds two objects with no --- between them, of which one is a CRD. It returns the second kind key.
func secondKind(object *yaml.Node) *yaml.Node {
	for pair := range slices.Chunk(object.Content, 2) {
		if pair[0].Value == "kind" && pair[1].Value == crdKind {
			return yamltree.RepeatedKey(object, "kind")
		}
	}
	return nil
}

func (c *collector) read(node *yaml.Node) {
	switch crd, err := crdpolicy.Parse(yamltree.AppendJSON(nil, node)); {
	case err != nil:
		pointer, _, _ := strings.Cut(err.Error(), " ") // The error opens with the path of the value.
		c.refuse(yamltree.Nearest(node, strings.Split(pointer, "/")[1:]...), err)
	case crd.RawVersions == nil && yamltree.Find(node, "spec", "group").Key == nil && !hasStrayKey(node):
		c.refuse(node, ErrPartial)
	case len(crd.Versions) == 0:
		c.refuse(yamltree.Nearest(node, "spec", "versions"), errors.New("the CRD has no entry in spec.versions"))
	case crd.Name == "":
		c.refuse(yamltree.Nearest(node, "metadata"), errors.New("the CRD has no metadata.name"))
	default:
		c.accept(CRD{crd, node, c.lineOf, map[string]*yaml.Node{}})
	}
}

// hasStrayKey reports an unknown key at the top. Then the spec is misspelled or badly indented, and this is no patch.
func hasStrayKey(crd *yaml.Node) bool {
	return slices.ContainsFunc(yamltree.Members(crd), func(m yamltree.Member) bool {
		return !slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status", "$patch"}, m.Name)
	})
}

// accept needs each version to have a name of its own, since findings name their version.
func (c *collector) accept(crd CRD) {
	for i, entry := range yamltree.Entries(yamltree.Find(crd.Node, "spec", "versions").Value) {
		name := crd.Versions[i].Name
		if name == "" || crd.entries[name] != nil {
			c.refuse(entry, errors.New("each version needs a name of its own"))
			return
		}
		crd.entries[name] = entry
	}
	c.crds = append(c.crds, crd)
}

// Entry returns the entry of spec.versions that a finding of this CRD names.
func (c CRD) Entry(finding crdpolicy.Violation) *yaml.Node { return c.entries[finding.Version] }

// Line returns the line nearest to where a finding of this CRD is put right.
func (c CRD) Line(finding crdpolicy.Violation) int {
	return c.lineOf(yamltree.Nearest(c.Entry(finding), strings.Split(finding.Rule.Path, ".")...))
}
