package input

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apimachinery/pkg/types"

	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/yamltree"
	"genstamp.io/genstamp/internal/verify/trial"
)

// readPatch takes a patch, or the path of a file that holds one.
func readPatch(argument string, stdin io.Reader) (*trial.Patch, error) {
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
