// Package stamp decides which correlation ID a write gets, and the patch that gives it.
//
// The ID of an UPDATE is worked out from the request alone. So two replicas give the same ID, a dry
// run shows the real one, and the API server can send one write twice without getting two IDs.
package stamp

import (
	"fmt"
	"slices"

	"genstamp.io/genstamp/internal/text/safetext"
)

// Write is one CREATE or UPDATE, with what is known about its sender and its kind.
type Write struct {
	Object *Object
	Old    *Object // nil on CREATE

	User         string
	DryRun       bool
	ByRedeployer bool
	ByGenstamp   bool // the field manager is FieldManager

	Treatment   Treatment
	MayBeCopied bool     // the kind's operator is not known to keep annotations to itself
	RequestKeys []string // in order of precedence
	CopyTo      []string
	History     int  // how many deploys to list
	Bump        bool // a custom resource whose generation may be raised
	// AnnotationsRaiseGeneration is true of Deployments alone.
	AnnotationsRaiseGeneration bool
	// StrictWebhook names another webhook that may deny a write with BumpField in it, or returns "".
	// It is asked only about a bump, as it goes through all of the cluster's webhooks.
	StrictWebhook func() string
}

// Decide returns the decision on w. Only a CREATE calls randomID.
func Decide(w Write, randomID func() string) Decision {
	p := plan{Write: w}
	switch {
	case w.Object.terminating || w.Old != nil && w.Old.terminating:
		return Decision{}
	case w.Treatment != Stamped:
		p.leaveAsSent()
	case w.Old == nil && w.Object.owned:
	case w.Old == nil:
		p.create(randomID)
	case w.Object.owned:
		p.updateOwned()
	default:
		p.update()
	}
	p.noticeCopiedID()
	return p.decision()
}

// plan collects what a write should hold afterwards.
type plan struct {
	Write
	Decision
	annotations []assignment
	claims      []Operation // on managedFields; they go with the annotations
	bump        *assignedBump
	raised      bool     // bump raises the generation
	digest      optional // of the desired state as sent, once computed
}

func (p *plan) create(randomID func() string) {
	if id := p.Object.annotation(IDKey).text; UsableID(id) {
		// A restored object keeps its ID, but its generations start again at 1.
		p.Cause, p.ID = Kept, id
		p.recordStampedFor(id)
		p.markRepeatable(Recreate, p.sentDigest()+id)
		return
	}
	id, _ := p.request(p.RequestKeys)
	p.markRepeatable(Recreate, p.sentDigest()+id)
	if id == "" {
		id = randomID()
	}
	p.issue(id, Created)
	p.recordHistory(1)
}

// update follows the table in docs/reference/stamp.md, row by row.
func (p *plan) update() {
	p.keepVisibleBump()
	oldID, sentID := p.Old.annotation(IDKey), p.Object.annotation(IDKey)
	differs := p.desiredStateDiffers()
	changed := differs && !p.alreadyStampedFor()

	keys := p.RequestKeys
	if changed && p.bringsBackOldRedeploy() {
		keys = slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return key == RedeployKey })
	}
	switch id, requested := p.request(keys); {
	case requested && id != "" && id != oldID.text:
		p.issue(id, Requested)
	case requested:
		p.issue(p.derivedID(), Requested)
	case changed:
		p.issue(p.derivedID(), Changed)
		// A later webhook may yet fill in all that differs. The client would then get the stored stamp for the one that it sent.
		if p.Cause == Changed && (sentID != oldID || p.Object.annotation(StampedForKey) != p.Old.annotation(StampedForKey)) {
			p.markRepeatable(Rewrite, p.sentDigest())
			p.Round.IfWithdrawn = p.ID
		}
	case p.ByRedeployer && !p.DryRun: // If a dry run got a new ID too, the redeployer's diff would never be empty.
		p.issue(p.derivedID(), Redeployer)
	case oldID.set && !sentID.set:
		p.restoreDropped(oldID)
		return
	case sentID != oldID && sentID.text == p.derivedID():
		if !p.Object.mirrors(sentID.text) { // Otherwise each identical write would bring another ID into the spec.
			p.withdraw(sentID)
		}
		return
	default: // An ID that someone else set stays. A controller that copies annotations would only set it again.
		if differs {
			p.keepStampedFor()
		}
		return
	}
	if !changed {
		p.raiseGeneration(p.ID)
	}
	if changed || p.raised || p.AnnotationsRaiseGeneration {
		p.recordHistory(p.nextGeneration())
	} else {
		p.recordHistory(p.Old.generation)
	}
}

// updateOwned leaves annotations alone, because owners copy theirs down and would fight a stamp.
func (p *plan) updateOwned() {
	p.keepVisibleBump()
	if !p.Bump {
		return
	}
	if id, requested := p.request([]string{RedeployKey}); requested {
		p.Cause = OwnedRedeploy
		p.raiseGeneration(id)
	}
}

// request finds the first of keys that has a new value. The ID is empty if that value is unusable.
func (p *plan) request(keys []string) (id string, requested bool) {
	for _, key := range keys {
		value := p.Object.annotation(key)
		if !value.set || p.Old != nil && p.Old.annotation(key) == value {
			continue
		}
		if UsableID(value.text) {
			return value.text, true
		}
		p.warnf("%s must be 1 to %d printable ASCII characters; a generated ID is used", safetext.Clip(key, 50), MaxIDLength)
		return "", true
	}
	return "", false
}

// bringsBackOldRedeploy notices a write like that of `kubectl rollout undo`, which restores all of an
// older revision's annotations. A redeploy that arrives with another stamp than the stored one was
// served long ago, unless that stamp is this write's own, given for it on a first pass.
func (p *plan) bringsBackOldRedeploy() bool {
	id, record := p.Object.annotation(RedeployKey).text, p.Object.annotation(StampedForKey)
	return record.set && record != p.Old.annotation(StampedForKey) &&
		UsableID(id) && id != p.Old.annotation(IDKey).text && !p.issuedOnFirstPass(id)
}

// issuedOnFirstPass reports whether the API server is sending this write again, after the webhook
// gave it this ID and another webhook then changed something.
func (p *plan) issuedOnFirstPass(id string) bool {
	generation, _, _ := ParseStampedFor(p.Object.annotation(StampedForKey).text)
	return p.Object.annotation(IDKey) == some(id) && generation == p.nextGeneration()
}

func (p *plan) issue(id string, cause Cause) {
	p.Cause, p.ID = cause, id
	if p.issuedOnFirstPass(id) {
		p.Cause = Kept // It has been logged and counted.
	}
	p.set(IDKey, some(id))
	p.recordStampedFor(id)
	for _, key := range p.CopyTo {
		p.set(key, some(id))
	}
}

// recordStampedFor keeps a first pass's record if a later webhook has mirrored its ID into the desired
// state. The client's next identical write must get no ID to begin with, as that could not be withdrawn.
func (p *plan) recordStampedFor(id string) {
	if !p.issuedOnFirstPass(id) || !p.Object.mirrors(id) {
		p.set(StampedForKey, some(p.stampedFor()))
	}
}

// restoreDropped serves clients that replace an object with a manifest that knows no stamp.
func (p *plan) restoreDropped(oldID optional) {
	p.putBackStamp()
	p.markRepeatable(Rewrite, p.Old.uid+oldID.text)
	for _, key := range p.CopyTo {
		if !p.Object.annotation(key).set && p.Old.annotation(key) == oldID {
			p.set(key, oldID)
		}
	}
}

// withdraw takes back the ID of a first pass. The write looked like a change then, but a later
// webhook filled in defaults that made it equal to the stored object.
func (p *plan) withdraw(derived optional) {
	p.putBackStamp()
	p.Withdrawn = derived.text
	for _, key := range p.CopyTo {
		if p.Object.annotation(key) == derived {
			p.set(key, p.Old.annotation(key))
		}
	}
	if p.Object.bumpIs(derived.text) {
		p.bump = &assignedBump{p.Old.bump}
	}
}

func (p *plan) putBackStamp() {
	p.Cause, p.ID = PutBack, p.Old.annotation(IDKey).text
	p.set(IDKey, p.Old.annotation(IDKey))
	p.set(StampedForKey, p.Old.annotation(StampedForKey))
	p.putBackHistory()
}

// keepStampedFor serves a write that differs from the stored object, and that only the stored
// stamped-for shows to be no change. A controller that copies a parent's annotations onto such a
// child sends the parent's stamped-for. If that were stored, its next identical write would count
// as a change, and so on for ever.
func (p *plan) keepStampedFor() {
	id, record := p.Object.annotation(IDKey), p.Old.annotation(StampedForKey)
	if id != p.Old.annotation(IDKey) { // Another ID moves a Deployment's generation past the old record.
		record = some(p.stampedFor())
	}
	p.Cause, p.ID = PutBack, id.text
	p.set(StampedForKey, record)
}

// markRepeatable notes that a client might keep undoing this patch. A create with generateName
// has no name yet, and is never a repeat of another.
func (p *plan) markRepeatable(fight Fight, about string) {
	if p.Object.Name != "" {
		p.Round = Round{Fight: fight, About: about}
	}
}

// noticeCopiedID reports an owner that has just put a correlation ID into this object's pod
// template. Hiding the ID there would make the owner rewrite the template without end.
func (p *plan) noticeCopiedID() {
	if !p.Object.owned {
		return
	}
	if id := p.Object.templateID(); id != "" && (p.Old == nil || p.Old.templateID() != id) {
		p.CopiedBy = &p.Object.owner
		p.warnf("%s copies the ID into pod templates, so each new ID restarts pods; run genstamp doctor", safetext.Clip(p.CopiedBy.String(), 80))
	}
}

func (p *plan) warnf(format string, args ...any) {
	p.Warnings = append(p.Warnings, "genstamp: "+fmt.Sprintf(format, args...))
}
