package webhook

import (
	"regexp"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

func TestTheAlertsUseMetricsThatExist(t *testing.T) {
	result := bed.Render("{alerts: {enabled: true}, serviceMonitor: {enabled: true}}",
		"--show-only=templates/alerts.yaml", "--show-only=templates/servicemonitor.yaml")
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
		"update secrets/genstamp-tls":                    "yes",
		"patch mutatingwebhookconfigurations/genstamp":   "yes",
		"get secrets/another":                            "no",
		"list secrets":                                   "no",
		"create secrets":                                 "no",
		"patch mutatingwebhookconfigurations/another":    "no",
		"delete validatingwebhookconfigurations/another": "no",
		"get namespaces/genstamp":                        "yes",
		"get namespaces/default":                         "no",
		"list customresourcedefinitions":                 "yes",
		"watch validatingwebhookconfigurations":          "yes",
		"get customresourcedefinitions":                  "no",
		"patch customresourcedefinitions":                "no",
		"list deployments":                               "no",
	} {
		args := strings.Fields("auth can-i " + action + " --namespace=genstamp --as=system:serviceaccount:genstamp:genstamp")
		if got := strings.TrimSpace(cluster.Kubectl("", args...).Stdout); got != want {
			t.Errorf("%s: got %q", action, got)
		}
	}
}
