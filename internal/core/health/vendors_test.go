package health

import (
	"fmt"
	"testing"

	"genstamp.io/genstamp/pkg/config"
)

func TestCataloguedReadiness(t *testing.T) {
	const (
		percona  = "perconaxtradbclusters.pxc.percona.com"
		temporal = "temporalclusters.temporal.io"
		gloo     = "upstreams.gloo.solo.io"
		kruise   = "clonesets.apps.kruise.io"
		flink    = "flinkdeployments.flink.apache.org"
		session  = "flinksessionjobs.flink.apache.org"

		log       = `conditions: [{type: error, status: "True"}, {type: ready, status: "True"}]`
		partition = `spec: {replicas: 4, updateStrategy: {partition: 3}}, status: {expectedUpdatedReplicas: 1, `
		suspended = `kind: FlinkDeployment, spec: {job: {state: suspended}}, `
		running   = `kind: FlinkSessionJob, status: {jobStatus: {state: RUNNING}, `
	)
	afterConflict := func(succeededAt int) string {
		return fmt.Sprintf(`status: {conditions: [{type: ReconcileError, status: "True", observedGeneration: 2},
			{type: Ready, status: "True", observedGeneration: 2},
			{type: ReconcileSuccess, status: "True", observedGeneration: %d}]}`, succeededAt)
	}
	for _, c := range []struct{ resource, members, want string }{
		{percona, `status: {state: ready, ` + log + `}`, "ready"},
		{percona, `status: {state: initializing, ` + log + `}`, "not-ready"},
		{percona, `spec: {pause: true}, status: {state: paused, ` + log + `}`, "ready"},
		{temporal, afterConflict(2), "ready"},
		{temporal, afterConflict(1), "not-ready"},
		{gloo, `status: {state: 1}`, "ready"},
		{gloo, `status: {state: 2}`, "not-ready"},
		{gloo, `status: {statuses: {a: {state: Accepted}}}`, "ready"},
		{gloo, `status: {statuses: {a: {state: Accepted}, b: {state: Warning}}}`, "not-ready"},
		{kruise, partition + `readyReplicas: 4, updatedReplicas: 1, updatedReadyReplicas: 1}`, "ready"},
		{kruise, partition + `readyReplicas: 4, updatedReplicas: 0, updatedReadyReplicas: 0}`, "not-ready"},
		{kruise, `status: {replicas: 4, readyReplicas: 4, updatedReplicas: 1}`, "not-ready"},
		{flink, suspended + `status: {lifecycleState: SUSPENDED, jobManagerDeploymentStatus: MISSING}`, "ready"},
		{flink, suspended + `status: {lifecycleState: STABLE}`, "not-ready"},
		{flink, `kind: FlinkDeployment, status: {jobManagerDeploymentStatus: MISSING}`, "not-ready"},
		{session, running + `lifecycleState: STABLE}`, "ready"},
		{session, running + `lifecycleState: STABLE, error: bad jar}`, "not-ready"},
		{session, running + `lifecycleState: ROLLED_BACK}`, "not-ready"},
	} {
		got := parse(t, judgeOf(config.Default(), c.resource, undeclared), c.members).Reading
		if string(got.Readiness) != c.want {
			t.Errorf("%s, %s\nis %s (%s), want %s", c.resource, c.members, got.Readiness, got.Message, c.want)
		}
	}
}
