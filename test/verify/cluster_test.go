package verify

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

// userCluster has the chart and the real Deployment controller. Each test has an operator that watches the namespace of its name.
type userCluster struct{ *bed.Bed }

func startCluster(t *testing.T) userCluster {
	c := userCluster{bed.New(t, bed.Options{})}
	bed.Must(t, c.Kubectl("", "create", "-f", crds+"/bases").Err())
	bed.Must(t, c.Install("{stampWebhook: {namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [unstamped]}]}}}"))
	bed.Must(t, fixture.StartKubelet(t.Context(), c.Bed))
	bed.Eventually(t, func() error {
		if created := c.Kubectl("", "create", "-f", database, "--dry-run=server", "-o", "yaml"); !strings.Contains(created.Stdout, fixture.IDKey) {
			return errors.Join(errors.New("nothing is stamped yet"), created.Err())
		}
		return nil
	})
	return c
}

func (c userCluster) runOperator(t *testing.T, namespace, habits string) {
	cmd := c.Command(operator, append([]string{"--namespace", namespace}, strings.Fields(habits)...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	bed.Must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
}

func (c userCluster) verify(args ...string) *exec.Cmd {
	return c.Command(bed.Binary("genstamp"), append([]string{"verify", "--context", "envtest", "--timeout", "30s"}, args...)...)
}

func (c userCluster) left(t *testing.T, namespace string) string {
	result := c.Kubectl("", "get", "databases,secrets", "-n", namespace, "-o", "jsonpath={.items[*].metadata.name}{.items[*].metadata.finalizers}")
	bed.Must(t, result.Err())
	return result.Stdout
}

func TestInACluster(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	whole := func(habits string, want outcome) func(*testing.T, string) {
		return func(t *testing.T, namespace string) {
			c.runOperator(t, namespace, habits)
			want.skips = append(want.skips, "observes-failure", restart)
			want.check(t, run(t, c.verify("-n", namespace, "-f", database, "--needs", secret, "--patch", "@"+upgrade, "-o", "json"), nil))
			if left := c.left(t, namespace); left != "" {
				t.Errorf("left behind: %s", left)
			}
			expect(t, c.Kubectl("", "get", "namespace", namespace), 0, "Terminating") // No controller here ends it.
		}
	}
	together(t, map[string]func(*testing.T, string){
		"honest":    whole("finalizes", outcome{}),
		"early":     whole("is-ready-at-once", outcome{fails: "not-early"}),
		"copier":    whole("copies-annotations", outcome{"keeps-annotations", []string{"redeploy-is-harmless"}, nil}),
		"unstamped": whole("", outcome{"", []string{"observes-redeploy", "redeploy-is-harmless"}, []string{"it needs genstamp's webhook"}}),
		"finalizer": c.leavesAFinalizer,
		"refusals":  c.refuses,
	}, func(t *testing.T, test func(*testing.T, string)) { test(t, filepath.Base(t.Name())) })
}

func (c userCluster) leavesAFinalizer(t *testing.T, namespace string) {
	c.runOperator(t, namespace, "finalizes never-lets-go")
	cmd := c.verify("-n", namespace, "-f", database, "--with", secret, "--patch", upgrade)
	twice := func(line string) {
		interruptAt(t, cmd, "applies the patch", 1)(line)
		interruptAt(t, cmd, "removes what it made", 1)(line)
	}
	expect(t, run(t, cmd, twice), 2, "interrupted",
		"left in the cluster: database.example.com/orders -n finalizer: it was deleted, and waits for the finalizer example.com/backup")
	if left := c.left(t, namespace); left != `orders["example.com/backup"]` {
		t.Errorf("left behind: %s", left)
	}
}

func (c userCluster) refuses(t *testing.T, namespace string) {
	bed.Must(t, c.Kubectl("", "create", "--validate=false", "-f", tenant).Err())
	elsewhere := filepath.Join(t.TempDir(), "elsewhere.yaml")
	bed.Must(t, os.WriteFile(elsewhere, []byte("{apiVersion: v1, kind: Secret, metadata: {name: a, namespace: default}}"), 0o600))
	for want, args := range map[string][]string{
		"tenant.example.com/shop exists, and verify only creates": {"-f", tenant},
		"secret/a -n default is for another namespace":            {"-f", database, "--with", elsewhere},
		"verify works only in a namespace that it makes":          {"-f", database, "-n", "default"},
		"verify installs none in a cluster of yours":              {"-f", database, "--with", crds},
		"--patch changes nothing in the sample's spec":            {"-f", database, "-n", namespace, "--patch", "spec: {replicas: 1}", "--timeout", "2s"},
	} {
		expect(t, bed.Run(c.verify(args...)), 2, want)
	}
	expect(t, c.Kubectl("", "get", "tenant", "shop"), 0)
	expect(t, c.Kubectl("", "get", "namespace", "default"), 0, "Active")
	if namespaces := c.Kubectl("", "get", "namespaces").Stdout; strings.Contains(namespaces, "genstamp-verify") {
		t.Errorf("a refusal made a namespace:\n%s", namespaces)
	}
}
