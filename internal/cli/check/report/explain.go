package report

import (
	"fmt"
	"io"
	"strings"

	"genstamp.io/genstamp/internal/cli/output"
	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
)

// Rules writes one line for each rule.
func Rules(w io.Writer) error {
	var rows [][]string
	for _, rule := range crdpolicy.Rules {
		rows = append(rows, []string{string(rule.ID), string(rule.Default), rule.Summary})
	}
	_, err := io.WriteString(w, output.Table([]string{"RULE", "DEFAULT", "BROKEN WHEN"}, rows))
	return err
}

// Explain writes a rule in the words of the webhook's denial.
func Explain(w io.Writer, rule *crdpolicy.Rule) error {
	_, err := fmt.Fprintf(w, "%s (default level: %s): %s.\n  %s\n%s\n%s\n"+
		"To exempt a CRD, annotate it with %s: <reason>, or add\n"+
		"{match: [<plural>.<group>], level: warn, reason: <reason>} to crds.overrides in genstamp's config.\n",
		rule.ID, rule.Default, rule.Summary, rule.Why, rule.Fix.Text("  "), crdpolicy.ControllerDuty, object.ExemptAnnotation)
	return err
}

// RulesMarkdown returns the part of docs/reference/rules.md that is generated: all that stands between its marker lines.
func RulesMarkdown() string {
	var table strings.Builder
	for _, rule := range crdpolicy.Rules {
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", rule.ID, rule.Default, rule.Summary, rule.Why)
	}
	return fmt.Sprintf("\n| Rule | Default | Broken when | Why it matters |\n|---|---|---|---|\n%s\n%s\n\n",
		&table, crdpolicy.ControllerDuty)
}
