package admission

import (
	"regexp"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

func render(values string, templates ...string) bed.Result {
	args := []string{"template", "other", bed.Root("deploy", "helm"), "--values=-", "--skip-tests"}
	for _, template := range templates {
		args = append(args, "--show-only=templates/"+template)
	}
	return cluster.Helm(values, args...)
}

func TestTheCRDWebhookFailsClosedOnlyWhereSomethingCanBeDenied(t *testing.T) {
	var lowered []string
	for _, rule := range crdpolicy.Rules {
		if rule.Default == crdpolicy.Deny {
			lowered = append(lowered, string(rule.ID)+": warn")
		}
	}
	for values, want := range map[string]string{
		"config: {crds: {overrides: [{match: [a.b], level: warn}]}}":                                      "Fail Ignore",
		"config: {crds: {overrides: [{match: [a.b], level: warn, expires: 2999-01-01}]}}":                 "Fail",
		"config: {crds: {level: warn, overrides: [{match: [a.b], level: off}]}}":                          "Ignore",
		"{crdWebhook: {failurePolicy: Fail}, config: {crds: {overrides: [{match: [a.b], level: warn}]}}}": "Fail",
		"":                              "Fail",
		"config: {crds: {level: warn}}": "Ignore",
		"config: {crds: {level: off}}":  "Ignore",
		"config: {crds: {level: warn, overrides: [{match: [a.b], level: deny}]}}":                "Fail Ignore",
		"config: {crds: {rules: {" + strings.Join(lowered, ", ") + "}}}":                         "Ignore",
		"config: {crds: {rules: {" + strings.Join(lowered[1:], ", ") + "}}}":                     "Fail",
		"config: {crds: {rules: {" + strings.Join(lowered, ", ") + ", no-initial-value: deny}}}": "Fail",
		"crdWebhook: {failurePolicy: Ignore}":                                                    "Ignore",
	} {
		result := render(values, "webhook-crd.yaml")
		policies := regexp.MustCompile(`\b(Fail|Ignore)\b`).FindAllString(result.Stdout, -1)
		if strings.Join(policies, " ") != want {
			t.Errorf("%q: want %s: %+v", values, want, result)
		}
	}
}

func TestTheRenderedConfigKeepsTextAndAppendsThePlatformDefaults(t *testing.T) {
	result := render(`config:
  crds: {overrides: [{match: [a.b], level: off, reason: "{{ .Values }}\n---\n#: yes", expires: 2027-06-30}]}
  stamp: {overrides: [{match: [services.serving.knative.dev], generationBump: true}]}`, "configmap.yaml")
	bed.Must(t, result.Err())
	cfg, err := config.Parse([]byte(f.Parse(result.Stdout).Object["data"].(map[string]any)["config.yaml"].(string)))
	bed.Must(t, err)
	if o := cfg.CRDs.Overrides[0]; o.Level != config.Off || o.Reason != "{{ .Values }}\n---\n#: yes" || o.Expires.Day() != 30 {
		t.Errorf("got %+v", o)
	}
	if s := cfg.Stamp; !s.SettingsOf("services.serving.knative.dev").GenerationBump || s.SettingsOf("routes.serving.knative.dev").GenerationBump ||
		s.SettingsOf("tasks.tekton.dev").GenerationBump || s.SettingsOf("opentelemetrycollectors.opentelemetry.io").Enabled {
		t.Errorf("got %+v", s)
	}
}

func TestValuesThatCannotWorkAreRefused(t *testing.T) {
	for values, want := range map[string]string{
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
		if result := render(values); result.ExitCode == 0 || !strings.Contains(result.Stderr, want) {
			t.Errorf("%s: want %q: %s", values, want, result.Stderr)
		}
	}
}

func TestTheAPIServerAcceptsTheOptionalParts(t *testing.T) {
	result := render(`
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
	bed.Must(t, cluster.Kubectl(result.Stdout, "create", "--dry-run=server", "-f", "-").Err())
	for _, want := range []string{"example.com/genstamp@sha256:0123", "ClusterFirstWithHostNet", "--issuer-kind=ClusterIssuer", "kind: NetworkPolicy", `"admissions.enforcer/disabled":"true"`} {
		if !strings.Contains(result.Stdout, want) {
			t.Errorf("no %q in the manifests", want)
		}
	}
}

func TestTheAlertsUseMetricsThatExist(t *testing.T) {
	result := render("{alerts: {enabled: true}, serviceMonitor: {enabled: true}}", "alerts.yaml", "servicemonitor.yaml")
	bed.Must(t, result.Err())
	exported, err := cluster.Node.Pods("webhook")[0].Get("metrics", "/metrics")
	bed.Must(t, err)
	used := regexp.MustCompile(`genstamp_\w+`).FindAllString(result.Stdout, -1)
	for _, metric := range used {
		if !strings.Contains(exported, "# TYPE "+metric+" ") {
			t.Errorf("%s is not exported", metric)
		}
	}
	if len(used) == 0 {
		t.Error("the alerts use none of genstamp's metrics")
	}
}

func TestTheWebhookMayTouchOnlyItsOwnObjects(t *testing.T) {
	for action, want := range map[string]string{
		"update secrets/genstamp-tls":                     "yes",
		"patch mutatingwebhookconfigurations/genstamp":    "yes",
		"get secrets/another":                             "no",
		"list secrets":                                    "no",
		"create secrets":                                  "no",
		"patch mutatingwebhookconfigurations/another":     "no",
		"delete validatingwebhookconfigurations/genstamp": "no",
		"list customresourcedefinitions":                  "yes",
		"watch validatingwebhookconfigurations":           "yes",
		"get customresourcedefinitions":                   "no",
		"patch customresourcedefinitions":                 "no",
		"list deployments":                                "no",
	} {
		args := strings.Fields("auth can-i " + action + " --namespace=genstamp --as=system:serviceaccount:genstamp:genstamp")
		if got := strings.TrimSpace(cluster.Kubectl("", args...).Stdout); got != want {
			t.Errorf("%s: got %q", action, got)
		}
	}
}
