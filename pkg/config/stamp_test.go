package config_test

import (
	"testing"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
)

func TestWhichKindsAreStamped(t *testing.T) {
	const rest = `
stamp:
  overrides:
    - {match: [offs.example.com, offs.example.org], enabled: false}
    - {match: [ons.example.org, redisreplications.redis.redis.opstreelabs.in], enabled: true}
    - {match: [copieds.example.org], copyTo: [example.org/id]}
    - {match: [unbumpeds.example.org], generationBump: false, copyTo: []}`
	all, some := parse(t, `ownGroups: ["*"]`+rest), parse(t, "ownGroups: [example.com, opstreelabs.in]"+rest)
	for resource, want := range map[string][2]stamp.Treatment{
		"widgets.example.com":                          {"stamped", "stamped"},
		"widgets.deep.down.example.com":                {"stamped", "stamped"},
		"widgets.not-example.com":                      {"stamped", "left as sent"},
		"example.com":                                  {"stamped", "left as sent"},
		"offs.example.com":                             {"left as sent", "left as sent"},
		"offs.example.org":                             {"left as sent", "left as sent"},
		"ons.example.org":                              {"stamped", "stamped"},
		"copieds.example.org":                          {"stamped", "stamped"},
		"unbumpeds.example.org":                        {"stamped", "left as sent"},
		"deployments.apps":                             {"stamped", "stamped"},
		"deployments.apps.example.org":                 {"stamped", "left as sent"},
		"configmaps":                                   {"stamped", "left as sent"},
		"postgresqls.acid.zalan.do":                    {"stamped", "stamped"},
		"redisclusters.redis.redis.opstreelabs.in":     {"left as sent", "left as sent"},
		"redisreplications.redis.redis.opstreelabs.in": {"stamped", "stamped"},
	} {
		if got := [2]stamp.Treatment{all.StampSettingsOf(resource).Treatment, some.StampSettingsOf(resource).Treatment}; got != want {
			t.Errorf("%s with every group and with two: got %q, want %q", resource, got, want)
		}
	}
}

func TestWhoseObjectsAreLeftAsSent(t *testing.T) {
	for _, c := range []struct{ file, manager, want string }{
		{`{}`, "Terraform", "stamped"},
		{`stamp: {plainManagers: [Terraform]}`, "Terraform", "left as sent"},
		{`stamp: {plainManagers: [Terraform]}`, "HashiCorp", "stamped"},
		{`ownGroups: []`, "Terraform", "left as sent"},
		{`ownGroups: []`, "HashiCorp", "left as sent"},
		{`ownGroups: []`, "helm", "stamped"},
		{`{ownGroups: [], stamp: {plainManagers: [pulumi]}}`, "pulumi", "left as sent"},
		{`{ownGroups: [], stamp: {plainManagers: ["!Terraform"]}}`, "Terraform", "stamped"},
		{`{ownGroups: [], stamp: {overrides: [{match: ["*"], enabled: true}]}}`, "Terraform", "left as sent"},
		{`{ownGroups: [], stamp: {overrides: [{match: ["*"], enabled: false}]}}`, "Terraform", "left as sent"},
	} {
		settings := parse(t, c.file).StampSettingsOf("deployments.apps")
		if got := settings.TreatmentUnder([]string{"kubectl", c.manager}); string(got) != c.want {
			t.Errorf("%s with %s: %s, want %s", c.manager, c.file, got, c.want)
		}
	}
}

func TestOnlyALenientReadPassesOverALaterReleasesKeys(t *testing.T) {
	const later = `{later: 1, crds: {level: warn, rules: {later-rule: deny, missing: "off"}}, stamp: {overrides: [{match: [a.b], later: [x]}]}}`
	cfg, err := config.ParseLenient([]byte(later))
	if err != nil || cfg.CRDs.Level != config.Warn || len(cfg.CRDs.Rules) != 1 || len(cfg.Stamp.Overrides) != 1 {
		t.Errorf("got %+v, %v", cfg, err)
	}
	if _, err := config.Parse([]byte(later)); err == nil {
		t.Error("the strict read took it too")
	}
	for _, bad := range []string{`stamp: {scope: some}`, `ownGroups: ["*.example.com"]`, `stamp: {plainManagers: ["!"]}`} {
		if _, err := config.ParseLenient([]byte(bad)); err == nil {
			t.Errorf("%s was taken", bad)
		}
	}
}
