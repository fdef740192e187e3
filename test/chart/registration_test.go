package chart

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/fluxcd/pkg/ssa"
	ssautils "github.com/fluxcd/pkg/ssa/utils"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

const (
	denyOnOurGroups = `config: {crds: {exemptUsers: [restorer], overrides: [
  {match: [lowereds.example.com], level: warn}, {match: [expirings.example.com], level: warn, expires: 2999-01-01},
  {match: ["onc?s.example.org"], level: deny, expires: 2020-01-01}]}}
`
	ownGroups = "ownGroups: [example.com, example.net]\n"

	configurations = "validatingwebhookconfigurations,mutatingwebhookconfigurations"
)

func stampedGroups(t *testing.T, b *bed.Bed) (groups []string) {
	var configuration admissionv1.MutatingWebhookConfiguration
	bed.Must(t, b.Client.Get(t.Context(), client.ObjectKey{Name: bed.Release}, &configuration))
	for _, rule := range configuration.Webhooks[0].Rules {
		groups = append(groups, rule.APIGroups...)
	}
	return groups
}

// Each step starts from what the one before left.
func TestDynamicRegistration(t *testing.T) {
	t.Parallel()
	b := bed.New(t, bed.Options{})
	create := func(kind f.Kind) error { return f.Write{Method: f.Create, DryRun: true}.Send(b, kind.CRD(f.Good)).Err }
	generations := func() string {
		return kubectl(t, b, "get", configurations, "--output=jsonpath={.items[*].metadata.generation}")
	}

	t.Run("nothing is blocked while no pod has started", func(t *testing.T) {
		start := b.Node.Kill("webhook")
		bed.Must(t, b.InstallNoWait(ownGroups+denyOnOurGroups))
		bed.Must(t, errors.Join(widgets.Install(b, f.Good), f.Kind("earlies.example.com").Install(b, f.Missing), f.Kind("nodes.cilium.io").Install(b, f.Good)))
		start()
		bed.Must(t, b.AwaitRollout())
		bed.Must(t, b.Helm("", "test", bed.Release).Err())
		awaitHealthy(t, b)
		if groups := stampedGroups(t, b); !slices.Equal(groups, []string{"apps", "example.com"}) {
			t.Errorf("the rules take %q", groups)
		}
	})

	t.Run("built-in kinds evaluate no condition", func(t *testing.T) {
		evaluations := func() float64 {
			count, err := b.APIServerMetric("apiserver_admission_match_condition_evaluation_seconds_count", "genstamp.io")
			bed.Must(t, err)
			return count
		}
		before := evaluations()
		for kind, rest := range map[string]string{
			"v1, kind: Pod": "spec: {containers: [{name: a, image: a}]}", "v1, kind: ConfigMap": "data: {a: b}",
			"v1, kind: Secret": "stringData: {a: b}", "coordination.k8s.io/v1, kind: Lease": "spec: {holderIdentity: a}",
		} {
			object := f.Parse("{apiVersion: " + kind + ", metadata: {name: a, namespace: default}, " + rest + "}")
			bed.Must(t, errors.Join(f.Write{Method: f.Create}.Send(b, object).Err, f.Write{Method: f.Merge}.Send(b, f.Annotated(object, "a", "b")).Err))
		}
		between := evaluations()
		// The API server counts only evaluations that turn a write away, as they do this one.
		if bed.Must(t, b.Kubectl("", "label", "widget/health", "a=b").Err()); between != before || evaluations() == between {
			t.Errorf("evaluations went from %v to %v, and to %v with a widget's label", before, between, evaluations())
		}
	})

	t.Run("groups come and go, with one write each", func(t *testing.T) {
		const visitors f.Kind = "visitors.example.net"
		var validating, before, after int
		_, err := fmt.Sscan(generations(), &validating, &before)
		bed.Must(t, errors.Join(err, visitors.Install(b, f.Good)))
		bed.Eventually(t, func() error {
			reply := f.Write{Method: f.Apply, DryRun: true}.Send(b, visitors.Object("a", 1))
			return errors.Join(reply.Err, bed.Unless(reply.Err == nil && f.ID(reply.Unstructured) != "", "not stamped"))
		})
		kubectl(t, b, "delete", "crd", string(visitors))
		bed.Eventually(t, func() error {
			return bed.Unless(!slices.Contains(stampedGroups(t, b), "example.net"), "the group is still there")
		})
		if _, err := fmt.Sscan(generations(), &validating, &after); err != nil || after != before+2 {
			t.Errorf("the generation went from %d to %d (%v)", before, after, err)
		}
	})

	t.Run("a refused write is tried ever more seldom, until it passes", func(t *testing.T) {
		setVerb := func(verb string) {
			kubectl(t, b, "patch", "clusterrole", bed.Release, "--type=json", `--patch=[{"op": "replace", "path": "/rules/0/verbs/0", "value": "`+verb+`"}]`)
		}
		refusals := func() float64 {
			count, err := b.APIServerMetric("authorization_attempts_total", `result="no-opinion"`)
			bed.Must(t, err)
			return count
		}
		setVerb("get")
		bed.Eventually(t, func() error {
			answer := b.Kubectl("", "auth", "can-i", "patch", "mutatingwebhookconfigurations/"+bed.Release, "--as=system:serviceaccount:"+bed.Namespace+":"+bed.Release)
			return bed.Unless(answer.Stdout == "no\n", "the right is still there")
		})
		atFirst := refusals()
		bed.Must(t, f.Kind("waiters.queue.example.net").Install(b, f.Good))
		bed.Eventually(t, func() error {
			return bed.Unless(refusals() >= atFirst+8, "the replicas have not tried four times each")
		})
		before := refusals()
		time.Sleep(2 * time.Second)
		if more := refusals() - before; more > 8 {
			t.Errorf("%v more tries", more)
		}
		setVerb("patch")
		bed.Eventually(t, func() error {
			return bed.Unless(slices.Contains(stampedGroups(t, b), "queue.example.net"), "the group is missing")
		})
	})

	t.Run("no client removes the rules or sees drift", func(t *testing.T) {
		before := generations()
		manifest := b.Helm("", "get", "manifest", bed.Release).Stdout
		bed.Must(t, b.Install(ownGroups+denyOnOurGroups+"podLabels: {rolled: again}"))
		bed.Must(t, errors.Join(b.Helm("", "rollback", bed.Release, "--wait").Err(), b.AwaitRollout()))
		objects, err := ssautils.ReadObjects(strings.NewReader(manifest))
		bed.Must(t, err)
		flux, checked := ssa.NewResourceManager(b.Client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"}), 0
		for _, object := range objects {
			if !strings.HasSuffix(object.GetKind(), "WebhookConfiguration") {
				continue
			}
			checked++
			change, err := flux.Apply(t.Context(), object.DeepCopy(), ssa.DefaultApplyOptions())
			if bed.Must(t, err); change.Action != ssa.UnchangedAction {
				t.Errorf("Flux found %s %s", change.Subject, change.Action)
			}
			bed.Must(t, errors.Join(b.Kubectl(f.YAML(object), "apply", "-f", "-").Err(), b.Kubectl(f.YAML(object), "diff", "-f", "-").Err()))
		}
		if after := generations(); after != before || checked != 2 {
			t.Errorf("the generations of %d configurations went from %s to %s", checked, before, after)
		}
	})

	t.Run("with every pod down, only what could be denied is blocked", func(t *testing.T) {
		defer awaitHealthy(t, b)
		defer b.Node.Kill("webhook")()
		for kind, blocked := range map[f.Kind]bool{
			"ours.example.com": true, "expirings.example.com": true, "onces.example.org": true,
			"lowereds.example.com": false, "theirs.example.org": false, "ours.example.com.example.org": false, "ours.exampleacom.org": false,
		} {
			if err := create(kind); (err != nil) != blocked || blocked && !strings.Contains(err.Error(), `failed calling webhook "crds.genstamp.io"`) {
				t.Errorf("%s: %v", kind, err)
			}
		}
		dryRun, failing := f.Write{Method: f.Apply, DryRun: true}, refused.CRD(f.Missing)
		if dryRun.Send(b, f.Annotated(failing, f.ExemptKey, " ")).Err == nil {
			t.Error("a blank exemption counts")
		}
		bed.Must(t, dryRun.Send(b, f.Annotated(failing, f.ExemptKey, "an emergency")).Err)
		bed.Must(t, f.Write{Method: f.Apply, DryRun: true, User: "restorer"}.Send(b, failing).Err)
		kubectl(t, b, "annotate", "crd", string(widgets), f.ExemptKey+"=rollback to 1.4") // as in docs/guides/on-call.md
		bed.Must(t, dryRun.Send(b, widgets.CRD(f.Missing)).Err)
	})

	t.Run("an emergency removal stays", func(t *testing.T) {
		kubectl(t, b, "delete", configurations, bed.Release)
		bed.Must(t, f.Kind("laters.example.org").Install(b, f.Good))
		time.Sleep(2 * time.Second)
		if left := kubectl(t, b, "get", configurations, "--output=name"); left != "" {
			t.Errorf("there is %s", left)
		}
		bed.Must(t, b.Helm("", "upgrade", bed.Release, bed.Root("deploy", "helm"), "--reuse-values").Err())
		awaitHealthy(t, b)
	})
}
