package release

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

var (
	dated   = object.Kind{Group: "example.com", Version: "v1", Plural: "orders", Kind: "Order", Schema: object.Schema{Known: true, Declared: true}}
	undated = object.Kind{Group: "example.com", Version: "v1", Plural: "caches", Kind: "Cache", Schema: object.Schema{Known: true}}
	jobs    = object.Kind{Group: "batch", Version: "v1", Plural: "jobs", Kind: "Job"}
)

const (
	ready   = `conditions: [{type: Ready, status: "True"}]`
	stalled = `conditions: [{type: Stalled, status: "True", reason: GaveUp}]`
	first   = `{uid: a, generation: 1}`
	second  = `{uid: a, generation: 2}`
	tagged  = `{uid: a, generation: 2, annotations: {genstamp.io/deployment-id: r2}}`
)

// story shows objects to a gate, on a clock of its own.
type story struct {
	*Gate

	t      *testing.T
	config *config.Config
	now    time.Time
	seen   []Observation
}

func tell(t *testing.T, goal Goal, targets ...Target) *story {
	return &story{Gate: NewGate(targets, goal), t: t, config: config.Default(), now: time.Unix(1, 0), seen: make([]Observation, len(targets))}
}

func of(kind object.Kind, deploymentID string) Target {
	return Target{Ref: object.Ref{Kind: kind, Key: object.Key{Name: "a"}}, InRelease: true, deploymentID: deploymentID}
}

func snapshot(t *testing.T, cfg *config.Config, kind object.Kind, text string) *Snapshot {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	s, err := Parse(health.New(cfg, kind), health.NewStamping(cfg, kind), data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// sees shows an object, or with no metadata its absence.
func (s *story) sees(root int, metadata, status string) *story {
	s.t.Helper()
	kind := s.Roots[root].Ref.Kind
	s.seen[root] = Observation{Judge: health.New(s.config, kind), Answered: true}
	if metadata != "" {
		s.seen[root].Snapshot = snapshot(s.t, s.config, kind, fmt.Sprintf("{metadata: %s, spec: {}, status: {%s}}", metadata, status))
	}
	return s.after(0)
}

func (s *story) meets(root int, problem error) *story {
	s.seen[root].Judge, s.seen[root].Problem = health.New(s.config, s.Roots[root].Ref.Kind), problem
	return s.after(0)
}

func (s *story) mayNotRead(root int) *story {
	return s.meets(root, apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New("no")))
}

// after looks again, once there is something to see of every root.
func (s *story) after(d time.Duration) *story {
	s.now = s.now.Add(d)
	if !slices.Contains(s.seen, Observation{}) {
		s.Judge(s.seen, s.now)
	}
	return s
}

// waiting stands for both outcomes that are.
const waiting = NotReady

func (s *story) is(want ...Outcome) *story {
	s.t.Helper()
	for i, r := range s.Roots {
		if r.Outcome != want[i] && (want[i] != waiting || r.Outcome != Behind) {
			s.t.Fatalf("object %d is %s (%s), want %s", i, r.Outcome, r.Why, want[i])
		}
	}
	return s
}

func (s *story) because(why string) *story {
	s.t.Helper()
	if !strings.Contains(s.Roots[0].Why, why) {
		s.t.Errorf("the first object is %+v, want %q", s.Roots[0].Result, why)
	}
	return s
}

var gate = Goal{Ready: true, Settle: 10 * time.Second}

func TestAStatusWithNoGenerationIsBelievedAfterAWriteOrAfterSettling(t *testing.T) {
	tell(t, gate, of(undated, "")).sees(0, first, ready).after(9 * time.Second).is(waiting).after(time.Second).is(Unverified)
	tell(t, gate, of(undated, "")).sees(0, first, stalled).is(waiting).after(gate.Settle).is(Failed)
	tell(t, gate, of(undated, "")).sees(0, first, stalled).sees(0, first, ready).is(Unverified)
	tell(t, gate, of(undated, "")).sees(0, first, `phase: Pending`).after(time.Minute).is(waiting)

	t.Run("a new label is no status write", func(t *testing.T) {
		tell(t, gate, of(undated, "")).sees(0, first, ready).sees(0, `{uid: a, generation: 1, labels: {a: b}}`, ready).is(waiting)
	})
	t.Run("a new spec, or another object of the name, starts afresh", func(t *testing.T) {
		for _, next := range []string{second, `{uid: b, generation: 1}`} {
			tell(t, gate, of(undated, "")).sees(0, first, "").sees(0, first, ready).after(time.Minute).
				sees(0, next, ready).after(9 * time.Second).is(waiting).after(time.Second).is(Unverified)
		}
	})
	t.Run("a write before the release does not count", func(t *testing.T) {
		tell(t, gate, of(undated, "r2")).sees(0, second, "").sees(0, second, ready).after(time.Minute).is(waiting).
			sees(0, tagged, ready).is(waiting).after(gate.Settle).is(Unverified)
	})
	t.Run("time does not count for an object that cannot be seen", func(t *testing.T) {
		tell(t, gate, of(undated, "")).sees(0, first, ready).meets(0, errors.New("away")).after(time.Minute).is(waiting).
			sees(0, first, ready).is(Unverified)
	})
}

func TestStrict(t *testing.T) {
	strict := Goal{Ready: true, Strict: true}
	tell(t, strict, of(undated, "r2")).sees(0, first, ready).is(Undecidable)
	tell(t, strict, of(jobs, "")).sees(0, first, `conditions: [{type: Complete, status: "True"}]`).is(Done)
	tell(t, strict, of(dated, "")).sees(0, first, "observedGeneration: 1").is(Unverified)
}

func TestAProfileThatFailsIsBlamed(t *testing.T) {
	for want, profile := range map[string]config.StatusOverride{
		"ready expression: no such key: last":                        {Match: config.Match{"*"}, Ready: "status.last.ok"},
		`observed expression: expected a generation, found "Failed"`: {Match: config.Match{"*"}, Observed: "status.phase"},
	} {
		s := tell(t, gate, of(dated, ""))
		s.config.Status.Overrides = []config.StatusOverride{profile}
		s.sees(0, first, "observedGeneration: 1, phase: Failed").after(gate.Settle).is(Unverified).
			because("its readiness was not judged: error in the profile's " + want)
	}
}

func TestAnOldFailureDoesNotStopTheReleaseThatCuresIt(t *testing.T) {
	old, cured := "observedGeneration: 1, "+stalled, "observedGeneration: 2, "+ready
	tell(t, gate, of(dated, "r2"), of(dated, "")).sees(0, first, old).sees(1, first, old).after(time.Minute).is(waiting, waiting).
		sees(0, tagged, old).is(waiting, waiting).
		sees(1, second, cured).after(gate.moment()).is(waiting, Done).
		sees(0, tagged, "observedGeneration: 2, "+stalled).is(Failed, Done)

	t.Run("nor does a rollback pass for it", func(t *testing.T) {
		tell(t, gate, of(dated, "r2")).sees(0, tagged, old).sees(0, second, cured).is(waiting).
			sees(0, `{uid: a, generation: 2, annotations: {genstamp.io/deployment-id: r1}}`, cured).is(Failed).because("r2 was replaced by r1")
	})
}

func TestARollbackToAnUntaggedReleaseFailsAWaitByID(t *testing.T) {
	found := of(dated, "")
	found.FoundByID = "r2"
	s := tell(t, gate, found).sees(0, tagged, "observedGeneration: 2, phase: Failed").is(waiting)
	s.seen[0].Snapshot = snapshot(t, s.config, dated, `{metadata: {uid: a, generation: 3}, spec: {old: true}, status: {observedGeneration: 3, `+ready+`}}`)
	s.after(0).is(Failed).because("r2 was replaced by a release with no ID")
}

func TestADeploymentIDIsAwaitedOnWhatIsNotJudged(t *testing.T) {
	good := "observedGeneration: 1, " + ready
	secret := of(object.Kind{Version: "v1", Plural: "secrets", Kind: "Secret"}, "r2")
	byKind, byAnnotation := of(undated, "r2"), of(undated, "r2")
	byKind.Ref.Kind.NoStatus, byAnnotation.skip = true, "it is plain data: static"

	for _, goal := range []Goal{{}, gate, {Ready: true, Strict: true}, {Conditions: []Condition{{"Ready", "True"}}}} {
		for _, plain := range []Target{secret, byKind, byAnnotation} {
			tell(t, goal, plain, of(dated, "")).sees(0, "", "").sees(1, first, good).is(waiting, waiting).
				sees(0, first, "").after(time.Minute).is(waiting, waiting).
				sees(0, tagged, "").after(time.Minute).is(Skipped, Done)
		}
		tell(t, goal, secret, of(dated, "r2")).mayNotRead(0).sees(1, first, good).is(Skipped, waiting).
			sees(1, tagged, "observedGeneration: 2, "+ready).is(Skipped, Done)
		tell(t, goal, secret, of(dated, "")).mayNotRead(0).sees(1, first, good).is(Undecidable, waiting)
		tell(t, goal, of(object.CRDs, "r2"), of(dated, "")).sees(1, first, good).mayNotRead(0).is(Undecidable, waiting)
	}

	t.Run("a Job, without --for=ready", func(t *testing.T) {
		job := of(jobs, "r2")
		s := tell(t, Goal{}, job).sees(0, first, "").is(waiting).sees(0, tagged, "").is(Skipped)
		if s.AskedNothing() {
			t.Error("its arrival was no question")
		}
		job.expires = true
		tell(t, Goal{}, job).sees(0, "", "").after(time.Minute).is(waiting)
		tell(t, Goal{}, job, of(dated, "r2")).sees(0, "", "").sees(1, first, "").is(waiting, waiting).sees(1, tagged, "").is(Skipped, waiting)
	})
}

func TestObjectsMustBeReadyTogether(t *testing.T) {
	good := "observedGeneration: 1, " + ready
	tell(t, gate, of(dated, ""), of(dated, "")).sees(0, first, good).sees(1, first, "").is(Done, waiting).
		sees(0, "", "").sees(1, first, good).is(waiting, Done)
	tell(t, Goal{}, of(dated, ""), of(dated, "")).sees(0, first, good).sees(1, first, "").
		sees(0, "", "").sees(1, first, good).is(Done, Done)
}

func TestAJobThatExpires(t *testing.T) {
	job := of(jobs, "")
	job.expires = true
	tell(t, gate, job).sees(0, "", "").is(Undecidable)
	tell(t, gate, job, of(dated, "")).sees(0, "", "").sees(1, first, "").after(gate.Settle).is(Unverified, waiting)
	tell(t, gate, job).sees(0, first, "active: 1").sees(0, "", "").after(time.Minute).is(waiting)
	tell(t, gate, job).sees(0, first, `conditions: [{type: Complete, status: "True"}]`).sees(0, "", "").is(Done)
	tell(t, gate, of(jobs, "")).sees(0, first, `conditions: [{type: Complete, status: "True"}]`).sees(0, "", "").is(Done)

	t.Run("in a tagged release, only a tagged object shows that it was applied", func(t *testing.T) {
		job.deploymentID = "r2"
		tell(t, gate, job, of(dated, "")).sees(0, "", "").sees(1, first, "").after(time.Minute).is(waiting, waiting)
		tell(t, gate, job, of(dated, "r2")).sees(0, "", "").sees(1, tagged, "").after(time.Minute).after(time.Minute).is(Unverified, waiting)
	})
}

func TestTheHookOfAnotherReleaseDoesNotDecideThisOne(t *testing.T) {
	hook := of(jobs, "")
	hook.hook, hook.hookID = true, "r2"
	const broke = `conditions: [{type: Failed, status: "True"}]`
	tell(t, gate, hook).sees(0, first, broke).is(Unverified).sees(0, tagged, broke).is(Failed)
}

func TestProblemsInReading(t *testing.T) {
	forbidden, down := apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New("no")), apierrors.NewInternalError(errors.New("conversion"))
	tell(t, Goal{}, of(dated, "")).meets(0, down).is(Undecidable)
	tell(t, gate, of(dated, "")).meets(0, down).is(waiting)
	tell(t, gate, of(dated, "")).meets(0, errors.New("connection refused")).is(Undecidable)
	tell(t, gate, of(dated, ""), of(dated, "")).sees(0, first, "observedGeneration: 1, "+ready).sees(1, first, "").
		meets(0, forbidden).meets(1, forbidden).is(Done, Undecidable)
}

func TestALapseStartsTheTimeToBeStableAgain(t *testing.T) {
	good := "observedGeneration: 1, " + ready
	s := tell(t, Goal{StableFor: time.Minute}, of(dated, ""))
	for _, step := range []struct {
		status      string
		after, left int
	}{{good, 0, 60}, {good, 50, 10}, {"", 5, 60}, {good, 5, 60}, {good, 60, 0}} {
		s.after(time.Duration(step.after)*time.Second).sees(0, first, step.status)
		if left := s.Unstable(s.now); left != time.Duration(step.left)*time.Second {
			t.Errorf("at %+v, %s is left", step, left)
		}
	}
}
