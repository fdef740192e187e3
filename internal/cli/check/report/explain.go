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
	var table, sections strings.Builder
	for _, rule := range crdpolicy.Rules {
		fmt.Fprintf(&table, "| [`%s`](#%[1]s) | %s | %s |\n", rule.ID, rule.Default, rule.Summary)
		fmt.Fprintf(&sections, "### %s\n\n%s\n\n%s In the entry of `spec.versions`:\n\n```yaml\n%s\n```\n\nWith kubebuilder:\n\n```go\n%s\n```\n\n",
			rule.ID, rule.Why, rule.Fix.Advice, rule.Fix.YAML, rule.Fix.Kubebuilder)
	}
	return fmt.Sprintf("\n| Rule | Default | Broken when |\n|---|---|---|\n%s\n%s\n\n%s", &table, crdpolicy.ControllerDuty, &sections)
}
