package workloads

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/verify/record"
)

var (
	podKind        = object.Kind{Version: "v1", Plural: record.Pods, Kind: "Pod"}
	claimKind      = object.Kind{Version: "v1", Plural: record.Claims, Kind: "PersistentVolumeClaim"}
	replicaSetKind = object.Kind{Group: "apps", Version: "v1", Plural: "replicasets", Kind: "ReplicaSet"}
	revisionKind   = object.Kind{Group: "apps", Version: "v1", Plural: "controllerrevisions",
		Kind: "ControllerRevision"}
)

// rollout is how far one workload has come.
type rollout struct {
	running  *record.Write // the workload as it last rolled out; nil if it never has
	seen     *record.Write // the workload as it was last observed; nil if it never was
	stage    Stage         // of seen
	revision int           // counts the pod templates
}

// group is the pods of one template. Their ordinals run from first to before first+count.
type group struct {
	of                  *record.Write
	revision            int
	first, count, ready int64
}

func (p *Player) rolloutOf(w *record.Write) *rollout {
	if p.rollouts[w.UID] == nil {
		p.rollouts[w.UID] = &rollout{}
	}
	return p.rollouts[w.UID]
}

func (r *rollout) needsPods(w *record.Write) bool {
	return w.Replicas > 0 && (r.running == nil || w.Template != r.running.Template || w.Replicas > r.running.Replicas)
}

func (r *rollout) advance(w *record.Write, stage Stage) {
	if !r.needsPods(w) {
		stage = Done
	}
	if stage == Unseen || r.seen != nil && r.seen.Generation == w.Generation && r.stage >= stage {
		return
	}
	if r.seen == nil || r.seen.Template != w.Template {
		r.revision++
	}
	r.seen, r.stage = w, stage
	if stage == Done {
		r.running = w
	}
}

// groups returns the pods of the present template, and those of the one before. Every old pod is ready.
func (r *rollout) groups() (updated, old group) {
	want := r.seen.Replicas
	updated = group{of: r.seen, revision: r.revision, count: want}
	if r.running == nil {
		return updated, old
	}
	kept := min(r.running.Replicas, want)
	if r.running.Template == r.seen.Template {
		updated.ready = kept
		return updated, old
	}
	old = group{of: r.running, revision: r.revision - 1, count: kept, ready: kept}
	switch {
	case r.stage == Seen:
		updated.count = 0
	case !surges(r.seen): // The last pod makes way.
		old.count = max(0, kept-1)
		old.ready, updated.first, updated.count = old.count, old.count, want-old.count
	}
	return updated, old
}

// surges reports whether a workload starts a new pod before it stops an old one.
func surges(w *record.Write) bool {
	var spec appsv1.DeploymentSpec
	object.Raw(w.Spec).Into(&spec)
	rolling := spec.Strategy.RollingUpdate
	return rolling != nil && rolling.MaxSurge != nil && strings.TrimSuffix(rolling.MaxSurge.String(), "%") != "0"
}

// rollOut writes the pods first and the status last, as Kubernetes does.
func (p *Player) rollOut(ctx context.Context, w *record.Write, stage Stage) error {
	r := p.rolloutOf(w)
	if r.advance(w, stage); r.seen == nil {
		return nil
	}
	updated, old := r.groups()
	if err := errors.Join(p.makeGroup(ctx, updated), p.makeGroup(ctx, old), p.sweep(ctx, w.UID)); err != nil {
		return err
	}
	return p.report(ctx, w, workloadStatus(updated, old))
}

// workloadSpec is what the three kinds have to say of their pods.
type workloadSpec struct {
	Selector    metav1.LabelSelector           `json:"selector"`
	Template    corev1.PodTemplateSpec         `json:"template"`
	ServiceName string                         `json:"serviceName"`
	Claims      []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates"`
}

func (g group) hash() string { return fmt.Sprintf("%08x", uint32(xxhash.Sum64String(g.of.Template))) }

func (g group) revisionName() string { return g.of.Ref.Name + "-" + g.hash() }

func (p *Player) makeGroup(ctx context.Context, g group) error {
	if g.of == nil {
		return nil
	}
	var spec workloadSpec
	object.Raw(g.of.Spec).Into(&spec)
	owner, err := p.makeRevision(ctx, g, &spec)
	// An operator that counts pods sees only so many, but a sample with thousands does not stall the run.
	const maxPods = 100
	for i := int64(0); i < min(g.count, maxPods) && err == nil; i++ {
		c := child{
			kind: podKind, name: fmt.Sprintf("%s-%d", g.revisionName(), g.first+i), owner: owner,
			labels: spec.Template.Labels, annotations: spec.Template.Annotations,
		}
		podSpec := spec.Template.Spec.DeepCopy()
		if g.of.Ref.Kind.Kind == "StatefulSet" {
			err = p.giveIdentity(ctx, &c, podSpec, spec, g.first+i)
		}
		err = errors.Join(err, p.makePod(ctx, c, podSpec, i < g.ready))
	}
	return err
}

// makeRevision makes the ReplicaSet or the ControllerRevision, labels the template, and returns the owner of the pods.
func (p *Player) makeRevision(ctx context.Context, g group, spec *workloadSpec) (*record.Write, error) {
	c := child{name: g.revisionName(), owner: g.of}
	if !g.of.Is(record.Deployments) {
		c.kind, c.labels = revisionKind,
			withEntries(spec.Template.Labels, appsv1.ControllerRevisionHashLabelKey, g.hash())
		c.body = fields{"revision": g.revision, "data": fields{"spec": fields{"template": spec.Template}}}
		_, err := p.ensure(ctx, c)
		spec.Template.Labels = c.labels
		if g.of.Ref.Kind.Kind == "StatefulSet" {
			spec.Template.Labels = withEntries(c.labels, appsv1.ControllerRevisionHashLabelKey, c.name)
		}
		return g.of, err
	}
	spec.Template.Labels = withEntries(spec.Template.Labels, appsv1.DefaultDeploymentUniqueLabelKey, g.hash())
	spec.Selector.MatchLabels = withEntries(spec.Selector.MatchLabels, appsv1.DefaultDeploymentUniqueLabelKey, g.hash())
	c.kind, c.labels = replicaSetKind, spec.Template.Labels
	c.annotations = map[string]string{"deployment.kubernetes.io/revision": strconv.Itoa(g.revision)}
	c.body = fields{"spec": fields{"replicas": g.count, "selector": spec.Selector, "template": spec.Template}}
	c.status = fields{"replicas": g.count, "readyReplicas": g.ready, "availableReplicas": g.ready}
	return p.ensure(ctx, c)
}

// giveIdentity gives a StatefulSet's pod its name and its claims.
func (p *Player) giveIdentity(
	ctx context.Context, c *child, pod *corev1.PodSpec, set workloadSpec, ordinal int64,
) error {
	c.name = fmt.Sprintf("%s-%d", c.owner.Ref.Name, ordinal)
	c.labels = withEntries(c.labels, appsv1.StatefulSetPodNameLabel, c.name, appsv1.PodIndexLabel, fmt.Sprint(ordinal))
	pod.Hostname, pod.Subdomain = c.name, set.ServiceName
	for _, template := range set.Claims {
		claim := child{
			kind: claimKind, name: template.Name + "-" + c.name, owner: c.owner,
			labels: withEntries(template.Labels), annotations: template.Annotations,
			body: fields{"spec": template.Spec},
		}
		maps.Copy(claim.labels, set.Selector.MatchLabels)
		if _, err := p.ensure(ctx, claim); err != nil {
			return err
		}
		pod.Volumes = slices.DeleteFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == template.Name })
		pod.Volumes = append(pod.Volumes, corev1.Volume{Name: template.Name, VolumeSource: corev1.VolumeSource{
			PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim.name},
		}})
	}
	return nil
}

// withEntries returns a copy of a map, with these keys and values in turn.
func withEntries(original map[string]string, entries ...string) map[string]string {
	extended := map[string]string{}
	maps.Copy(extended, original)
	for entry := range slices.Chunk(entries, 2) {
		extended[entry[0]] = entry[1]
	}
	return extended
}
