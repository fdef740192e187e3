package main

import (
	"fmt"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/catalogue"
)

// cataloguePage lists, for each effect, what it applies to. The reasons and the citations stay in catalogue.yaml.
func cataloguePage() string {
	var page strings.Builder
	for _, meaning := range catalogue.Meanings {
		fmt.Fprintf(&page, "\n## %s\n\n`%s`. %s\n\n", meaning.Heading, meaning.Trait, meaning.Effect)
		var names []string
		for _, fact := range meaning.Trait.Facts() {
			names = append(names, subjects(fact)...)
		}
		slices.Sort(names)
		page.WriteString(wrapped(slices.Compact(names)))
	}
	return page.String() + "\n"
}

// subjects names what a fact applies to. Kinds of one group are joined, as in {as,bs}.example.com.
func subjects(fact *catalogue.Fact) []string {
	if fact.Pause.Annotation != "" {
		return []string{fact.Pause.Annotation}
	}
	plurals := map[string][]string{} // by group
	for _, kind := range fact.Kinds {
		plural, group, _ := strings.Cut(kind, ".")
		plurals[group] = append(plurals[group], plural)
	}
	names := slices.Concat(fact.Groups, fact.Users, fact.Webhooks, fact.Managers)
	for group, inGroup := range plurals {
		name := strings.Join(inGroup, ",")
		if len(inGroup) > 1 {
			name = "{" + name + "}"
		}
		names = append(names, strings.TrimSuffix(name+"."+group, "."))
	}
	return names
}

// wrapped returns names as one paragraph of code spans.
func wrapped(names []string) string {
	const width = 120
	var lines []string
	for _, name := range names {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(name) < width {
			lines[last] += ", `" + name + "`"
		} else {
			lines = append(lines, "`"+name+"`")
		}
	}
	return strings.Join(lines, ",\n") + "\n"
}
