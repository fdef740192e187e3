// Package record holds what a run of verify saw: every write, in order, and the steps that provoked them. It does no I/O.
package record

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
)

// The resources, beside the workloads, that checks look for.
const (
	Claims      = "persistentvolumeclaims"
	CronJobs    = "cronjobs.batch"
	Deployments = "deployments.apps"
	Jobs        = "jobs.batch"
	Pods        = "pods"
	Secrets     = "secrets"
	Services    = "services"
)

// PlayedKey is an annotation on what verify makes in the place of Kubernetes' own controllers.
const PlayedKey = "genstamp.io/played"

// Write is an object as one write left it.
type Write struct {
	At       time.Duration // when it was seen, from the start of the run
	Previous *Write        // of the same object; nil if this write created it
	Deleted  bool

	Ref        object.Ref
	UID        string
	Owners     []string // their UIDs
	Revision   int64    // the resource version, which orders writes that came by different watches
	Generation int64
	ID         string // the correlation ID
	Labels     map[string]string
	Played     bool // it has PlayedKey

	Spec     string // JSON; for a ConfigMap its data, and for a Secret a digest of each value
	Template string // JSON; that of a workload's pods, or of a CronJob's Jobs
	Replicas int64  // 1 where the spec names none
	Status   Status
}

// Read reads an object from JSON, and judges it.
func Read(judge *health.Judge, data []byte) (Write, error) {
	document, err := object.Decode(data)
	if err != nil {
		return Write{}, err
	}
	metadata := document.Metadata
	w := Write{
		Ref: object.Ref{Kind: judge.Kind(), Key: metadata.Key}, UID: metadata.UID, Owners: metadata.OwnerUIDs(),
		Generation: metadata.Generation, ID: metadata.Annotations[stamp.IDKey], Labels: metadata.Labels,
		Played: metadata.Annotations[PlayedKey] != "", Spec: string(document.Spec),
		Status: judgeStatus(judge, document),
	}
	if w.Is(Secrets) || w.Is("configmaps") {
		w.Spec = contents(data, w.Is(Secrets))
	}
	w.Revision, _ = strconv.ParseInt(metadata.ResourceVersion, 10, 64) // Where it is no number, the order of arrival decides.
	spec := struct {
		Replicas int64      `json:"replicas"`
		Template object.Raw `json:"template"`
		Job      object.Raw `json:"jobTemplate"`
	}{Replicas: 1}
	if w.IsWorkload() || w.Is(CronJobs) {
		document.Spec.Into(&spec)
	}
	w.Replicas, w.Template = spec.Replicas, string(spec.Template)+string(spec.Job)
	return w, nil
}

func contents(data object.Raw, secret bool) string {
	var o struct {
		Data map[string]string `json:"data"`
	}
	data.Into(&o)
	for key, value := range o.Data {
		if secret {
			o.Data[key] = fmt.Sprintf("digest %04x", uint16(xxhash.Sum64String(value)))
		}
	}
	text, _ := json.Marshal(o) // It holds only text.
	return string(text)
}

// Is reports whether the object is of this <plural>.<group>.
func (w *Write) Is(resource string) bool { return w.Ref.Kind.Resource() == resource }

// IsWorkload reports whether the object is a Deployment, a StatefulSet or a DaemonSet.
func (w *Write) IsWorkload() bool { return w.Ref.Kind.IsWorkload() }

// Creates reports whether this is the object's first write.
func (w *Write) Creates() bool { return w.Previous == nil }

// ChangesStatus reports whether the write changed the status.
func (w *Write) ChangesStatus() bool {
	return !w.Creates() && w.Status.JSON != w.Previous.Status.JSON
}

// ChangesTemplate reports whether the write changed a workload's pod template.
func (w *Write) ChangesTemplate() bool { return !w.Creates() && w.Template != w.Previous.Template }

// StartsRollout reports whether a workload needs new pods after this write.
func (w *Write) StartsRollout() bool {
	if !w.IsWorkload() || w.Deleted || w.Replicas == 0 {
		return false
	}
	return w.Creates() || w.ChangesTemplate() || w.Replicas > w.Previous.Replicas
}

// IsNews reports whether the write is more than a heartbeat.
func (w *Write) IsNews() bool {
	if w.Creates() || w.Deleted || w.Generation != w.Previous.Generation {
		return true
	}
	return w.Status.Observed != w.Previous.Status.Observed || w.Status.Differs(w.Previous.Status)
}

// Name returns kind/name.
func (w *Write) Name() string { return strings.ToLower(w.Ref.Kind.Kind) + "/" + w.Ref.Name }
