package bed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// The release's name, which is also the name of most of its resources, and its namespace.
const (
	Release   = "genstamp"
	Namespace = "genstamp"
)

// PropagationDelay is the chart's certs.propagationDelay in a bed.
const PropagationDelay = time.Second

// Helm runs helm in the release's namespace, with the given standard input.
func (b *Bed) Helm(stdin string, args ...string) Result {
	cmd := b.Command(Tool("helm"), append(args, "--namespace", Namespace)...)
	cmd.Stdin = strings.NewReader(stdin)
	return Run(cmd)
}

// requiredValues is the file with the values of the README's install. Render and Install start from them.
var requiredValues = Root("test", "bed", "values.yaml")

// Render runs `helm template` on the repository's chart, with more values as YAML. It needs no cluster.
func Render(values string, flags ...string) Result {
	cmd := exec.Command(Tool("helm"), append([]string{
		"template", Release, Root("deploy", "helm"), "--namespace", Namespace, "--skip-tests",
		"--values", requiredValues, "--values=-",
	}, flags...)...)
	cmd.Stdin = strings.NewReader(values)
	return Run(cmd)
}

// Install installs or upgrades the chart with these values, given as YAML, and waits until only
// its pods answer.
func (b *Bed) Install(values string) error {
	if err := b.InstallNoWait(values, "--wait", "--timeout=2m"); err != nil {
		return fmt.Errorf("%w\n%s", err, b.Node.Logs(""))
	}
	return b.AwaitRollout()
}

// InstallNoWait is Install without the waiting, and with more flags for helm. Besides the given
// values it sets a port that needs no root, and shortens two delays that suit larger clusters.
// See also Options.RealTiming.
func (b *Bed) InstallNoWait(values string, flags ...string) error {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
		Name: Namespace, Labels: map[string]string{"pod-security.kubernetes.io/enforce": "restricted"},
	}}
	if err := client.IgnoreAlreadyExists(b.Client.Create(context.Background(), namespace)); err != nil {
		return err
	}
	base := fmt.Sprintf("service: {port: %d}\nshutdownDelaySeconds: 2\ncerts: {propagationDelay: %s}\n", b.ServicePort, PropagationDelay)
	if !b.options.RealTiming {
		base += "stampWebhook: {timeoutSeconds: 5}\n"
	}
	if err := WriteFiles(b.Dir, map[string][]byte{"values.yaml": []byte(base)}); err != nil {
		return err
	}
	args := []string{"upgrade", "--install", Release, cmp.Or(b.Chart, Root("deploy", "helm")), "--reset-values"}
	if b.Chart == "" {
		args = append(args, "--values="+requiredValues)
	}
	args = append(args, "--values="+filepath.Join(b.Dir, "values.yaml"), "--values=-")
	return b.Helm(values, append(args, flags...)...).Err()
}

// IsHelm3 is true under `make test-oldest`.
var IsHelm3 = sync.OnceValue(func() bool {
	return strings.HasPrefix(Run(exec.Command(Tool("helm"), "version", "--short")).Stdout, "v3.")
})

// InHelm4 returns its arguments, such as flags that Helm 3 does not have, or nil under Helm 3.
func InHelm4(flags ...string) []string {
	if IsHelm3() {
		return nil
	}
	return flags
}

// PostRenderer returns the flags that run `genstamp tag`: Helm 4's plugin, or in Helm 3 the program on the PATH.
func PostRenderer(args ...string) []string {
	if IsHelm3() {
		args = append([]string{"tag"}, args...)
	}
	flags := []string{"--post-renderer", "genstamp"}
	for _, arg := range args {
		flags = append(flags, "--post-renderer-args", arg)
	}
	return flags
}

// AwaitRollout waits until the webhook's new pods are ready and registered, and its old ones have ended.
func (b *Bed) AwaitRollout() error {
	if err := b.Kubectl("", "rollout", "status", "deployment", Release, "--namespace", Namespace, "--timeout=2m").Err(); err != nil {
		return fmt.Errorf("%w\n%s", err, b.Node.Logs("webhook"))
	}
	return Poll(func() error {
		for _, pod := range b.Node.Pods("webhook") {
			// The node learns of a deletion a moment after the Deployment's status shows it.
			latest, err := b.Clientset.CoreV1().Pods(Namespace).Get(context.Background(), pod.Name, metav1.GetOptions{})
			if err != nil || latest.DeletionTimestamp != nil || !pod.Ready() {
				return errors.New(pod.Name + " is not ready")
			}
		}
		// With dynamic registration, the rules come after the pods.
		configurations := b.Kubectl("", "get", "validatingwebhookconfigurations,mutatingwebhookconfigurations", "--selector=app.kubernetes.io/name=genstamp",
			"--output=jsonpath={range .items[*].webhooks[*]}<{.rules}>{end}")
		if strings.Contains(configurations.Stdout, "<>") {
			return errors.New("a webhook has no rules")
		}
		return configurations.Err()
	})
}
