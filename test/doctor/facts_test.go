package doctor

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/test/bed"
)

func (s *story) installedFacts(t *testing.T) kube.Facts {
	t.Helper()
	api, err := kube.NewClient(s.Config)
	bed.Must(t, err)
	installed, err := api.Installation(t.Context())
	bed.Must(t, err)
	facts, err := api.InstalledFacts(t.Context(), installed)
	bed.Must(t, err)
	slices.Sort(facts.Bypass)
	slices.Sort(facts.SkipGroups)
	return facts
}

// Without facts.json, the install is as a released chart leaves it. The next upgrade puts the key back.
func (s *story) factsOfAReleasedChart(t *testing.T) {
	published := s.installedFacts(t)
	want := kube.DefaultFacts()
	want.OwnGroups, want.Monitor = published.OwnGroups, published.Monitor
	if !reflect.DeepEqual(published, want) || published.Monitor.Grace.Duration != 5*time.Minute || !slices.Contains(published.Monitor.APIGroups, "plain.example") {
		t.Errorf("the chart publishes\n%+v, and its defaults are\n%+v", published, want)
	}

	bed.Must(t, s.Kubectl("", "patch", "configmap", bed.Release, "-n", bed.Namespace, "--type=merge", "-p", `{"data": {"facts.json": null}}`).Err())
	want.OwnGroups, want.Monitor.Grace.Duration = nil, 0
	if inferred := s.installedFacts(t); !reflect.DeepEqual(inferred, want) {
		t.Errorf("inferred\n%+v, want\n%+v", inferred, want)
	}
}
