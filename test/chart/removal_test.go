package chart

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

// Each step starts from what the one before left.
func TestFromStaticRulesToDynamicOnesAndAway(t *testing.T) {
	t.Parallel()
	b := bed.New(t, bed.Options{GarbageCollector: true, NamespaceController: true})
	bed.Must(t, errors.Join(b.Install("registration: static"), widgets.Install(b, f.Good)))
	awaitHealthy(t, b)
	awaitWildcard := func(t *testing.T, want bool) {
		bed.Eventually(t, func() error {
			return bed.Same("that a rule takes every group", slices.Contains(stampedGroups(t, b), "*"), want)
		})
	}
	await := func(t *testing.T, want string, args ...string) {
		t.Helper()
		bed.Eventually(t, func() error { return bed.Same(strings.Join(args, " "), kubectl(t, b, args...), want) })
	}
	const owners = "--output=jsonpath={..ownerReferences[*].kind}"

	t.Run("the switch may miss a write, and fails none", func(t *testing.T) {
		for _, failure := range underTraffic(t, b, func() {
			bed.Must(t, b.Install(""))
			awaitWildcard(t, false)
			awaitHealthy(t, b)
		}) {
			if !errors.Is(failure, errMissed) {
				t.Error(failure)
			}
		}
	})
	unnoticed(t, b, "a rollback to static", func(t *testing.T) {
		bed.Must(t, errors.Join(b.Helm("", "rollback", bed.Release, "--wait").Err(), b.AwaitRollout()))
		awaitWildcard(t, true)
	})

	t.Run("an uninstall takes the monitor's Lease", func(t *testing.T) {
		bed.Must(t, b.Install("{registration: static, monitor: {enabled: true, apiGroups: [apps]}}"))
		await(t, "ServiceAccount", "get", "leases", owners)
		bed.Must(t, b.Helm("", "uninstall", bed.Release, "--wait").Err())
		await(t, "", "get", "leases,pods", "--output=name")
	})

	deleteNamespace := func(t *testing.T) {
		await(t, "Namespace Namespace", "get", configurations, owners)
		kubectl(t, b, "delete", "namespace", bed.Namespace, "--timeout=3m")
		await(t, "", "get", configurations, "--output=name")
		bed.Eventually(t, func() error { return f.Write{Method: f.Create, DryRun: true}.Send(b, refused.CRD(f.Good)).Err })
	}
	t.Run("deleting the namespace frees own CRDs", func(t *testing.T) {
		bed.Must(t, b.Install("replicas: 1"))
		deleteNamespace(t)
	})
	t.Run("the same under static rules, though no pod ever ran", func(t *testing.T) {
		bed.Must(t, b.InstallNoWait("{registration: static, replicas: 0}"))
		deleteNamespace(t)
	})
}
