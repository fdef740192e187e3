package object

import (
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/text/glob"
)

// endings turn a singular into a plural. The first that fits is the usual one, where apimachinery's guess is "gatewaies".
var endings = [][2]string{
	{"ay", "ays"}, {"ey", "eys"}, {"oy", "oys"}, {"uy", "uys"}, {"y", "ies"}, {"s", "ses"}, {"x", "xes"}, {"ch", "ches"}, {"sh", "shes"}, {"", "s"},
	{"", ""}, {"", "es"}, {"y", "ys"}, {"ex", "ices"}, {"ix", "ices"}, {"is", "es"}, {"us", "i"}, {"um", "a"}, {"on", "a"},
	{"a", "ae"}, {"a", "ata"}, {"f", "ves"}, {"fe", "ves"}, {"man", "men"}, {"person", "people"}, {"child", "children"},
}

// GuessKind completes a kind of a manifest whose CRD is not at hand. Its plural is one that the catalogue or
// the user's patterns over <plural>.<group> name, if that can be this kind's, and otherwise the usual one.
func GuessKind(group, version, kind string, patterns []string) Kind {
	patterns = slices.Clone(patterns)
	for _, project := range catalogue.Projects() {
		for _, fact := range project.Facts {
			patterns = append(patterns, fact.Kinds...)
		}
	}
	var candidates []Kind
	for _, ending := range endings {
		if stem, fits := strings.CutSuffix(strings.ToLower(kind), ending[0]); fits {
			candidates = append(candidates, Kind{Group: group, Version: version, Kind: kind, Plural: stem + ending[1]})
		}
	}
	named := slices.IndexFunc(candidates, func(k Kind) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			plural, _, _ := strings.Cut(pattern, ".")
			return plural == k.Plural && glob.Match(pattern, k.Resource())
		})
	})
	return candidates[max(named, 0)]
}
