package builtin

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/health/readiness"
)

func TestKindsThatAreNotReadAsKstatusReadsThem(t *testing.T) {
	const (
		onDelete = "replicas: 3, updateStrategy: {type: OnDelete}"
		twoNodes = "desiredNumberScheduled: 2, currentNumberScheduled: 2, "
		paused   = "replicas: 1, progressDeadlineSeconds: 600, paused: true"
	)
	// Each condition is TYPE=STATUS=REASON.
	for _, c := range []struct{ kind, spec, status, conditions, want string }{
		{"StatefulSet", onDelete, "replicas: 3, readyReplicas: 2, updatedReplicas: 3", "", "not-ready: 2 of 3 pods ready"},
		{"StatefulSet", onDelete, "replicas: 3, readyReplicas: 3", "", "unknown: 3 of 3 pods ready, but under OnDelete 3 keep"},
		{"StatefulSet", onDelete, "replicas: 3, readyReplicas: 3, updatedReplicas: 3", "", "ready"},
		{"DaemonSet", onDelete, twoNodes + "numberReady: 1", "", "not-ready: 1 of 2 pods ready"},
		{"DaemonSet", onDelete, twoNodes + "numberReady: 2, numberAvailable: 2, updatedNumberScheduled: 1", "", "unknown"},
		{"Deployment", paused, "replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1", "Available=True=", "ready"},
		{"Deployment", paused, "replicas: 1, readyReplicas: 1, availableReplicas: 1", "Available=True=", "not-ready: 0 of 1 pods updated"},
		{"Job", "suspend: true", "", "Suspended=True=", "unknown: it is suspended, and has not run"},
		{"Job", "suspend: true", "failed: 1", "Suspended=True=", "not-ready"},
		{"ReplicationController", "replicas: 2", "replicas: 2", "", "not-ready: 0 of 2 pods ready"},
		{"APIService", "", "", "Available=False=ServiceNotFound", "not-ready: Available is False (ServiceNotFound)"},
		{"APIService", "", "", "Available=True=Passed", "ready"},
		{"Pod", "", "phase: Pending, initContainerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]", "", "failed"},
		{"Pod", "", "phase: Pending, initContainerStatuses: [{state: {waiting: {reason: PodInitializing}}}]", "", "not-ready"},
		{"Node", "", "", "DiskPressure=False=KubeletHasNoDiskPressure Ready=True=KubeletReady", "ready"},
		{"HorizontalPodAutoscaler", "", "", "AbleToScale=True= ScalingActive=False=FailedGetResourceMetric", "ready"},
		{"HorizontalPodAutoscaler", "", "", "AbleToScale=False=FailedGetScale", "not-ready: AbleToScale is False"},
		{"HorizontalPodAutoscaler", "", "desiredReplicas: 0", "", "not-ready"},
		{"CustomResourceDefinition", "", "", "NamesAccepted=False=PluralConflict", "failed"},
		{"CustomResourceDefinition", "", "", "NamesAccepted=True= Established=True=", "ready"},
	} {
		spec, specErr := yaml.YAMLToJSON([]byte("{" + c.spec + "}"))
		status, statusErr := yaml.YAMLToJSON([]byte("{" + c.status + "}"))
		subject := readiness.Subject{Kind: c.kind, Spec: spec, Status: status}
		for text := range strings.FieldsSeq(c.conditions) {
			parts := strings.Split(text, "=")
			subject.Conditions = append(subject.Conditions, readiness.Condition{Type: parts[0], Status: parts[1], Reason: parts[2]})
		}
		result := Readiness(subject)
		if got, err := fmt.Sprintf("%s: %s", result.Readiness, result.Message), cmp.Or(specErr, statusErr); err != nil || !strings.HasPrefix(got, c.want) {
			t.Errorf("%s {%s}: got %s (%v), want %s", c.kind, c.status, got, err, c.want)
		}
	}
}
