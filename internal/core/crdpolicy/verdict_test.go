package crdpolicy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/process/settings"
	"genstamp.io/genstamp/pkg/config"
)

// missing returns a CRD whose versions break the rule of that name.
func missing(name string, versions ...string) *object.CRD {
	crd := &object.CRD{Name: name, RawVersions: fmt.Appendf(nil, "%q", fmt.Sprint(versions))}
	for i, version := range versions {
		crd.Versions = append(crd.Versions, object.Version{Name: version, Served: true, Storage: i == 0, StatusSubresource: true, Status: &object.Status{}})
	}
	return crd
}

func judge(t *testing.T, crds string, w crdpolicy.Write) crdpolicy.Verdict {
	t.Helper()
	cfg, err := config.Parse([]byte("crds: {" + crds + "}"))
	if err != nil {
		t.Fatal(err)
	}
	return crdpolicy.Judge(settings.Policy(cfg, w.CRD.Name, time.Now()), w)
}

func TestLevelsAndWhenAnExemptionCounts(t *testing.T) {
	const override = "overrides: [{match: [a.b], level: %s}]"
	for _, c := range []struct {
		crds, reason string
		old          *object.CRD
		want         string
	}{
		{want: "denied"},
		{crds: "level: warn", want: "warned"},
		{crds: "level: off, rules: {missing: deny}"},
		{crds: "rules: {missing: warn}", want: "warned"},
		{crds: "rules: {missing: off}"},
		{crds: "level: warn, " + fmt.Sprintf(override, "deny"), want: "denied"},
		{crds: "rules: {missing: warn}, " + fmt.Sprintf(override, "deny"), want: "warned"},
		{crds: fmt.Sprintf(override, "warn"), want: "warned override"},
		{crds: fmt.Sprintf(override, "off"), want: "override"},
		{crds: "level: warn, " + fmt.Sprintf(override, "warn"), want: "warned"},
		{crds: fmt.Sprintf(override, "off"), old: missing("a.b", "v1")},
		{reason: "why", want: "exempted annotation"},
		{crds: "allowExemptAnnotation: false", reason: "why", want: "denied"},
		{crds: "level: warn", reason: "why", want: "warned"},
		{reason: "why", old: missing("a.b", "v0"), want: "ratcheted"},
	} {
		crd := missing("a.b", "v1")
		crd.ExemptReason = c.reason
		v := judge(t, c.crds, crdpolicy.Write{CRD: crd, Old: c.old})
		var got []string
		for _, finding := range v.Findings {
			got = append(got, string(finding.Outcome))
		}
		if v.Exemption != nil {
			got = append(got, string(v.Exemption.Source))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestDenial(t *testing.T) {
	const want = `CRD a.b cannot report which spec its status describes.

v1, v2 [missing]: status.observedGeneration is not declared.
  Clients cannot tell whether the status describes this spec or an older one.
  Declare the field.
  In the entry of spec.versions:
      schema:
        openAPIV3Schema:
          properties:
            status:
              type: object
              properties:
                observedGeneration: {type: integer, format: int64}
  With kubebuilder:
      // in the status struct
      ObservedGeneration int64 ` + "`json:\"observedGeneration,omitempty\"`" + `

The controller must set status.observedGeneration to the metadata.generation that it has acted on.
To exempt this CRD, annotate it with genstamp.io/exempt: <reason>, or add {match: [a.b], level: warn, reason: <reason>} to crds.overrides in genstamp's config.`
	w := crdpolicy.Write{CRD: missing("a.b", "v1", "v2")}
	if got := judge(t, "", w).Denial(); got != want {
		t.Errorf("got:\n%s", got)
	}
	if got := judge(t, "allowExemptAnnotation: false", w).Denial(); strings.Contains(got, object.ExemptAnnotation) {
		t.Errorf("advises an annotation that does not work:\n%s", got)
	}
}

func TestADenialOfPlainDataOffersTheExemptionFirst(t *testing.T) {
	version := func(subresources, root string) string {
		return `{"name": "v1", "served": true, "subresources": {` + subresources + `}, "schema": {"openAPIV3Schema": {` + root + `}}}`
	}
	noStatus, reconciled := version("", `"properties": {"spec": {}}`), version("", `"properties": {"status": {}, "spec": {}}`)
	for versions, plain := range map[string]bool{
		noStatus: true,
		version("", `"properties": {"status": {}}`):                 true,
		version(`"status": {}`, `"properties": {"status": {}}`):     false,
		version("", `"x-kubernetes-preserve-unknown-fields": true`): false,
		reconciled:                   false,
		noStatus + ", " + reconciled: false,
	} {
		crd, err := object.ParseCRD([]byte(`{"spec": {"versions": [` + versions + `]}}`))
		if err != nil {
			t.Fatal(err)
		}
		denial := judge(t, "", crdpolicy.Write{CRD: &crd}).Denial()
		exemption, fix := strings.Index(denial, "To exempt this CRD"), strings.Index(denial, "In the entry of spec.versions")
		if exemption < 0 || fix < 0 || exemption < fix != plain {
			t.Errorf("%s:\n%s", versions, denial)
		}
	}
}

func TestWarningsAreShortAndKeepTheRule(t *testing.T) {
	for name, want := range map[string]string{
		"a.b":                    "genstamp: a.b v1, v2 [missing]: status.observedGeneration is not declared",
		strings.Repeat("x", 80):  "genstamp: " + strings.Repeat("x", 80) + " v1, v2 [missing]",
		strings.Repeat("x", 253): "genstamp: " + strings.Repeat("x", 90) + "... v1, v2 [missing]",
	} {
		if got := judge(t, "level: warn", crdpolicy.Write{CRD: missing(name, "v1", "v2")}).Warnings(); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestDefuse(t *testing.T) {
	if got := crdpolicy.Defuse("this\timmutable  field is immutable"); got != "this-immutable-field is-immutable" {
		t.Errorf("got %q", got)
	}
}
