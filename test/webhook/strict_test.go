package webhook

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/ssa"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

func addWebhook(t *testing.T, webhook f.Webhook) {
	remove, err := webhook.Start(cluster)
	bed.Must(t, err)
	t.Cleanup(func() { bed.Must(t, remove()) })
}

func TestFluxWithForceKeepsAnObjectBehindAStrictWebhook(t *testing.T) {
	for kind, warns := range map[f.Kind]bool{"virtualmachines.kubevirt.io": false, "machines.strict.example.com": true} {
		t.Run(string(kind), func(t *testing.T) {
			install(t, kind)
			addWebhook(t, f.Webhook{Name: string(kind), Path: "/machines-validate", Kind: kind, Answer: f.RefuseUnknownFields})
			flux := ssa.NewResourceManager(cluster.Client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})
			options := ssa.DefaultApplyOptions()
			options.Force = true
			release := func(id string) *unstructured.Unstructured {
				manifest := f.Annotated(kind.Object("precious", 1), f.DeploymentIDKey, id)
				_, err := flux.ApplyAll(t.Context(), []*unstructured.Unstructured{manifest}, options)
				bed.Must(t, err)
				return get(t, manifest)
			}
			if first, second := release("one"), release("two"); first.GetUID() != second.GetUID() || f.ID(second) != "two" {
				t.Errorf("UID %s became %s, with ID %q", first.GetUID(), second.GetUID(), f.ID(second))
			}

			reply := exchange(t, merge, f.Annotated(kind.Object("precious", 1), f.RedeployKey, "three"))
			if warned := strings.Contains(fmt.Sprint(reply.Warnings), "not raised, as webhook "+string(kind)); warned != warns || reply.GetGeneration() != 1 {
				t.Errorf("generation %d, with warnings %q", reply.GetGeneration(), reply.Warnings)
			}
			if warns && metricNow(t, "genstamp_bumps_withheld_total", `dry_run="false"`) < 2 {
				t.Error("the withheld bumps were not counted")
			}
		})
	}
}

func TestTheGuardFollowsWebhooksAsTheyComeAndGo(t *testing.T) {
	kind := install(t, "visitors.example.com")
	send(t, apply, kind.Object("a", 1))
	awaitBump := func(manager string, want bool) {
		bed.Eventually(t, func() error {
			reply := f.Write{Method: f.Merge, DryRun: true, FieldManager: manager}.Send(cluster, f.Annotated(kind.Object("a", 1), f.RedeployKey, "a"))
			if reply.Err == nil && (reply.GetGeneration() == 2) != want {
				return errors.New("the bump is not as it should be")
			}
			return reply.Err
		})
	}
	remove, err := f.Webhook{Name: "visitor", Mutating: true, Kind: kind, Answer: allow}.Start(cluster)
	bed.Must(t, err)
	awaitBump("helm", false)
	awaitBump("genstamp", true)
	bed.Must(t, remove())
	awaitBump("helm", true)
}

func allow(admission.Request, *unstructured.Unstructured) admission.Response {
	return admission.Allowed("")
}

func TestRedeploymentsStillWorkBehindLenientWebhooks(t *testing.T) {
	const redeployments = 200
	for kind, webhook := range map[f.Kind]f.Webhook{
		"builts.kubebuilder.example.com": {Name: "kubebuilder", Path: "/validate-kubebuilder-example-com-v1-built"},
		"policeds.example.com":           {Name: "policy-engine", Path: "/v1/admit", EveryGroup: true},
	} {
		t.Run(webhook.Name, func(t *testing.T) {
			webhook.Kind, webhook.Answer = install(t, kind), allow
			addWebhook(t, webhook)
			controller, err := f.StartController(t.Context(), cluster, kind)
			bed.Must(t, err)
			for i := range redeployments + 1 {
				_, err := f.AwaitObserved(cluster, send(t, apply, f.Annotated(kind.Object("a", 1), f.DeploymentIDKey, fmt.Sprint("run-", i))))
				bed.Must(t, err)
			}
			if got := controller.Reconciles("a") - 1; got != redeployments {
				t.Errorf("reconciled %d of %d redeployments", got, redeployments)
			}
		})
	}
}

func TestAVisibleBumpIsNotPutBackBehindAStrictWebhook(t *testing.T) {
	t.Parallel()
	kind := f.Kind("opaques.strict.example.com")
	bed.Must(t, kind.Install(cluster, f.Version{Status: f.Good.Status, OpaqueRoot: true}))
	send(t, apply, kind.Object("a", 1))
	if bumped := send(t, merge, f.Annotated(kind.Object("a", 1), f.RedeployKey, "a")); bumped.Object["genstampRedeploy"] == nil {
		t.Fatalf("no bump in %v", bumped.Object)
	}
	addWebhook(t, f.Webhook{Name: "latecomer", Kind: kind, Answer: f.RefuseUnknownFields})
	bed.Eventually(t, func() error { return f.Write{Method: f.Put}.Send(cluster, kind.Object("a", 2)).Err })
}
