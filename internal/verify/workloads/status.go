package workloads

import (
	"encoding/json"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/verify/record"
)

// now stands for the time of writing, so that a status that is otherwise the same is not written again.
const now = "<now>"

func dated(status string) json.RawMessage {
	quoted, _ := json.Marshal(now) // It is text.
	return json.RawMessage(strings.ReplaceAll(status, string(quoted), time.Now().UTC().Format(`"`+time.RFC3339+`"`)))
}

func workloadStatus(updated, old group) fields {
	w := updated.of
	pods, ready := updated.count+old.count, updated.ready+old.ready
	switch w.Ref.Kind.Kind {
	case "DaemonSet": // On a cluster of one node.
		return fields{
			"observedGeneration": w.Generation, "desiredNumberScheduled": 1, "currentNumberScheduled": 1,
			"numberMisscheduled": 0, "updatedNumberScheduled": updated.count,
			"numberReady": ready, "numberAvailable": ready, "numberUnavailable": 1 - ready,
		}
	case "StatefulSet":
		current := updated
		if old.of != nil {
			current = old
		}
		return fields{
			"observedGeneration": w.Generation, "replicas": pods, "readyReplicas": ready, "availableReplicas": ready,
			"currentReplicas": current.count, "currentRevision": current.revisionName(),
			"updatedReplicas": updated.count, "updateRevision": updated.revisionName(),
		}
	}
	available := condition("Available", "MinimumReplicasAvailable")
	if ready < w.Replicas {
		available["status"], available["reason"] = metav1.ConditionFalse, "MinimumReplicasUnavailable"
	}
	progressing := condition("Progressing", "NewReplicaSetAvailable")
	if updated.ready < w.Replicas {
		progressing["reason"] = "ReplicaSetUpdated"
	}
	return fields{
		"observedGeneration": w.Generation, "replicas": pods, "updatedReplicas": updated.count, "readyReplicas": ready,
		"availableReplicas": ready, "unavailableReplicas": pods - ready, "conditions": []fields{available, progressing},
	}
}

func completeJob(conditionTypes ...string) fields {
	var conditions []fields
	for _, conditionType := range conditionTypes {
		conditions = append(conditions, condition(conditionType, "CompletionsReached"))
	}
	return fields{"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions}
}

func runningPod(key object.Key, spec *corev1.PodSpec) fields {
	var conditions, containers []fields
	for _, conditionType := range []string{"PodScheduled", "Initialized", "ContainersReady", "Ready"} {
		conditions = append(conditions, condition(conditionType, ""))
	}
	for _, c := range spec.Containers {
		containers = append(containers, fields{
			"name": c.Name, "image": c.Image, "ready": true, "started": true,
			"state": fields{"running": fields{"startedAt": now}},
		})
	}
	return fields{
		"phase": corev1.PodRunning, "podIP": addressOf(key), "startTime": now,
		"conditions": conditions, "containerStatuses": containers,
	}
}

func boundClaim(claim *record.Write) fields {
	var spec corev1.PersistentVolumeClaimSpec
	object.Raw(claim.Spec).Into(&spec)
	return fields{"phase": corev1.ClaimBound, "accessModes": spec.AccessModes, "capacity": spec.Resources.Requests}
}

func condition(conditionType, reason string) fields {
	return fields{"type": conditionType, "status": metav1.ConditionTrue, "reason": reason, "lastTransitionTime": now}
}
