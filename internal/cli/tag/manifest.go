package tag

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/manifest"
	"genstamp.io/genstamp/internal/manifest/edit"
	"genstamp.io/genstamp/internal/text/yamltree"
	"genstamp.io/genstamp/pkg/config"
)

// idPath leads from an object to its ID.
var idPath = []string{"metadata", "annotations", stamp.DeploymentIDKey}

var errNoSafeEdit = errors.New("the ID cannot be set here without changing something else too; write the object's metadata without anchors and aliases")

// Manifest returns the file with the ID on each object that should have it. It also returns the
// kinds, by <plural>.<group>, that it left out because of their settings.
func Manifest(file *manifest.File, id string, cfg *config.Config) (output []byte, leftOut map[string]config.StampSettings, err error) {
	t := tagger{id: id, settings: cfg.Stamp, kinds: kindsOf(file, cfg), leftOut: map[string]config.StampSettings{}}
	for doc := range file.Documents() {
		if problem := t.tag(doc); problem != nil {
			return nil, nil, problem
		}
	}
	if output, err = file.Encode(t.editor.Apply(file.Text)); err != nil {
		return nil, nil, manifest.FileProblem(file.Path, err)
	}
	return output, t.leftOut, nil
}

// kindsOf reads the file's CRDs. It leaves a broken document to tag, and an odd CRD to the API server.
func kindsOf(file *manifest.File, cfg *config.Config) *manifest.Kinds {
	kinds := manifest.NewKinds(cfg)
	for doc := range file.Documents() {
		if !bytes.Contains(doc.Text, []byte(object.CRDs.Kind)) {
			continue
		}
		tree, problem := doc.Parse()
		if problem != nil {
			break
		}
		for _, item := range tree.Items() {
			_, _ = kinds.Learn(item.GroupVersionKind(), item.JSON())
		}
	}
	return kinds
}

type tagger struct {
	id       string
	settings config.Stamp
	kinds    *manifest.Kinds

	editor  edit.Editor
	leftOut map[string]config.StampSettings
}

func (t *tagger) tag(doc manifest.Document) *manifest.Problem {
	tree, problem := doc.Parse()
	if problem != nil {
		return problem
	}
	var changes []edit.Change
	for _, item := range tree.Items() {
		if problem := validate(item); problem != nil {
			return problem
		}
		if t.takes(t.kinds.Of(item.GroupVersionKind())) {
			changes = append(changes, edit.Change{Item: item, Path: idPath, Value: edit.Text(t.id)})
		}
	}
	if !t.editor.Set(tree, changes) {
		return changes[0].Item.Blame(errNoSafeEdit)
	}
	return nil
}

// takes reports whether a kind is tagged: those that are stamped are. So are Jobs, which a release waits for.
func (t *tagger) takes(kind object.Kind) bool {
	resource := kind.Resource()
	isJob := resource == "jobs.batch"
	if !kind.IsCustom() && !kind.IsWorkload() && !isJob && !t.settings.EnablesByName(resource) {
		return false
	}
	settings := t.settings.SettingsOf(resource)
	if settings.Enabled || isJob && settings.LeftAsSent { // Nothing copies a Job's annotations.
		return true
	}
	t.leftOut[resource] = settings
	return false
}

func validate(item manifest.Item) *manifest.Problem {
	if problem := item.Validate(); problem != nil {
		return problem
	}
	for _, path := range [][]string{idPath[:1], idPath[:2]} {
		value := yamltree.Find(item.Node, path...).Value
		if !yamltree.IsNull(value) && !yamltree.IsMapping(value) {
			return item.Blame(fmt.Errorf("%s must hold keys with values", strings.Join(path, ".")), path...)
		}
	}
	return nil
}
