package release

import (
	"fmt"
	"strings"

	"genstamp.io/genstamp/internal/core/object"
)

var (
	orders         = custom("example.com", "Order", object.Schema{Known: true, Declared: true})
	kustomizations = custom("kustomize.toolkit.fluxcd.io", "Kustomization", object.Schema{Known: true, Declared: true})
	deployments    = builtIn("apps", "Deployment")
	replicaSetKind = builtIn("apps", "ReplicaSet")
	podKind        = builtIn("", "Pod")
	jobKind        = builtIn("batch", "Job")
	configMaps     = builtIn("", "ConfigMap")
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
	missing                bool
	beneath                []thing // what it lists if it is an applier, and else what it controls
}

func (o thing) with(beneath ...thing) thing { o.beneath = beneath; return o }
func (o thing) meta(members string) thing   { o.metadata = members; return o }
func (o thing) specified(spec string) thing { o.spec = spec; return o }
func (o thing) gone() thing                 { o.missing = true; return o }

func (o thing) ref() object.Ref {
	return object.Ref{Kind: o.kind, Key: object.Key{Namespace: "shop", Name: o.name}}
}

func (o thing) yaml() string {
	metadata := fmt.Sprintf("name: %s, namespace: shop, uid: %[1]s, ", o.name)
	if !strings.Contains(o.metadata, "generation:") {
		metadata += "generation: 1, "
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

func order(name, status string) thing {
	return thing{kind: orders, name: name, status: "observedGeneration: 1, " + status}
}

// web is a Deployment of one replica, with a pod in the given state.
func web(available int, pods ...thing) thing {
	counts := fmt.Sprintf("observedGeneration: 1, replicas: 1, fullyLabeledReplicas: 1, updatedReplicas: 1, "+
		"readyReplicas: %d, availableReplicas: %[1]d", available)
	const revision = "annotations: {deployment.kubernetes.io/revision: '1'}"
	set := thing{kind: replicaSetKind, name: "web-1", metadata: revision, spec: "replicas: 1", status: counts, beneath: pods}
	status := counts + `, conditions: [{type: Available, status: "True"}]`
	return thing{kind: deployments, name: "web", metadata: revision, spec: "replicas: 1", status: status}.with(set)
}

var crashingPod = thing{kind: podKind, name: "web-a", spec: "containers: [{name: app}]", status: `phase: Running,
	containerStatuses: [{name: app, restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}},
	lastState: {terminated: {exitCode: 1, reason: Error}}}]`}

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
