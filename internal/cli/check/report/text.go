package report

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/text/safetext"
)

// Palette is true where text may be coloured.
type Palette bool

const (
	bold   = "1"
	red    = "31"
	yellow = "33"
)

func (p Palette) paint(colour, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// Text writes the findings by API group, then what each broken rule asks for, then the counts.
func Text(w io.Writer, r Report, palette Palette) {
	groups := map[string][]CRD{}
	for _, crd := range r.CRDs {
		if len(crd.Findings) > 0 {
			label := groupLabel(crd.group())
			groups[label] = append(groups[label], crd)
		}
	}
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		fmt.Fprintln(w, palette.paint(bold, group))
		for _, crd := range groups[group] {
			writeFindings(w, crd, palette)
		}
		fmt.Fprintln(w)
	}
	broken := slices.DeleteFunc(slices.Clone(crdpolicy.Rules), func(rule *crdpolicy.Rule) bool { return countBreaking(r.CRDs, rule) == 0 })
	for _, rule := range broken {
		fmt.Fprintf(w, "%s: %s\n", palette.paint(bold, string(rule.ID)), rule.Why)
	}
	if len(broken) > 0 {
		fmt.Fprint(w, "`genstamp explain RULE` shows the fix and how to exempt a CRD. `genstamp check --fix PATH` edits files.\n\n")
		fmt.Fprintln(w, summary(r.CRDs, groups, broken))
	}
	fmt.Fprintln(w, r.Tally())
}

// groupLabel quotes an odd name, so that an empty one shows too.
func groupLabel(group string) string {
	if len(validation.IsDNS1123Subdomain(group)) > 0 {
		return safetext.Line(strconv.Quote(group))
	}
	return group
}

// writeFindings gives versions that share a finding one line, which points at the first of them.
func writeFindings(w io.Writer, crd CRD, palette Palette) {
	for _, g := range crdpolicy.Groups(crd.Findings) {
		colour, place := yellow, ""
		if g.Level() == crdpolicy.Deny {
			colour = red
		}
		if crd.File != "" {
			place = fmt.Sprintf("%s:%d: ", safetext.Line(crd.File), crd.Lines[g.Violation])
		}
		fmt.Fprintf(w, "  %s  %s%s [%s]: %s\n", palette.paint(colour, string(g.Level())),
			place, safetext.Line(crd.Name+" "+g.Versions), g.Rule.ID, g.Message+g.Note())
	}
	if crdpolicy.DeniesPlainData(crd.Findings) {
		fmt.Fprintln(w, "        It looks like plain data. If no controller reports on it, exempt it instead of fixing it.")
	}
}

func countBreaking(crds []CRD, rule *crdpolicy.Rule) (count int) {
	for _, crd := range crds {
		if slices.ContainsFunc(crd.Findings, func(f crdpolicy.Finding) bool { return f.Rule == rule }) {
			count++
		}
	}
	return count
}

// summary counts the CRDs of each group that break each rule.
func summary(all []CRD, groups map[string][]CRD, rules []*crdpolicy.Rule) string {
	heading := []string{"CRDs by group"}
	for _, rule := range rules {
		heading = append(heading, string(rule.ID))
	}
	row := func(label string, crds []CRD) []string {
		cells := []string{label}
		for _, rule := range rules {
			cell := output.Blank
			if count := countBreaking(crds, rule); count > 0 {
				cell = strconv.Itoa(count)
			}
			cells = append(cells, cell)
		}
		return cells
	}
	var rows [][]string
	for _, group := range slices.Sorted(maps.Keys(groups)) {
		rows = append(rows, row(group, groups[group]))
	}
	if len(groups) > 1 {
		rows = append(rows, row("total", all))
	}
	return output.Table(heading, rows)
}
