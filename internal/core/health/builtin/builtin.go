// Package builtin tells how an object of Kubernetes' own is doing. It agrees with kstatus, except where that passes
// what a gate must not: an update that is held back, a Job or Pod that has not ended well, and minReadySeconds.
package builtin

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	kubejson "k8s.io/apimachinery/pkg/util/json"

	"genstamp.io/genstamp/internal/core/health/readiness"
)

// builtIn is an object of Kubernetes' own, with the fields that tell how any of those kinds is doing.
type builtIn struct {
	readiness.Subject

	spec struct {
		Replicas         int                              `json:"replicas"`
		MinReadySeconds  int                              `json:"minReadySeconds"`
		ProgressDeadline int                              `json:"progressDeadlineSeconds"`
		Paused           bool                             `json:"paused"`
		Suspend          bool                             `json:"suspend"`
		Strategy         appsv1.StatefulSetUpdateStrategy `json:"updateStrategy"`
	}
	status struct {
		Replicas        int    `json:"replicas"`
		Current         int    `json:"currentReplicas"`
		Updated         int    `json:"updatedReplicas"`
		Ready           int    `json:"readyReplicas"`
		Available       int    `json:"availableReplicas"`
		CurrentRevision string `json:"currentRevision"`
		UpdateRevision  string `json:"updateRevision"`

		Nodes          int `json:"desiredNumberScheduled"`
		NodesScheduled int `json:"currentNumberScheduled"`
		NodesUpdated   int `json:"updatedNumberScheduled"`
		NodesReady     int `json:"numberReady"`
		NodesAvailable int `json:"numberAvailable"`

		Active    int `json:"active"`
		Succeeded int `json:"succeeded"`
		Failed    int `json:"failed"`

		Phase          string                   `json:"phase"`
		Containers     []corev1.ContainerStatus `json:"containerStatuses"`
		InitContainers []corev1.ContainerStatus `json:"initContainerStatuses"`
	}
}

var builtInKinds = map[string]func(*builtIn) readiness.Result{
	"Deployment": (*builtIn).deployment, "StatefulSet": (*builtIn).statefulSet, "DaemonSet": (*builtIn).daemonSet,
	"ReplicaSet": (*builtIn).replicaSet, "ReplicationController": (*builtIn).replicaSet,
	"Job": (*builtIn).job, "Pod": (*builtIn).pod, "PersistentVolumeClaim": (*builtIn).claim,
	"HorizontalPodAutoscaler": (*builtIn).autoscaler, "CustomResourceDefinition": (*builtIn).crd,
	// Their status tells only that their controller has seen them.
	"PodDisruptionBudget": func(*builtIn) readiness.Result { return saying(readiness.Ready, "its allowed disruptions are known") },
	"ValidatingAdmissionPolicy": func(*builtIn) readiness.Result {
		return saying(readiness.Ready, "its expressions have been type-checked")
	},
}

// Readiness returns that of an object. Unknown is for what looks right and can never be proved,
// such as an update that is held back on purpose.
func Readiness(subject readiness.Subject) readiness.Result {
	judge := builtInKinds[subject.Kind]
	if judge == nil {
		return readiness.Custom(subject)
	}
	o := &builtIn{Subject: subject}
	o.spec.Replicas, o.spec.ProgressDeadline = 1, math.MaxInt32
	if o.Spec != nil && kubejson.Unmarshal(o.Spec, &o.spec) != nil || kubejson.Unmarshal(o.Status, &o.status) != nil {
		return saying(readiness.Unknown, "it does not have the form of a "+o.Kind)
	}
	return judge(o)
}

func saying(said readiness.Readiness, message string) readiness.Result {
	return readiness.Result{Readiness: said, Message: message}
}

func (o *builtIn) condition(conditionType string) readiness.Condition {
	for _, c := range slices.Backward(o.Conditions) {
		if c.Type == conditionType {
			return c
		}
	}
	return readiness.Condition{}
}

func (o *builtIn) has(conditionType string) bool { return o.condition(conditionType).Status == "True" }

// by words a result with the condition that decides it.
func by(said readiness.Readiness, c readiness.Condition) readiness.Result {
	return readiness.Result{Readiness: said, Reason: c.Reason, Message: c.String()}
}

// count is the number of pods that have come so far.
type count struct {
	pods  int
	state string
}

func (c count) of(wanted int) string { return fmt.Sprintf("%d of %d pods %s", c.pods, wanted, c.state) }

// byCounts is ready once every count is complete. The controller's own condition may say why one is not.
func (o *builtIn) byCounts(wanted int, counts ...count) readiness.Result {
	result := saying(readiness.Ready, count{wanted, "ready"}.of(wanted))
	if i := slices.IndexFunc(counts, func(c count) bool { return c.pods < wanted }); i >= 0 {
		result = saying(readiness.NotReady, counts[i].of(wanted))
	} else if o.status.Replicas > wanted && o.Kind != "DaemonSet" {
		result = saying(readiness.NotReady, fmt.Sprintf("it still has %d pods, and wants %d", o.status.Replicas, wanted))
	}
	if refusal := o.condition("ReplicaFailure"); refusal.Status == "True" && result.Readiness == readiness.NotReady {
		result.Reason, result.Message = refusal.Reason, result.Message+"; "+refusal.String()
	}
	return result
}

func (o *builtIn) deployment() readiness.Result {
	s, wanted, progress := o.status, o.spec.Replicas, o.condition("Progressing")
	result := o.byCounts(wanted,
		count{s.Updated, "updated"}, count{s.Available, "available"}, count{s.Ready, "ready"}, count{s.Replicas, "made"})
	if old := s.Replicas - s.Updated; old > 0 && s.Updated >= wanted && !o.has("ReplicaFailure") {
		result.Message = fmt.Sprintf("its new pods have not replaced the old ones: %d new, %d old, %d available", s.Updated, old, s.Available)
	}
	// Without a deadline, or while it is paused, the controller does not say that a rollout is over.
	isOver := progress.Status == "True" && progress.Reason == "NewReplicaSetAvailable" || o.spec.ProgressDeadline == math.MaxInt32 || o.spec.Paused
	switch {
	case progress.Reason == "ProgressDeadlineExceeded":
		return readiness.Result{Readiness: readiness.Failed, Reason: progress.Reason, Message: "it is past its progress deadline; " + result.Message}
	case result.Readiness == readiness.Ready && (!isOver || !o.has("Available")):
		return saying(readiness.NotReady, "its controller has not finished the rollout")
	}
	return result
}

func (o *builtIn) replicaSet() readiness.Result {
	return o.byCounts(o.spec.Replicas, count{o.status.Ready, "ready"}, count{o.status.Available, "available"})
}

func (o *builtIn) statefulSet() readiness.Result {
	s, wanted, rolling := o.status, o.spec.Replicas, o.spec.Strategy.RollingUpdate
	counts := []count{{s.Ready, "ready"}, {s.Replicas, "made"}}
	if o.spec.MinReadySeconds > 0 {
		counts = append(counts, count{s.Available, fmt.Sprintf("ready for %d seconds", o.spec.MinReadySeconds)})
	}
	result, updated := o.byCounts(wanted, counts...), count{s.Updated, "updated"}
	isPartitioned := rolling != nil && rolling.Partition != nil
	switch {
	case result.Readiness != readiness.Ready:
	case o.spec.Strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		return underOnDelete(result, wanted, s.Updated)
	case isPartitioned && s.Updated < wanted-int(*rolling.Partition):
		return saying(readiness.NotReady, updated.of(wanted-int(*rolling.Partition)))
	case isPartitioned && s.Updated == 0 && wanted > 0:
		return saying(readiness.Unknown, result.Message+", but its partition leaves each at the old revision")
	case !isPartitioned && (s.Current < wanted || s.CurrentRevision != s.UpdateRevision):
		return saying(readiness.NotReady, updated.of(wanted))
	}
	return result
}

func (o *builtIn) daemonSet() readiness.Result {
	s := o.status
	counts := []count{{s.NodesScheduled, "scheduled"}, {s.NodesReady, "ready"}, {s.NodesAvailable, "available"}}
	switch {
	case s.Nodes == 0:
		return saying(readiness.Unknown, "no node fits it, so it has no pods")
	case o.spec.Strategy.Type == appsv1.OnDeleteStatefulSetStrategyType:
		return underOnDelete(o.byCounts(s.Nodes, counts...), s.Nodes, s.NodesUpdated)
	}
	return o.byCounts(s.Nodes, append(counts, count{s.NodesUpdated, "updated"})...)
}

// underOnDelete needs ready pods, and not updated ones: nothing replaces them until someone deletes them.
func underOnDelete(result readiness.Result, wanted, updated int) readiness.Result {
	if result.Readiness == readiness.Ready && updated < wanted {
		const held = "%s, but under OnDelete %d keep the old revision until they are deleted"
		return saying(readiness.Unknown, fmt.Sprintf(held, result.Message, wanted-updated))
	}
	return result
}

func (o *builtIn) job() readiness.Result {
	s := o.status
	switch {
	case o.has("Complete"):
		return saying(readiness.Ready, "it is complete")
	case o.has("Failed"):
		return by(readiness.Failed, o.condition("Failed"))
	case o.spec.Suspend && s.Active+s.Succeeded+s.Failed == 0: // It was shipped so, for someone to start later.
		return readiness.Result{Readiness: readiness.Unknown, Reason: "JobSuspended", Message: "it is suspended, and has not run"}
	}
	return saying(readiness.NotReady, fmt.Sprintf("it is not complete: %d active, %d succeeded, %d failed", s.Active, s.Succeeded, s.Failed))
}

func (o *builtIn) pod() readiness.Result {
	containers := slices.Concat(o.status.InitContainers, o.status.Containers)
	crashing := slices.IndexFunc(containers, func(c corev1.ContainerStatus) bool {
		return c.State.Waiting != nil && c.State.Waiting.Reason == "CrashLoopBackOff"
	})
	switch phase := corev1.PodPhase(o.status.Phase); {
	case phase == corev1.PodSucceeded:
		return saying(readiness.Ready, "it has succeeded")
	case phase == corev1.PodFailed:
		return saying(readiness.Failed, "it has ended, and did not succeed")
	case phase == corev1.PodRunning && o.has("Ready"):
		return saying(readiness.Ready, "it is running")
	case crashing >= 0:
		return saying(readiness.Failed, "container "+containers[crashing].Name+" is in CrashLoopBackOff")
	}
	return saying(readiness.NotReady, "it is "+cmp.Or(o.status.Phase, "Pending")+", and not Ready")
}

func (o *builtIn) claim() readiness.Result {
	if o.status.Phase == string(corev1.ClaimBound) {
		return saying(readiness.Ready, "it is Bound")
	}
	return saying(readiness.NotReady, "it is "+cmp.Or(o.status.Phase, "Pending")+", and not Bound")
}

// autoscaler goes by AbleToScale alone. ScalingActive is false until metrics come, and ScalingLimited at either bound.
func (o *builtIn) autoscaler() readiness.Result {
	switch able := o.condition("AbleToScale"); {
	case able.Status == "True":
		return by(readiness.Ready, able)
	case able.Type != "":
		return by(readiness.NotReady, able)
	case o.APIVersion == "autoscaling/v1":
		return saying(readiness.Unknown, "autoscaling/v1 has no conditions")
	}
	return saying(readiness.NotReady, "it has no AbleToScale condition yet")
}

func (o *builtIn) crd() readiness.Result {
	switch names := o.condition("NamesAccepted"); {
	case names.Status == "False":
		return by(readiness.Failed, names)
	case o.has("Established"):
		return saying(readiness.Ready, "it is established")
	}
	return saying(readiness.NotReady, "it is not established yet")
}
