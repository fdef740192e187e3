package readiness

import (
	"strings"
	"time"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// onePass is how far apart the times may be that one reconcile writes.
const onePass = 5 * time.Second

// lastingWords name what may well go on after an object has become ready.
var lastingWords = setOf(change, partial, `degraded unhealthy stalled progressing reconciling rescaling uptodate synced
	reconciled applied`)

// mayBeLeftOver reports a complaint of the sort that controllers forget to take back.
func (c Condition) mayBeLeftOver() bool {
	return !c.isEssential() && !split(c.Type).has(lastingWords) && !split(c.Reason).isChanging()
}

// timeline is the order in which a status's conditions were written.
type timeline struct {
	written   map[string]time.Time // by type
	ready     time.Time            // since when, if it is
	succeeded map[string]time.Time // by subject, such as "reconcile" for ReconcileSuccess
}

// hasAnswered reports whether the controller has since become Ready, or has followed ReconcileError with
// ReconcileSuccess. Ready does not answer a complaint that names its generation.
func (t timeline) hasAnswered(complaint Condition) bool {
	name, written := split(complaint.Type), t.written[complaint.Type]
	isLater := func(answered time.Time) bool { return !written.IsZero() && answered.Sub(written) > onePass }
	return complaint.ObservedGeneration == 0 && isLater(t.ready) ||
		failureWords[name.last()] && isLater(t.succeeded[strings.Join(name.subject(), " ")])
}

func (s *scan) timelineOf(conditions []Condition) timeline {
	t := timeline{written: map[string]time.Time{}, succeeded: map[string]time.Time{}}
	changed := map[string]time.Time{}
	r := jsonscan.NewReader(s.Status)
	r.Member("conditions", func() {
		for range r.Elements() {
			conditionType, itsChange, itsWrite := readTimes(r)
			changed[conditionType], t.written[conditionType] = itsChange, itsWrite
		}
	})
	for _, c := range conditions {
		switch name := split(c.Type); {
		case !c.isTrue(), c.isOlderThan(s.Generation):
		case c.isReady():
			t.ready = changed[c.Type]
		case doneWords[name.last()]:
			t.succeeded[strings.Join(name.subject(), " ")] = changed[c.Type]
		}
	}
	return t
}

func readTimes(r *jsonscan.Reader) (conditionType string, changed, written time.Time) {
	for name := range r.Members() {
		switch string(name) {
		case "type":
			conditionType = r.Text()
		case "lastTransitionTime", "lastUpdateTime", "lastProbeTime", "lastHeartbeatTime":
			isChange := string(name) == "lastTransitionTime"
			at, _ := time.Parse(time.RFC3339, r.Text()) // One that is no time counts as absent.
			if isChange {
				changed = at
			}
			if at.After(written) {
				written = at
			}
		}
	}
	return conditionType, changed, written
}
