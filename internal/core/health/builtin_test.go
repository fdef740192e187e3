package health

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

func builtIn(group, kind string) *Judge {
	return New(config.Default().ForKind(object.Kind{Group: group, Version: "v1", Kind: kind, Plural: strings.ToLower(kind) + "s"}))
}

// A ReplicaSet is left out: kstatus also asks that its pods have every label of its template.
func TestBuiltInKindsAgreeWithKstatus(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	counts := strings.Fields(`replicas readyReplicas availableReplicas updatedReplicas currentReplicas fullyLabeledReplicas
		desiredNumberScheduled currentNumberScheduled updatedNumberScheduled numberAvailable numberReady`)
	phases := map[string][]string{"Pod": {"Running", "Succeeded"}, "PersistentVolumeClaim": {"Bound", "Pending"}}
	for _, name := range []string{"apps/Deployment", "apps/StatefulSet", "apps/DaemonSet", "/PersistentVolumeClaim", "/Pod"} {
		group, kind, _ := strings.Cut(name, "/")
		j, seen := builtIn(group, kind), map[readiness.Readiness]int{}
		for range 1000 {
			status := `"observedGeneration":` + pick("2", "2", "2", "1")
			for _, count := range counts {
				number := pick("2", "2", "2", "2", "2", "2", "2", "1", "3")
				if count == "updatedReplicas" { // No more can be updated than there are.
					number = min(number, "2")
				}
				status += fmt.Sprintf(",%q:%s", count, number)
			}
			data := fmt.Appendf(nil, `{"apiVersion":%q,"kind":%q,"metadata":{"generation":2},"spec":{%s%s"replicas":2},"status":{%s,"phase":%q,"updateRevision":%q,
				"containerStatuses":[{"name":"a","state":{"waiting":{"reason":%q}}}],
				"conditions":[{"type":%q,"status":%q},{"type":"Progressing","status":"True","reason":%q}]}}`,
				strings.TrimPrefix(group+"/v1", "/"), kind, pick("", `"progressDeadlineSeconds":600,`),
				pick("", `"updateStrategy":{"rollingUpdate":{"partition":1}},`),
				status, pick(append(phases[kind], "Running")...), pick("", "b"), pick("CrashLoopBackOff", "ContainerCreating"),
				pick("Available", "Ready", "ReplicaFailure"), pick("True", "True", "False"), pick("NewReplicaSetAvailable", "ReplicaSetUpdated", "ProgressDeadlineExceeded"))
			want := byKstatus(t, data)
			o, err := j.Parse(data)
			if got := j.Judge(o, Terms{}); err != nil || got.Readiness != want {
				t.Fatalf("%s\nis %s (%s), but kstatus says %s; error %v", data, got.Readiness, got.Message, want, err)
			}
			seen[want]++
		}
		if seen[readiness.Ready] < 10 || seen[readiness.NotReady] < 10 {
			t.Errorf("the %ss are too much alike to show anything: %v", kind, seen)
		}
	}
}

func TestBuiltInKinds(t *testing.T) {
	jobs, pods := builtIn("batch", "Job"), builtIn("", "Pod")
	expect(t, jobs, `status: {startTime: "2026-01-01T00:00:00Z", active: 1}`, "unsupported not-ready: it is not complete")
	expect(t, jobs, `status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded}]}`,
		"unsupported failed: Failed is True (BackoffLimitExceeded)")
	if v := expect(t, jobs, `status: {conditions: [{type: Complete, status: "True"}]}`, "unsupported ready"); v.Evidence != NamesGeneration || !v.NamesNoGeneration() {
		t.Errorf("%+v", v)
	}
	expect(t, pods, `status: {phase: Failed}`, "unsupported failed")
	expect(t, pods, `status: {phase: Running, containerStatuses: [7]}`, "unsupported unknown")
	expect(t, builtIn("apps", "Deployment"), `spec: {replicas: 3}, status: {observedGeneration: 2, replicas: 3, readyReplicas: 3, availableReplicas: 3,
		conditions: [{type: Available, status: "True"}, {type: ReplicaFailure, status: "True", reason: FailedCreate, message: over quota}]}`,
		"current not-ready: 0 of 3 pods updated; ReplicaFailure is True (FailedCreate): over quota")
	const sound = "observedGeneration: 2, replicas: 2, readyReplicas: 2, currentReplicas: 2, "
	sets := builtIn("apps", "StatefulSet")
	expect(t, sets, `spec: {replicas: 2, minReadySeconds: 60}, status: {`+sound+`availableReplicas: 1}`, "current not-ready: 1 of 2 pods ready for 60")
	expect(t, sets, `spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 2}}}, status: {`+sound+`}`, "current unknown: 2 of 2 pods ready, but")
	expect(t, sets, `spec: {replicas: 2, updateStrategy: {rollingUpdate: {partition: 2}}}, status: {`+sound+`updatedReplicas: 2}`, "current ready")
	expect(t, sets, `spec: {replicas: 2, updateStrategy: {type: OnDelete}}, status: {`+sound+`}`, "current unknown: 2 of 2 pods ready, but under OnDelete")
	expect(t, builtIn("apps", "DaemonSet"), `status: {observedGeneration: 2, desiredNumberScheduled: 0}`, "current unknown: no node")
	expect(t, builtIn("apps", "ReplicaSet"), `spec: {replicas: 1}, status: {`+sound+`availableReplicas: 2}`, "current not-ready: it still has 2")
	expect(t, pods, `status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", reason: Unschedulable}]}`, "unsupported not-ready")
	if secrets := builtIn("", "Secret"); !secrets.AllPlainData() || jobs.AllPlainData() {
		t.Error("a Secret is plain data, and a Job is not")
	}
}
