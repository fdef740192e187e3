package applier

import (
	"testing"
	"time"
)

// waiter looks at one Kustomization, whose source is fetched every minute.
type waiter struct {
	t   *testing.T
	log Log
}

func (w *waiter) look(after time.Duration, status string, upstream ...string) (s *Status) {
	inputs := Lag{Interval: time.Minute, Revisions: upstream}
	s, w.log = w.log.Look(read(w.t, kustomizations, "", status), inputs, noon.Add(after))
	return s
}

func TestTheLogKeepsWhatAStatusForgets(t *testing.T) {
	w := waiter{t: t}
	const failure = "failed b: BuildFailed: one\ntwo"
	w.look(0, kustomization("b", "a", notReady("BuildFailed")))
	if got := describe(w.look(0, kustomization("b", "a", isUnknown)).Present); got != failure {
		t.Errorf("while it tries again, it is %s", got)
	}
	reverted := w.look(0, kustomization("c", "c", isReady))
	if got, _ := reverted.Earlier("b"); describe(got) != failure {
		t.Errorf("after a revert, it is %s", describe(got))
	}
	if reverted.Knows("d") {
		t.Error("a revision that never came was found")
	}
}

func TestARevisionFromBeforeTheWaitMayBeShippedAgain(t *testing.T) {
	history := func(present, result, revision string) string {
		return kustomization(present, present, isReady) + ", history: [{lastReconciledStatus: " + result + ", metadata: {revision: " + revision + "}}]"
	}
	for _, c := range []struct {
		story, first, later string
		wanted              Revision
		after               time.Duration
		want                string
	}{
		{"a commit, at first", history("c", succeeded, "b"), "", "b", time.Second, ""},
		{"a commit that failed, at first", history("c", "PruneFailed", "b"), "", "b", time.Second, ""},
		{"a commit, once the source has looked", history("c", succeeded, "b"), "", "b", 2 * time.Minute, "applied b"},
		{"a version, however late", history("2.0.0", succeeded, "1.0.0"), "", "v1.0.0", time.Hour, ""},
		{"it came and went between two looks", history("a", succeeded, "a"), history("c", succeeded, "b"), "b", time.Second, "applied b"},
		{"its second try came and went", history("c", "PruneFailed", "b"), history("d", succeeded, "b"), "b", time.Second, "applied b"},
	} {
		w := waiter{t: t}
		w.look(0, c.first)
		if c.later == "" {
			c.later = c.first
		}
		s, got := w.look(c.after, c.later), ""
		if earlier, found := s.Earlier(c.wanted); found {
			got = describe(earlier)
		}
		if got != c.want || got == "" && !s.Recalls(c.wanted) {
			t.Errorf("%s: got %q, want %q", c.story, got, c.want)
		}
	}
}

func TestAnApplierThatHasCaughtUpIsAtEveryRevisionUpstream(t *testing.T) {
	w := waiter{t: t}
	if got := describe(w.look(0, kustomization("a", "a", isReady), "commit", "a").Present); got != "applied a, commit" {
		t.Errorf("it is %s", got)
	}
}
