package install

import (
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
	"genstamp.io/genstamp/test/node"
)

func TestAnUninstallLeavesNothing(t *testing.T) {
	bed.Must(t, node.Publish())
	term := takeTurn(t)
	term.UseHelm3() // The other tests install with Helm 4.
	install(term, node.Version, "--set monitor.enabled=true --set 'monitor.apiGroups={example.com}'")
	remains := func() string {
		return term.Must(`kubectl get --output=name all,leases,secrets,configmaps,serviceaccounts,roles,rolebindings,` +
			`poddisruptionbudgets,clusterroles,clusterrolebindings,` +
			`validatingwebhookconfigurations,mutatingwebhookconfigurations | sed -n /genstamp/p`)
	}
	bed.Eventually(t, func() error {
		if installed := remains(); !strings.Contains(installed, "lease.") {
			return fmt.Errorf("the monitor has no Lease among\n%s", installed)
		}
		return nil
	})

	term.Must("helm uninstall genstamp")
	bed.Eventually(t, func() error {
		if left := remains(); left != "" {
			return fmt.Errorf("these are left:\n%s", left)
		}
		return nil
	})
}

func TestDeletingTheNamespaceUnblocksOwnCRDs(t *testing.T) {
	bed.Must(t, node.Publish())
	term := takeTurn(t)
	install(term, node.Version, "")
	bed.Eventually(t, func() error { return badCRDWrite(0) })

	term.Must("kubectl delete namespace genstamp --timeout=5m")
	bed.Eventually(t, func() error { return apply(widgets.CRD(f.Missing)) })
	bed.Eventually(t, func() error {
		if left := term.Must("kubectl get validatingwebhookconfigurations,mutatingwebhookconfigurations"); left != "" {
			return fmt.Errorf("these are left:\n%s", left)
		}
		return nil
	})

	// What cannot go with a namespace, such as a ClusterRole, must not be in the way.
	install(term, node.Version, "")
	bed.Eventually(t, func() error { return badCRDWrite(0) })
}
