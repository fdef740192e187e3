package doctor

import (
	"reflect"
	"slices"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/test/bed"
)

func (s *story) publishedValues(t *testing.T) {
	api, err := kube.NewClient(s.Config)
	bed.Must(t, err)
	installed, err := api.Installation(t.Context())
	bed.Must(t, err)
	published, err := api.InstalledValues(t.Context(), installed)
	bed.Must(t, err)
	want := kube.DefaultValues()
	want.Monitor.APIGroups, want.Monitor.Grace.Duration = published.Monitor.APIGroups, 5*time.Minute
	if !reflect.DeepEqual(published, want) || !slices.Contains(published.Monitor.APIGroups, "plain.example") {
		t.Errorf("the chart publishes\n%+v, and its defaults are\n%+v", published, want)
	}
}
