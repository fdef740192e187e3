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

// Facts are what the chart publishes of its values outside the configuration. A list of groups may hold *.suffixes.
type Facts struct {
	OwnGroups   []string           `json:"ownGroups"` // nil unless the value is set
	Bypass      []string           `json:"bypass"`    // the groups whose CRDs never reach the webhook
	StampRules  []admissionv1.Rule `json:"stampRules"`
	SkipGroups  []string           `json:"skipGroups"`  // the groups whose objects never do
	CanRegister bool               `json:"canRegister"` // the webhook may write its own rules
	Monitor     MonitorFacts       `json:"monitor"`     // zero if there is none
	// How many overrides the chart put after the user's own.
	AddedCRDOverrides   int `json:"addedCRDOverrides"`
	AddedStampOverrides int `json:"addedStampOverrides"`
}

// MonitorFacts are the monitor's flags.
type MonitorFacts struct {
	APIGroups []string        `json:"apiGroups"`
	Grace     metav1.Duration `json:"grace"` // zero if the chart does not say
}

// DefaultFacts returns those of the chart's default values.
func DefaultFacts() Facts {
	return Facts{
		Bypass: catalogue.PlatformCRDs.Groups(),
		StampRules: []admissionv1.Rule{
			{APIGroups: []string{object.WorkloadGroup}, Resources: stamp.Workloads},
			{APIGroups: []string{"*"}, Resources: []string{"*"}},
		},
		SkipGroups:  catalogue.PlatformObjects.Groups(),
		CanRegister: true,
	}
}

// InstalledFacts reads the facts of the chart that is installed. Beside an error, it returns as much as the webhooks show.
func (c *Client) InstalledFacts(ctx context.Context, installed *Installation) (Facts, error) {
	files, err := c.installedFiles(ctx, installed)
	if err != nil {
		return inferFromWebhooks(installed), err
	}
	published, found := files["facts.json"]
	if !found {
		return c.inferFacts(ctx, installed, files[configFile])
	}
	facts, err := Decode[Facts]([]byte(published))
	if err != nil {
		return inferFromWebhooks(installed), fmt.Errorf("reading facts.json of ConfigMap %s: %w", installed.Key, err)
	}
	return facts, nil
}
