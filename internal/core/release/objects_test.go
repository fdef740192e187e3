package release

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
)

var (
	orders         = custom("example.com", "Order", object.Schema{Known: true, Declared: true})
	caches         = custom("example.com", "Cache", object.Schema{Known: true})
	kustomizations = custom("kustomize.toolkit.fluxcd.io", "Kustomization", object.Schema{Known: true, Declared: true})
	deployments    = builtIn("apps", "Deployment")
	statefulSets   = builtIn("apps", "StatefulSet")
	configMaps     = builtIn("", "ConfigMap")
	secrets        = builtIn("", "Secret")

	errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New("no"))
	errAway      = errors.New("connection refused")
)

func builtIn(group, name string) object.Kind {
	return object.Kind{Group: group, Version: "v1", Kind: name, Plural: strings.ToLower(name) + "s", Namespaced: true}
}

func custom(group, name string, schema object.Schema) object.Kind {
	kind := builtIn(group, name)
	kind.Schema = schema
	return kind
}

// thing is an object as a test describes it. Its texts are the members of flow mappings.
type thing struct {
	kind                   object.Kind
	name                   string
	metadata, spec, status string
	events                 []string
	beneath                []thing // what it lists if it is an applier, and else what it owns
	related                []thing
	inputs                 []thing // of the whole look, if it is the first root
	link                   Link

	origin       Origin
	id, manifest string

	later                                     time.Duration // than the look before
	missing, unserved, unanswered, podsHidden bool
	problem, unlisted, unconfirmed            error
}

func (o thing) with(beneath ...thing) thing   { o.beneath = beneath; return o }
func (o thing) beside(related ...thing) thing { o.related = related; return o }
func (o thing) reading(inputs ...thing) thing { o.inputs = inputs; return o }
func (o thing) meta(members string) thing     { o.metadata = members; return o }
func (o thing) specified(spec string) thing   { o.spec = spec; return o }
func (o thing) saying(status string) thing    { o.status = status; return o }
func (o thing) told(events ...string) thing   { o.events = events; return o }
func (o thing) after(d time.Duration) thing   { o.later = d; return o }
func (o thing) gone() thing                   { o.missing = true; return o }
func (o thing) unread(problem error) thing    { o.problem = problem; return o }
func (o thing) changed(by func(*thing)) thing { by(&o); return o }

// shipped makes it the object of a manifest.
func (o thing) shipped(manifest string) thing { o.origin, o.manifest = InManifest, manifest; return o }
func (o thing) shippedAs(id string) thing     { return o.shipped("metadata: {" + hasID(id) + "}") }
func (o thing) foundBy(id string) thing       { o.origin, o.id = FoundByID, id; return o }

func hasID(id string) string { return "annotations: {genstamp.io/deployment-id: " + id + "}" }

// ago is a time before the wait began.
func ago(d time.Duration) string { return `"` + began.Add(-d).Format(time.RFC3339) + `"` }

func (o thing) ref() object.Ref {
	return object.Ref{Kind: o.kind, Key: object.Key{Namespace: "shop", Name: o.name}}
}

func (o thing) yaml() string {
	metadata := "name: " + o.name + ", namespace: shop, "
	for key, value := range map[string]string{"uid": o.name, "generation": "1", "creationTimestamp": ago(time.Hour)} {
		if !strings.Contains(o.metadata, key+":") {
			metadata += key + ": " + value + ", "
		}
	}
	status := o.status
	if o.kind == kustomizations {
		var entries []string
		for _, listed := range o.beneath {
			entries = append(entries, fmt.Sprintf("{id: shop_%s_%s_%s, v: v1}", listed.name, listed.kind.Group, listed.kind.Kind))
		}
		status += ", inventory: {entries: [" + strings.Join(entries, ", ") + "]}"
	}
	return fmt.Sprintf("{metadata: {%s%s}, spec: {%s}, status: {%s}}", metadata, o.metadata, o.spec, status)
}

const (
	isTrue  = `conditions: [{type: Ready, status: "True"}]`
	stalled = `conditions: [{type: Stalled, status: "True", reason: GaveUp}]`
	obscure = `conditions: [{type: Frobnicated, status: "Maybe"}]`
)

func order(name, status string) thing {
	return thing{kind: orders, name: name, status: "observedGeneration: 1, " + status}
}

// cache is of a kind that names no generation.
func cache(status string) thing { return thing{kind: caches, name: "a", status: status} }

const template = `selector: {matchLabels: {app: web}},
	template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: "shop:1", ports: [{name: http}]}]}}`

func counts(available int) string {
	return fmt.Sprintf("observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: %d, availableReplicas: %[1]d", available)
}

func replicaSet(revision string, available int, pods ...thing) thing {
	return thing{
		kind: workload.ReplicaSets, name: "web-" + revision, metadata: "annotations: {deployment.kubernetes.io/revision: '" + revision + "'}",
		spec: "replicas: 1, " + template, status: counts(available), beneath: pods,
	}
}

// web is a Deployment of one replica, at its second revision.
func web(available int, pods ...thing) thing {
	set := replicaSet("2", available, pods...)
	status := set.status + `, conditions: [{type: Available, status: "True"}]`
	return thing{kind: deployments, name: "web", metadata: set.metadata, spec: set.spec, status: status}.with(set)
}

func job(status string, pods ...thing) thing {
	return thing{kind: workload.Jobs, name: "migrate", spec: template, status: status, beneath: pods}
}

const (
	complete  = `conditions: [{type: Complete, status: "True"}]`
	jobFailed = `conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]`
)

func pod(status string) thing {
	return thing{kind: workload.Pods, name: "web-a", metadata: "labels: {app: web}", spec: "containers: [{name: app}]", status: status}
}

// runningFor is a ready pod. More are further members of its container's status.
func runningFor(uptime time.Duration, more ...string) thing {
	return pod(fmt.Sprintf(`phase: Running, %s, containerStatuses: [{name: app, ready: true, state: {running: {startedAt: %s}}, %s}]`,
		isTrue, ago(uptime), strings.Join(more, ", ")))
}

// lastRun is for a container's status.
func lastRun(restarts int, from, to time.Duration) string {
	return fmt.Sprintf("restartCount: %d, lastState: {terminated: {exitCode: 1, reason: Error, message: s3cret, startedAt: %s, finishedAt: %s}}",
		restarts, ago(from), ago(to))
}

func waitingFor(reason string, more ...string) thing {
	return pod(fmt.Sprintf("phase: Pending, containerStatuses: [{name: app, state: {waiting: {reason: %s}}, %s}]", reason, cmp.Or(more...)))
}

// crashingPod has had its fourth crash during the wait.
var crashingPod = waitingFor("CrashLoopBackOff", lastRun(3, 0, -time.Second))

func warning(reason, message string, age time.Duration) string {
	return fmt.Sprintf("type: Warning, reason: %s, message: %q, lastTimestamp: %s, involvedObject: {fieldPath: 'spec.containers{app}'}",
		reason, message, ago(age))
}

// Commits, in the order in which they are pushed.
const (
	commit1 = "1111111aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	commit2 = "2222222bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"
	commit3 = "3333333ccccccccccccccccccccccccccccccccc"
)

func kustomization(name, attempted, applied, conditions string) thing {
	return thing{kind: kustomizations, name: name, spec: "sourceRef: {kind: GitRepository, name: shop}", status: fmt.Sprintf(
		`observedGeneration: 1, lastAttemptedRevision: "main@sha1:%s", lastAppliedRevision: "main@sha1:%s", conditions: [%s]`,
		attempted, applied, conditions)}
}

func appliedAt(name, commit string) thing {
	return kustomization(name, commit, commit, `{type: Ready, status: "True", observedGeneration: 1}`)
}

func applying(name, commit string) thing {
	return kustomization(name, commit, commit1, `{type: Ready, status: Unknown, observedGeneration: 1}`)
}

func rejecting(name, commit string) thing {
	return kustomization(name, commit, commit1,
		`{type: Ready, status: "False", reason: BuildFailed, message: "no such file\nin ./apps", observedGeneration: 1}`)
}

func (o thing) suspended() thing { o.spec += ", suspend: true"; return o }
