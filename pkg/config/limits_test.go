package config_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/text/yamltree"
	"genstamp.io/genstamp/pkg/config"
)

func TestAliasesAndNestingHaveTheLimitsOfAManifest(t *testing.T) {
	const profile = "&a {match: [stacks.example.com], ready: status.state == 'won'}"
	for text, want := range map[string]error{
		"status: {overrides: [" + profile + strings.Repeat(", *a", 140_000) + "]}": yamltree.ErrAliasExpansion,
		"later: " + strings.Repeat("[", 600) + strings.Repeat("]", 600):            yamltree.ErrTooDeep,
	} {
		if _, err := config.ParseLenient([]byte(text)); !errors.Is(err, want) {
			t.Errorf("%.40s: got %.200v, want %v", text, err, want)
		}
	}
}

// Comparing each key with every other would exhaust the test's time or memory.
func TestAMappingWithVeryManyKeysIsRefused(t *testing.T) {
	var distinct strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&distinct, "k%d,", i)
	}
	for text, want := range map[string]string{
		"{" + strings.Repeat("k,", 400_000) + "}": `line 1: the key "k" is already defined at line 1`,
		"{" + distinct.String() + "}":             "line 1: k0: unknown key",
		"kind: {" + distinct.String() + "}":       "line 1: kind: expected text, found keys with values",
	} {
		if _, err := config.Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.20s: got %.200v, want %s", text, err, want)
		}
	}
}

func TestAMappingsOwnKeysWinOverThoseThatItMerges(t *testing.T) {
	cfg, err := config.Parse([]byte(`crds:
  overrides:
    - &first {match: [a.b], level: warn, reason: first}
    - &second {level: deny, <<: *first}
    - {reason: third, <<: [*second, *first]}`))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, o := range cfg.CRDs.Overrides {
		got = append(got, fmt.Sprint(o.Match, " ", o.Level, " ", o.Reason))
	}
	if want := "[a.b] warn first, [a.b] deny first, [a.b] deny third"; strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}
