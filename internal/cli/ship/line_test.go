package ship

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"k8s.io/cli-runtime/pkg/genericclioptions"
)

func read(line string) (commandLine, error) {
	args := strings.Fields(line)
	if isHelm(args[0]) {
		return readHelm(args)
	}
	return readKubectl(args)
}

func TestTheCommandAndTheGateGoToOnePlace(t *testing.T) {
	const up = "helm upgrade shop ./chart"
	for _, c := range []struct{ env, ours, line, wantGate, wantAdded, wantError string }{
		{line: up},
		{line: up + " -n a", wantGate: "namespace=a"},
		{line: "helm -na install shop ./chart", wantGate: "namespace=a"},
		{line: "helm --debug upgrade -in a shop ./chart", wantGate: "namespace=a"},
		{line: "helm upgrade --atomic shop --wait ./chart --namespace=a --namespace b", wantGate: "namespace=b"},
		{line: "helm -n install upgrade shop ./chart", wantGate: "namespace=install"},
		{line: "helm secrets upgrade shop ./chart -n a", wantGate: "namespace=a"},
		{line: up + " --description -na --set-string --kube-context=b -fn.yaml"},
		{line: up + " --a-flag-of-a-later-helm x -n a", wantGate: "namespace=a"},
		{line: "/opt/helm3 install --kube-context=c --kubeconfig k -g ./chart", wantGate: "context=c kubeconfig=k"},
		{line: up + " --kube-as-user u --kube-as-group g --kube-as-group h", wantGate: "as=u as-group=[g,h]"},
		{line: up + " --kube-insecure-skip-tls-verify -n a", wantGate: "insecure-skip-tls-verify=true namespace=a"},
		{env: "HELM_NAMESPACE=e", line: up, wantGate: "namespace=e"},
		{env: "HELM_NAMESPACE=e", line: up + " -n a", wantGate: "namespace=a"},
		{env: "HELM_NAMESPACE=e", line: up + " --namespace=", wantGate: "namespace="},
		{env: "HELM_NAMESPACE=e", line: "kubectl apply -f -"},
		{env: "HELM_KUBEASGROUPS=g,h", line: up, wantGate: "as-group=[g,h]"},
		{env: "HELM_KUBECONTEXT=e", ours: "--context=c", line: up, wantGate: "context=c", wantAdded: "--kube-context=c"},
		{ours: "-n a", line: up + " -n a", wantGate: "namespace=a"},
		{ours: "-n a --user=u", line: "kubectl apply -f -", wantGate: "namespace=a user=u", wantAdded: "--namespace=a --user=u"},
		{line: "kubectl --context c apply --server-side -Rf - -n a", wantGate: "context=c namespace=a"},
		{ours: "-n a", line: up + " -n b", wantError: "ship's --namespace and helm's --namespace differ"},
		{ours: "--user=u", line: up, wantError: "helm has no --user"},
		{line: up + " --version", wantError: "flag needs an argument: --version"},
		{line: up + " -h", wantError: "helm --help ships nothing"},
		{line: "helm", wantError: "helm ships nothing"},
		{line: "helm template install ./chart", wantError: "helm template ships nothing"},
		{line: "helm diff upgrade shop ./chart", wantError: "helm diff ships nothing"},
		{line: "kubectl apply -f release.yaml", wantError: "give it -f -"},
	} {
		t.Run(c.env+" "+c.ours+" "+c.line, func(t *testing.T) {
			for _, flag := range connectionFlags {
				if flag.variable != "" {
					t.Setenv(flag.variable, "")
				}
			}
			if name, value, has := strings.Cut(c.env, "="); has {
				t.Setenv(name, value)
			}
			gate := pflag.NewFlagSet("", pflag.PanicOnError)
			genericclioptions.NewConfigFlags(false).AddFlags(gate)
			_ = gate.Parse(strings.Fields(c.ours))
			l, err := read(c.line)
			if err == nil {
				l, err = l.shareConnection(gate)
			}
			if err != nil || c.wantError != "" {
				if c.wantError == "" || !strings.Contains(fmt.Sprint(err), c.wantError) {
					t.Errorf("got the error %v, want %q", err, c.wantError)
				}
				return
			}
			var set []string
			gate.Visit(func(flag *pflag.Flag) { set = append(set, flag.Name+"="+flag.Value.String()) })
			if got := strings.Join(set, " "); got != c.wantGate {
				t.Errorf("the gate has %q, want %q", got, c.wantGate)
			}
			if want := strings.Fields(c.line + " " + c.wantAdded); !slices.Equal(l.args, want) {
				t.Errorf("the command is %q, want %q", l.args, want)
			}
		})
	}
}

func TestWhatIsADryRun(t *testing.T) {
	for flags, want := range map[string]bool{
		"": false, "--dry-run": true, "--dry-run=client": true, "--dry-run=server": true, "--dry-run=true": true,
		"--dry-run=none": false, "--dry-run=false": false, "--dry-run --dry-run=none": false,
		"--description --dry-run": false,
	} {
		if l, err := read("helm install " + flags + " shop ./chart"); err != nil || l.isDryRun != want {
			t.Errorf("%q: got %v (%v)", flags, l.isDryRun, err)
		}
	}
}

func TestFlagsAreAddedBeforeADoubleDash(t *testing.T) {
	l, err := read("helm install shop -n a -- -chart")
	if got := strings.Join(l.with("--x"), " "); err != nil || got != "helm install shop -n a --x -- -chart" {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestARollbackGetsTheFlagsThatConcernIt(t *testing.T) {
	l, err := read("helm upgrade -i shop ./chart -f a.yaml --wait --no-hooks --history-max 50 -n a --kube-context c --timeout 9m")
	const want = "--timeout=9m --history-max=50 --no-hooks=true --kube-context=c --namespace=a"
	if got := strings.Join(l.rollbackFlags, " "); err != nil || got != want {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestWhatIsHelm(t *testing.T) {
	for program, want := range map[string]bool{
		"helm": true, "/usr/bin/helm3": true, "helm-v3.19.0": true, "helm.exe": true, "helmfile": false, "helm/deploy.sh": false,
	} {
		if isHelm(program) != want {
			t.Errorf("%s: want %v", program, want)
		}
	}
}
