package release

import (
	"slices"
	"strings"
)

// Reason is the grounds of an outcome. Its words hold a controller's own: they are not safe to print as they are.
type Reason struct {
	phrase phrase
	text   string
}

// phrase is the wording of one kind of reason.
type phrase string

// because fills each %s of a phrase with one of the details.
func because(p phrase, details ...string) Reason {
	var text strings.Builder
	for i, part := range strings.Split(string(p), "%s") {
		if i > 0 {
			text.WriteString(details[i-1])
		}
		text.WriteString(part)
	}
	return Reason{phrase: p, text: text.String()}
}

func (r Reason) String() string { return r.text }

func (r Reason) isZero() bool { return r.text == "" }

// and adds to a reason, unless there is nothing to add.
func (r Reason) and(more Reason) Reason {
	if !more.isZero() {
		r.text += "; " + more.text
	}
	return r
}

func beneathIt(culprit *Result) Reason {
	return because(isBeneathIt, culprit.Ref.String(), culprit.Reason.String())
}

// mayBeIntended reports a hold that the user may want to pass, as the gate cannot know what the object is for.
func (r Reason) mayBeIntended() bool {
	return slices.Contains([]phrase{
		contentDiffers, contentMayDiffer, listedButMissing, statusIsUnreadable, profileFails,
		mustOutlast, probeIsFailing, selectsNoPod, reachesNoPort,
	}, r.phrase)
}

// firstLine is for progress. The cause has the whole error.
func firstLine(text string) string {
	const longest = 200
	line, _, _ := strings.Cut(text, "\n")
	if runes := []rune(line); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return line
}

const (
	verbatim phrase = "%s"
	but      phrase = "%s, but %s"
)

// Why nothing is asked.
const (
	skippedByUser       phrase = "--skip names it"
	ignoredByApplier    phrase = "its applier is told to ignore its health"
	isLeftBehind        phrase = "its owner has left it behind"
	isPlainData         phrase = "it is plain data"
	markedAsPlainData   phrase = "it is plain data: %s"
	reportsNoGeneration phrase = "its kind reports no generation"
	needsNoAddress      phrase = "it is no Ingress, Gateway or LoadBalancer Service"
	hookIsNotRun        phrase = "it is a hook that no install or upgrade runs"
	hookHasNoName       phrase = "it is a hook with no fixed name"
	hookIsGone          phrase = "it is a hook, and is gone"
)

// Can we see it?
const (
	cannotBeRead     phrase = "it cannot be read: %s"
	mayNotBeRead     phrase = "you may not read it"
	crdsMayNotBeRead phrase = "you may not read CRDs"
	noIDMayBeRead    phrase = "no object with a deployment-id may be read, so nobody can tell whether the release has arrived: %s"
)

// Has the release arrived?
const (
	notFound             phrase = "not found"
	kindIsNotServed      phrase = "the cluster does not serve its kind"
	notYet               phrase = "%s yet"
	createWouldWait      phrase = "--for=create would wait for it"
	listedButMissing     phrase = "%s, although its applier lists it"
	eventsCannotBeRead   phrase = "it is gone, and its Events cannot be read: %s"
	neverCreated         phrase = "%s, and its applier is ready without it"
	wasDeleted           phrase = "it was deleted"
	finishedAndRemoved   phrase = "it finished, and was removed"
	mayHaveExpired       phrase = "not found; ttlSecondsAfterFinished may have removed it, however it ended"
	goneWithEvent        phrase = "it is gone, and its last Event is %s"
	wasReplaced          phrase = "%s was %s"
	idHasNotArrived      phrase = "deployment-id %s has not arrived: it has %s"
	awaitsTheRest        phrase = "it gets no deployment-id, so it is judged once the rest of the release has arrived"
	hookOfAnotherRelease phrase = "it is a hook from another release, and has not run for this one"
	frozenSince          phrase = "Flux is told not to update it"
	wasNotStamped        phrase = "the webhook did not stamp this write"
	hasLostID            phrase = "it has changed and lost its deployment-id, as after a rollback"
	contentDiffers       phrase = "its manifest has not arrived: %s"
	contentMayDiffer     phrase = "it differs from its manifest: %s; only a dry run can tell whether a webhook did that, and %s"

	revisionHasNotArrived phrase = "revision %s has not arrived: it is at %s"
	whichFailed           phrase = "%s, which failed"
	isBeingApplied        phrase = "%s is being applied"
	attemptFailed         phrase = "%s failed: %s"
	failedAndOvertaken    phrase = "%s failed, and was overtaken by %s"
	appliedAndOvertaken   phrase = "revision %s was applied, and then overtaken by %s, which is ready"
	brokeAndOvertaken     phrase = "its revision was seen to break, and was then overtaken by %s"
	mayComeAgain          phrase = "it had that before this wait, so that was either overtaken or is about to be shipped again"
	inputLags             phrase = "its inputs: %s"
	isSuspended           phrase = "it is suspended"
	applierIsSuspended    phrase = "%s is suspended"
)

// Has its controller seen it?
const (
	lastSaid          phrase = "it last said: %s"
	schemaIsUnknown   phrase = "its CRD cannot be read, and may not declare the field"
	schemaIsPublished phrase = "that is by the published schema, as its CRD cannot be read"
	isSettling        phrase = "its status names no generation, so it is believed after its next write, or after %s: %s"
)

// Is it ready?
const (
	exists             phrase = "it exists"
	needsNoGeneration  phrase = "it names no generation"
	isReadyNow         phrase = "ready: %s"
	isApplied          phrase = "ready: applied %s"
	isNotReady         phrase = "not ready: %s"
	hasFailed          phrase = "failed: %s"
	namesNoGeneration  phrase = "its status names no generation: %s"
	awaitsRestart      phrase = "its spec was edited, and no container has started since"
	judgedByWorkloads  phrase = "its status does not say whether it is ready, but its workloads are"
	statusIsUnreadable phrase = "its status does not say whether it is ready; it holds %s"
	profileFails       phrase = "its readiness was not judged: %s"
	lacksCondition     phrase = "it has no %s condition"
	conditionIsUndated phrase = "only other conditions say so: %s names no generation"
	conditionIsOld     phrase = "its %s condition describes generation %s"
	claimIsUnused      phrase = "no Pod uses it yet, and its class binds it only then"
	hasNoAddress       phrase = "it has no address yet"
	hasAnAddress       phrase = "its address is %s"
)

// Does it keep running?
const (
	podsCannotBeRead phrase = "its pods cannot be checked: %s"
	isTooYoung       phrase = "ready, but no pod has run for %s yet (--min-uptime)"
	mustOutlast      phrase = "container %s has stopped lately and may be crashing; to pass, it must stay up for %s"
	probeIsFailing   phrase = "the liveness probe of container %s is failing"
	imageIsInvalid   phrase = "failed: the name of an image is invalid"
	keepsCrashing    phrase = "failed: a container keeps crashing"
	cannotStart      phrase = "failed: a pod has been unable to start for %s"
	podsAreRefused   phrase = "failed: its pods have been refused for %s"
	selectsNoPod     phrase = "its selector %s matches no pod, and no pod template"
	reachesNoPort    phrase = "no pod that it selects has a port named %s"
	stuckOnOldPod    phrase = "it is of an earlier revision, and a StatefulSet replaces no pod that is not ready, " +
		"so delete it (kubectl delete pod %s -n %s): %s"
)

// And what lies beneath it?
const (
	isBeneathIt         phrase = "beneath it, %s: %s"
	beneathCannotBeRead phrase = "what is beneath it cannot be read: %s; --skip TYPE does without a kind"
	isJudgedAlone       phrase = "it is ready by its own status, which is all there is, as %s"
)

// The release as a whole, advice and notes.
const (
	isNotStable          phrase = "everything has been done for only %s of --stable-for=%s"
	strictRefuses        phrase = "--strict lets nothing pass unverified"
	nothingHasAddress    phrase = "--for=address: no Ingress, Gateway or LoadBalancer Service was selected"
	nothingHasGeneration phrase = "no object with a generation was selected"

	skipWouldPass    phrase = "if that is as it should be, give %s"
	profileWouldRead phrase = "or start a profile for its kind from this, in the configuration:"
	noteOn           phrase = "note: %s: %s"
	idIsCopied       phrase = "warning: the deployment-id of %s is in the pod template of %s, so each new one restarts its pods; " +
		"leave this kind untagged, by taking its group out of the own groups"
)
