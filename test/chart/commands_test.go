package chart

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"genstamp.io/genstamp/test/bed"
	f "genstamp.io/genstamp/test/fixture"
)

const (
	vendors f.Kind = "brokers.vendor.example"
	sources f.Kind = "routes.vendor.example"
)

// leastArguments are what each command needs to act on the vendor's object. Its manifest is the standard input.
var leastArguments = map[string]string{
	"audit": "", "doctor": "", "tag": "", "verify": "", "version": "", "help": "", "options": "",
	"check": "-", "completion": "bash", "explain": "missing",
	"history": "broker/a", "redeploy": "broker/a", "status": "broker/a", "wait": "broker/a", "ship": "-f -",
}

func reportReady(ctx context.Context, api client.Client, o *unstructured.Unstructured) error {
	o.Object["status"] = map[string]any{"observedGeneration": o.GetGeneration(), "phase": "Ready"}
	return api.Status().Update(ctx, o)
}

// tryEveryCommand fails if one prints the vendor's manifest with an annotation, or leaves one on its object.
func tryEveryCommand(t *testing.T, b *bed.Bed, flags ...string) {
	manifest := vendors.Object("a", 1)
	commands := b.Genstamp("__complete", "")
	bed.Expect(t, commands, 0, "\nredeploy\t", "\ntag\t")
	for line := range strings.Lines(commands.Stdout) {
		command, _, described := strings.Cut(line, "\t")
		if !described {
			continue
		}
		arguments, known := leastArguments[command]
		if !known {
			t.Errorf("add %s to leastArguments", command)
			continue
		}
		cmd := b.Command(bed.Binary("genstamp"), append(strings.Fields(command+" "+arguments), flags...)...)
		cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(f.YAML(manifest))
		cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(bed.Tool("kubectl"))+string(os.PathListSeparator)+os.Getenv("PATH"))
		result := bed.Run(cmd)
		if command == "tag" && strings.Contains(result.Stdout, "genstamp.io/") {
			t.Errorf("tag printed %s", result.Stdout)
		}
		if stored := f.YAML(get(t, b, manifest)); strings.Contains(stored, " genstamp.io/") {
			t.Fatalf("%s left %s", result.Command, stored)
		}
	}
}

// Each step starts from what the one before left.
func TestNoCommandAnnotatesAKindThatIsNotKnownToBeSafe(t *testing.T) {
	t.Parallel()
	b := bed.New(t, bed.Options{})
	ready := f.Version{Status: "{type: object, x-kubernetes-preserve-unknown-fields: true}"}
	bed.Must(t, errors.Join(widgets.Install(b, f.Good), vendors.Install(b, ready), sources.Install(b, f.Good)))
	bed.Must(t, f.Run(t.Context(), b, vendors, reportReady))
	send(t, b, apply, vendors.Object("a", 1))
	const limited = "--as=limited" // may not read the installed configuration
	kubectl(t, b, "create", "clusterrole", "limited", "--verb=*", "--resource="+string(vendors))
	kubectl(t, b, "create", "clusterrolebinding", "limited", "--clusterrole=limited", "--user=limited")
	tag := func(env string, flags ...string) bed.Result {
		cmd := b.Command(bed.Binary("genstamp"), append([]string{"tag", "--id=r1"}, flags...)...)
		cmd.Env = append(cmd.Env, env)
		cmd.Stdin = strings.NewReader(f.YAML(widgets.Object("a", 1)) + "---\n" + f.YAML(vendors.Object("a", 1)))
		return bed.Run(cmd)
	}
	const currentContext = "HELM_KUBECONTEXT="

	t.Run("before an install", func(t *testing.T) {
		tryEveryCommand(t, b)
		bed.Expect(t, tag(currentContext), 2, string(vendors), "not installed", "--own-groups")
		bed.Expect(t, b.Genstamp("redeploy", "broker/a"), 2, "nothing was written")
	})

	install(t, b, `
replicas: 1
monitor: {enabled: true, apiGroups: [vendor.example]}
config: {wake: [{when: routes.vendor.example, redeploy: brokers.vendor.example, by: name}]}`)
	t.Run("installed", func(t *testing.T) {
		tryEveryCommand(t, b)
		tagged := tag(currentContext)
		bed.Expect(t, tagged, 0, string(vendors)+" is not stamped")
		bed.Must(t, bed.Same("the number of tags", strings.Count(tagged.Stdout, f.DeploymentIDKey), 1))
		bed.Expect(t, tag("HELM_KUBECONTEXT=elsewhere"), 2, `"elsewhere"`)
	})
	t.Run("for a user who may not read the configuration", func(t *testing.T) {
		tryEveryCommand(t, b, limited)
		bed.Expect(t, tag(currentContext, limited), 2, "you may not read")
		bed.Expect(t, b.Genstamp("redeploy", "broker/a", limited), 0, "redeployed without an ID")
	})
	t.Run("a wake rule", func(t *testing.T) {
		before := get(t, b, vendors.Object("a", 1))
		send(t, b, apply, sources.Object("a", 1))
		bed.Eventually(t, func() error {
			return bed.Unless(get(t, b, before).GetGeneration() > before.GetGeneration(), "it has not been woken")
		})
		if woken := f.YAML(get(t, b, before)); strings.Contains(woken, " genstamp.io/") {
			t.Errorf("the wake left %s", woken)
		}
	})
	t.Run("while the pods are down", func(t *testing.T) {
		defer b.Node.Kill("webhook")()
		send(t, b, apply, sources.Object("a", 2))
		bed.Eventually(t, func() error { return b.Kubectl("", "get", "events").Check(0, "WakeFailed") })
		tryEveryCommand(t, b)
		tryEveryCommand(t, b, limited)
	})
}
