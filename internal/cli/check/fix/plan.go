package fix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/cli/check/crdfile"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/manifest/edit"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// planned is the part of a rule's addition that one version lacks.
type planned struct {
	crdpolicy.Addition
	edit.Change
	whole *yaml.Node
}

// plan returns what a rule adds to an entry of spec.versions, or why it cannot.
func plan(crd crdfile.CRD, violation crdpolicy.Violation) (parts []planned, refusal error) {
	entryPath := crd.EntryPath(violation)
	entry := yamltree.Find(crd.Item.Node, entryPath...).Value
	for _, addition := range violation.Rule.Adds {
		parsed, err := yamltree.Parse([]byte(addition.YAML))
		if err != nil {
			return nil, err
		}
		path, value := firstFreeKey(entry, parsed[0], slices.Clone(entryPath))
		if value == nil {
			continue
		}
		if err := obstacle(entry, parsed[0]); err != nil {
			return nil, err
		}
		parts = append(parts, planned{addition, edit.Change{Item: crd.Item, Path: path, Value: value}, parsed[0]})
	}
	if len(parts) == 0 {
		return nil, errors.New(cmp.Or(violation.Rule.WhyManual, "it has no automatic fix"))
	}
	return parts, nil
}

// firstFreeKey follows the first keys of wanted down from parent, which is at path. The value is nil if all are there.
func firstFreeKey(parent, wanted *yaml.Node, path []string) (free []string, value *yaml.Node) {
	if !yamltree.IsMapping(parent) || !yamltree.IsMapping(wanted) || len(wanted.Content) == 0 {
		return nil, nil
	}
	first := yamltree.Members(wanted)[0]
	existing := yamltree.Find(parent, first.Name).Value
	if !yamltree.IsNull(existing) {
		return firstFreeKey(existing, first.Value, append(path, first.Name))
	}
	return append(path, first.Name), first.Value
}

// obstacle returns why an addition would break the CRD or its objects.
func obstacle(entry, addition *yaml.Node) error {
	root := yamltree.Find(entry, "schema", "openAPIV3Schema").Value
	status := yamltree.Find(root, "properties", "status").Value
	switch {
	case !yamltree.IsMapping(root):
		return errors.New("the version has no schema to add to")
	case yamltree.Find(addition, "subresources", "status").Key != nil:
		return refusesSubresource(root)
	case yamltree.Find(addition, "schema", "openAPIV3Schema", "properties", "status").Key == nil:
		return nil
	case status != nil:
		return refusesProperties("status", status)
	}
	return refusesProperties("the root", root)
}

func refusesProperties(name string, schema *yaml.Node) error {
	additional := yamltree.Find(schema, "additionalProperties").Value
	declared := yamltree.Find(schema, "type").Text()
	switch {
	case !yamltree.IsMapping(schema):
		return fmt.Errorf("%s has an empty schema", name)
	case declared != "object" && declared != "", yamltree.IsTrue(yamltree.Find(schema, "x-kubernetes-int-or-string").Value):
		return fmt.Errorf("%s is not an object, and a declared type is never changed", name)
	case !yamltree.IsNull(additional) && !yamltree.IsTrue(additional):
		return fmt.Errorf("%s has additionalProperties, beside which the API server allows no named field", name)
	}
	return nil
}

// notAtRoot are the keywords that the API server refuses at the root once the subresource is on.
var notAtRoot = []string{
	"allOf", "anyOf", "oneOf", "not", "enum", "default", "additionalProperties", "minProperties", "maxProperties",
	"x-kubernetes-map-type",
}

func refusesSubresource(root *yaml.Node) error {
	for _, m := range yamltree.Members(root) {
		if slices.Contains(notAtRoot, m.Name) && !yamltree.IsNull(m.Value) || m.Name == "x-kubernetes-embedded-resource" && yamltree.IsTrue(m.Value) {
			return fmt.Errorf("the root of the schema has %s, which the API server refuses beside the status subresource", m.Name)
		}
	}
	isStatus := func(name *yaml.Node) bool { return name.Value == "status" }
	if slices.ContainsFunc(yamltree.Entries(yamltree.Find(root, "required").Value), isStatus) {
		return errors.New("status is required, and the subresource drops it from new objects, so none could be created")
	}
	return nil
}
