package readiness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// essentialTypes must be true even beside a true Ready, which may stay true while a new spec is refused.
// Each has the rank of its being true.
var essentialTypes = map[string]rank{
	"ready":     statedReady,
	"available": goodState, "healthy": goodState, "programmed": goodState,
	"synced": goalReached, "reconciled": goalReached, "accepted": goalReached, "resolvedrefs": goalReached,
}

// rolloutReasons are those of a Deployment's Progressing in mid-rollout, which operators copy.
var rolloutReasons = setOf("NewReplicaSetCreated FoundNewReplicaSet ReplicaSetUpdated")

func (s *scan) readConditions() {
	conditions := lastOfEachType(s.Conditions)
	// Ready goes first, as its message sums up the rest.
	if i := slices.IndexFunc(conditions, Condition.isReady); i >= 0 {
		s.addCondition(s.rankCondition(conditions[i]), conditions[i])
	}
	timeline := sync.OnceValue(func() timeline { return s.timelineOf(conditions) }) // Few objects need it.
	for _, c := range conditions {
		if r := s.rankCondition(c); r.readiness() != NotReady || !c.mayBeLeftOver() || !timeline().hasAnswered(c) {
			s.addCondition(r, c)
		}
	}
}

func (s *scan) addCondition(r rank, c Condition) {
	sign := s.signs.add(r, "%s", c)
	if sign == nil {
		return
	}
	sign.Reason, sign.Generation = c.Reason, c.ObservedGeneration
	if c.isOlderThan(s.Generation) {
		sign.Message = fmt.Sprintf("as of generation %d, %s", c.ObservedGeneration, sign.Message)
	}
}

// lastOfEachType is for controllers that append to their conditions as to a log.
func lastOfEachType(conditions []Condition) []Condition {
	last := make(map[string]int, len(conditions))
	for i, c := range conditions {
		last[c.Type] = i
	}
	kept := make([]Condition, 0, len(last))
	for i, c := range conditions {
		if last[c.Type] == i {
			kept = append(kept, c)
		}
	}
	return kept
}

func (s *scan) rankCondition(c Condition) rank {
	name, old := split(c.Type), c.isOlderThan(s.Generation)
	switch {
	case strings.EqualFold(c.Type, "Stalled") && c.isTrue():
		return rankIf(old, statedTrouble, gaveUp)
	case old && s.signs.has(statedReady): // The controller has since said that all is well.
		return noSign
	case c.isEssential() && (old || !c.isTrue() || c.reasonContradicts()):
		return statedTrouble
	case c.isEssential() && !s.hasOnlyBegun(name):
		return essentialTypes[strings.ToLower(c.Type)]
	}
	r := s.rankByWords(c, name)
	switch {
	case s.isAside(name):
		return r.limitedTo(sideTrouble)
	case r.readiness() == Ready && old:
		return noSign
	case r.readiness() == Ready && s.hasOnlyBegun(name):
		return sideTrouble
	}
	return r
}

// rankByWords takes the sense of a condition from its type, read as a phrase, and then from its reason.
func (s *scan) rankByWords(c Condition, name phrase) rank {
	if name.first() == "ready" && useWords[name.last()] { // ReadyToUse
		name = name[:1]
	}
	last := name.last()
	switch {
	case last == "progressing":
		return c.rankProgressing()
	case name.isFailure() && (goodWords[last] || optionWords[last]): // A noun, as in FailureDomainsAvailable.
		return noSign
	case name.isBad(), name.has(partialWords), name.namesWork():
		return c.rankAlarm(name)
	case name.negated(): // NoErrors
		return rankIf(name.has(badWords) && c.isFalse(), statedTrouble, noSign)
	case last == "available" && name.has(workWords): // UpgradeAvailable
		return noSign
	case goodWords[last], stepWords[last], name.isReadyForWork():
		return c.rankGoal(name)
	case len(name) == 1 && restingWords[last] && c.isTrue():
		return [...]rank{unreadable: noSign, good: healthyParts, cautious: likelyTrouble}[s.toneOf(name)]
	}
	return c.rankByReason(name)
}

// namesWork reports a type such as Reconciling, PendingRestart or ReplacingNodes, but not UpdatingEnabled.
func (p phrase) namesWork() bool {
	isSetting := goodWords[p.last()] || stepWords[p.last()] || optionWords[p.last()]
	return busyWords[p.last()] && !p.negated() || waitingWords[p.first()] || changeWords[p.first()] && !isSetting
}

// rankAlarm reads a condition that is true while something is wrong or under way.
func (c Condition) rankAlarm(name phrase) rank {
	const stem = 5 // letters, which Reconciling and ReconcileSucceeded share
	reason := split(c.Reason)
	sameWork := len(reason) == 1 || len(reason.first()) > stem && strings.HasPrefix(name.first(), reason.first()[:stem])
	hasEnded := sameWork && reason.isSuccess()
	switch {
	case c.isTrue():
		return rankIf(hasEnded && !name.isBad(), noSign, statedTrouble)
	case c.isFalse() && hasEnded && (name.isFailure() || name.last() == "reconciling"):
		return healthyParts
	}
	return noSign
}

// rankGoal reads a condition such as Deployed or MachinesUpToDate.
func (c Condition) rankGoal(name phrase) rank {
	reason := split(c.Reason)
	switch {
	case c.isTrue() && c.reasonContradicts():
		return statedTrouble
	case c.isTrue() && name.isBusy() && slices.Contains(name, "ready"): // ReadyToInstall, but also BootstrapReady
		return minorTrouble
	case c.isTrue():
		return rankIf(goodWords[name.last()], goalReached, noSign)
	case name.isReadyForWork():
		return noSign
	case reason.optsOut():
		return sideTrouble
	case reason.isOutrightFailure(), reason.isChanging(), name.last() == "uptodate" && c.isFalse():
		return statedTrouble
	case len(name) > 1 && stepWords[name.last()] && !reason.isFailure() && !reason.isBusy():
		return possibleTrouble // Nothing may have asked for that step, as with IngressCreated.
	}
	return likelyTrouble
}

// rankByReason reads a condition whose type names neither a goal nor trouble, such as LastOperation or Running.
func (c Condition) rankByReason(name phrase) rank {
	reason := split(c.Reason)
	switch {
	case !c.isTrue() && name.last() == "active": // It may only have no work.
		return rankIf(c.isFalse() && reason.isBad(), likelyTrouble, noSign)
	case !c.isTrue() && strings.HasSuffix(name.last(), "able"), reason.optsOut(): // Upgradeable
		return noSign
	case name.has(cautionWords) && !failureWords[reason.last()]: // Advice, as Warning and RestartRequired are.
		return rankIf(c.isTrue(), minorTrouble, noSign)
	case reason.isOutrightFailure(), reason.isChanging(), split(c.Status).isFailure():
		return statedTrouble
	case reason.isFailure(), !c.isTrue() && reason.has(waitingWords) && strings.HasSuffix(name.last(), "ed"):
		return likelyTrouble
	case !c.isTrue():
		return noSign
	case reason.has(busyWords) && reason.isBusy(), len(name) == 1 && strings.EqualFold(c.Reason, "Running"):
		return possibleTrouble // The controller is running, which says nothing of the object.
	case len(name) > 1, strings.HasSuffix(name.last(), "able"):
		return noSign
	case reason.has(doneWords):
		return goalReached
	}
	return rankIf(name.tone() == good, healthyParts, noSign)
}

// rankProgressing reads Progressing, which has two traditions. A Deployment's stays true once the
// rollout is done and turns false on failure; others are true only while at work. The reason tells.
func (c Condition) rankProgressing() rank {
	reason := split(c.Reason)
	switch {
	case reason.isBad() && (c.isTrue() || !reason.negated()):
		return statedTrouble
	case strings.EqualFold(c.Status, "Unknown"): // as in a paused rollout
		return likelyTrouble
	case !c.isTrue():
		return noSign
	case reason.isChanging(), rolloutReasons[c.Reason]:
		return statedTrouble
	}
	return rankIf(reason.has(goodWords) && !reason.isBusy(), noSign, likelyTrouble)
}

// reasonContradicts reports whether the reason of a true condition takes it back, as in Complete (Failed).
func (c Condition) reasonContradicts() bool {
	reason := split(c.Reason)
	return reason.isFailure() && !doneWords[reason.last()] || reason.isChanging() || reason.has(partialWords)
}

func (c Condition) isEssential() bool {
	_, is := essentialTypes[strings.ToLower(c.Type)]
	return is
}

func (c Condition) isReady() bool { return strings.EqualFold(c.Type, "Ready") }

func (c Condition) isTrue() bool { return strings.EqualFold(c.Status, "True") }

func (c Condition) isFalse() bool { return strings.EqualFold(c.Status, "False") }

func (c Condition) isOlderThan(generation int64) bool {
	return c.ObservedGeneration > 0 && c.ObservedGeneration < generation
}

// String words a condition for people: "Ready is False (Reason): message".
func (c Condition) String() string {
	text := c.Type + " is " + cmp.Or(c.Status, "Unknown")
	if c.Reason != "" {
		text += " (" + c.Reason + ")"
	}
	if c.Message != "" {
		text += ": " + c.Message
	}
	return text
}
