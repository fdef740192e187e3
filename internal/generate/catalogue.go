package main

import (
	"fmt"
	"slices"
	"strings"

	"genstamp.io/genstamp/internal/core/catalogue"
)

func cataloguePage() string {
	var page strings.Builder
	for _, meaning := range catalogue.Meanings {
		fmt.Fprintf(&page, "\n## %s\n\n`%s`. %s\n\n| Project | Applies to | What it does |\n|---|---|---|\n", meaning.Heading, meaning.Trait, meaning.Effect)
		for _, fact := range meaning.Trait.Facts() {
			fmt.Fprintf(&page, "| [%s](https://github.com/%s/blob/%s/%s) | `%s` | %s |\n",
				fact.Project, fact.Source.Repository, fact.Source.Commit, fact.Source.Path,
				strings.Join(slices.Concat(fact.Kinds, fact.Groups, fact.Users, fact.Webhooks, fact.Managers), "`, `"), markdownCell.Replace(fact.Note)+details(fact))
		}
	}
	return page.String() + "\n"
}

// details spells out the expressions or the annotation of a fact about status.
func details(fact *catalogue.Fact) (text string) {
	p := fact.Profile
	for _, pair := range [][2]string{{"observed", p.Observed}, {"ready", p.Ready}, {"failed", p.Failed}, {"suspended", p.Suspended}, {"ignore", p.Ignore}} {
		if pair[1] != "" {
			text += fmt.Sprintf(" `%s: %s`", pair[0], strings.ReplaceAll(pair[1], "|", `\|`))
		}
	}
	if pause := fact.Pause; len(pause.Values) > 0 {
		text += fmt.Sprintf(" `%s: %q`", pause.Annotation, pause.Values[0])
	} else if pause.Annotation != "" {
		text += " `" + pause.Annotation + "`"
	}
	return text
}

var markdownCell = strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "_", `\_`)
