package kube

import (
	"context"
	"fmt"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// valuesFile is the key of the ConfigMap that holds ChartValues. Installed charts fix its name.
const valuesFile = "facts.json"

// ChartValues are those outside the configuration that the CLI needs. A list of groups may hold *.suffixes.
type ChartValues struct {
	Bypass     []string           `json:"bypass"` // the groups whose CRDs never reach the webhook
	StampRules []admissionv1.Rule `json:"stampRules"`
	SkipGroups []string           `json:"skipGroups"` // the groups whose objects never do
	Monitor    MonitorValues      `json:"monitor"`    // zero if there is none
}

// MonitorValues are the monitor's flags.
type MonitorValues struct {
	APIGroups []string        `json:"apiGroups"`
	Grace     metav1.Duration `json:"grace"`
}

// DefaultValues returns the chart's defaults.
func DefaultValues() ChartValues {
	return ChartValues{
		Bypass: catalogue.PlatformCRDs.Groups(),
		StampRules: []admissionv1.Rule{
			{APIGroups: []string{object.WorkloadGroup}, Resources: stamp.Workloads},
			{APIGroups: []string{"*"}, Resources: []string{"*"}},
		},
		SkipGroups: catalogue.PlatformObjects.Groups(),
	}
}

// InstalledValues reads those of the chart that is installed. Beside an error, it returns the defaults.
func (c *Client) InstalledValues(ctx context.Context, installed *Installation) (ChartValues, error) {
	text, err := c.installedFile(ctx, installed, valuesFile)
	if err != nil {
		return DefaultValues(), err
	}
	values, err := Decode[ChartValues](text)
	if err != nil {
		return DefaultValues(), fmt.Errorf("reading %s of ConfigMap %s: %w", valuesFile, installed.Key, err)
	}
	return values, nil
}
