// Package redeploy asks for an unchanged object to be deployed again, and reads from the API
// server's reply whether its controller will notice.
package redeploy

import (
	"slices"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
)

// Request returns the write that redeploys o as id. It conflicts if o has changed since it was read,
// so a rise in generation is its own doing.
func Request(o object.Object, id string) kube.Annotation {
	return kube.Annotation{UID: o.UID, ResourceVersion: o.ResourceVersion, Values: map[string]string{stamp.RedeployKey: id}}
}

// AnsweredInAdvance reports whether o's status already names the generation that a redeploy
// would give it, as after a restore. It would then look current without any controller's doing.
func AnsweredInAdvance(o freshness.Object) bool {
	next := o.Generation + 1
	return o.ObservedGeneration != nil && *o.ObservedGeneration == next ||
		slices.ContainsFunc(o.Conditions, func(c freshness.Condition) bool { return c.ObservedGeneration == next })
}

const (
	unanswered   = "the webhook is not installed, did not answer, or leaves this kind, namespace or user out"
	beingDeleted = "the object is being deleted"
)

// Obstacle says why a request for id left the generation where it was. It is empty if the generation rose.
func Obstacle(kind object.Kind, id string, before, after object.Object) string {
	switch {
	case after.Terminating:
		return beingDeleted
	case after.Generation > before.Generation:
		return ""
	case before.Redeploy == id:
		return "it was already redeployed with this ID"
	case after.Redeploy != id && kind.IsCustom():
		return "this object holds none of genstamp's annotations, and generationBump is off for it"
	case after.Redeploy != id:
		return "this object holds none of genstamp's annotations, and nothing else can move the generation of a " + kind.Kind
	case !kind.IsCustom():
		return "no annotation moves the generation of a " + kind.Kind
	case after.Owned: // It gets no ID, so the reply cannot tell these apart.
		return "generationBump is off for this kind, or " + unanswered
	case after.CorrelationID == before.CorrelationID:
		return "it was not stamped: " + unanswered
	default:
		return "it got a new ID, but generationBump is off for this kind, or this API server ignores the bump"
	}
}
