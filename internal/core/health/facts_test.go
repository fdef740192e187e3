package health

import (
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/health/profile"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

func TestEveryCataloguedProfileCompiles(t *testing.T) {
	for _, project := range catalogue.Projects() {
		for _, fact := range project.Facts {
			for _, problem := range profile.Check(profile.Source(fact.Profile)) {
				t.Errorf("%s: %v", project.Name, problem)
			}
		}
	}
}

func judgeOf(cfg *config.Config, resource string, schema object.Schema) *Judge {
	plural, group, _ := strings.Cut(resource, ".")
	return New(cfg.ForKind(object.Kind{Group: group, Plural: plural, Schema: schema}))
}

func TestCataloguedFacts(t *testing.T) {
	annotated := func(pair string) string { return "metadata: {generation: 2, annotations: {" + pair + "}}" }
	for _, c := range []struct {
		resource      string
		schema        object.Schema
		members, want string
	}{
		{"rollouts.argoproj.io", declared, `status: {observedGeneration: "2", phase: Healthy}`, "current ready"},
		{"rollouts.argoproj.io", declared, `status: {observedGeneration: "1", phase: Healthy}`, "stale not-ready"},
		{"resourcebindings.work.karmada.io", below, `status: {schedulerObservedGeneration: 1}`, "stale"},
		{"resourcebindings.work.karmada.io", below, `spec: {}`, "never-observed"},
		{"stacks.pulumi.com", declared, `status: {lastUpdate: {generation: 2}}`, "current"},
		{"helmrepositories.source.toolkit.fluxcd.io", declared, `spec: {type: oci}`, "unsupported ready"},
		{"helmrepositories.source.toolkit.fluxcd.io", declared, `spec: {}`, "never-observed"},
		{"constraintpodstatuses.status.gatekeeper.sh", declared, `status: {observedGeneration: 9}`, "unsupported ready"},
		{"servicemonitors.monitoring.coreos.com", below, `spec: {}`, "unsupported ready"},
		{"virtualservices.networking.istio.io", declared, `spec: {}`, "unsupported ready"},
		{"buckets.example.com", declared, annotated(`crossplane.io/paused: "true"`), "suspended"},
		{"buckets.example.com", declared, annotated(`crossplane.io/paused: "false"`), "never-observed"},
		{"machines.example.com", declared, annotated(`cluster.x-k8s.io/paused: ""`), "suspended"},
	} {
		expect(t, judgeOf(config.Default(), c.resource, c.schema), c.members, c.want)
	}
}

func TestTheConfigurationWinsOverTheCatalogue(t *testing.T) {
	cfg := configured(t, `status: {overrides: [{match: ["*.istio.io"], ignore: "false"}]}`)
	expect(t, judgeOf(cfg, "virtualservices.networking.istio.io", declared), `spec: {}`, "never-observed")
}
