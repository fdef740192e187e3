package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/internal/process/settings"
)

// answer is whether one of genstamp's webhooks answered a dry run.
type answer string

const (
	answered     answer = "answers"
	silent       answer = "silent"
	unknown      answer = "unknown"
	notInstalled answer = "not-installed"
)

const failingCRD = `{
  "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "probes.doctor.genstamp.io"},
  "spec": {
    "group": "doctor.genstamp.io", "scope": "Namespaced", "names": {"plural": "probes", "kind": "Probe"},
    "versions": [{
      "name": "v1", "served": true, "storage": true,
      "schema": {"openAPIV3Schema": {"type": "object", "properties": {"status": {"type": "object", "properties": {"phase": {"type": "string"}}}}}}
    }]
  }
}`

// askCRDWebhook dry-runs a CRD that breaks a rule. The error says why the answer is unknown.
func askCRDWebhook(ctx context.Context, client *kube.Client, c *cluster) (answer, error) {
	if c.installed == nil || c.installed.CRDs == nil {
		return notInstalled, nil
	}
	crd, err := object.ParseCRD([]byte(failingCRD))
	if err != nil {
		return unknown, err
	}
	reply, err := client.DryRunCreate(ctx, object.CRDs, "", []byte(failingCRD))
	switch {
	case statusContains(err, crdpolicy.ControllerDuty), slices.ContainsFunc(reply.Warnings, func(w string) bool { return strings.Contains(w, crd.Name) }):
		return answered, nil
	case isFailedCall(err) && statusContains(err, `genstamp.io":`):
		return silent, nil
	case err != nil:
		return unknown, err
	case len(crdpolicy.Judge(settings.Policy(c.running, crd.Name, time.Now()), crdpolicy.Write{CRD: &crd}).Findings) == 0:
		return unknown, nil // It is set to say nothing.
	default:
		return silent, nil
	}
}

const idleDeployment = `{
  "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"generateName": "genstamp-doctor-"},
  "spec": {
    "replicas": 0, "selector": {"matchLabels": {"app": "genstamp-doctor"}},
    "template": {"metadata": {"labels": {"app": "genstamp-doctor"}}, "spec": {"containers": [{"name": "none", "image": "none"}]}}
  }
}`

var deployments = object.Kind{Group: object.WorkloadGroup, Version: "v1", Plural: "deployments", Kind: "Deployment"}

// askStampWebhook dry-runs a new Deployment, which needs no object to exist. The error says why the answer is unknown.
func askStampWebhook(ctx context.Context, client *kube.Client, c *cluster, namespace string) (answer, error) {
	if !c.hasStampWebhook() {
		return notInstalled, nil
	}
	if namespace == "" {
		namespace = metav1.NamespaceDefault
		if stamped, _ := c.splitNamespaces(); len(stamped) > 0 && !slices.Contains(stamped, namespace) {
			namespace = stamped[0]
		}
	}
	probe := &summary{namespaceLabels: c.namespaceLabels(namespace)}
	probe.Namespace = namespace
	if !c.scope.takes(deployments, true) || !c.scope.match(probe) ||
		c.running.StampSettingsOf(deployments.Resource()).Treatment != stamp.Stamped {
		return unknown, nil
	}
	reply, err := client.DryRunCreate(ctx, deployments, namespace, []byte(idleDeployment))
	switch {
	case err != nil:
		return unknown, fmt.Errorf("creating a Deployment: %w", err)
	case reply.Object.CorrelationID == "":
		return silent, nil
	default:
		return answered, nil
	}
}

// skippedUser returns the caller's name if the stamp webhook is known to pass over its writes, and so would look silent.
func skippedUser(ctx context.Context, client *kube.Client, c *cluster) string {
	user, err := client.User(ctx)
	if err != nil || !c.hasStampWebhook() || !c.running.Stamp.Skips(user.Username) {
		return ""
	}
	return user.Username
}

// answerFromDryRuns serves a cluster where no Deployment could be tried.
func answerFromDryRuns(kinds []*kindEvidence, c *cluster) answer {
	result := unknown
	for _, k := range kinds {
		if k.stamped {
			return answered
		}
		if k.unstamped && c.running.StampSettingsOf(k.Resource()).Treatment == stamp.Stamped {
			result = silent
		}
	}
	return result
}
