package crdpolicy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/object"
)

// checkStatus returns what a status schema breaks among the named rules.
func checkStatus(t *testing.T, status string, rules ...RuleID) []Violation {
	t.Helper()
	crd, err := object.ParseCRD(fmt.Appendf(nil, `{"spec": {"versions": [{"subresources": {"status": {}},
		"schema": {"openAPIV3Schema": {"properties": {"status": {%s}}}}}]}}`, status))
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(Check(crd.Versions[0]), func(f Violation) bool { return !slices.Contains(rules, f.Rule.ID) })
}

func field(schema string) string { return `"properties": {"observedGeneration": {` + schema + `}}` }

func TestMessages(t *testing.T) {
	for status, want := range map[string]string{
		field(`"type": "string"`):                   "status.observedGeneration is not an integer (its type is string)",
		field(`"x-kubernetes-int-or-string": true`): "status.observedGeneration is not an integer (it is int-or-string)",
		field(``):                     "status.observedGeneration is not an integer (it has no type)",
		`"properties": {"phase": {}}`: "status.observedGeneration is not declared",

		`"properties": {"generation": {}, "lastObservedGeneration": {}}`: "status.observedGeneration is not declared (status.lastObservedGeneration is close, but clients read only the exact name)",
		`"properties": {"observed_generation\u001b\n": {}}`:              `status.observedGeneration is not declared (status.observed_generation\x1b\n is close, but clients read only the exact name)`,
	} {
		if got := checkStatus(t, status, "wrong-type", "missing"); len(got) != 1 || got[0].Message != want {
			t.Errorf("%s: got %+v, want %q", status, got, want)
		}
	}
}

func TestNoInitialValueAdvisesWhatTheSchemaAllows(t *testing.T) {
	const (
		negative = "status.observedGeneration has no initial value"
		zero     = negative + " (its schema restricts it, so start at 0)"
		lower    = negative + " (lower its minimum, and start at 0)"
	)
	integer := func(more string) string { return field(`"type": "integer", ` + more) }
	plain := integer(`"format": "int64"`)
	for _, c := range []struct{ status, want string }{
		{`"default": {"observedGeneration": -1}, ` + plain, ""},
		{`"default": {}, ` + integer(`"default": -1`), ""},
		{`"default": {}, ` + plain, negative},
		{integer(`"default": -1`), negative},
		{integer(`"minimum": -1`), negative},
		{`"x-kubernetes-validations": [{"rule": "has(self.phase)"}], ` + plain, negative},
		{integer(`"minimum": -1, "exclusiveMinimum": true`), zero},
		{integer(`"minimum": 0`), zero},
		{integer(`"format": "uint64"`), zero},
		{integer(`"allOf": [{"minimum": 0}], "format": "int64"`), zero},
		{integer(`"x-kubernetes-validations": [{"rule": "self >= 0"}]`), zero},
		{`"allOf": [{` + field(`"minimum": 0`) + `}], ` + plain, zero},
		{plain + `, "x-kubernetes-validations": [{"rule": "self.observedGeneration >= 0"}]`, zero},
		{integer(`"minimum": 1`), lower},
	} {
		var got Violation
		if violations := checkStatus(t, c.status, "no-initial-value"); len(violations) > 0 {
			got = violations[0]
		}
		if got.Message != c.want || strings.Contains(got.Fix.Text(""), "-1") != (c.want == negative) {
			t.Errorf("%s: got %+v, want %q", c.status, got, c.want)
		}
	}
}

func TestNoInitialValueHeedsARuleAtTheRoot(t *testing.T) {
	status := `"properties": {"status": {` + field(`"type": "integer"`) + `}}`
	const rule = `"x-kubernetes-validations": [{"rule": "!has(self.status) || self.status.observedGeneration >= 0"}]`
	for _, root := range []string{rule + ", " + status, status + ", " + rule} {
		crd, err := object.ParseCRD(fmt.Appendf(nil, `{"spec": {"versions": [{"subresources": {"status": {}}, "schema": {"openAPIV3Schema": {%s}}}]}}`, root))
		if err != nil {
			t.Fatal(err)
		}
		if got := Check(crd.Versions[0]); len(got) != 1 || !strings.HasSuffix(got[0].Message, "start at 0)") {
			t.Errorf("%s: got %+v", root, got)
		}
	}
}

func TestEachRuleIsWhole(t *testing.T) {
	for _, rule := range Rules {
		texts := []string{string(rule.ID), string(rule.Default), rule.Summary, rule.Why, rule.Fix.Advice, rule.Fix.YAML, rule.Fix.Kubebuilder}
		if slices.Contains(texts, "") || rule.brokenBy == nil || Lookup(rule.ID) != rule {
			t.Errorf("%+v lacks a part, or repeats an ID", rule)
		}
	}
}
