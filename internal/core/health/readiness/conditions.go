package readiness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// essential are the conditions that must be true even beside a true Ready. Crossplane, for one, keeps
// Ready true while Synced says that the new spec was refused.
var essential = setOf("ready available healthy synced reconciled accepted programmed resolvedrefs")

func (w *weighing) weighConditions() {
	conditions := lastOfEachType(w.Conditions)
	if w.logsPhases(conditions) {
		return
	}
	// Ready goes first, as its message sums up the rest.
	if i := slices.IndexFunc(conditions, Condition.isReady); i >= 0 {
		w.addCondition(conditions[i], w.weighReady(conditions[i]))
	}
	for _, c := range conditions {
		if !c.isReady() && !w.hasSucceededToo(c, conditions) {
			w.addCondition(c, w.weighCondition(c))
		}
	}
}

// logsPhases reports conditions that only list the phases that the object has been through, as Percona's do.
// They stay true, and are spelled in lower case as the phase is, which is among them.
func (w *weighing) logsPhases(conditions []Condition) (logs bool) {
	var passed []string
	for _, c := range conditions {
		if c.isTrue() && c.Type == strings.ToLower(c.Type) {
			passed = append(passed, c.Type)
		}
	}
	if len(passed) < 2 {
		return false
	}
	r := jsonscan.NewReader(w.Status)
	for name := range r.Members() {
		logs = logs || phaseWords[string(name)] && r.Peek() == jsontext.KindString && slices.Contains(passed, r.Text())
	}
	return logs
}

// hasSucceededToo reports a failure such as ReconcileError beside a true ReconcileSuccess and a true Ready, which
// both name the present generation. Such a controller never takes a failure back, not even a passing conflict.
func (w *weighing) hasSucceededToo(failure Condition, conditions []Condition) bool {
	if w.Generation == 0 || !w.signs.has(summary) || w.signs[summary].Generation != w.Generation {
		return false
	}
	name := split(failure.Type)
	return len(name) > 1 && badWords[name.last()] && slices.ContainsFunc(conditions, func(c Condition) bool {
		twin := split(c.Type)
		return c.isTrue() && c.ObservedGeneration == w.Generation && doneWords[twin.last()] && slices.Equal(twin.subject(), name.subject())
	})
}

// weighParts reads the conditions of entries, such as a Gateway's listeners. Only their failures outweigh the object's Ready.
func (w *weighing) weighParts() {
	for _, conditions := range w.Parts {
		for _, c := range lastOfEachType(conditions) {
			weight := w.weighCondition(c)
			switch {
			case weight == nothing:
			case weight.readiness() == Ready:
				weight = hopeful
			case weight > trouble, !c.namesFailure(), w.runsToCompletion():
				weight = max(weight, doubt)
			}
			w.addCondition(c, weight)
		}
	}
}

func (w *weighing) addCondition(c Condition, weight strength) {
	if !w.signs.wants(weight) {
		return
	}
	message := c.String()
	if c.isOlderThan(w.Generation) {
		message = fmt.Sprintf("as of generation %d, %s", c.ObservedGeneration, message)
	}
	w.signs.add(weight, Result{Reason: c.Reason, Message: message, Generation: c.ObservedGeneration})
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

func (w *weighing) weighReady(c Condition) strength {
	if weight := w.weighEssential(c); weight != sound {
		return weight
	}
	return summary
}

func (w *weighing) weighEssential(c Condition) strength {
	if !c.isTrue() || c.isOlderThan(w.Generation) || c.reasonContradicts() {
		return trouble
	}
	return sound
}

// weighCondition takes the polarity of a condition from the words of its type, and from its reason where they say nothing.
func (w *weighing) weighCondition(c Condition) strength {
	name, old := split(c.Type), c.isOlderThan(w.Generation)
	besideReady := w.signs.has(summary)
	switch {
	case strings.EqualFold(c.Type, "Stalled") && c.isTrue():
		return pick(old, trouble, stalled)
	case old && besideReady: // The controller has since said that all is well.
		return nothing
	case essential[strings.ToLower(c.Type)]:
		return w.weighEssential(c)
	}
	weight := w.weighByName(c, name)
	switch {
	case weight <= doubt && w.isAside(name):
		return warning
	case weight == reached && old:
		return nothing
	case weight == doubt && !besideReady: // Without a summary, a condition says more than the fields do.
		return trouble
	}
	return weight
}

func (w *weighing) weighByName(c Condition, name phrase) strength {
	last := name.last()
	switch {
	case last == "progressing":
		return c.weighProgressing()
	case name.isFailure() && goodWords[last]: // FailureHookCompleted
		return nothing
	case waitingWords[name.first()] && len(split(c.Reason)) == 1 && split(c.Reason).has(doneWords): // WaitForReadiness, for the reason Done
		return nothing
	case name.isBad(), busyWords[last] && !name.negated(), waitingWords[name.first()]:
		// Argo CD's conditions have no status: to be there is to be true.
		return pick(c.isTrue() || c.Status == "", trouble, nothing)
	case changeWords[name.first()] && !goodWords[last] && !stepWords[last] && !optionWords[last] && c.isTrue(): // ReplacingNodes
		return trouble
	case name.negated(): // NoErrors
		return pick(name.has(badWords) && c.isFalse(), trouble, nothing)
	case last == "available" && name.has(workWords): // UpgradeAvailable
		return nothing
	case goodWords[last], stepWords[last]:
		return c.weighGoal(last)
	}
	return c.weighByReason(name)
}

// weighGoal reads a condition such as Deployed or MachinesUpToDate.
func (c Condition) weighGoal(goal string) strength {
	if c.isTrue() {
		if c.reasonContradicts() {
			return trouble
		}
		return pick(goodWords[goal], reached, nothing)
	}
	reason := split(c.Reason)
	switch {
	case reason.optsOut():
		return warning
	case reason.isBad(), reason.isChanging(), goal == "uptodate" && c.isFalse():
		return trouble
	}
	return doubt
}

// weighByReason reads a condition whose type says nothing, such as LastAsyncOperation or Running.
func (c Condition) weighByReason(name phrase) strength {
	reason := split(c.Reason)
	switch {
	case name.last() == "active" && c.isFalse() && reason.isBad():
		return doubt
	case name.last() == "warning" && !errorWords[reason.last()] && reason.last() != "failed": // advice, however it is worded
		return nothing
	case name.last() == "active", strings.HasSuffix(name.last(), "able"), reason.optsOut():
		// It tells whether there is work, or what could be done: Knative's Active, OpenShift's Upgradeable.
		return nothing
	case reason.isFailure(), reason.isChanging(), split(c.Status).isFailure():
		return trouble
	case c.isFalse() && name.mayBeBusy(): // Synchronizing is false while it waits for its schedule.
		return nothing
	case reason.has(busyWords) && reason.isBusy():
		return atWork
	case !c.isTrue() || len(name) > 1:
		return nothing
	case reason.last() == "running":
		return atWork
	}
	return pick(reason.has(doneWords), reached, nothing)
}

// weighProgressing reads Progressing, which has two traditions. A Deployment's stays true once the
// rollout is done and turns false on failure; others are true only while at work. The reason tells.
func (c Condition) weighProgressing() strength {
	reason := split(c.Reason)
	switch {
	case reason.isBad() && (c.isTrue() || !reason.negated()):
		return trouble
	case strings.EqualFold(c.Status, "Unknown"): // as in a paused rollout
		return doubt
	case !c.isTrue():
		return nothing
	case reason.isChanging(), strings.Contains(c.Reason, "ReplicaSet") && !reason.has(goodWords):
		return trouble
	}
	return pick(reason.has(goodWords) && !reason.isBusy(), nothing, doubt)
}

// reasonContradicts reports whether the reason of a true condition takes it back, as in Complete (Failed).
func (c Condition) reasonContradicts() bool {
	reason := split(c.Reason)
	return reason.isFailure() && !doneWords[reason.last()] || reason.isChanging()
}

func (c Condition) namesFailure() bool {
	return split(c.Reason).isFailure() || split(c.Type).isFailure()
}

func pick(condition bool, then, otherwise strength) strength {
	if condition {
		return then
	}
	return otherwise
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
