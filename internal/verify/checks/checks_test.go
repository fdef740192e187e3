package checks

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/verify/record"
	"genstamp.io/genstamp/pkg/config"
)

// test/verify runs a real controller for each check. These records are of what such a run cannot stage at will.

var (
	databases   = object.Kind{Group: "example.com", Version: "v1", Plural: "databases", Kind: "Database", Schema: object.Schema{Known: true, Declared: true}}
	deployment  = object.Kind{Group: "apps", Version: "v1", Plural: "deployments", Kind: "Deployment"}
	job         = object.Kind{Group: "batch", Version: "v1", Plural: "jobs", Kind: "Job"}
	pod         = object.Kind{Version: "v1", Plural: "pods", Kind: "Pod"}
	statusReady = "{observedGeneration: %d, conditions: [{type: Ready, status: 'True'}]}"
	statusBusy  = "{observedGeneration: %d, conditions: [{type: Ready, status: 'False', reason: Waiting}]}"
)

// script writes a record, one write each second.
type script struct {
	record.Run
	t            *testing.T
	config       *config.Config
	generation   int64
	spec, status string
	last         map[string]*record.Write
}

func (s *script) write(kind object.Kind, uid, metadata, rest string) *record.Write {
	text := fmt.Sprintf("{metadata: {name: %s, uid: %[1]s, resourceVersion: '%d', %s}, %s}", uid, len(s.Writes), metadata, rest)
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		s.t.Fatal(err)
	}
	w, err := record.Read(health.New(s.config.ForKind(kind)), data)
	if err != nil {
		s.t.Fatal(err)
	}
	w.At, w.Previous = time.Duration(len(s.Writes))*time.Second, s.last[uid]
	s.Writes, s.last[uid] = append(s.Writes, &w), &w
	return &w
}

func (s *script) begin(action record.Action) {
	s.Steps = append(s.Steps, record.Step{Action: action, At: time.Duration(len(s.Writes)) * time.Second, First: len(s.Writes), Generation: s.generation})
}

// deploy begins a step that raises the generation.
func (s *script) deploy(action record.Action) {
	s.generation++
	s.begin(action)
	s.report(s.status)
}

func (s *script) report(status string) *record.Write {
	s.status = status
	return s.write(databases, "sample", fmt.Sprintf("generation: %d", s.generation), "spec: {"+s.spec+"}, status: "+status)
}

func (s *script) ready() *record.Write { return s.report(fmt.Sprintf(statusReady, s.generation)) }

func (s *script) workload(readyPods int) *record.Write {
	return s.write(deployment, "db", "generation: 1, ownerReferences: [{uid: sample}]", fmt.Sprintf(`spec: {replicas: 1, template: {}}, status: {
  observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: %d, availableReplicas: %[1]d, conditions: [{type: Available, status: "True"}]}`, readyPods))
}

// rollsOut takes a step, which ends ready with this pod template.
func (s *script) rollsOut(action record.Action, template string) *script {
	if action != record.Create {
		s.deploy(action)
	}
	s.write(deployment, "db", "generation: 1, ownerReferences: [{uid: sample}]", "spec: {replicas: 0, template: {name: "+template+"}}")
	s.ready()
	return s
}

// restarts applies a patch four times, which gives these templates. The third time, the operator is killed.
func (s *script) restarts(first, replayed, disturbed, replayedAgain string) {
	s.Throwaway = true
	s.rollsOut(record.Create, "old").rollsOut(record.Change, first)
	s.rollsOut(record.Reset, "old").rollsOut(record.Replay, replayed)
	s.rollsOut(record.Reset, "old").rollsOut(record.Disturb, disturbed)
	s.Steps[len(s.Steps)-1].Crash = &record.Crash{When: "before its first write"}
	s.rollsOut(record.Reset, "old").rollsOut(record.Replay, replayedAgain)
}

func (s *script) startJob(name string) {
	s.write(job, name, "ownerReferences: [{uid: sample}]", "spec: {}")
}

func (s *script) heartbeats(status string, count int) {
	s.begin(record.Idle)
	for range count {
		s.report(strings.Replace(fmt.Sprintf(status, s.generation), "{", fmt.Sprintf("{beat: %d, ", len(s.Writes)), 1))
	}
}

func TestJudgements(t *testing.T) {
	for _, c := range []struct {
		story, check string
		want         Result
		message      string
		play         func(*script)
	}{
		{"the workload's watch lags behind the sample's", NotEarly, Pass, "only after", func(s *script) {
			s.deploy(record.Change)
			s.workload(0)
			claim, rolledOut := s.ready(), s.workload(1)
			claim.Revision, rolledOut.Revision = rolledOut.Revision, claim.Revision
		}},
		{"only the creation rolled anything out", NotEarly, Skip, "no patch rolled anything out", func(s *script) {
			s.workload(0)
			s.workload(1)
			s.ready()
			s.deploy(record.Change)
			s.ready()
		}},
		{"it sees the new pods ready before their workload says so", NotEarly, Pass, "only after", func(s *script) {
			s.deploy(record.Change)
			s.workload(0)
			for _, phase := range []string{"Pending", "Running"} {
				s.write(pod, "db-0", "annotations: {"+record.PlayedKey+": 'true'}", "status: {phase: "+phase+"}")
			}
			s.ready()
			s.workload(1)
		}},
		{"only its condition names the generation", NotEarly, Fail, "ready at generation 2", func(s *script) {
			s.report("{conditions: [{type: Available, status: 'True', observedGeneration: 1}]}")
			s.deploy(record.Change)
			s.workload(0)
			s.report("{conditions: [{type: Available, status: 'True', observedGeneration: 2}]}")
		}},
		{"with no generation, a Ready that stands may be the old one", NotEarly, Skip, ObservesCreate, func(s *script) {
			s.report("{conditions: [{type: Ready, status: 'True'}]}")
			s.deploy(record.Change)
			s.workload(0)
		}},
		{"it cannot reach its database", ObservesChange, Skip, "--context", func(s *script) {
			s.ready()
			s.deploy(record.Change)
			s.Steps[1].OutsideError = "connection refused"
		}},
		{"a restart loses the change", SurvivesRestart, Fail,
			"spec.template.name = old, where an undisturbed run has new", func(s *script) {
				s.restarts("new", "new", "old", "new")
			}},
		{"each process has a value of its own", SurvivesRestart, Pass, "the same end", func(s *script) {
			s.restarts("first", "first", "second", "second")
		}},
		{"each change brings a random value", SurvivesRestart, Pass, "the same end", func(s *script) {
			s.restarts("a", "b", "c", "d")
		}},
		{"a restart loses the time that replaces the pods", SurvivesRestart, Fail, "the old pods were kept",
			func(s *script) {
				s.restarts("a", "b", "old", "d")
			}},
		{"it never comes back", SurvivesRestart, Skip, "still starting", func(s *script) {
			s.restarts("new", "new", "old", "new")
			last, _ := s.Span(record.Reset)
			s.Steps, s.Writes = s.Steps[:len(s.Steps)-1], s.Writes[:last.First+1]
		}},
		{"it is ready before the workload is", NotEarly, Fail, "ready at generation 1 while deployment/db", func(s *script) {
			s.workload(0)
			s.ready()
			s.workload(1)
		}},
		{"it is ready seconds before it makes the workload", NotEarly, Fail, "deployment/db", func(s *script) {
			s.ready()
			s.begin(record.Idle)
			s.workload(0)
		}},
		{"only the field moves on, beside an older Ready", NotEarly, Fail, "Flux and helm --wait", func(s *script) {
			s.ready()
			s.deploy(record.Change)
			s.report("{observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}")
			s.workload(0)
		}},
		{"another condition tells of the work, beside an older Ready", NotEarly, Pass, "only after", func(s *script) {
			s.ready()
			s.deploy(record.Change)
			s.report("{observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 1}, {type: Seen, status: 'True', observedGeneration: 2}]}")
			s.workload(0)
			s.workload(1)
			s.ready()
		}},
		{"its status has no word on readiness", NotEarly, Skip, "give a profile", func(s *script) {
			s.workload(0)
			s.report("{observedGeneration: 1, lights: 3}")
		}},
		{"a profile reads such a status", NotEarly, Fail, "deployment/db", func(s *script) {
			s.config.Status.Overrides = []config.StatusOverride{{Match: config.Match{databases.Resource()}, Ready: "status.lights == 3"}}
			s.workload(0)
			s.report("{observedGeneration: 1, lights: 3}")
		}},
		{"only a condition names a generation that cannot be finished", ObservesCreate, Skip, "--with", func(s *script) {
			s.report("{conditions: [{type: Ready, status: 'False', observedGeneration: 1}]}")
		}},
		{"it names a generation only on success, and waits for pods", ObservesCreate, Skip, "running pods", func(s *script) {
			s.report("{conditions: [{type: Ready, status: 'False', reason: NodesUnreachable}]}")
		}},
		{"it is ready, and names no generation", ObservesCreate, Fail, "never named generation 1", func(s *script) {
			s.report("{conditions: [{type: Ready, status: 'True'}]}")
		}},
		{"the kind has no generation", ObservesCreate, Skip, "no metadata.generation", func(s *script) {
			s.generation = 0
			s.report("{phase: Ready}")
		}},
		{"the status goes back and recovers", ObservesChange, Fail, "back from generation 2 to 1", func(s *script) {
			s.ready()
			s.deploy(record.Change)
			s.ready()
			s.report(fmt.Sprintf(statusReady, 1))
			s.ready()
		}},
		{"it takes up one change of a burst, and drops the last", ObservesChange, Fail, "stayed behind", func(s *script) {
			s.ready()
			s.deploy(record.Change)
			s.ready()
			s.deploy(record.Burst)
			s.generation++
			s.report(fmt.Sprintf(statusBusy, 3))
		}},
		{"the status runs ahead", ObservesChange, Fail, "generation 3 while the object was at 2", func(s *script) {
			s.ready()
			s.deploy(record.Change)
			s.report(fmt.Sprintf(statusReady, 3))
		}},
		{"a status that misses --patch is not blamed for the redeploy", ObservesRedeploy, Skip, ObservesChange, func(s *script) {
			s.ready()
			s.deploy(record.Change)
			s.deploy(record.Bump)
		}},
		{"it stays ready after --bad-patch", ObservesFailure, Fail, "still says ready", func(s *script) {
			s.ready()
			s.deploy(record.BadChange)
			s.ready()
		}},
		{"it leaves an older Ready standing after --bad-patch", ObservesFailure, Fail, "still says ready", func(s *script) {
			s.ready()
			s.deploy(record.BadChange)
			s.report("{observedGeneration: 2, conditions: [{type: Ready, status: 'True', observedGeneration: 1}]}")
		}},
		{"a Job on a timer starts during one redeploy", RedeployIsHarmless, Pass, "no Job", func(s *script) {
			s.ready()
			s.deploy(record.Bump)
			s.startJob("nightly")
			s.deploy(record.Bump)
		}},
		{"each redeploy starts a Job", RedeployIsHarmless, Fail, "started job/first", func(s *script) {
			s.ready()
			s.deploy(record.Bump)
			s.startJob("first")
			s.deploy(record.Bump)
			s.startJob("second")
		}},
		{"a hash of its annotations is in the pod template", KeepsAnnotations, Fail, "a new ID changed the pod template", func(s *script) {
			s.workload(1)
			s.ready()
			for _, hash := range []string{"a", "b"} {
				s.deploy(record.NewID)
				s.write(deployment, "db", "ownerReferences: [{uid: sample}]", "spec: {template: {hash: "+hash+"}}")
			}
		}},
		{"its first update fills in an empty field", KeepsAnnotations, Pass, "no spec", func(s *script) {
			s.ready()
			s.spec = "resources: {}"
			s.deploy(record.NewID)
			s.deploy(record.NewID)
		}},
		{"it writes each ID into its spec", KeepsAnnotations, Fail, "the sample's own spec", func(s *script) {
			s.ready()
			for _, s.spec = range []string{"id: a", "id: b"} {
				s.deploy(record.NewID)
			}
		}},
		{"it hashes its annotations only when the spec changes", KeepsAnnotations, Fail, "the same spec got another pod template", func(s *script) {
			s.rollsOut(record.Create, "old").rollsOut(record.Change, "new").rollsOut(record.Burst, "new").rollsOut(record.NewID, "new").rollsOut(record.Redo, "hashed")
		}},
		{"each change of its spec gives new pods", KeepsAnnotations, Pass, "no pod template", func(s *script) {
			s.rollsOut(record.Create, "a").rollsOut(record.Change, "b").rollsOut(record.Burst, "c").rollsOut(record.NewID, "c").rollsOut(record.Redo, "d")
		}},
		{"it names a generation that it read after its work", ObservesChange, Fail, "the pods of an earlier one", func(s *script) {
			s.rollsOut(record.Create, "old").rollsOut(record.Change, "new").rollsOut(record.Burst, "old")
		}},
		{"it had failed before --bad-patch, and says the same after it", ObservesFailure, Skip, "did not become ready", func(s *script) {
			s.report(fmt.Sprintf(statusBusy, 1))
			s.deploy(record.BadChange)
			s.report(fmt.Sprintf(statusBusy, 2))
		}},
		{"it never got as far as a workload", KeepsAnnotations, Skip, "did not become ready", func(s *script) {
			s.report(fmt.Sprintf(statusBusy, 1))
			s.deploy(record.NewID)
		}},
		{"it cannot apply its workload with an ID", KeepsAnnotations, Fail, "a field that cannot change", func(s *script) {
			s.ready()
			s.deploy(record.Bump)
			s.ready()
			s.deploy(record.NewID)
			s.report(fmt.Sprintf(statusBusy, s.generation))
		}},
		{"one periodic reconcile writes often", Rests, Pass, "fewer than five", func(s *script) {
			s.ready()
			s.heartbeats(statusReady, 6)
			s.heartbeats(statusReady, 4)
		}},
		{"it writes five times again", Rests, Fail, "5 times", func(s *script) {
			s.ready()
			s.heartbeats(statusReady, 5)
			s.heartbeats(statusReady, 5)
		}},
		{"it is still at work", Rests, Skip, "did not become ready", func(s *script) {
			s.heartbeats(statusBusy, 9)
			s.heartbeats(statusBusy, 9)
		}},
	} {
		t.Run(c.story, func(t *testing.T) {
			if got := Lookup(c.check).Judge(play(t, c.play)); got.Result != c.want || !strings.Contains(got.Message, c.message) {
				t.Errorf("%s: %s, %q; want %s, %q", c.check, got.Result, got.Message, c.want, c.message)
			}
		})
	}
}

// play returns the record of a sample's creation, and of what follows.
func play(t *testing.T, then func(*script)) *record.Run {
	s := &script{
		Run: record.Run{Kind: databases, Sample: "sample", HasBadPatch: true},
		t:   t, config: config.Default(), status: "{}", last: map[string]*record.Write{},
	}
	s.deploy(record.Create)
	then(s)
	return &s.Run
}

func TestTheNewestObjectIsLastHoweverOftenAnOlderIsWritten(t *testing.T) {
	live := play(t, func(s *script) {
		s.startJob("standby")
		s.startJob("active")
		s.startJob("standby")
	}).Live()
	if newest := live[len(live)-1].UID; len(live) != 3 || newest != "active" {
		t.Errorf("of %d objects, the last is %s", len(live), newest)
	}
}

func TestNothingPassesWithoutAController(t *testing.T) {
	run := play(t, func(*script) {})
	for _, check := range All {
		want := Skip
		if check.ID == ObservesCreate {
			want = Fail
		}
		if got := check.Judge(run); got.Result != want {
			t.Errorf("%s: %s, want %s: %s", check.ID, got.Result, want, got.Message)
		}
	}
	if unproved := Unproved(run); len(unproved) != 2 {
		t.Errorf("unproved: %v", unproved)
	}
	if override := Override(run); override.Enabled != nil || override.GenerationBump != nil {
		t.Errorf("it advises %+v", override)
	}
}

func TestARefusedBumpIsTurnedOff(t *testing.T) {
	run := play(t, func(s *script) {
		s.ready()
		s.Admission.BumpRefused = "genstampRedeploy is a forbidden property"
	})
	if bump := Override(run).GenerationBump; bump == nil || *bump {
		t.Error("the override leaves the bump on")
	}
	if got := Lookup(ObservesRedeploy).Judge(run); got.Result != Skip || !strings.Contains(got.Message, "forbidden property") {
		t.Errorf("%s: %s", got.Result, got.Message)
	}
}
