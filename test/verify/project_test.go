package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

// mainChecksOnly leaves out the steps that these tests are not about.
var mainChecksOnly = []string{"--skip", "repairs,keeps-annotations,rests,survives-restart"}

func TestInputs(t *testing.T) {
	t.Parallel()
	together(t, map[string]func(*testing.T){
		"each sample of a project is tried":           triesEachSample,
		"a derived patch that is rejected is a skip":  skipsARejectedPatch,
		"a missing field hides no early Ready":        findsTwoFaultsInOneRun,
		"the sample is created under the old CRDs":    upgradesCRDs,
		"a command that ignores KUBECONFIG gets here": mirrorsHome,
	}, func(t *testing.T, test func(*testing.T)) { test(t) })
}

func triesEachSample(t *testing.T) {
	port, err := bed.FreePort()
	bed.Must(t, err)
	webhookPort := fmt.Sprint("--webhook-port=", port)
	// testdata is found below.
	cmd := verify(t, append(mainChecksOnly, webhookPort, "--", operator, webhookPort, "has-tenants")...)
	expect(t, run(t, cmd, nil), 0,
		"takes the webhooks from testdata/config/webhook/manifests.yaml",
		`derives --patch '{"spec":{"replicas":2}}'`, `derives --patch '{"spec":{"version":"17"}}'`,
		"databases.example.com, with "+database+": 6 passed", "tenants.example.com, with "+tenant+": 6 passed")
}

func skipsARejectedPatch(t *testing.T) {
	sample := filepath.Join(t.TempDir(), "db.yaml") // Nothing but its count can be changed.
	bed.Must(t, os.WriteFile(sample, []byte("{apiVersion: example.com/v1, kind: Database, metadata: {name: a}, spec: {secretName: password}}"), 0o600))
	cmd := verify(t, append(mainChecksOnly, "-f", sample, "--crds", crds, "--with", secret, "--", operator,
		"wants-odd-replicas")...)
	expect(t, run(t, cmd, nil), 2,
		`skip  observes-change       the operator rejected the derived patch {"spec":{"replicas":2}}`,
		"pass  observes-redeploy", "observes-change could not be decided")
}

func findsTwoFaultsInOneRun(t *testing.T) {
	cmd := verify(t, "-f", database, "--crds", "testdata/free-form-crd.yaml", "--with", secret,
		"--skip", "observes-redeploy,redeploy-is-harmless,repairs,keeps-annotations,rests,survives-restart",
		"--patch", "spec: {replicas: 2}", "--patch", upgrade, "--", operator, "names-no-generation", "is-ready-at-once")
	expect(t, run(t, cmd, nil), 1, "FAIL  schema", "FAIL  not-early", `applies the patch {"spec":{"version":"17"}}`)
}

// The new CRD refuses the sample, and lets one that exists live on.
func upgradesCRDs(t *testing.T) {
	old, err := os.ReadFile(crds + "/bases/example.com_databases.yaml")
	bed.Must(t, err)
	stricter := filepath.Join(t.TempDir(), "crd.yaml")
	text := strings.Replace(string(old), "secretName: {type: string}", "secretName: {type: string, maxLength: 3}", 1)
	bed.Must(t, os.WriteFile(stricter, []byte(text), 0o600))
	cmd := verify(t, append(mainChecksOnly, "-f", database, "--with", secret, "--patch", upgrade,
		"--old-crds", "testdata/free-form-crd.yaml", "--crds", stricter, "--", operator)...)
	expect(t, run(t, cmd, nil), 0, "pass  schema", "6 passed")
}

func mirrorsHome(t *testing.T) {
	home := t.TempDir()
	for _, file := range []string{".kube/config", ".cache/built"} {
		bed.Must(t, os.MkdirAll(filepath.Join(home, filepath.Dir(file)), 0o700))
		bed.Must(t, os.WriteFile(filepath.Join(home, file), []byte("the user's own"), 0o600))
	}
	// By any other path than the real one, Go would compile every module again.
	script := `unset KUBECONFIG; test -f ~/.cache/built && test "$(go env GOMODCACHE)" = "$0/go/pkg/mod" && exec ` + operator
	cmd := verify(t, "-f", database, "--crds", crds, "--with", secret,
		"--skip", "observes-change,observes-redeploy,not-early,redeploy-is-harmless,repairs,keeps-annotations,rests,survives-restart",
		"--", "sh", "-c", script, home)
	cmd.Env = append(cmd.Env, "HOME="+home, "GOPATH=", "GOMODCACHE=", "XDG_CONFIG_HOME="+os.DevNull,
		"GOTOOLCHAIN=local")
	expect(t, run(t, cmd, nil), 0, "pass  observes-create")
	for _, file := range []string{".kube/config", ".cache/built"} {
		if kept, err := os.ReadFile(filepath.Join(home, file)); string(kept) != "the user's own" {
			t.Errorf("%s holds %q: %v", file, kept, err)
		}
	}
}
