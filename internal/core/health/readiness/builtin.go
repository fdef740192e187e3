package readiness

import (
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// specFields are all that is read of a spec. Decoding a pod template would cost more than the rest together.
var specFields = setOf("replicas updateStrategy progressDeadlineSeconds parallelism completions suspend type clusterIP")

// BuiltIn returns the readiness of an object of Kubernetes' own. That is kstatus's verdict, except where
// kstatus passes what a gate must not: by default, under OnDelete, and for a Job or Pod that has not ended well.
// kstatus reads the clock, to give a Pod 15 seconds to be scheduled.
func BuiltIn(o Subject) (result Result) {
	defer func() { // kstatus asserts types that a saved object may not have.
		if recover() != nil {
			result = Result{Readiness: Unknown, Message: "its status does not have the form of a " + o.Kind + "'s"}
		}
	}()
	u := trimmed(o)
	switch {
	case o.Kind == "HorizontalPodAutoscaler":
		return ofAutoscaler(o)
	case o.Kind == "ValidatingAdmissionPolicy":
		return Result{Readiness: Ready, Message: "its expressions have been type-checked"} // That is all that its status tells.
	case o.Kind == "ReplicationController":
		u.SetGroupVersionKind(schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "ReplicaSet"})
	case o.Kind == "Job" && isUnstarted(u):
		return Result{Readiness: Unknown, Reason: "JobSuspended", Message: "it is suspended, and has not run"}
	case kstatus.GetStringField(u.Object, ".spec.updateStrategy.type", "") == "OnDelete":
		return underOnDelete(u)
	case kstatus.GetLegacyConditionsFn(u) == nil:
		return Custom(o)
	}
	return byKstatus(o, u)
}

// ofAutoscaler goes by AbleToScale alone. ScalingActive is false until metrics come, and ScalingLimited at either bound.
func ofAutoscaler(o Subject) Result {
	i := slices.IndexFunc(o.Conditions, func(c Condition) bool { return c.Type == "AbleToScale" })
	switch {
	case i < 0 && o.APIVersion == "autoscaling/v1":
		return Result{Readiness: Unknown, Message: "autoscaling/v1 has no conditions"}
	case i < 0:
		return Result{Readiness: NotReady, Message: "it has no AbleToScale condition yet"}
	}
	able := o.Conditions[i]
	result := Result{Readiness: NotReady, Reason: able.Reason, Message: able.String()}
	if able.isTrue() {
		result.Readiness = Ready
	}
	return result
}

// isUnstarted reports whether a Job was shipped suspended, for someone to start later.
func isUnstarted(job *unstructured.Unstructured) bool {
	suspended, _, _ := unstructured.NestedBool(job.Object, "spec", "suspend")
	pods := 0
	for _, field := range []string{".status.active", ".status.succeeded", ".status.failed"} {
		pods += kstatus.GetIntField(job.Object, field, 0)
	}
	return suspended && pods == 0
}

// underOnDelete needs ready pods, and not updated ones: nothing replaces them until someone deletes them.
func underOnDelete(u *unstructured.Unstructured) Result {
	number := func(field string) int { return kstatus.GetIntField(u.Object, field, 0) }
	wanted, ready, updated := kstatus.GetIntField(u.Object, ".spec.replicas", 1), number(".status.readyReplicas"), number(".status.updatedReplicas")
	if u.GetKind() == "DaemonSet" {
		wanted, ready, updated = number(".status.desiredNumberScheduled"), number(".status.numberReady"), number(".status.updatedNumberScheduled")
	}
	message := fmt.Sprintf("Ready: %d/%d", ready, wanted)
	switch {
	case ready < wanted:
		return Result{Readiness: NotReady, Reason: "LessReady", Message: message}
	case updated < wanted:
		message += fmt.Sprintf(", but under OnDelete %d keep the old revision until they are deleted", wanted-updated)
		return Result{Readiness: Unknown, Reason: "LessUpdated", Message: message}
	}
	return Result{Readiness: Ready, Message: message}
}

func byKstatus(o Subject, u *unstructured.Unstructured) Result {
	computed, err := kstatus.Compute(u)
	if err != nil {
		return Result{Readiness: Unknown, Message: Clip(err.Error())}
	}
	result := Result{Readiness: NotReady, Message: computed.Message}
	if len(computed.Conditions) > 0 {
		result.Reason = computed.Conditions[0].Reason
	}
	complete := slices.ContainsFunc(o.Conditions, func(c Condition) bool { return c.Type == "Complete" && c.isTrue() })
	switch {
	case computed.Status == kstatus.FailedStatus, o.Kind == "Pod" && hasPodFailed(o):
		result.Readiness = Failed
	case computed.Status == kstatus.CurrentStatus && (o.Kind != "Job" || complete):
		result.Readiness = Ready
		return result
	}
	// kstatus counts replicas; the controller's own condition says why they are missing.
	for _, c := range slices.Backward(o.Conditions) {
		if split(c.Type).isBad() && c.isTrue() || split(c.Reason).isBad() && c.Status == "False" {
			result.Reason, result.Message = c.Reason, result.Message+"; "+c.String()
			break
		}
	}
	return result
}

// hasPodFailed adds what kstatus passes over: a Pod that has ended badly, and an init container in a crash loop.
func hasPodFailed(o Subject) bool {
	var status corev1.PodStatus
	_ = kubejson.Unmarshal(o.Status, &status) // kstatus has judged what this cannot read.
	crashes := func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && c.State.Waiting.Reason == "CrashLoopBackOff"
	}
	return status.Phase == corev1.PodFailed || slices.ContainsFunc(status.InitContainerStatuses, crashes)
}

func trimmed(o Subject) *unstructured.Unstructured {
	metadata := map[string]any{"creationTimestamp": o.Created.Format(time.RFC3339)}
	if o.Generation != 0 {
		metadata["generation"] = o.Generation
	}
	status := decodeMembers(o.Status, func(name []byte) bool { return string(name) != "conditions" })
	// Decoding these again would double the cost.
	conditions := make([]any, len(o.Conditions))
	for i, c := range o.Conditions {
		conditions[i] = map[string]any{"type": c.Type, "status": c.Status, "reason": c.Reason, "message": c.Message}
	}
	status["conditions"] = conditions
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": o.APIVersion, "kind": o.Kind, "metadata": metadata, "status": status,
		"spec": decodeMembers(o.Spec, func(name []byte) bool { return specFields[string(name)] }),
	}}
}

func decodeMembers(object []byte, wanted func(name []byte) bool) map[string]any {
	members := map[string]any{}
	r := jsonscan.NewReader(object)
	for name := range r.Members() {
		var value any
		if wanted(name) && kubejson.Unmarshal(r.Raw(), &value) == nil {
			members[string(name)] = value
		}
	}
	return members
}
