package config_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"genstamp.io/genstamp/pkg/config"
)

// answers gives the level and the treatment of a kind in example.com, of one beneath it, and of a vendor's.
func answers(cfg *config.Config) string {
	var all []string
	for _, resource := range []string{"as.example.com", "as.shop.example.com", "as.vendor.example"} {
		level, _ := cfg.LevelOf(resource, time.Now())
		all = append(all, fmt.Sprint(level, " ", cfg.StampSettingsOf(resource).Treatment))
	}
	return strings.Join(all, ", ")
}

func TestWhatOwnGroupsDeniesAndStamps(t *testing.T) {
	for text, want := range map[string]string{
		`{}`:                       "deny stamped, deny stamped, deny stamped",
		`crds: {level: warn}`:      "warn stamped, warn stamped, warn stamped",
		`ownGroups: ["*"]`:         "deny stamped, deny stamped, deny stamped",
		`ownGroups: [example.com]`: "deny stamped, deny stamped, warn left as sent",
		`ownGroups: []`:            "warn left as sent, warn left as sent, warn left as sent",
		"ownGroups:\n# - a.b":      "warn left as sent, warn left as sent, warn left as sent",

		`{ownGroups: [shop.example.com], crds: {level: off}}`:                                    "off left as sent, deny stamped, off left as sent",
		`{ownGroups: [example.com], crds: {overrides: [{match: [as.example.com], level: off}]}}`: "off stamped, deny stamped, warn left as sent",
	} {
		if got := answers(parse(t, text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestAFileWithAScopeKeepsItsMeaning(t *testing.T) {
	const known = `stamp: {scope: known, ownGroups: [example.com]}`
	denying := func(glob string) string {
		return `crds: {level: warn, overrides: [{match: ["` + glob + `"], level: deny, reason: in ownGroups}]}, `
	}
	for _, c := range []struct {
		text, want string
		overrides  int
	}{
		{denying("*.example.com") + known, "deny stamped, deny stamped, warn left as sent", 0},
		{denying("*.shop.example.com") + known, "warn stamped, deny stamped, warn left as sent", 2},
		{denying("*.example.com") + `stamp: {scope: all}`, "deny stamped, deny stamped, warn stamped", 1},
		{known, "deny stamped, deny stamped, deny left as sent", 0},
		{`crds: {level: off}, ` + known, "off stamped, off stamped, off left as sent", 1},
		{`stamp: {scope: known}`, "deny left as sent, deny left as sent, deny left as sent", 0},
		{`crds: {level: warn}, stamp: {ownGroups: [example.com]}`, "warn stamped, warn stamped, warn stamped", 0},
	} {
		cfg := parse(t, "{"+c.text+"}")
		if got := answers(cfg); got != c.want || len(cfg.CRDs.Overrides) != c.overrides {
			t.Errorf("%s: got %s with the overrides %v, want %s", c.text, got, cfg.CRDs.Overrides, c.want)
		}
	}
}

func TestFormerKeysAreNeitherOfferedNorMixedWithOwnGroups(t *testing.T) {
	for text, want := range map[string]string{
		`{ownGroups: [], stamp: {scope: all}}`: "remove those",
		`stamp: {scoop: all}`:                  "the keys here are plainManagers, requestAnnotations, redeployers, overrides, skipUsers, history",
	} {
		if _, err := config.Parse([]byte(text)); err == nil || !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestWhatEachReleasesChartWroteKeepsItsMeaning(t *testing.T) {
	var entries []struct {
		Release, Values, File, Terraform string
		Answers                          map[string]string
	}
	text, err := os.ReadFile("testdata/stored.yaml")
	if err := errors.Join(err, yaml.Unmarshal(text, &entries)); err != nil || len(entries) == 0 {
		t.Fatalf("%d entries: %v", len(entries), err)
	}
	for _, entry := range entries {
		cfg := parse(t, entry.File)
		for resource, want := range entry.Answers {
			level, _ := cfg.LevelOf(resource, time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC))
			if got := fmt.Sprint(level, ", ", cfg.StampSettingsOf(resource).Treatment); got != want {
				t.Errorf("%s with %s: %s is %s, and was %s", entry.Release, entry.Values, resource, got, want)
			}
		}
		if got := cfg.StampSettingsOf("deployments.apps").TreatmentUnder([]string{"Terraform"}); string(got) != entry.Terraform {
			t.Errorf("%s with %s: Terraform's object is %s", entry.Release, entry.Values, got)
		}
	}
}
