package redeploy

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

func TestRedeployReachesAController(t *testing.T) {
	t.Parallel()
	apps, namespace := live.Kind{Name: "App", Group: "redeploy.example", Status: live.GoodStatus}.Install(t), cluster.NewNamespace(t)
	apps.Control(t, live.Sound, live.OnNewGeneration)
	app := apps.Object(t, namespace, "a").Deploy("{}")

	bed.Expect(t, app.Genstamp("redeploy", "--id=x", "--dry-run=server"), 0, "redeployed as x, generation 1 -> 2 (server dry run)")
	bed.Expect(t, cluster.Genstamp("redeploy", "-n", namespace, apps.Resource(), "a", "absent"), 2, "not found")
	bed.Must(t, app.AtGeneration(1))

	const id = `"quoted" \ ~/{{id}}`
	bed.Expect(t, app.Genstamp("redeploy", "--id", id, "--wait", "--for=current"), 0, "generation 1 -> 2", "current: status describes generation 2")
	bed.Must(t, bed.Same("the correlation ID", app.ID(), id))
	if !slices.ContainsFunc(app.Get().GetManagedFields(), func(e metav1.ManagedFieldsEntry) bool { return e.Manager == "genstamp" }) {
		t.Error("the field manager is not genstamp")
	}
	bed.Expect(t, app.Genstamp("redeploy", "--id", id, "--wait", "--for=current"), 2, "already redeployed with this ID")

	owned := apps.Object(t, namespace, "owned").Deploy("{}").
		Patch(fmt.Sprintf("metadata: {ownerReferences: [{apiVersion: redeploy.example/v1, kind: App, name: a, uid: %s, controller: true}]}", app.Get().GetUID()))
	bed.Expect(t, owned.Genstamp("redeploy", "--wait", "--for=current"), 0, "current: status describes generation 2")
	bed.Expect(t, live.Deployments.Object(t, namespace, "a").Deploy(live.WorkloadSpec).Genstamp("redeploy", "--wait", "--for=current"), 0, "current")

	const many = 25 // more than are watched by name
	for i := range many {
		apps.Object(t, namespace, fmt.Sprint("shop-", i)).Deploy("{}").Patch("metadata: {labels: {team: shop}}")
	}
	result := cluster.Genstamp("redeploy", "-n", namespace, apps.Resource(), "-l", "team=shop", "--wait", "--for=current")
	bed.Expect(t, result, 0)
	bed.Must(t, bed.Same("the objects redeployed and seen", strings.Count(result.Stdout, "current: status describes generation 2"), many))
	bed.Must(t, app.AtGeneration(2))
}

func TestRedeploySaysWhyAGenerationDidNotRise(t *testing.T) {
	t.Parallel()
	namespace := cluster.NewNamespace(t)
	quiets := live.Kind{Name: "Quiet", Group: "redeploy.example", Status: live.GoodStatus}.Install(t)
	current := func(k live.Kind, name string) live.Object {
		return k.Object(t, namespace, name).Deploy("{}").Report(live.ReadyAt(1, 1))
	}
	deleted := current(quiets, "deleted").Patch("metadata: {finalizers: [redeploy.example/hold]}")
	deleted.Delete()

	for cause, o := range map[string]live.Object{
		"generationBump is off":                               current(quiets, "a"),
		"it was not stamped":                                  current(quiets.Bare().Install(t), "a"),
		"the object is being deleted":                         deleted,
		"no annotation moves the generation of a StatefulSet": live.StatefulSets.Object(t, namespace, "a").Deploy(live.WorkloadSpec),
	} {
		bed.Expect(t, o.Genstamp("redeploy"), 0, "warning", cause)
		bed.Expect(t, o.Genstamp("redeploy", "--wait"), 2, "did not rise", cause)
	}
}

func TestRedeployDoesNotPassARestoredStatusOffAsAnAnswer(t *testing.T) {
	t.Parallel()
	restored := live.Kind{Name: "Restore", Group: "redeploy.example", Status: live.GoodStatus}.Install(t).
		Object(t, cluster.NewNamespace(t), "a").Deploy("{}").Report(live.ReadyAt(2, 2))
	bed.Expect(t, restored.Genstamp("redeploy", "--wait"), 2, "already names generation 2")
	bed.Must(t, restored.AtGeneration(1))
}

func TestBadArguments(t *testing.T) {
	t.Parallel()
	for args, message := range map[string]string{
		"redeploy deploy/a --id=":                   "printable ASCII",
		"redeploy deploy/a --dry-run=client":        "expected none or server",
		"redeploy deploy/a --dry-run=server --wait": "nothing to --wait for",
		"redeploy deploy/a --timeout=1m":            "--timeout needs --wait",
		"redeploy deploy":                           "no name was specified",
	} {
		bed.Expect(t, cluster.Genstamp(strings.Fields(args)...), 2, message)
	}
}
