package follow

import (
	"context"
	"slices"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/freshness"
)

// Report is how the objects of one ID are doing.
type Report struct {
	Unlisted Unlisted

	id, namespace string
	objects       []node
}

type node struct {
	kube.Ref
	reading
	standing
	children []node
}

// Status looks once.
func (s Search) Status(ctx context.Context) (*Report, error) {
	ctx = quiet(ctx)
	entries, unlisted, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	return newReader(s).report(ctx, growForest(entries), unlisted)
}

func (r *reader) report(ctx context.Context, forest []*branch, unlisted Unlisted) (*Report, error) {
	read, err := r.readAll(ctx, members(forest))
	if err != nil {
		return nil, err
	}
	return &Report{Unlisted: unlisted, id: r.ID, namespace: r.Namespace, objects: nodesOf(forest, read)}, nil
}

func nodesOf(branches []*branch, read map[revision]reading) (nodes []node) {
	for _, b := range branches {
		if one, exists := read[b.revision()]; exists {
			n := node{Ref: b.ref(), reading: one, standing: b.standing}
			n.children = slices.DeleteFunc(nodesOf(b.children, read), func(child node) bool { return child.isNoiseBeneath(n) })
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// isNoiseBeneath tells the owned objects that say nothing of a deployment.
func (n node) isNoiseBeneath(owner node) bool {
	switch ready := n.verdict.Readiness == readiness.Ready; {
	case owner.Kind.Resource() == cronJobs: // Its schedule starts them, and it keeps the last failure until there is another.
		return true
	case len(n.children) > 0:
		return false
	case n.Kind.Resource() == pods:
		// Kubernetes' own controllers count their Pods, and leave evicted ones and a Job's failed attempts lying about.
		replaced := !stamp.IsCustom(owner.Kind.Group) && owner.verdict.Readiness == readiness.Ready &&
			(n.verdict.Readiness == readiness.Failed || n.verdict.State == freshness.Terminating)
		return ready || replaced
	default:
		return n.scaledToZero && ready
	}
}

// outcome is how far an object has come. A higher one is worse.
type outcome int

const (
	done       outcome = iota
	unverified         // nothing is amiss, but its status does not show that this spec is ready
	notReady
	behind
	failed
)

func (n node) outcome() outcome {
	v := n.verdict
	switch state := v.Resumed.State; {
	case v.Readiness == readiness.Failed:
		return failed
	case state.IsFault():
		return behind
	case v.Readiness == readiness.NotReady:
		return notReady
	case n.unstamped, !v.PlainData && (!v.Verified || v.Readiness == readiness.Unknown):
		return unverified
	}
	return done
}

// overall is the worst outcome in the node's tree. An owner that is done vouches for what it owns and cannot be verified.
func (n node) overall() outcome {
	worst := n.outcome()
	for _, child := range n.children {
		if o := child.overall(); o > unverified {
			worst = max(worst, o)
		}
	}
	return worst
}

// Empty reports that no object has the ID.
func (r *Report) Empty() bool { return len(r.objects) == 0 }

// Done reports that no object in the tree is behind, not ready or failed.
func (r *Report) Done() bool {
	return !slices.ContainsFunc(r.objects, func(n node) bool { return n.overall() > unverified })
}

// Warnings returns lines that are safe to print.
func (r *Report) Warnings() (lines []string) {
	if warning := r.Unlisted.Warning(); warning != "" {
		lines = append(lines, warning)
	}
	for _, n := range r.objects {
		if n.Damaged {
			lines = append(lines, damageWarning(n.Ref))
		}
	}
	return lines
}
