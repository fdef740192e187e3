package workload

import (
	"cmp"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"genstamp.io/genstamp/internal/core/object"
)

// Pod is what is kept of one.
type Pod struct {
	Template

	Revision string // as its Workload names it. A Deployment's pod has none: its ReplicaSet does
	Ready    bool
	RunsOnce bool     // its containers may finish
	Claims   []string // the names of those that it mounts

	phase       corev1.PodPhase
	ending      string // why the pod as a whole was stopped, as by an eviction
	unscheduled string
	mounted     bool      // its volumes are
	leaving     time.Time // since when it is being deleted
	finalizers  []string
	edited      time.Time // when its spec was last changed, or zero
	grace       time.Duration
	containers  []container
}

type container struct {
	name     string
	role     role
	ready    bool
	restarts int
	waiting  *corev1.ContainerStateWaiting
	started  time.Time // zero unless it runs
	ended    *run      // its present run, if that is over
	previous *run
	// probeEvery is the period of its liveness probe, or 0.
	probeEvery time.Duration
	// probedByCommand says that a probe's failure may quote the container.
	probedByCommand bool
}

type role string

const (
	mainContainer role = "container"
	sidecar       role = "sidecar"
	initContainer role = "init container"
)

// run is one that is over.
type run corev1.ContainerStateTerminated

// length is 0 for a container that could not be started. The kubelet says that it did so in 1970.
func (r *run) length() time.Duration {
	if r.StartedAt.Unix() <= 0 {
		return 0
	}
	return r.FinishedAt.Sub(r.StartedAt.Time)
}

type podSpec struct {
	RestartPolicy  corev1.RestartPolicy `json:"restartPolicy"`
	Grace          int64                `json:"terminationGracePeriodSeconds"`
	InitContainers []containerSpec      `json:"initContainers"`
	Containers     []containerSpec      `json:"containers"`
	Volumes        []struct {
		Claim *corev1.PersistentVolumeClaimVolumeSource `json:"persistentVolumeClaim"`
	} `json:"volumes"`
}

type containerSpec struct {
	Name          string                 `json:"name"`
	RestartPolicy corev1.RestartPolicy   `json:"restartPolicy"`
	Ports         []corev1.ContainerPort `json:"ports"`
	Liveness      corev1.Probe           `json:"livenessProbe"`
	Readiness     corev1.Probe           `json:"readinessProbe"`
	Startup       corev1.Probe           `json:"startupProbe"`
}

func (s podSpec) template(labels map[string]string) Template {
	t := Template{Labels: labels}
	for _, c := range slices.Concat(s.InitContainers, s.Containers) {
		for _, port := range c.Ports {
			t.PortNames = append(t.PortNames, port.Name)
		}
	}
	return t
}

func seconds(n int64) time.Duration { return time.Duration(n) * time.Second }

// ReadPod reads a Pod.
func ReadPod(d *object.Document) *Pod {
	var spec podSpec
	var status corev1.PodStatus
	d.Spec.Into(&spec)
	d.Status.Into(&status)

	labels := d.Metadata.Labels
	p := &Pod{
		Template: spec.template(labels),
		Revision: cmp.Or(labels["pod-template-generation"], labels[appsv1.StatefulSetRevisionLabel]),
		RunsOnce: spec.RestartPolicy == corev1.RestartPolicyNever || spec.RestartPolicy == corev1.RestartPolicyOnFailure,
		phase:    cmp.Or(status.Phase, corev1.PodPending), grace: seconds(spec.Grace),
	}
	if status.Phase == corev1.PodFailed && status.Reason != "" {
		p.ending = join(status.Reason, status.Message)
	}
	for _, c := range status.Conditions {
		p.Ready = p.Ready || c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
		p.mounted = p.mounted || c.Type == corev1.PodReadyToStartContainers && c.Status == corev1.ConditionTrue
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			p.unscheduled = join(c.Reason, c.Message)
		}
	}
	for _, volume := range spec.Volumes {
		if volume.Claim != nil {
			p.Claims = append(p.Claims, volume.Claim.ClaimName)
		}
	}
	if d.Object.Terminating {
		p.leaving, p.finalizers = readDeletion(d)
	}
	p.containers = slices.Concat(
		readContainers(mainContainer, spec.Containers, status.ContainerStatuses),
		readContainers(initContainer, spec.InitContainers, status.InitContainerStatuses))
	if o := d.Object; o.Generation > 1 || o.Written.After(o.Created) { // Older clusters give a Pod no generation.
		p.edited = o.Written
		for i, c := range p.containers {
			p.containers[i].ended, p.containers[i].previous = p.unlessStoppedByEdit(c.ended), p.unlessStoppedByEdit(c.previous)
		}
	}
	return p
}

// unlessStoppedByEdit returns nil for a run that the kubelet ended to start a new image. That was no crash.
func (p *Pod) unlessStoppedByEdit(r *run) *run {
	if r == nil || r.StartedAt.After(p.edited) || r.FinishedAt.Time.Before(p.edited) || r.FinishedAt.After(p.stopsBy()) || p.IsOver() {
		return r
	}
	return nil
}

// stopsBy returns when the kubelet will have stopped any container whose image was edited.
func (p *Pod) stopsBy() time.Time { return p.edited.Add(p.grace + kubeletDelay) }

func readDeletion(d *object.Document) (since time.Time, finalizers []string) {
	var pod corev1.Pod
	object.Raw(d.JSON).Into(&pod)
	if pod.DeletionTimestamp == nil || pod.DeletionGracePeriodSeconds == nil {
		return d.Object.Created, pod.Finalizers
	}
	return pod.DeletionTimestamp.Add(-seconds(*pod.DeletionGracePeriodSeconds)), pod.Finalizers
}

func readContainers(as role, specs []containerSpec, statuses []corev1.ContainerStatus) (containers []container) {
	for _, status := range statuses {
		c := container{
			name: status.Name, role: as, ready: status.Ready, restarts: int(status.RestartCount), waiting: status.State.Waiting,
			ended: (*run)(status.State.Terminated), previous: (*run)(status.LastTerminationState.Terminated),
		}
		if status.State.Running != nil {
			c.started = status.State.Running.StartedAt.Time
		}
		if i := slices.IndexFunc(specs, func(s containerSpec) bool { return s.Name == c.name }); i >= 0 {
			c.probeEvery = seconds(int64(specs[i].Liveness.PeriodSeconds))
			c.probedByCommand = cmp.Or(specs[i].Liveness.Exec, specs[i].Readiness.Exec, specs[i].Startup.Exec) != nil
			if as == initContainer && specs[i].RestartPolicy == corev1.RestartPolicyAlways {
				c.role = sidecar
			}
		}
		containers = append(containers, c)
	}
	return containers
}

// IsOver reports a pod that is being deleted, or whose containers will not run again.
func (p *Pod) IsOver() bool {
	return !p.leaving.IsZero() || p.phase == corev1.PodSucceeded || p.phase == corev1.PodFailed
}

// Restarts counts those of all its containers.
func (p *Pod) Restarts() (n int) {
	for _, c := range p.containers {
		n += c.restarts
	}
	return n
}

// LastStart returns when the youngest of its running containers started, or zero.
func (p *Pod) LastStart() (last time.Time) {
	for _, c := range p.containers {
		if c.started.After(last) {
			last = c.started
		}
	}
	return last
}

// NeedsEvents returns the field selectors of those that can tell what its status does not.
func (p *Pod) NeedsEvents() []string {
	switch {
	case p.IsOver():
	case !p.Ready:
		return []string{Warnings}
	case !p.edited.IsZero(), slices.ContainsFunc(p.containers, func(c container) bool { return c.probeEvery > 0 }):
		return []string{Warnings, Killings}
	}
	return nil
}
