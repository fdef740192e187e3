package report

import (
	"regexp"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/crdpolicy"
)

func TestColourAddsNothingButColour(t *testing.T) {
	broken := crdpolicy.Violation{Version: "v1", Rule: crdpolicy.Lookup("missing")}
	lines := map[crdpolicy.Violation]int{broken: 1}
	r := Report{CRDs: []CRD{
		{"a.example.com", "a.yaml", []crdpolicy.Finding{{Violation: broken, Outcome: crdpolicy.Denied}}, lines},
		{"b.example.com", "b.yaml", []crdpolicy.Finding{{Violation: broken, Outcome: crdpolicy.Warned}}, lines},
	}}
	var plain, coloured strings.Builder
	Text(&plain, r, false)
	Text(&coloured, r, true)
	for _, want := range []string{"\x1b[31mdeny\x1b[0m  a.yaml:1", "\x1b[33mwarn\x1b[0m  b.yaml:1"} {
		if !strings.Contains(coloured.String(), want) {
			t.Errorf("no %q in %q", want, &coloured)
		}
	}
	if stripped := regexp.MustCompile(`\x1b\[\d+m`).ReplaceAllString(coloured.String(), ""); stripped != plain.String() {
		t.Errorf("got %q, want %q", stripped, &plain)
	}
}
