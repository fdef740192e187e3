package config_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
)

// A file of format v1alpha1 with every key. Each later release must read it as this one does.
const everyKey = `apiVersion: genstamp.io/v1alpha1
kind: Config
crds:
  level: warn
  rules: {no-status: off, missing: false}
  allowExemptAnnotation: false
  exemptUsers: [velero]
  overrides:
    - {match: ["*.istio.io"], level: "off", reason: third party, expires: 2027-06-30}
    - {match: ["*.io"], level: deny}
stamp:
  requestAnnotations: [example.com/run]
  redeployers: [{user: ci, fieldManager: helm}, {user: admin}]
  overrides:
    - {match: [quiet.example.com], copyTo: []}
    - {match: ["*.example.com"], generationBump: false, copyTo: [example.com/at]}
    - {match: ["*"], generationBump: true, enabled: false}
wake:
  - {when: a.example.com, redeploy: b.example.com, by: spec.ref.name}
`

func parse(t *testing.T, text string) *config.Config {
	t.Helper()
	cfg, err := config.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestEveryKeyIsRead(t *testing.T) {
	want := &config.Config{
		APIVersion: "genstamp.io/v1alpha1", Kind: "Config",
		CRDs: config.CRDs{
			Level: "warn", Rules: map[string]config.Level{"no-status": "off", "missing": "off"}, ExemptUsers: []string{"velero"},
			Overrides: []config.CRDOverride{
				{Match: config.Match{"*.istio.io"}, Level: "off", Reason: "third party", Expires: time.Date(2027, 6, 30, 0, 0, 0, 0, time.UTC)},
				{Match: config.Match{"*.io"}, Level: "deny"},
			},
		},
		Stamp: config.Stamp{
			RequestAnnotations: []string{"example.com/run"},
			Redeployers:        []config.Redeployer{{User: "ci", FieldManager: "helm"}, {User: "admin"}},
			Overrides: []config.StampOverride{
				{Match: config.Match{"quiet.example.com"}, CopyTo: []string{}},
				{Match: config.Match{"*.example.com"}, GenerationBump: new(false), CopyTo: []string{"example.com/at"}},
				{Match: config.Match{"*"}, GenerationBump: new(true), Enabled: new(false)},
			},
		},
		Wake: []config.WakeRule{{When: "a.example.com", Redeploy: "b.example.com", By: "spec.ref.name"}},
	}
	for name, text := range map[string]string{
		"clean":           everyKey,
		"CRLF and a BOM":  "\ufeff" + strings.ReplaceAll(everyKey, "\n", "\r\n"),
		"empty documents": "---\n# nothing\n---\n" + everyKey + "---\n",
		"a midnight":      strings.Replace(everyKey, "2027-06-30", `"2027-06-30T00:00:00Z"`, 1),
	} {
		if got := parse(t, text); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAnEmptyFileIsTheDefaults(t *testing.T) {
	for _, text := range []string{"", "# nothing\n", "crds:\nstamp:\n"} {
		if got := parse(t, text); !reflect.DeepEqual(got, config.Default()) || got.CRDs.Level != "deny" || !got.CRDs.AllowExemptAnnotation {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

func TestAnErrorNamesTheKeyAndTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"crds:\n  severity: warn":                            "line 2: crds.severity: unknown key; the keys here are level, rules,",
		"crds: {level: true}":                                `crds.level: expected deny, warn or off, found "true"`,
		"crds: {rules: {mising: warn}}":                      "crds.rules.mising: unknown rule",
		"crds: {exemptUsers: velero}":                        "crds.exemptUsers: expected a list",
		"crds: {overrides: [{match: [a.b]}]}":                "crds.overrides[0].level: is required",
		"crds: {overrides: [{level: off}]}":                  "crds.overrides[0].match: needs at least one glob",
		"crds: {overrides: [{match: ['[a'], level: off}]}":   "crds.overrides[0].match[0]:",
		"crds: {overrides: [{match: [A.b], level: off}]}":    "is not a lower-case glob",
		"crds: {overrides: [{expires: 30/06/2027}]}":         "crds.overrides[0].expires: expected a date as YYYY-MM-DD",
		"stamp: {redeployers: [{fieldManager: helm}]}":       "stamp.redeployers[0].user: is required",
		"stamp: {requestAnnotations: ['a b']}":               "is not an annotation key",
		"stamp: {overrides: [{match: [a], enabled: maybe}]}": "stamp.overrides[0].enabled: expected true or false",
		"apiVersion: genstamp.io/v2":                         "apiVersion: expected genstamp.io/v1alpha1",
		"crds: {}\ncrds: {}":                                 "already defined",
		"crds: {}\n---\nstamp: {}":                           "a second YAML document",
		"\"\\e[2J\": 1":                                      `\x1b[2J: unknown key`,
		strings.Repeat("#", 1<<20+1):                         "limit of 1 MiB",

		"stamp: {requestAnnotations: [genstamp.io/correlation-id]}":                          "is written by the webhook itself",
		"stamp: {requestAnnotations: [a/b], overrides: [{match: [a], copyTo: [a/b]}]}":       "stamp.overrides[0].copyTo[0]: a/b is also a request annotation",
		"stamp: {overrides: [{match: [a], copyTo: [genstamp.io/redeploy]}]}":                 "is also a request annotation",
		"wake: [{when: a.x, redeploy: b.x, by: name}, {when: b.x, redeploy: a.x, by: name}]": "wake[1]: closes a cycle that would redeploy for ever: b.x -> a.x -> b.x",
		"wake: [{when: a.x, redeploy: a.x, by: name}]":                                       "closes a cycle",
		"wake: [{when: a.x, redeploy: b.x}]":                                                 "wake[0].by: expected name",
	} {
		if _, err := config.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.70s: got %v, want %q", text, err, want)
		}
	}
}

func TestAnOverrideCountsThroughItsLastDayInUTC(t *testing.T) {
	cfg := parse(t, everyKey)
	for now, want := range map[string]config.Level{
		"2027-06-30T23:59:59Z":      "off",
		"2027-07-01T01:59:59+02:00": "off",
		"2027-07-01T00:00:00Z":      "deny", // The next override takes over.
	} {
		at, _ := time.Parse(time.RFC3339, now)
		if got, _ := cfg.LevelOf("gateways.networking.istio.io", at); got != want {
			t.Errorf("at %s: got %s, want %s", now, got, want)
		}
	}
	if got, override := cfg.LevelOf("a.example.com", time.Time{}); got != "warn" || override != nil {
		t.Errorf("with no match: got %s from %v", got, override)
	}
}

func TestWithoutAnOverrideTheCatalogueDecides(t *testing.T) {
	for resource, want := range map[string]stamp.Settings{
		"widgets.example.com":                      {Treatment: stamp.Stamped, GenerationBump: true},
		"opentelemetrycollectors.opentelemetry.io": {Treatment: stamp.LeftAsSent, GenerationBump: true},
		"virtualmachines.kubevirt.io":              {Treatment: stamp.Stamped},
		"scaledjobs.keda.sh":                       {Treatment: stamp.Stamped},
		"externalsecrets.external-secrets.io":      {Treatment: stamp.LeftAsSent},
	} {
		if got := config.Default().StampSettingsOf(resource); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", resource, got, want)
		}
	}
}

func TestEachStampSettingComesFromTheFirstOverrideThatSetsIt(t *testing.T) {
	cfg := parse(t, everyKey)
	for resource, want := range map[string]stamp.Settings{
		"quiet.example.com": {Treatment: stamp.LeftAsSent, CopyTo: []string{}},
		"loud.example.com":  {Treatment: stamp.LeftAsSent, CopyTo: []string{"example.com/at"}},
		"deployments.apps":  {Treatment: stamp.LeftAsSent, GenerationBump: true},
	} {
		if got := cfg.StampSettingsOf(resource); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", resource, got, want)
		}
	}
}
