// Package workload reads what runs containers: pods, the objects that make them, the Services in front of them, and
// their Events. Its texts hold the kubelet's and the controllers' words: they are not safe to print as they are.
package workload

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// The kinds that lie beneath a workload, and that tell of it.
var (
	Pods        = object.Kind{Version: "v1", Plural: "pods", Kind: "Pod", Namespaced: true}
	Services    = object.Kind{Version: "v1", Plural: "services", Kind: "Service", Namespaced: true}
	Events      = object.Kind{Version: "v1", Plural: "events", Kind: "Event", Namespaced: true}
	Claims      = object.Kind{Version: "v1", Plural: "persistentvolumeclaims", Kind: "PersistentVolumeClaim", Namespaced: true}
	ReplicaSets = object.Kind{Group: "apps", Version: "v1", Plural: "replicasets", Kind: "ReplicaSet", Namespaced: true}
	Jobs        = object.Kind{Group: "batch", Version: "v1", Plural: "jobs", Kind: "Job", Namespaced: true}
)

// MakesPods reports a built-in kind that finds its pods by a selector.
func MakesPods(kind object.Kind) bool {
	return kind.IsWorkload() || kind.Is(ReplicaSets) || kind.Is(Jobs)
}

// Workload is an object of a kind that MakesPods.
type Workload struct {
	Template Template
	Selector string
	// Revision is that of its template, as its ReplicaSets or its pods name it. It is empty if all its pods have one template.
	Revision string
	// CopiedID is the deployment-id in its template.
	CopiedID     string
	ScaledToZero bool
	// ReplacesOnlyReadyPods is true of a StatefulSet that rolls: it waits for a broken pod, and never replaces it.
	ReplacesOnlyReadyPods bool
	MissedDeadline        time.Time // when its progress deadline ran out, or zero
	refused               bool
}

// Template is what a Service can see of a pod, or of the pods that are to be made.
type Template struct {
	Labels    map[string]string
	PortNames []string
}

// Read reads an object of a kind that MakesPods.
func Read(kind object.Kind, d *object.Document) *Workload {
	var spec struct {
		Replicas *int                             `json:"replicas"`
		Selector *metav1.LabelSelector            `json:"selector"`
		Strategy appsv1.StatefulSetUpdateStrategy `json:"updateStrategy"`
		Template struct {
			Metadata object.Metadata `json:"metadata"`
			Spec     podSpec         `json:"spec"`
		} `json:"template"`
	}
	var status struct {
		UpdateRevision string                       `json:"updateRevision"`
		Conditions     []appsv1.DeploymentCondition `json:"conditions"`
	}
	d.Spec.Into(&spec)
	d.Status.Into(&status)

	annotations, rolling := d.Metadata.Annotations, spec.Strategy.RollingUpdate
	isPartitioned := rolling != nil && rolling.Partition != nil && *rolling.Partition > 0
	w := &Workload{
		Template: spec.Template.Spec.template(spec.Template.Metadata.Labels),
		Revision: cmp.Or(status.UpdateRevision,
			annotations["deployment.kubernetes.io/revision"], annotations[appsv1.DeprecatedTemplateGeneration]),
		CopiedID:     spec.Template.Metadata.Annotations[stamp.DeploymentIDKey],
		ScaledToZero: spec.Replicas != nil && *spec.Replicas == 0,
		ReplacesOnlyReadyPods: kind.Kind == "StatefulSet" && !isPartitioned &&
			spec.Strategy.Type != appsv1.OnDeleteStatefulSetStrategyType,
	}
	if selector, err := metav1.LabelSelectorAsSelector(spec.Selector); err == nil {
		w.Selector = selector.String()
	}
	for _, c := range status.Conditions {
		if c.Reason == "ProgressDeadlineExceeded" {
			w.MissedDeadline = c.LastUpdateTime.Time
		}
		w.refused = w.refused || c.Type == appsv1.DeploymentReplicaFailure && c.Reason == failedCreate
	}
	return w
}

const failedCreate = "FailedCreate"

// IsRefused reports whether the API server refuses its pods, as for a quota. Only a Deployment and a ReplicaSet have a
// condition for that. For the others an Event tells, if it came since the spec was written and the last pod was made.
func (w *Workload) IsRefused(events []Event, written, lastMade time.Time) bool {
	return w.refused || slices.ContainsFunc(events, func(e Event) bool {
		return e.Reason == failedCreate && !e.Last.Before(written) && !e.Last.Before(lastMade)
	})
}
