package catalogue

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/text/glob"
)

func TestEveryFactIsWholeAndCitesItsSource(t *testing.T) {
	citation := regexp.MustCompile(`^[\w.-]+/[\w.-]+ [0-9a-f]{40} \S+$`)
	named := map[string]bool{}
	for _, project := range Projects() {
		if named[project.Name] {
			t.Errorf("%s has two entries", project.Name)
		}
		named[project.Name] = true
		for _, f := range project.Facts {
			patterns := slices.Concat(f.Kinds, f.Groups, f.Users, f.Webhooks)
			switch {
			case !slices.ContainsFunc(Meanings, func(m Meaning) bool { return m.Trait == f.Trait }):
				t.Errorf("%s: unknown fact %q", f.Project, f.Trait)
			case len(patterns)+len(f.Managers) == 0 || slices.ContainsFunc(patterns, func(p string) bool { return !glob.Valid(p) || p != strings.ToLower(p) }):
				t.Errorf("%s, %s: want lower-case globs, got %q", f.Project, f.Trait, patterns)
			case f.Note == "" || !citation.MatchString(f.Source.Repository+" "+f.Source.Commit+" "+f.Source.Path):
				t.Errorf("%s, %s: want a note and a source, got %q and %+v", f.Project, f.Trait, f.Note, f.Source)
			}
		}
	}
}

func TestNoKindIsBothHarmfulAndHarmless(t *testing.T) {
	for harmless, harmful := range map[Trait]Trait{AcceptsUnknownFields: RefusesUnknownFields, KeepsAnnotations: HarmedByAnnotations} {
		for _, fact := range harmless.Facts() {
			for _, kind := range fact.Kinds {
				if other := harmful.OfKind(kind); other != nil {
					t.Errorf("%s is %s (%s) and %s (%s)", kind, harmless, fact.Project, harmful, other.Project)
				}
			}
		}
	}
}

// A fact under the wrong key would be listed in the docs, and have no effect.
func TestEveryFactHasTheKeysThatItsTraitReads(t *testing.T) {
	for _, project := range Projects() {
		for _, f := range project.Facts {
			ofGroups, ofUsers := f.Trait == PlatformCRDs || f.Trait == PlatformObjects, f.Trait == ComparesAnnotations
			for key, c := range map[string]struct{ given, read, optional bool }{
				"kinds":    {len(f.Kinds) > 0, !ofGroups && !ofUsers && f.Trait != PlainManager, f.Trait == AcceptsUnknownFields},
				"groups":   {len(f.Groups) > 0, ofGroups, false},
				"users":    {len(f.Users) > 0, ofUsers, false},
				"managers": {len(f.Managers) > 0, f.Trait == PlainManager, false},
				"webhooks": {len(f.Webhooks) > 0, f.Trait == AcceptsUnknownFields, true},
				"profile":  {f.Profile != Profile{}, slices.Contains(ProfileTraits, f.Trait), false},
				"applier":  {f.Applier != nil, f.Trait == AppliesObjects, false},
				"inputs":   {len(f.Inputs) > 0, f.Trait == ReadsInputs, false},
				"marks":    {len(f.Marks) > 0, f.Trait == LeavesBehind, false},
				"pause":    {f.Pause.Annotation != "", f.Trait == PausesByAnnotation, false},
			} {
				switch {
				case c.given && !c.read:
					t.Errorf("%s: %s does not read %s", f.Project, f.Trait, key)
				case !c.given && c.read && !c.optional:
					t.Errorf("%s: %s needs %s", f.Project, f.Trait, key)
				}
			}
		}
	}
}

// A glob would stamp, outside own groups, kinds whose controller nobody has read.
func TestKindsThatKeepAnnotationsAreNamed(t *testing.T) {
	const madeByUsers = "*.constraints.gatekeeper.sh"
	for _, fact := range KeepsAnnotations.Facts() {
		for _, kind := range fact.Kinds {
			if strings.ContainsAny(kind, "*?[") && kind != madeByUsers {
				t.Errorf("%s: name the kinds of %s", fact.Project, kind)
			}
		}
	}
}

func TestTheTraitsOfAKind(t *testing.T) {
	for resource, want := range map[string][]Trait{
		"temporalclusters.temporal.io":                             {HarmedByAnnotations},
		"temporalnamespaces.temporal.io":                           nil,
		"emqxbrokers.apps.emqx.io":                                 {HarmedByAnnotations},
		"emqxes.apps.emqx.io":                                      nil,
		"serverconfigs.mlops.seldon.io":                            {HarmedByAnnotations},
		"compositions.apiextensions.crossplane.io":                 {HarmedByAnnotations},
		"compositeresourcedefinitions.apiextensions.crossplane.io": {DestructiveGeneration},
		"terraforms.tf.galleybytes.com":                            {DestructiveGeneration},
		"externalsecrets.external-secrets.io":                      {HarmedByAnnotations, DestructiveGeneration},
		"k8srequiredlabels.constraints.gatekeeper.sh":              {KeepsAnnotations},
		"gatekeepers.operator.gatekeeper.sh":                       nil, // another project's
		"vmagents.operator.victoriametrics.com":                    {KeepsAnnotations},
		"vmrules.operator.victoriametrics.com":                     nil,
	} {
		got := slices.DeleteFunc([]Trait{HarmedByAnnotations, DestructiveGeneration, KeepsAnnotations}, func(t Trait) bool { return t.OfKind(resource) == nil })
		if !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", resource, got, want)
		}
	}
}
