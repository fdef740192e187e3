package readiness

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// specFields are all that kstatus reads of a spec. Decoding a pod template would cost more than the rest together.
var specFields = setOf("replicas updateStrategy progressDeadlineSeconds parallelism completions type clusterIP")

// BuiltIn returns kstatus's verdict on an object of Kubernetes' own, with two exceptions that a gate
// needs: a Job is ready only once it is complete, and a Pod that ended in failure is failed.
// kstatus reads the clock, to give a Pod 15 seconds to be scheduled.
func BuiltIn(o Object) (result Result) {
	defer func() { // kstatus asserts types that a saved object may not have.
		if recover() != nil {
			result = Result{Readiness: Unknown, Message: "its status does not have the form of a " + o.Kind + "'s"}
		}
	}()
	u := trimmed(o)
	computed, err := kstatus.Compute(u)
	if err != nil {
		return Result{Readiness: Unknown, Message: clip(err.Error())}
	}
	result = Result{Readiness: NotReady, Message: computed.Message}
	if len(computed.Conditions) > 0 {
		result.Reason = computed.Conditions[0].Reason
	}
	complete := slices.ContainsFunc(o.Conditions, func(c Condition) bool { return c.Type == "Complete" && c.isTrue() })
	switch {
	case computed.Status == kstatus.FailedStatus, o.Kind == "Pod" && kstatus.GetStringField(u.Object, ".status.phase", "") == "Failed":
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

func trimmed(o Object) *unstructured.Unstructured {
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
