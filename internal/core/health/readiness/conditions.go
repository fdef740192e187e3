package readiness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// essential are the conditions that must be true even beside a true Ready. Crossplane, for one, keeps
// Ready true while Synced says that the new spec was refused.
var essential = setOf("ready available healthy synced reconciled accepted programmed resolvedrefs")

type conditionSigns struct {
	signs
	summary *Result // a true Ready
}

func weighConditions(all []Condition, generation int64) (found conditionSigns) {
	conditions := lastOfEachType(all)
	// Ready is weighed first, as its message sums up the rest.
	if i := slices.IndexFunc(conditions, func(c Condition) bool { return strings.EqualFold(c.Type, "Ready") }); i >= 0 {
		if ready := conditions[i]; ready.isTrue() && !ready.isOlderThan(generation) {
			found.summary = ready.result(Ready)
		} else {
			found.bad = ready.holdsUp(generation)
		}
	}
	for _, c := range conditions {
		if strings.EqualFold(c.Type, "Stalled") && c.isTrue() {
			if !c.isOlderThan(generation) {
				return conditionSigns{signs: signs{bad: c.result(Failed)}}
			}
			found.add(signs{bad: c.holdsUp(generation)})
		}
		if found.bad == nil && !strings.EqualFold(c.Type, "Ready") {
			found.add(c.weigh(generation, found.summary != nil))
		}
	}
	return found
}

func lastOfEachType(conditions []Condition) []Condition {
	if len(conditions) < 2 {
		return conditions
	}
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

// weigh takes the polarity of a condition from the words of its type.
func (c Condition) weigh(generation int64, besideReady bool) signs {
	words, old := split(c.Type), c.isOlderThan(generation)
	isEssential := essential[strings.ToLower(c.Type)]
	holdsUpIf := func(trouble bool) signs {
		if trouble {
			return signs{bad: c.holdsUp(generation)}
		}
		return signs{}
	}
	switch {
	case old && besideReady: // The controller has since said that all is well.
		return signs{}
	case words.last() == "progressing":
		return holdsUpIf(c.progressesBadly(besideReady))
	case besideReady && len(words) > 1 && words.isBad(): // It is about a part, such as BackupFailed.
		return signs{}
	case words.isBad(), busyWords[words.last()] && !words.negated():
		return holdsUpIf(c.isTrue())
	case words.negated(), besideReady && !isEssential:
		return signs{}
	case isEssential, goodWords[words.last()]:
		if c.isTrue() && !old {
			return signs{good: c.result(Ready)}
		}
		return holdsUpIf(!c.isTrue() || isEssential)
	default:
		return holdsUpIf(stepWords[words.last()] && !c.isTrue())
	}
}

// progressesBadly reads Progressing, which has two traditions. A Deployment's stays true once the
// rollout is done and turns false on failure; others are true only while at work. The reason tells.
func (c Condition) progressesBadly(besideReady bool) bool {
	reason := split(c.Reason)
	if !c.isTrue() {
		return reason.isBad()
	}
	return !besideReady && (reason.isBad() || !reason.has(goodWords))
}

func (c Condition) isTrue() bool { return strings.EqualFold(c.Status, "True") }

func (c Condition) isOlderThan(generation int64) bool {
	return c.ObservedGeneration > 0 && c.ObservedGeneration < generation
}

func (c Condition) holdsUp(generation int64) *Result {
	result := c.result(NotReady)
	if c.isOlderThan(generation) {
		result.Message = fmt.Sprintf("as of generation %d, %s", c.ObservedGeneration, result.Message)
	}
	return result
}

func (c Condition) result(readiness Readiness) *Result {
	return &Result{Readiness: readiness, Reason: c.Reason, Message: c.String(), Generation: c.ObservedGeneration}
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
