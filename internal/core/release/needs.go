package release

import (
	"slices"

	"genstamp.io/genstamp/internal/core/applier"
	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
)

// This file tells a reader what the questions will need, so that it reads no more.

// Need is how much of an object is read.
type Need int

// The needs.
const (
	Nothing Need = iota
	Metadata
	Whole
)

// Needs returns how much of a node must be read, once its kind has been looked up.
func (g Goal) Needs(n *Node) Need {
	g, kind := g.of(n), n.Ref.Kind
	isPlain := n.Judge != nil && n.Judge.AllPlainData()
	switch {
	case g.IsSkipped(n.Ref), n.IsRoot() && n.Target.hook && !n.Target.exempt.isZero():
		return Nothing
	case n.Link == Input && kind.Group == "": // Of a ConfigMap, only the time of its last write matters.
		return Metadata
	case n.Link == Input, g.Compares(n), g.Address && mayHaveAddress(kind), g.asksOfTrees() && kind.Is(workload.Services):
		return Whole
	case g.exemption(n).isZero() && !isPlain:
		return Whole
	case g.exemption(n).isZero(), n.Target.awaitedID() != "":
		return Metadata
	case g.asksOfTrees() && kind.IsCustom(), g.Overview && (n.Link != Listed || !isSecret(kind)):
		return Metadata // It may own something, or is shown.
	}
	return Nothing
}

// exemption says why nothing is asked of the status of a node, whatever that holds. Mostly it is zero.
func (g Goal) exemption(n *Node) Reason {
	switch {
	case n.IsRoot() && !n.Target.exempt.isZero() && (n.Target.hook || !g.Create):
		return n.Target.exempt
	case n.Judge == nil, g.Create, n.IsRoot() && n.Target.Origin == Named, g.Address && mayHaveAddress(n.Ref.Kind):
		return Reason{}
	case !g.Current:
		return because(needsNoAddress)
	case !g.Ready && NeverReports(n.Ref.Kind) && !g.asksConditionsOf(n.Ref.Kind):
		return because(reportsNoGeneration)
	case n.Judge.AllPlainData():
		return because(isPlainData)
	}
	return Reason{}
}

// Compares reports whether a node must have what its manifest sets. At another version it would have other fields.
func (g Goal) Compares(n *Node) bool {
	t := n.Target
	if t == nil || t.Manifest == nil || t.hook || t.frozen || t.Ref.Kind.Version != n.Ref.Kind.Version {
		return false
	}
	return g.Ready || g.Current && g.exemption(n).isZero()
}

// NeedsComparison reports whether the differences in a node's snapshot will decide its result. A missing ID says enough.
func (g Goal) NeedsComparison(n *Node) bool {
	s := n.Snapshot
	return g.Compares(n) && s != nil && len(s.Differences) > 0 && !s.marks.Frozen && !n.lacksID()
}

// NeedsChildren reports whether what lies beneath a node that has been read counts, or may hold its cause.
func (g Goal) NeedsChildren(n *Node) bool {
	s := n.Snapshot
	switch {
	case s == nil, n.Ref.Kind.Resource() == cronJobs: // Its schedule starts its Jobs, and not the release.
		return false
	case !n.IsRoot() || g.asksOfTrees():
		return true
	}
	return (g.Ready || len(g.Conditions) > 0) && n.isUnready()
}

// NeedsPods reports whether a node's children are found by its selector.
func (g Goal) NeedsPods(n *Node) bool {
	w := n.workload()
	isCompleteJob := w != nil && n.Ref.Kind.Is(workload.Jobs) && n.Snapshot.Reading.Readiness == readiness.Ready
	return w != nil && w.Selector != "" && !isCompleteJob && g.NeedsChildren(n)
}

// MayOwn reports whether a node's children are searched for by their owner references.
func (g Goal) MayOwn(n *Node) bool {
	ownsWhatCounts := n.Ref.Kind.IsCustom() && n.Applier() == nil
	return g.NeedsChildren(n) && (ownsWhatCounts || g.Overview && n.Link != Listed && n.pod() == nil)
}

// MayBeOwned reports whether objects of a kind can count beneath a custom resource of a namespace, or hold a cause.
// What a cluster-scoped one owns may be anywhere, and a cluster's pods are too many to search.
func (g Goal) MayBeOwned(kind object.Kind, namespace string) bool {
	isPlentiful := workload.MakesPods(kind) || kind.Is(workload.Pods) || kind.Is(workload.Claims)
	matters := g.Overview || kind.IsCustom() || kind.IsWorkload() || isPlentiful && namespace != ""
	return matters && !g.IsSkipped(object.Ref{Kind: kind})
}

// isUnready reports an object whose controller has seen its spec, and has not made it ready.
func (n *Node) isUnready() bool {
	if n.Snapshot == nil {
		return false
	}
	outcome := OutcomeOf(n.Judge.Judge(n.Snapshot.Object, health.Terms{}), true)
	return outcome == NotReady || outcome == Failed
}

// NeedsEvents returns the field selectors of the Events that may tell more of a node.
func (g Goal) NeedsEvents(n *Node) []string {
	kind := n.Ref.Kind
	isGoneJob := kind.Is(workload.Jobs) && n.Answered && n.Snapshot == nil && g.of(n).Ready && g.Needs(n) != Nothing
	switch {
	case isGoneJob, kind.Is(workload.Claims) && n.isUnready():
		return []string{"involvedObject.kind=" + kind.Kind}
	case !g.NeedsChildren(n), n.Applier() != nil:
	case n.pod() != nil:
		return n.pod().NeedsEvents()
	case n.isUnready():
		return []string{workload.Warnings}
	}
	return nil
}

// NeedsRelated returns the objects, known by name, that may explain a node.
func (g Goal) NeedsRelated(n *Node) (related []*Node) {
	if by := n.awaitedApplier(); by != nil {
		related = append(related, &Node{Ref: by.Ref()})
	}
	if pod := n.pod(); pod != nil && !pod.IsOver() && pod.LastStart().IsZero() {
		for _, name := range pod.Claims {
			key := object.Key{Namespace: n.Ref.Namespace, Name: name}
			related = append(related, &Node{Ref: object.Ref{Kind: workload.Claims, Key: key}})
		}
	}
	return related
}

// awaitedApplier returns the applier that an object names, if its deployment-id has not arrived.
func (n *Node) awaitedApplier() *applier.Listed {
	if n.Snapshot == nil || !n.lacksID() {
		return nil
	}
	return n.Snapshot.marks.AppliedBy
}

// StrayServices returns those of some trees that reach none of their pod templates. They may reach other pods.
func (g Goal) StrayServices(roots []*Node) []*Node {
	templates := templatesOf(roots)
	return slices.DeleteFunc(All(roots), func(n *Node) bool {
		isService := g.asksOfTrees() && n.Snapshot != nil && n.Snapshot.Service != nil && (n.IsRoot() || n.Link == Listed)
		return !isService || slices.ContainsFunc(templates[n.Ref.Namespace], n.Snapshot.Service.Reaches)
	})
}
