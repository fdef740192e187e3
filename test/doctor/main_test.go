// Package doctor tests `genstamp doctor` on a real API server, before and after an install.
package doctor

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

// report is the output of doctor -o json.
type report struct {
	Findings []struct {
		Group, Kind, Check, Message string
		NeedsAction                 bool
		Locked                      []lockedObject
	}
	Unchecked []struct {
		Reason   string
		Subjects []string
	}
	Webhooks            struct{ CRDs, Stamp string }
	UnstampedNamespaces []string
	UnmonitoredGroups   []string

	text string
}

type lockedObject struct {
	Name, Command             string
	RestartsPods, AfterValues bool
}

func examine(t testing.TB, b *bed.Bed, exitCode int, flags ...string) report {
	t.Helper()
	r := report{text: run(t, b, exitCode, append(flags, "-o", "json")...)}
	bed.Must(t, json.Unmarshal([]byte(r.text), &r))
	return r
}

func run(t testing.TB, b *bed.Bed, exitCode int, flags ...string) string {
	t.Helper()
	result := b.Genstamp(append([]string{"doctor"}, flags...)...)
	if result.ExitCode != exitCode {
		t.Fatalf("%s: exit %d, want %d\n%s%s", result.Command, result.ExitCode, exitCode, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// finds checks all the findings, each given as "<Kind> <check>", with " handled" if it needs no action.
func (r report) finds(t testing.TB, want ...string) {
	t.Helper()
	var got []string
	for _, f := range r.Findings {
		got = append(got, f.Kind+" "+f.Check+map[bool]string{false: " handled"}[f.NeedsAction])
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Fatalf("found %q, want %q\n%s", got, want, r.text)
	}
}

func (r report) leftUnchecked(t testing.TB, reason string, subject any) {
	t.Helper()
	for _, u := range r.Unchecked {
		if u.Reason == reason && slices.Contains(u.Subjects, fmt.Sprint(subject)) {
			return
		}
	}
	t.Errorf("%s is not listed under %s:\n%s", subject, reason, r.text)
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

// changingNothing checks that do leaves every object that doctor writes to at its resourceVersion, and adds none.
func changingNothing(t testing.TB, b *bed.Bed, do func()) {
	t.Helper()
	versions := func() map[string]bool {
		resources := "crds,statefulsets,deployments"
		for _, kind := range kinds {
			resources += "," + string(kind)
		}
		listed := b.Kubectl("", "get", resources, "-A", "-o",
			`jsonpath={range .items[?(@.metadata.namespace!="genstamp")]}{.kind}/{.metadata.name}@{.metadata.resourceVersion} {end}`)
		bed.Must(t, listed.Err())
		set := map[string]bool{}
		for _, version := range strings.Fields(listed.Stdout) {
			set[version] = true
		}
		return set
	}
	before := versions()
	do()
	if after := versions(); len(before) < len(kinds) || !maps.Equal(before, after) {
		t.Errorf("the objects were %v, and are %v", before, after)
	}
}
