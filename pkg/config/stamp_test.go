package config_test

import (
	"testing"

	"genstamp.io/genstamp/pkg/config"
)

func treatment(s config.StampSettings) string {
	switch {
	case s.Enabled && !s.LeftAsSent:
		return "stamped"
	case s.LeftAsSent && !s.Enabled:
		return "left as sent"
	case !s.Enabled:
		return "holds no key"
	}
	return "two at once"
}

func TestWhatEachScopeStamps(t *testing.T) {
	const rest = `
  ownGroups: [example.com, opstreelabs.in]
  overrides:
    - {match: [offs.example.com, offs.example.org], enabled: false}
    - {match: [ons.example.org, redisreplications.redis.redis.opstreelabs.in], enabled: true}
    - {match: [copieds.example.org], copyTo: [example.org/id]}
    - {match: [unbumpeds.example.org], generationBump: false, copyTo: []}`
	all, known := parse(t, "stamp:"+rest).Stamp, parse(t, "stamp:\n  scope: known"+rest).Stamp
	for resource, want := range map[string][2]string{
		"widgets.example.com":                          {"stamped", "stamped"},
		"widgets.deep.down.example.com":                {"stamped", "stamped"},
		"widgets.not-example.com":                      {"stamped", "left as sent"},
		"example.com":                                  {"stamped", "left as sent"},
		"offs.example.com":                             {"holds no key", "holds no key"},
		"offs.example.org":                             {"holds no key", "holds no key"},
		"ons.example.org":                              {"stamped", "stamped"},
		"copieds.example.org":                          {"stamped", "stamped"},
		"unbumpeds.example.org":                        {"stamped", "left as sent"},
		"deployments.apps":                             {"stamped", "stamped"},
		"deployments.apps.example.org":                 {"stamped", "left as sent"},
		"configmaps":                                   {"stamped", "left as sent"},
		"postgresqls.acid.zalan.do":                    {"stamped", "stamped"},
		"redisclusters.redis.redis.opstreelabs.in":     {"holds no key", "holds no key"},
		"redisreplications.redis.redis.opstreelabs.in": {"stamped", "stamped"},
	} {
		if got := [2]string{treatment(all.SettingsOf(resource)), treatment(known.SettingsOf(resource))}; got != want {
			t.Errorf("%s under all and known: got %q, want %q", resource, got, want)
		}
	}
}

func TestWhoseObjectsAreLeftAsSent(t *testing.T) {
	for _, c := range []struct{ stamp, manager, want string }{
		{`{}`, "Terraform", "stamped"},
		{`{plainManagers: [Terraform]}`, "Terraform", "left as sent"},
		{`{plainManagers: [Terraform]}`, "HashiCorp", "stamped"},
		{`{scope: known}`, "Terraform", "left as sent"},
		{`{scope: known}`, "HashiCorp", "left as sent"},
		{`{scope: known}`, "helm", "stamped"},
		{`{scope: known, plainManagers: [pulumi]}`, "pulumi", "left as sent"},
		{`{scope: known, plainManagers: ["!Terraform"]}`, "Terraform", "stamped"},
		{`{scope: known, overrides: [{match: ["*"], enabled: true}]}`, "Terraform", "left as sent"},
		{`{scope: known, overrides: [{match: ["*"], enabled: false}]}`, "Terraform", "holds no key"},
	} {
		s := parse(t, "stamp: "+c.stamp).Stamp
		if got := treatment(s.SettingsOf("deployments.apps").ForManagers(s, []string{"kubectl", c.manager})); got != c.want {
			t.Errorf("%s with %s: %s, want %s", c.manager, c.stamp, got, c.want)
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
	for _, bad := range []string{`stamp: {scope: some}`, `stamp: {ownGroups: ["*.example.com"]}`, `stamp: {plainManagers: ["!"]}`} {
		if _, err := config.ParseLenient([]byte(bad)); err == nil {
			t.Errorf("%s was taken", bad)
		}
	}
}
