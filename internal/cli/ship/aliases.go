package ship

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"os/exec"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/text/yamltree"
)

// dryRunVariable holds a command line, as JSON, that renders the chart with no post-renderer. It may hold secrets, so no file does.
const dryRunVariable = "GENSTAMP_SHIP_DRY_RUN"

// refuseLostAnnotations guards against Helm 4, which drops `annotations: *alias` before it calls a post-renderer.
// Only a rendering without one shows whether that has happened, so it asks for one where it may have.
func refuseLostAnnotations(ctx context.Context, rendered []byte) error {
	var args []string
	if _ = json.Unmarshal([]byte(os.Getenv(dryRunVariable)), &args); len(args) == 0 || !mayHaveLostAnnotations(rendered) {
		return nil // Helm 3 gets no such line.
	}
	var whole record
	text, err := exec.CommandContext(ctx, args[0], args[1:]...).Output()
	if err == nil {
		err = json.Unmarshal(text, &whole)
	}
	if err != nil {
		return fmt.Errorf("the chart uses YAML anchors, and the dry run that shows whether Helm keeps them failed (%w): "+
			"give the values in a file, not a pipe", err)
	}
	for _, hook := range whole.Hooks {
		whole.Manifest += "\n---\n" + hook.Manifest
	}
	return refuseAliasedAnnotations([]byte(whole.Manifest))
}

// mayHaveLostAnnotations reports whether an object has an anchor, and no annotation but the one that Helm 4 adds.
func mayHaveLostAnnotations(rendered []byte) bool {
	for item := range itemsOf(rendered) {
		annotations := yamltree.Find(item.Node, "metadata", "annotations").Value
		if yamltree.HasAnchor(item.Node) && (!yamltree.IsMapping(annotations) || len(yamltree.Members(annotations)) <= 1) {
			return true
		}
	}
	return false
}

func refuseAliasedAnnotations(rendered []byte) error {
	for item := range itemsOf(rendered) {
		metadata := yamltree.Find(item.Node, "metadata").Value
		if _, value := yamltree.WrittenMember(metadata, "annotations"); value != nil && value.Kind == yaml.AliasNode {
			return fmt.Errorf("this Helm would drop the annotations of %s %s, because they are an alias: write annotations: {<<: *%s}",
				item.Kind, yamltree.Find(metadata, "name").Text(), value.Value)
		}
	}
	return nil
}

// itemsOf leaves a broken document to Helm.
func itemsOf(rendered []byte) iter.Seq[manifest.Item] {
	return func(yield func(manifest.Item) bool) {
		for doc := range manifest.FileOf("Helm's manifest", rendered).Documents() {
			tree, problem := doc.Parse()
			if problem != nil {
				continue
			}
			for _, item := range tree.Items() {
				if !yield(item) {
					return
				}
			}
		}
	}
}
