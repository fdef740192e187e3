package manifest

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

// Kinds knows the kinds of a manifest without a cluster. The settings name plurals, and an object only its kind.
type Kinds struct {
	patterns []string
	crds     map[schema.GroupKind]object.CRD
	guesses  map[schema.GroupVersionKind]object.Kind
}

// NewKinds returns Kinds that know the plurals which a configuration names.
func NewKinds(cfg *config.Config) *Kinds {
	k := &Kinds{crds: map[schema.GroupKind]object.CRD{}, guesses: map[schema.GroupVersionKind]object.Kind{}}
	for _, override := range cfg.Stamp.Overrides {
		k.patterns = append(k.patterns, override.Match...)
	}
	for _, override := range cfg.Status.Overrides {
		k.patterns = append(k.patterns, override.Match...)
	}
	for _, override := range cfg.CRDs.Overrides {
		k.patterns = append(k.patterns, override.Match...)
	}
	return k
}

// Learn takes an object, and reports whether it is a CRD. Learn them all before calling Of, since a CRD may come after its objects.
func (k *Kinds) Learn(kind schema.GroupVersionKind, data []byte) (isCRD bool, err error) {
	if kind.Group != object.CRDs.Group || kind.Kind != object.CRDs.Kind {
		return false, nil
	}
	crd, err := object.ParseCRD(data)
	if kind.Version == object.CRDs.Version && crd.Kind.Plural != "" { // Older ones keep their schema elsewhere.
		k.crds[schema.GroupKind{Group: crd.Kind.Group, Kind: crd.Kind.Kind}] = crd
	}
	return true, err
}

// Of returns the kind as its CRD defines it, or else with a guess for its plural.
func (k *Kinds) Of(gvk schema.GroupVersionKind) object.Kind {
	if crd, given := k.crds[gvk.GroupKind()]; given {
		return crd.At(gvk.Version)
	}
	if _, guessed := k.guesses[gvk]; !guessed {
		k.guesses[gvk] = object.GuessKind(gvk.Group, gvk.Version, gvk.Kind, k.patterns)
	}
	return k.guesses[gvk]
}
