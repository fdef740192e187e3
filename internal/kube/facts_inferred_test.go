package kube

import "testing"

func TestOnlyTheFirstChartsOverridesAreTakenForIts(t *testing.T) {
	const own = `{match: [a.example.com], copyTo: []}`
	const added = `{match: ["*.knative.dev", "*.tekton.dev"], generationBump: false}, {match: ["*.opentelemetry.io"], enabled: false}`
	for overrides, want := range map[string]int{"": 0, own: 0, added: 2, own + ", " + added: 2, added + ", " + own: 0} {
		if got := countFirstChartOverrides("stamp: {overrides: [" + overrides + "]}"); got != want {
			t.Errorf("%d of [%s] are the chart's, want %d", got, overrides, want)
		}
	}
}
