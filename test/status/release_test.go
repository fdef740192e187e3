package status

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/predicate"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// completeJob stands in for the Job controller, which the bed does not run.
func completeJob(ctx context.Context, api client.Client, job *unstructured.Unstructured) error {
	return f.WriteStatus(ctx, api, job, fmt.Sprintf(`{startTime: %[1]q, completionTime: %[1]q, succeeded: 1,
  conditions: `+bed.CompleteJobConditions()+`}`, time.Now().Format(time.RFC3339)))
}

func TestAHelmReleaseIsFollowedThroughUpgradeEditAndRollback(t *testing.T) {
	n := newNamespace(t)
	bed.Must(t, f.Run(t.Context(), cluster, "jobs.batch", completeJob, predicate.GenerationChangedPredicate{}))
	// Helm 3 gives a post-renderer no hooks, so there the Job is of no release.
	job, jobRow, total := func(string) string { return "" }, "", 3
	if !bed.IsHelm3() {
		job = func(id string) string { return "Job/migrate unsupported ready " + id + "\n" }
		jobRow, total = `^job.batch/migrate +- +ready +- `, 4
		bed.Must(t, cluster.Helm("", "plugin", "install", bed.Root("deploy", "helm-plugin")).Err())
	}
	helm := func(user, command string, flags []string) {
		cmd := cluster.Command(bed.Tool("helm"), slices.Concat(strings.Fields(command), flags,
			[]string{"--namespace", n.name, "--kube-as-user", user, "--kube-as-group", "system:masters"})...)
		cmd.Env = append(cmd.Env, "PATH="+bed.Binary("")+":"+os.Getenv("PATH"))
		bed.Must(t, bed.Run(cmd).Err())
	}

	helm("alice", "install shop testdata/shop", bed.PostRenderer("--id=r1"))
	n.awaitStatus("r1", 0, `
Database/cache current ready r1 alice
  Deployment/cache current ready r1
    ReplicaSet/cache current ready r1
Deployment/web current ready r1 alice
  ReplicaSet/web current ready r1
`+job("r1")+`Widget/front current ready r1 alice`)
	n.expectHistory("widget/front", "r1 1 alice")

	helm("bob", "upgrade shop testdata/shop --set=image=shop:2", bed.PostRenderer("--id=r2"))
	upgraded := `
Database/cache current ready r2 bob
  Deployment/cache current ready r2
    ReplicaSet/cache current ready r2
Deployment/web current ready r2 bob
  ReplicaSet/web current ready r2
` + job("r2")
	n.awaitStatus("r2", 0, upgraded+"Widget/front current ready r2 bob")
	n.awaitStatus("r1", 0, `
Database/cache current ready r2 bob superseded
  Deployment/cache current ready r2
    ReplicaSet/cache current ready r2
Deployment/web current ready r2 bob superseded
  ReplicaSet/web current ready r2
Widget/front current ready r2 bob superseded`)
	n.expectHistory("widget/front", "r2 2 bob", "r1 1 alice")

	n.kubectl("patch", "widget", "front", "--type=merge", `--patch={"spec": {"size": 9}}`, "--as=carol", "--as-group=system:masters")
	n.awaitStatus("r2", 0, upgraded+"Widget/front current ready UUID carol superseded")
	n.expectHistory("widget/front", "UUID 3 carol", "r2 2 bob", "r1 1 alice")
	expect(t, n.genstamp("status", "r2"), 0,
		`^NAME +STATE +READINESS +BY +LAST WRITE +NOTE$`,
		`^database.example.com/cache +current +ready +bob +\w+ ago\n└─ deployment.apps/cache .*\n   └─ replicaset.apps/cache-`,
		jobRow,
		`^widget.example.com/front +current +ready +carol +\w+ ago +superseded by \S+, after bob deployed r2$`,
		fmt.Sprintf(`^r2 in namespace \S+: %d done. 1 superseded since.$`, total))

	helm("dave", "rollback shop 1", bed.InHelm4("--force-conflicts"))
	n.awaitStatus("r1", 0, `
Database/cache current ready r1 dave
  Deployment/cache current ready r1
    ReplicaSet/cache current ready r1
Deployment/web current ready r1 dave
  ReplicaSet/web current ready r1
Widget/front current ready r1 dave`)
	n.awaitStatus("r2", 1, `
Database/cache current ready r1 dave superseded
  Deployment/cache current ready r1
    ReplicaSet/cache current ready r1
Deployment/web current ready r1 dave superseded
  ReplicaSet/web current ready r1
`+job("r2")+`Widget/front current ready r1 dave superseded`)
	n.expectHistory("widget/front", "r1 4 dave", "UUID 3 carol", "r2 2 bob", "r1 1 alice")
	n.expectHistory("database/cache", "r1 3 dave", "r2 2 bob", "r1 1 alice")
	n.expectHistory("deployment/web", "r1 3 dave", "r2 2 bob", "r1 1 alice")
	expect(t, n.genstamp("history", "deploy", "web"), 0, `\AID +GENERATION +BY\nr1 +3 +dave\nr2 +2 +bob\nr1 +1 +alice\n\z`)
	expect(t, n.genstamp("history", "deploy/cache"), 0, `is owned; ask for the history of Database/cache$`)
}
