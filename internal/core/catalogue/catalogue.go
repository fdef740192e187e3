// Package catalogue holds facts about other projects, each confirmed in that project's source.
// genstamp's defaults follow from them. To add a project, add an entry to catalogue.yaml and run
// `go generate ./...`.
package catalogue

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/internal/text/glob"
)

// Project is one entry of the catalogue.
type Project struct {
	Name  string  `yaml:"project"`
	Facts []*Fact `yaml:"facts"`
}

// Fact is one trait of a project, with what it applies to. Each list holds globs.
type Fact struct {
	Trait    Trait    `yaml:"fact"`
	Kinds    []string `yaml:"kinds"` // as <plural>.<group>
	Groups   []string `yaml:"groups"`
	Users    []string `yaml:"users"`
	Webhooks []string `yaml:"webhooks"` // the names of admission webhooks
	Managers []string `yaml:"managers"` // the names of field managers
	Profile  Profile  `yaml:"profile"`
	Pause    Pause    `yaml:"pause"`
	Applier  *Applier `yaml:"applier"`
	Inputs   []Input  `yaml:"inputs"`
	Marks    Marks    `yaml:"marks"`
	Note     string   `yaml:"note"`
	Source   Source   `yaml:"source"`

	Project string `yaml:"-"`
}

// Profile is CEL that says how to read a kind's status, as in the configuration's status.overrides.
type Profile struct {
	Observed  string `yaml:"observed"`
	Ready     string `yaml:"ready"`
	Failed    string `yaml:"failed"`
	Suspended string `yaml:"suspended"`
	Ignore    string `yaml:"ignore"`
}

// Pause is an annotation that makes a controller leave an object alone.
type Pause struct {
	Annotation string   `yaml:"annotation"`
	Values     []string `yaml:"values"` // none means any
}

// IsOn reports whether this value of the annotation pauses.
func (p Pause) IsOn(value string) bool { return len(p.Values) == 0 || slices.Contains(p.Values, value) }

// Applier describes a kind whose status lists the objects that it applied.
type Applier struct {
	Kind   string `yaml:"kind"`
	Format string `yaml:"format"` // the layout of its status: kustomization, helmrelease or application

	// The labels or annotations by which an applied object names its applier.
	NameKey      string `yaml:"nameKey"`
	NamespaceKey string `yaml:"namespaceKey"`
	Namespace    string `yaml:"namespace"` // where it is, if the object does not say

	FrozenBy  Marks `yaml:"frozenBy"`  // an object with one of these is not updated
	IgnoredBy Marks `yaml:"ignoredBy"` // the health of an object with one of these does not count

	MayOmit []string `yaml:"mayOmit"` // globs of the kinds that it can be told to list and never create
}

// Marks are labels or annotations, each with the values that turn it on.
type Marks map[string][]string

// Source is where a fact was confirmed.
type Source struct {
	Repository string `yaml:"repository"` // on GitHub
	Commit     string `yaml:"commit"`
	Path       string `yaml:"path"`
}

//go:embed catalogue.yaml
var data string

// Projects returns every entry. The result is shared, and must not be changed.
var Projects = sync.OnceValue(func() (projects []Project) {
	decoder := yaml.NewDecoder(strings.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&projects); err != nil {
		panic("catalogue.yaml: " + err.Error()) // The file is part of the build, and a test reads it.
	}
	for _, project := range projects {
		for _, fact := range project.Facts {
			fact.Project = project.Name
		}
	}
	return projects
})

var byTrait = sync.OnceValue(func() map[Trait][]*Fact {
	index := map[Trait][]*Fact{}
	for _, project := range Projects() {
		for _, fact := range project.Facts {
			index[fact.Trait] = append(index[fact.Trait], fact)
			if fact.Trait == CopiesAnnotations || fact.Trait == DestructiveAnnotations {
				index[HarmedByAnnotations] = append(index[HarmedByAnnotations], fact)
			}
		}
	}
	return index
})

// Facts returns the facts that record this trait. The result is shared, and must not be changed.
func (t Trait) Facts() []*Fact { return byTrait()[t] }

// kindIndex spares each review a walk over hundreds of names.
type kindIndex struct {
	byName map[string]*Fact
	globs  []kindGlob
}

type kindGlob struct {
	pattern string
	fact    *Fact
}

var byKind = sync.OnceValue(func() map[Trait]kindIndex {
	indexes := map[Trait]kindIndex{}
	for trait, facts := range byTrait() {
		index := kindIndex{byName: map[string]*Fact{}}
		for _, fact := range facts {
			for _, kind := range fact.Kinds {
				if strings.ContainsAny(kind, "*?[") {
					index.globs = append(index.globs, kindGlob{kind, fact})
				} else if index.byName[kind] == nil {
					index.byName[kind] = fact
				}
			}
		}
		indexes[trait] = index
	}
	return indexes
})

// OfKind returns the fact that gives a <plural>.<group> this trait, or nil.
func (t Trait) OfKind(resource string) *Fact {
	index := byKind()[t]
	if fact := index.byName[resource]; fact != nil {
		return fact
	}
	for _, g := range index.globs {
		if glob.Match(g.pattern, resource) {
			return g.fact
		}
	}
	return nil
}

// OfUser returns the fact that gives a user this trait, or nil.
func (t Trait) OfUser(user string) *Fact {
	return t.find(func(f *Fact) bool { return glob.Any(f.Users, user) })
}

// OfWebhook returns the fact that gives an admission webhook this trait, or nil.
func (t Trait) OfWebhook(name string) *Fact {
	return t.find(func(f *Fact) bool { return glob.Any(f.Webhooks, name) })
}

// Groups returns the API groups that have this trait, each as a group or *.suffix.
func (t Trait) Groups() (groups []string) {
	for _, fact := range t.Facts() {
		groups = append(groups, fact.Groups...)
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

func (t Trait) find(fits func(*Fact) bool) *Fact {
	for _, fact := range t.Facts() {
		if fits(fact) {
			return fact
		}
	}
	return nil
}
