package audit

import (
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/pkg/config"
)

const savedText = `
{apiVersion: example.com/v1, kind: Gateway, metadata: {name: new, namespace: shop, generation: 1, labels: {team: a}}}
---
{apiVersion: example.com/v1, kind: Mouse, metadata: {name: new, namespace: shop, generation: 1}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: other, generation: 2}, status: {observedGeneration: 1}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: shop}}
---
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: mice.example.com},
 spec: {group: example.com, names: {kind: Mouse, plural: mice}, versions: [{name: v1, served: true, subresources: {status: {}},
   schema: {openAPIV3Schema: {properties: {status: {properties: {observedGeneration: {type: integer}}}}}}}]}}
`

func TestSavedObjects(t *testing.T) {
	brokenProfile := config.Default()
	brokenProfile.Status.Overrides = []config.StatusOverride{{Match: config.Match{"gateways.example.com"}, Ready: "metadata.name"}}
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{}, "Deployment stale not-ready, Mouse never-observed not-ready"},
		{Options{All: true, Namespace: "shop"}, "ConfigMap unsupported ready, Gateway unsupported unknown, Mouse never-observed not-ready"},
		{Options{All: true, Selector: "team=a"}, "Gateway unsupported unknown"},
		{Options{All: true, Kinds: []string{"mice.example.com", "ConfigMap"}}, "ConfigMap unsupported ready, Mouse never-observed not-ready"},
		{Options{Kinds: []string{"gateways"}, Config: brokenProfile}, "Gateway unsupported unknown"},
		{Options{Kinds: []string{"mice.other.example"}}, `no saved object that was selected is of the kind "mice.other.example"`},
	} {
		if c.options.Config == nil {
			c.options.Config = config.Default()
		}
		var got []string
		report, err := RunFiles(t.Context(), []string{"-"}, strings.NewReader(savedText), c.options)
		if err != nil {
			got, report = []string{err.Error()}, &Report{}
		}
		for _, k := range report.Kinds {
			for _, row := range k.Rows {
				got = append(got, fmt.Sprint(k.Kind.Kind, " ", row.State, " ", row.Readiness))
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%+v\ngot  %q\nwant %s", c.options, got, c.want)
		}
	}
}

func TestAProfileFindsAKindWhosePluralIsIrregular(t *testing.T) {
	cfg := config.Default()
	cfg.Status.Overrides = []config.StatusOverride{{Match: config.Match{"redis.example.com"}, Observed: "status.seen"}}
	const saved = "{apiVersion: example.com/v1, kind: Redis, metadata: {name: a, generation: 2}, status: {seen: 1}}"
	report, err := RunFiles(t.Context(), []string{"-"}, strings.NewReader(saved), Options{Config: cfg})
	if err != nil || len(report.Kinds[0].Rows) != 1 || report.Kinds[0].Rows[0].State != "stale" {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestEmptyInputIsNoCleanAudit(t *testing.T) {
	if _, err := RunFiles(t.Context(), []string{"-"}, strings.NewReader("# nothing\n"), Options{Config: config.Default()}); err == nil {
		t.Error("it passed")
	}
}
