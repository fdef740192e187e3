package workloads

import (
	"fmt"

	"github.com/cespare/xxhash/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/verify/record"
)

// fields is part of a merge patch. The API's own types would leave a zero out, and so leave the old count standing.
type fields map[string]any

// workloadStatus returns the status of a workload whose ready pods are those of running, which is nil if it has none.
func workloadStatus(w, running *record.Write) fields {
	var ready int64
	updated, current := w.Replicas, w
	if running != nil {
		ready, current = min(running.Replicas, w.Replicas), running
	}
	if current.Template != w.Template {
		updated = 0
	}
	switch w.Ref.Kind.Kind {
	case "DaemonSet": // On a cluster of one node.
		return fields{
			"observedGeneration": w.Generation, "desiredNumberScheduled": 1, "currentNumberScheduled": 1, "numberMisscheduled": 0,
			"updatedNumberScheduled": updated, "numberReady": ready, "numberAvailable": ready, "numberUnavailable": 1 - ready,
		}
	case "StatefulSet":
		return fields{
			"observedGeneration": w.Generation, "replicas": w.Replicas, "currentReplicas": w.Replicas, "updatedReplicas": updated,
			"readyReplicas": ready, "availableReplicas": ready, "currentRevision": revision(current), "updateRevision": revision(w),
		}
	}
	available, progressing := condition("Available", "MinimumReplicasAvailable"), condition("Progressing", "NewReplicaSetAvailable")
	if ready < w.Replicas {
		available["status"], available["reason"] = metav1.ConditionFalse, "MinimumReplicasUnavailable"
	}
	if min(ready, updated) < w.Replicas {
		progressing["reason"] = "ReplicaSetUpdated"
	}
	return fields{
		"observedGeneration": w.Generation, "replicas": w.Replicas, "updatedReplicas": updated, "readyReplicas": ready,
		"availableReplicas": ready, "unavailableReplicas": w.Replicas - ready, "conditions": []fields{available, progressing},
	}
}

func revision(w *record.Write) string {
	return fmt.Sprintf("%s-%x", w.Ref.Name, uint32(xxhash.Sum64String(w.Template)))
}

func completeJob(conditionTypes ...string) fields {
	var conditions []fields
	for _, conditionType := range conditionTypes {
		conditions = append(conditions, condition(conditionType, "CompletionsReached"))
	}
	now := metav1.Now()
	return fields{"startTime": now, "completionTime": now, "succeeded": 1, "conditions": conditions}
}

// runningPod has no address, so that no controller calls whatever listens there.
func runningPod() fields {
	return fields{"phase": "Running", "conditions": []fields{condition("ContainersReady", ""), condition("Ready", "")}}
}

func condition(conditionType, reason string) fields {
	return fields{"type": conditionType, "status": metav1.ConditionTrue, "reason": reason, "lastTransitionTime": metav1.Now()}
}
