package chart

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

func TestOtherWaysToInstallAndAFailedUpgrade(t *testing.T) {
	t.Parallel()
	b := installed(t, `config: {crds: {overrides: [{match: [a.b], level: warn, reason: "costs $(GOMEMLIMIT) $$"}]}}`)

	t.Run("old pods can restart after an upgrade with a bad config", func(t *testing.T) {
		old := b.Node.Pods("webhook")
		bed.Must(t, b.InstallNoWait("config: {stamp: {requestAnnotations: [not an annotation]}}"))
		bed.Eventually(t, func() error {
			return bed.Unless(strings.Contains(b.Node.Logs("webhook"), "is not an annotation key"), "no new pod has said what is wrong")
		})
		for _, pod := range old {
			before := pod.PID()
			pod.Signal(syscall.SIGKILL)
			bed.Eventually(t, func() error { return bed.Unless(pod.PID() != before && pod.Ready(), pod.Name+" has not come back") })
		}
		awaitHealthy(t, b)
	})

	t.Run("a config too large for a variable is mounted", func(t *testing.T) {
		var overrides strings.Builder
		for i := range 3000 {
			fmt.Fprintf(&overrides, "{match: [kind%d.example.com], level: warn, reason: in the baseline}, ", i)
		}
		bed.Must(t, b.Install("config: {crds: {overrides: ["+overrides.String()+"]}}"))
		awaitHealthy(t, b)
	})

	t.Run("as a subchart, through helm template and kubectl apply", func(t *testing.T) {
		bed.Must(t, b.Helm("", "uninstall", bed.Release, "--wait").Err())
		parent := t.TempDir()
		bed.Must(t, os.CopyFS(filepath.Join(parent, "charts", "genstamp"), os.DirFS(bed.Root("deploy", "helm"))))
		bed.Must(t, bed.WriteFiles(parent, map[string][]byte{
			"Chart.yaml": []byte(`{apiVersion: v2, name: platform, version: 1.0.0, dependencies: [{name: genstamp, version: "*", condition: genstamp.enabled}]}`),
		}))
		for _, level := range []string{"debug", "info"} {
			rendered := b.Helm(fmt.Sprintf("{global: {region: eu}, genstamp: {enabled: true, ownGroups: [example.com], logLevel: %s, image: {repository: genstamp, tag: %[1]s}, service: {port: %d}}}", level, b.ServicePort),
				"template", bed.Release, parent, "--values=-")
			bed.Must(t, rendered.Err())
			if strings.Contains(rendered.Stdout, "helm.sh/hook") {
				t.Error("the test's resources are among the manifests")
			}
			bed.Must(t, b.Kubectl(rendered.Stdout, "apply", "-f", "-").Err())
		}
	})
}
