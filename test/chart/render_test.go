package chart

import (
	"regexp"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

func TestTheCRDWebhookFailsClosedOnlyWhereSomethingCanBeDenied(t *testing.T) {
	var lowered []string
	for _, rule := range crdpolicy.Rules {
		if rule.Default == crdpolicy.Deny {
			lowered = append(lowered, string(rule.ID)+": warn")
		}
	}
	for values, want := range map[string]string{
		"":              "Fail Ignore",
		"ownGroups: []": "Ignore",
		"{ownGroups: [], config: {crds: {level: off}}}":                               "Ignore",
		"{ownGroups: [], config: {crds: {overrides: [{match: [a.b], level: off}]}}}":  "Ignore",
		"{ownGroups: [], config: {crds: {overrides: [{match: [a.b], level: deny}]}}}": "Fail Ignore",
		`ownGroups: ["*"]`: "Fail Ignore",
		`{ownGroups: ["*"], config: {crds: {allowExemptAnnotation: false}}}`:                                                         "Fail",
		"config: {crds: {level: deny, allowExemptAnnotation: false}}":                                                                "Fail",
		"config: {crds: {level: deny, allowExemptAnnotation: false, overrides: [{match: [a.b], level: warn}]}}":                      "Fail Ignore",
		"config: {crds: {level: deny, allowExemptAnnotation: false, overrides: [{match: [a.b], level: warn, expires: 2999-01-01}]}}": "Fail",
		"config: {crds: {rules: {" + strings.Join(lowered, ", ") + "}}}":                                                             "Ignore",
		"config: {crds: {rules: {" + strings.Join(lowered[1:], ", ") + "}}}":                                                         "Fail Ignore",
		"config: {crds: {rules: {" + strings.Join(lowered, ", ") + ", no-initial-value: deny}}}":                                     "Fail Ignore",
		"crdWebhook: {failurePolicy: Fail}":                                                                                          "Fail",
		"crdWebhook: {failurePolicy: Ignore}":                                                                                        "Ignore",
	} {
		result := bed.Render(values, "--show-only=templates/webhook-crd.yaml")
		policies := regexp.MustCompile(`\b(Fail|Ignore)\b`).FindAllString(result.Stdout, -1)
		if strings.Join(policies, " ") != want {
			t.Errorf("%q: want %s: %+v", values, want, result)
		}
	}
}

func TestTheRenderedConfigKeepsText(t *testing.T) {
	result := bed.Render(`
config:
  crds: {overrides: [{match: [a.b], level: off, reason: "{{ .Values }}\n---\n#: yes", expires: 2027-06-30}]}`, "--show-only=templates/configmap.yaml")
	bed.Must(t, result.Err())
	cfg, err := config.Parse([]byte(f.Parse(result.Stdout).Object["data"].(map[string]any)["config.yaml"].(string)))
	bed.Must(t, err)
	if o := cfg.CRDs.Overrides[0]; o.Level != config.Off || o.Reason != "{{ .Values }}\n---\n#: yes" || o.Expires.Day() != 30 {
		t.Errorf("got %+v", o)
	}
}

func TestValuesThatCannotWorkAreRefused(t *testing.T) {
	for values, want := range map[string]string{
		"ownGroups: null":                                            "--set 'ownGroups={example.com}'",
		`image: {repository: ""}`:                                    "Set image.repository",
		"ownGroups: ['*.example.com']":                               "/ownGroups/0",
		"config: {stamp: {scope: all}}":                              "scope",
		"config: {ownGroups: []}":                                    "ownGroups",
		"platformDefaults: {stampOverrides: [{match: [a.b]}]}":       "stampOverrides",
		"replica: 3":                                                 "replica",
		"config: {crds: {level: strict}}":                            "/config/crds/level",
		"config: {crds: {rules: {mising: warn}}}":                    "mising",
		`crdWebhook: {bypass: ['a") || ("']}`:                        "/crdWebhook/bypass/0",
		"image: {tag: 1.10}":                                         "/image/tag",
		"config: {stamp: {overrides: [{match: ['*.Example.com']}]}}": "/match/0",
		"hostNetwork: true":                                          "which is the kubelet's",
		"certs: {mode: files}":                                       "needs certs.files.secretName",
		"metricsPort: 8081":                                          "must all differ",
	} {
		if result := bed.Render(values); result.ExitCode == 0 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: want %q: %s", values, want, result.Stderr)
		}
	}
}
