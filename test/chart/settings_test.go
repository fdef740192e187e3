package chart

import (
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/test/bed"
)

// dryInstall returns the manifests and the notes of an install.
func dryInstall(t *testing.T, b *bed.Bed, values string, flags ...string) (manifests, notes string) {
	t.Helper()
	result := b.Helm(values, append([]string{"install", "other", bed.Root("deploy", "helm"), "--dry-run=client", "--values=-",
		"--set=image.repository=genstamp"}, flags...)...)
	bed.Must(t, result.Err())
	manifests, notes, _ = strings.Cut(result.Stdout, "\nNOTES:\n")
	return manifests, strings.Join(strings.Fields(notes), " ")
}

func configIn(t *testing.T, manifests string) string {
	t.Helper()
	_, rest, _ := strings.Cut(manifests, "# Source: genstamp/templates/configmap.yaml\n")
	document, _, _ := strings.Cut(rest, "\n---")
	var configMap corev1.ConfigMap
	bed.Must(t, yaml.Unmarshal([]byte(document), &configMap))
	return configMap.Data["config.yaml"]
}

func TestDryRuns(t *testing.T) {
	t.Parallel()
	b := bed.New(t, bed.Options{})
	t.Run("what ownGroups sets", func(t *testing.T) { whatOwnGroupsSets(t, b) })
	t.Run("the API server accepts the optional parts", func(t *testing.T) { acceptsTheOptionalParts(t, b) })
}

func whatOwnGroupsSets(t *testing.T, b *bed.Bed) {
	const stampsAll, deniesAll = "custom resources are stamped too", "deny covers other people's CRDs"
	for _, c := range []struct {
		values, set string
		want        string // of an own kind and of another: the level and whether it is stamped. Then the history, and whether rules are dynamic
		warnings    []string
	}{
		{"", "ownGroups={*}", "deny true, deny true, 5 true", []string{stampsAll, deniesAll}},
		// As --reuse-values leaves them.
		{"{registration: null, config: {crds: {level: null}, stamp: {history: null}}, platformDefaults: {stampOverrides: []}}",
			"ownGroups={example.com}", "deny true, warn false, 5 true", nil},
		{"", "ownGroups={example.com}", "deny true, warn false, 5 true", nil},
		{"", "ownGroups={}", "warn false, warn false, 5 true", nil},
		{"ownGroups: []", "", "warn false, warn false, 5 true", nil},
		{"config: {crds: {level: off}}", "ownGroups={example.net,example.com}", "deny true, off false, 5 true", nil},
		{"{registration: static, config: {crds: {level: deny}, stamp: {history: 0}}}", "ownGroups={example.com}", "deny true, deny false, 0 false", []string{deniesAll}},
		{`config: {crds: {overrides: [{match: ["*.db.example.com"], level: warn}]}, stamp: {overrides: [{match: ["*.db.example.com"], enabled: false}]}}`,
			"ownGroups={example.com}", "warn false, warn false, 5 true", nil},
	} {
		manifests, notes := dryInstall(t, b, c.values, "--set", c.set)
		cfg, err := config.Parse([]byte(configIn(t, manifests)))
		bed.Must(t, err)
		var got string
		for _, resource := range []string{"orders.db.example.com", "orders.not-example.com"} {
			level, _ := cfg.LevelOf(resource, time.Now())
			got += fmt.Sprint(level, " ", cfg.StampSettingsOf(resource).Treatment == stamp.Stamped, ", ")
		}
		got += fmt.Sprint(cfg.Stamp.History, strings.Contains(manifests, `"genstamp.io/rules"`))
		if got != c.want {
			t.Errorf("%q with %q: got %s, want %s", c.values, c.set, got, c.want)
		}
		for _, warning := range c.warnings {
			if !strings.Contains(notes, warning) {
				t.Errorf("%q with %q: the notes lack %q: %s", c.values, c.set, warning, notes)
			}
		}
		if strings.Count(notes, "WARNING") != len(c.warnings) {
			t.Errorf("%q with %q: want %d warnings: %s", c.values, c.set, len(c.warnings), notes)
		}
	}
}

func acceptsTheOptionalParts(t *testing.T, b *bed.Bed) {
	result := bed.Render(`
hostNetwork: true
port: 10260
image: {repository: example.com/genstamp, digest: "sha256:0123"}
priorityClassName: system-cluster-critical
tolerations: [{operator: Exists}]
podLabels: {team: platform}
extraEnv: [{name: A, value: b}]
networkPolicy: {enabled: true, webhookFrom: [{ipBlock: {cidr: 192.0.2.0/24}}]}
stampWebhook: {rules: [{apiGroups: [""], resources: [configmaps]}], namespaceSelector: {matchLabels: {stamp: "yes"}}}
certs: {mode: cert-manager, certManager: {issuerRef: {name: vault, kind: ClusterIssuer}}}`)
	bed.Must(t, result.Err())
	bed.Must(t, b.Kubectl("", "create", "namespace", bed.Namespace).Err())
	bed.Must(t, b.Kubectl(result.Stdout, "create", "--dry-run=server", "-f", "-").Err())
	for _, want := range []string{"example.com/genstamp@sha256:0123", "ClusterFirstWithHostNet", "--issuer-kind=ClusterIssuer", "kind: NetworkPolicy", `"admissions.enforcer/disabled":"true"`} {
		if !strings.Contains(result.Stdout, want) {
			t.Errorf("no %q in the manifests", want)
		}
	}
}
