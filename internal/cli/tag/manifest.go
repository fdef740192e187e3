package tag

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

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

// Result is a tagged manifest. Its lists are of <plural>.<group>, sorted.
type Result struct {
	Output []byte
	// LeftOut are the kinds on which the ID is not known to be safe.
	LeftOut []string
	// Undecided are those that were left out only because the configuration does not say which groups are own ones.
	Undecided []string
}

// Manifest returns the file with the ID on each object that should have it.
// It takes no group for an own one unless cfg does.
func Manifest(file *manifest.File, id string, cfg *config.Config) (Result, error) {
	t := tagger{id: id, config: cfg.WithOwnGroups(cfg.OwnGroups), kinds: kindsOf(file, cfg), leftOut: map[string]bool{}}
	for doc := range file.Documents() {
		if problem := t.tag(doc); problem != nil {
			return Result{}, problem
		}
	}
	output, err := file.Encode(t.editor.Apply(file.Text))
	if err != nil {
		return Result{}, manifest.FileProblem(file.Path, err)
	}
	result, owningAll := Result{Output: output}, cfg.WithOwnGroups([]string{config.EveryGroup})
	for _, resource := range slices.Sorted(maps.Keys(t.leftOut)) {
		if !cfg.NamesOwnGroups() && owningAll.StampSettingsOf(resource).Treatment == stamp.Stamped {
			result.Undecided = append(result.Undecided, resource)
		} else {
			result.LeftOut = append(result.LeftOut, resource)
		}
	}
	return result, nil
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
	id     string
	config *config.Config
	kinds  *manifest.Kinds

	editor  edit.Editor
	leftOut map[string]bool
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
	switch {
	case resource == "jobs.batch": // Nothing copies a Job's annotations.
		if ptr.Deref(t.config.Stamp.OverrideOf(resource).Enabled, true) {
			return true
		}
	case !kind.IsCustom() && !kind.IsWorkload() && !t.config.Stamp.EnablesByName(resource):
		return false
	case t.config.StampSettingsOf(resource).Treatment == stamp.Stamped:
		return true
	}
	t.leftOut[resource] = true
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
