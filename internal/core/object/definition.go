package object

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/version"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Definition is what a CRD says about reading its objects.
type Definition struct {
	// Kind is at the storage version if that is served, as reading it needs no conversion webhook
	// and no other version can hold a field that it lacks.
	Kind Kind
	// Served is false for a CRD that is not established yet, or that serves no version.
	Served bool

	versions []definedVersion
}

type definedVersion struct {
	name            string
	served, storage bool
	schema          Schema
}

// At returns the kind at one of its versions.
func (d Definition) At(version string) Kind {
	kind := d.Kind
	kind.Version, kind.Schema = version, Schema{}
	for _, v := range d.versions {
		if v.name == version {
			kind.Schema = v.schema
		}
	}
	return kind
}

// ParseDefinition reads a CRD from JSON.
func ParseDefinition(data []byte) (d Definition, err error) {
	r := jsonscan.NewReader(data)
	for name := range r.Members() {
		switch string(name) {
		case "spec":
			d.readSpec(r)
		case "status":
			d.Served = readEstablished(r)
		}
	}
	var best *definedVersion
	for i, v := range d.versions {
		if v.served && (best == nil || v.readsBetterThan(*best)) {
			best = &d.versions[i]
		}
	}
	if d.Served = d.Served && best != nil; best != nil {
		d.Kind = d.At(best.name)
	}
	return d, r.Close()
}

func (v definedVersion) readsBetterThan(other definedVersion) bool {
	if v.storage != other.storage {
		return v.storage
	}
	return version.CompareKubeAwareVersionStrings(v.name, other.name) > 0
}

func (d *Definition) readSpec(r *jsonscan.Reader) {
	for name := range r.Members() {
		switch string(name) {
		case "group":
			d.Kind.Group = r.Text()
		case "scope":
			d.Kind.Namespaced = r.Text() == "Namespaced"
		case "names":
			names := readTexts(r, "plural", "kind")
			d.Kind.Plural, d.Kind.Kind = names[0], names[1]
		case "versions":
			for range r.Elements() {
				d.versions = append(d.versions, readVersion(r))
			}
		}
	}
}

func readVersion(r *jsonscan.Reader) (v definedVersion) {
	subresource := false
	for name := range r.Members() {
		switch string(name) {
		case "name":
			v.name = r.Text()
		case "served":
			v.served = r.Bool()
		case "storage":
			v.storage = r.Bool()
		case "subresources":
			r.Member("status", func() { subresource = r.Peek() == jsontext.KindBeginObject })
		case "schema":
			r.Member("openAPIV3Schema", func() { v.schema = readSchema(r) })
		}
	}
	v.schema.NoSubresource = !subresource
	return v
}

func readEstablished(r *jsonscan.Reader) (established bool) {
	for name := range r.Members() {
		if string(name) != "conditions" {
			continue
		}
		for range r.Elements() {
			if condition := readTexts(r, "type", "status"); condition[0] == "Established" {
				established = condition[1] == "True"
			}
		}
	}
	return established
}

// readTexts reads an object, and returns its string members of these names, in this order.
func readTexts(r *jsonscan.Reader, names ...string) []string {
	texts := make([]string, len(names))
	for name := range r.Members() {
		if i := slices.Index(names, string(name)); i >= 0 {
			texts[i] = r.Text()
		}
	}
	return texts
}
