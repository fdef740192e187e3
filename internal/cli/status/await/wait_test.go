package await

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

var (
	dated   = kube.Kind{Group: "example.com", Version: "v1", Plural: "orders", Kind: "Order", Schema: kube.Schema{Known: true, Declared: true}}
	undated = kube.Kind{Group: "example.com", Version: "v1", Plural: "caches", Kind: "Cache", Schema: kube.Schema{Known: true}}
	jobs    = kube.Kind{Group: "batch", Version: "v1", Plural: "jobs", Kind: "Job"}
)

const (
	ready   = `conditions: [{type: Ready, status: "True"}]`
	stalled = `conditions: [{type: Stalled, status: "True", reason: GaveUp}]`
	first   = `{uid: a, generation: 1}`
	second  = `{uid: a, generation: 2}`
	tagged  = `{uid: a, generation: 2, annotations: {genstamp.io/deployment-id: r2}}`
)

// story drives a waiter by hand, on a clock of its own.
type story struct {
	*waiter

	t   *testing.T
	now time.Time
	log strings.Builder
}

func tell(t *testing.T, goal Goal, targets ...Target) *story {
	s := &story{t: t, now: time.Unix(1, 0)}
	s.waiter = newWaiter(targets, Options{Config: config.Default(), Goal: goal, Started: s.now, Timeout: time.Hour, Out: &s.log, Log: &s.log})
	return s
}

func of(kind kube.Kind, deploymentID string) Target {
	return Target{Ref: kube.Ref{Kind: kind, Key: kube.Key{Name: "a"}}, InRelease: true, deploymentID: deploymentID}
}

// sees shows an object, or with no metadata its absence.
func (s *story) sees(target int, metadata, status string) *story {
	s.t.Helper()
	seen := sighting{target: target, judge: health.New(s.Config, s.items[target].Ref.Kind)}
	if metadata != "" {
		data, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{metadata: %s, spec: {}, status: {%s}}", metadata, status))
		if err == nil {
			seen.object, err = snapshotParser(seen.judge)(data)
		}
		if err != nil {
			s.t.Fatal(err)
		}
	}
	s.step([]*item{s.take(seen, s.now)}, s.now)
	return s
}

func (s *story) meets(target int, problem error) *story {
	s.step([]*item{s.take(sighting{target: target, problem: problem}, s.now)}, s.now)
	return s
}

func (s *story) mayNotRead(target int) *story {
	forbidden := apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New("no"))
	s.step([]*item{s.take(sighting{target, health.New(s.Config, s.items[target].Ref.Kind), nil, forbidden}, s.now)}, s.now)
	return s
}

func (s *story) after(d time.Duration) *story {
	s.now = s.now.Add(d)
	s.step(s.where(func(s standing) bool { return s.timed }), s.now)
	return s
}

func (s *story) is(want ...outcome) *story {
	s.t.Helper()
	for i, it := range s.items {
		if it.standing.outcome != want[i] {
			s.t.Fatalf("object %d is %+v, want %s\n%s", i, it.standing, want[i], &s.log)
		}
	}
	return s
}

var gate = Goal{Ready: true, Settle: 10 * time.Second}

func TestAStatusWithNoGenerationIsBelievedAfterAWriteOrAfterSettling(t *testing.T) {
	tell(t, gate, of(undated, "")).sees(0, first, ready).after(9 * time.Second).is(waiting).after(time.Second).is(unverified)
	tell(t, gate, of(undated, "")).sees(0, first, stalled).is(waiting).after(gate.Settle).is(failed)
	tell(t, gate, of(undated, "")).sees(0, first, stalled).sees(0, first, ready).is(unverified)
	tell(t, gate, of(undated, "")).sees(0, first, `phase: Pending`).after(time.Minute).is(waiting)

	t.Run("a new label is no status write", func(t *testing.T) {
		tell(t, gate, of(undated, "")).sees(0, first, ready).sees(0, `{uid: a, generation: 1, labels: {a: b}}`, ready).is(waiting)
	})
	t.Run("a new spec, or another object of the name, starts afresh", func(t *testing.T) {
		for _, next := range []string{second, `{uid: b, generation: 1}`} {
			tell(t, gate, of(undated, "")).sees(0, first, "").sees(0, first, ready).after(time.Minute).
				sees(0, next, ready).after(9 * time.Second).is(waiting).after(time.Second).is(unverified)
		}
	})
	t.Run("a write before the release does not count", func(t *testing.T) {
		tell(t, gate, of(undated, "r2")).sees(0, second, "").sees(0, second, ready).after(time.Minute).is(waiting).
			sees(0, tagged, ready).is(waiting).after(gate.Settle).is(unverified)
	})
	t.Run("time does not count for an object that cannot be seen", func(t *testing.T) {
		tell(t, gate, of(undated, "")).sees(0, first, ready).meets(0, errors.New("away")).after(time.Minute).is(waiting).
			sees(0, first, ready).is(unverified)
	})
}

func TestStrict(t *testing.T) {
	strict := Goal{Ready: true, Strict: true}
	tell(t, strict, of(undated, "r2")).sees(0, first, ready).is(hopeless)
	tell(t, strict, of(jobs, "")).sees(0, first, `conditions: [{type: Complete, status: "True"}]`).is(done)
	for goal, wantErr := range map[*Goal]bool{&gate: false, &strict: true} {
		s := tell(t, *goal, of(dated, "")).sees(0, first, "observedGeneration: 1").is(unverified)
		if err := s.conclude(false); (err != nil) != wantErr || !strings.Contains(s.log.String(), "unverified:\n  order.example.com/a") {
			t.Errorf("%+v ends with %v:\n%s", *goal, err, &s.log)
		}
	}
}

func TestAProfileThatFailsIsBlamed(t *testing.T) {
	for want, profile := range map[string]config.StatusOverride{
		"ready expression: no such key: last":                        {Match: config.Match{"*"}, Ready: "status.last.ok"},
		`observed expression: expected a generation, found "Failed"`: {Match: config.Match{"*"}, Observed: "status.phase"},
	} {
		s := tell(t, gate, of(dated, ""))
		s.Config.Status.Overrides = []config.StatusOverride{profile}
		s.sees(0, first, "observedGeneration: 1, phase: Failed").after(gate.Settle).is(unverified)
		want = "unverified:\n  order.example.com/a: its readiness was not judged: error in the profile's " + want + "\n"
		if err := s.conclude(false); err != nil || !strings.HasSuffix(s.log.String(), want) {
			t.Errorf("it ends with %v, and not with %q:\n%s", err, want, &s.log)
		}
	}
}

func TestAnOldFailureDoesNotStopTheReleaseThatCuresIt(t *testing.T) {
	old, cured := "observedGeneration: 1, "+stalled, "observedGeneration: 2, "+ready
	tell(t, gate, of(dated, "r2"), of(dated, "")).sees(0, first, old).sees(1, first, old).after(time.Minute).is(waiting, waiting).
		sees(0, tagged, old).is(waiting, waiting).
		sees(1, second, cured).after(gate.moment()).is(waiting, done).
		sees(0, tagged, "observedGeneration: 2, "+stalled).is(failed, done)

	t.Run("nor does a rollback pass for it", func(t *testing.T) {
		tell(t, gate, of(dated, "r2")).sees(0, tagged, old).sees(0, second, cured).is(waiting)
	})
}

func TestADeploymentIDIsAwaitedOnWhatIsNotJudged(t *testing.T) {
	good := "observedGeneration: 1, " + ready
	secret := of(kube.Kind{Version: "v1", Plural: "secrets", Kind: "Secret"}, "r2")
	byKind, byAnnotation := of(undated, "r2"), of(undated, "r2")
	byKind.Ref.Kind.NoStatus, byAnnotation.skip = true, "it is plain data: static"

	for _, goal := range []Goal{{}, gate, {Ready: true, Strict: true}, {Conditions: []Condition{{"Ready", "True"}}}} {
		for _, plain := range []Target{secret, byKind, byAnnotation} {
			tell(t, goal, plain, of(dated, "")).sees(0, "", "").sees(1, first, good).is(waiting, waiting).
				sees(0, first, "").after(time.Minute).is(waiting, waiting).
				sees(0, tagged, "").after(time.Minute).is(skipped, done)
		}
		tell(t, goal, secret, of(dated, "r2")).mayNotRead(0).sees(1, first, good).is(skipped, waiting).
			sees(1, tagged, "observedGeneration: 2, "+ready).is(skipped, done)
		tell(t, goal, secret, of(dated, "")).mayNotRead(0).sees(1, first, good).is(hopeless, waiting)
		tell(t, goal, of(kube.CRDs, "r2"), of(dated, "")).sees(1, first, good).mayNotRead(0).is(hopeless, waiting)
	}

	t.Run("a Job, without --for=ready", func(t *testing.T) {
		job := of(jobs, "r2")
		s := tell(t, Goal{}, job).sees(0, first, "").is(waiting).sees(0, tagged, "").is(skipped)
		if err := s.conclude(false); err != nil {
			t.Error(err)
		}
		job.expires = true
		tell(t, Goal{}, job).sees(0, "", "").after(time.Minute).is(waiting)
		tell(t, Goal{}, job, of(dated, "r2")).sees(0, "", "").sees(1, first, "").is(waiting, waiting).sees(1, tagged, "").is(skipped, waiting)
	})
}

func TestObjectsMustBeReadyTogether(t *testing.T) {
	good := "observedGeneration: 1, " + ready
	tell(t, gate, of(dated, ""), of(dated, "")).sees(0, first, good).sees(1, first, "").is(done, waiting).
		sees(0, "", "").sees(1, first, good).is(waiting, done)
	tell(t, Goal{}, of(dated, ""), of(dated, "")).sees(0, first, good).sees(1, first, "").
		sees(0, "", "").sees(1, first, good).is(done, done)
}

func TestAJobThatExpires(t *testing.T) {
	job := of(jobs, "")
	job.expires = true
	tell(t, gate, job).sees(0, "", "").is(hopeless)
	tell(t, gate, job, of(dated, "")).sees(0, "", "").sees(1, first, "").after(gate.Settle).is(unverified, waiting)
	tell(t, gate, job).sees(0, first, "active: 1").sees(0, "", "").after(time.Minute).is(waiting)
	tell(t, gate, job).sees(0, first, `conditions: [{type: Complete, status: "True"}]`).sees(0, "", "").is(done)
	tell(t, gate, of(jobs, "")).sees(0, first, `conditions: [{type: Complete, status: "True"}]`).sees(0, "", "").is(done)

	t.Run("in a tagged release, only a tagged object shows that it was applied", func(t *testing.T) {
		job.deploymentID = "r2"
		tell(t, gate, job, of(dated, "")).sees(0, "", "").sees(1, first, "").after(time.Minute).is(waiting, waiting)
		tell(t, gate, job, of(dated, "r2")).sees(0, "", "").sees(1, tagged, "").after(time.Minute).after(time.Minute).is(unverified, waiting)
	})
}

func TestTheHookOfAnotherReleaseDoesNotDecideThisOne(t *testing.T) {
	hook := of(jobs, "")
	hook.hook, hook.hookID = true, "r2"
	const broke = `conditions: [{type: Failed, status: "True"}]`
	tell(t, gate, hook).sees(0, first, broke).is(unverified).sees(0, tagged, broke).is(failed)
}

func TestProblemsInReading(t *testing.T) {
	forbidden, down := apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New("no")), apierrors.NewInternalError(errors.New("conversion"))
	tell(t, Goal{}, of(dated, "")).meets(0, down).is(hopeless)
	tell(t, gate, of(dated, "")).meets(0, down).is(waiting)
	tell(t, gate, of(dated, "")).meets(0, errors.New("connection refused")).is(hopeless)
	tell(t, gate, of(dated, ""), of(dated, "")).sees(0, first, "observedGeneration: 1, "+ready).meets(0, forbidden).
		sees(1, first, "").meets(1, forbidden).is(done, hopeless)
}

func TestATerminalGetsABlockThatIsRedrawn(t *testing.T) {
	s := tell(t, gate, of(dated, ""), of(undated, ""))
	s.printer.live = true
	s.sees(0, first, "").sees(1, first, `conditions: [{type: Ready, status: "False", message: "no\e[2Jdisk"}]`)
	s.printer.progress(s.items, 1500*time.Millisecond)
	s.printer.progress(s.items, 1600*time.Millisecond)
	s.sees(0, first, "observedGeneration: 1, "+ready)
	const want = "\x1b[?7lwaiting for 2 of 2, 1s so far\n" +
		"  order.example.com/a: never-observed: it is at generation 1 and no controller has set status.observedGeneration\n" +
		`  cache.example.com/a: not ready: Ready is False: no\x1b[2Jdisk` + "\n" +
		"\x1b[?7h\r\x1b[3A\x1b[Jorder.example.com/a: ready: Ready is True\n"
	if got := s.log.String(); got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
