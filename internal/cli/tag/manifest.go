package tag

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/manifest/edit"
	"genstamp.io/genstamp/internal/text/yamltree"
	"genstamp.io/genstamp/pkg/config"
)

const inputName = "<stdin>"

// Manifest returns the input with the ID on each object that should have it. It also lists the
// kinds, as <plural>.<group>, that it left out because they must hold no key.
func Manifest(input []byte, id string, settings config.Stamp) (output []byte, leftOut []string, err error) {
	if len(input) > manifest.MaxFileBytes {
		return nil, nil, manifest.FileProblem(inputName, manifest.ErrFileTooLarge)
	}
	text, err := io.ReadAll(manifest.Decode(bytes.NewReader(input)))
	if err != nil {
		return nil, nil, err
	}
	// A CRD may come after its objects, so every document is read before any is edited.
	// Only the kinds are kept meanwhile, since a document's tree is many times the size of its text.
	type document struct {
		manifest.Document
		kinds map[groupKind]bool
	}
	var documents []document
	kinds := newKinds(settings)
	for doc := range manifest.Split(inputName, bytes.NewReader(text)) {
		_, objects, err := parse(doc)
		if err != nil {
			return nil, nil, err
		}
		documents = append(documents, document{doc, kinds.learn(objects)})
	}
	wanted, leftOut := kinds.choose()

	var edits []edit.Edit
	for _, doc := range documents {
		if slices.ContainsFunc(slices.Collect(maps.Keys(doc.kinds)), func(kind groupKind) bool { return wanted[kind] }) {
			docEdits, err := tagDocument(doc.Document, wanted, id)
			if err != nil {
				return nil, nil, err
			}
			edits = append(edits, edit.Shift(docEdits, doc.Offset)...)
		}
	}
	if output, err = manifest.EncodeLike(input, text, edit.Apply(text, edits)); err != nil {
		return nil, nil, manifest.FileProblem(inputName, err)
	}
	return output, leftOut, nil
}

// object is one Kubernetes object of a document.
type object struct {
	groupKind
	written *yaml.Node // as it stands in its list, which may be as an alias
	node    *yaml.Node
}

func parse(doc manifest.Document) (roots []*yaml.Node, objects []object, err error) {
	roots, problem := doc.Parse()
	if problem != nil {
		return nil, nil, problem
	}
	var f finder
	for _, root := range roots {
		if culprit, err := f.visit(root, "", ""); err != nil {
			return nil, nil, &manifest.Problem{File: doc.File, Line: doc.LineFinder()(culprit), Cause: err}
		}
	}
	return roots, f.objects, nil
}

type finder struct{ objects []object }

// visit collects the objects in a value. The items of a typed list name no type of their own, so the list implies one.
func (f *finder) visit(written *yaml.Node, apiVersion, kind string) (culprit *yaml.Node, err error) {
	node := yamltree.Resolve(written)
	if yamltree.Find(node, "apiVersion").Key != nil || yamltree.Find(node, "kind").Key != nil {
		apiVersion, kind = yamltree.Find(node, "apiVersion").Text(), yamltree.Find(node, "kind").Text()
	}
	switch items := yamltree.Find(node, "items"); {
	case yamltree.IsNull(node), yamltree.IsMapping(node) && len(node.Content) == 0:
		return nil, nil
	case node.Kind == yaml.SequenceNode:
		for _, entry := range node.Content {
			if culprit, err := f.visit(entry, apiVersion, kind); err != nil {
				return culprit, err
			}
		}
		return nil, nil
	case yamltree.RepeatedKey(node, "kind") != nil:
		return yamltree.RepeatedKey(node, "kind"), errors.New("a second kind in one document, of which kubectl keeps only the last; is a --- missing?")
	case yamltree.Entries(items.Value) != nil, items.Key != nil && strings.HasSuffix(kind, "List"): // To kubectl, whatever has items is a list.
		return f.visit(items.Value, apiVersion, strings.TrimSuffix(kind, "List"))
	case !yamltree.IsMapping(node) || apiVersion == "" || kind == "":
		return written, errors.New("this is not a Kubernetes object, which has an apiVersion and a kind")
	}
	for _, path := range [][]string{{"metadata"}, {"metadata", "annotations"}} {
		if m := yamltree.Find(node, path...); !yamltree.IsNull(m.Value) && !yamltree.IsMapping(m.Value) {
			return m.Key, fmt.Errorf("%s must hold keys with values", strings.Join(path, "."))
		}
	}
	group := apiVersion[:max(strings.IndexByte(apiVersion, '/'), 0)]
	f.objects = append(f.objects, object{groupKind{group, kind}, written, node})
	return nil, nil
}
