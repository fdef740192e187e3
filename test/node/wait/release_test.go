// Package wait tests the gate on real pods, in a cluster where genstamp is not installed.
package wait

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/node"
)

func TestMain(m *testing.M) { node.Main(m, node.Options{SetUp: installInjector}) }

// release is one deployment, and what the gate must make of it. Its commands are lines of bash, which run in the
// order of the fields, with the namespace in $NS.
type release struct {
	name string

	earlier string // the manifest of the release before
	prepare string

	manifest  string // it is saved as release.yaml
	apply     string // in place of kubectl apply
	afterward string
	meanwhile string // runs beside the gate

	target string // in place of -f release.yaml
	flags  string

	want        verdict
	says, omits string // regular expressions
	isSlower    bool   // it may pass later than --min-uptime: a container restarts, or the workload asks for longer
}

type verdict int

const (
	passes     verdict = iota
	fails              // at the timeout, or before
	failsEarly         // before the timeout
)

// Only a release that fails at the timeout waits it out, so all others can be given plenty.
const (
	shortTimeout = "--timeout=60s"
	longTimeout  = "--timeout=10m"
)

var releases = slices.Concat(arrivals, uptimes, oldFailures, jobs, services, earlyEnds, causes)

func TestReleases(t *testing.T) {
	t.Parallel()
	for _, r := range releases {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			term := r.open(t)
			commands := []string{r.prepare, cmp.Or(r.apply, "kubectl apply -f release.yaml"), r.afterward}
			if r.earlier != "" {
				term.Write("earlier.yaml", r.earlier)
				commands = slices.Insert(commands, 0, "kubectl apply -f earlier.yaml")
			}
			commands = slices.DeleteFunc(commands, func(command string) bool { return command == "" })
			// Only the first waits for a turn, or what it sets up might be over before the gate starts.
			inTurn(t, term, commands[0])
			for _, command := range commands[1:] {
				term.Must(command)
			}

			timeout := longTimeout
			if r.want == fails {
				timeout = shortTimeout
				awaitKubelet(t, term)
			}

			meanwhile := make(chan error, 1)
			go func() { meanwhile <- term.Run(r.meanwhile).Err() }()
			target := cmp.Or(r.target, "-f release.yaml")
			gate := term.Run(fmt.Sprintf("genstamp wait %s %s %s 2>&1", target, timeout, r.flags))
			t.Logf("exit %d\n%s", gate.ExitCode, gate.Stdout)
			r.check(t, gate)
			bed.Must(t, <-meanwhile)
		})
	}
}

func (r release) open(t testing.TB) *node.Terminal {
	term := node.NewTerminal(t)
	term.Env = []string{"NS=" + term.Namespace}
	term.Write("release.yaml", r.manifest)
	return term
}

func (r release) exitCode() int {
	if r.want == passes {
		return 0
	}
	return 1
}

func (r release) check(t *testing.T, gate bed.Result) {
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(gate.Stdout) }
	if gate.ExitCode != r.exitCode() {
		t.Errorf("the gate exited with %d, want %d", gate.ExitCode, r.exitCode())
	}
	if r.want == failsEarly && matches(timedOut) {
		t.Error("the gate waited for its timeout")
	}
	if !matches(r.says) {
		t.Errorf("the gate does not say %q", r.says)
	}
	if r.omits != "" && matches(r.omits) {
		t.Errorf("the gate says %q", r.omits)
	}
}

func TestTheCauseIsShownWhileTheGateWaits(t *testing.T) {
	t.Parallel()
	term := release{manifest: web(ofImage(node.MissingImage))}.open(t)
	term.Must("kubectl apply -f release.yaml")
	var output liveOutput
	gate := term.Command("genstamp wait -f release.yaml " + longTimeout)
	gate.Stdout, gate.Stderr = &output, &output
	bed.Must(t, gate.Start())
	defer func() { _, _ = gate.Process.Kill(), gate.Wait() }()

	awaitKubelet(t, term)
	bed.Eventually(t, func() error {
		if said := output.String(); !regexp.MustCompile(cannotPull).MatchString(said) {
			return fmt.Errorf("the gate has said only:\n%s", said)
		}
		return nil
	})
	if said := output.String(); regexp.MustCompile("Pending termination|" + timedOut).MatchString(said) {
		t.Errorf("the gate said:\n%s", said)
	}
}

// liveOutput may be read while a command writes it.
type liveOutput struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *liveOutput) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(p)
}

func (o *liveOutput) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// What the gate says.
const (
	timedOut   = "(?m)^timed out"
	cannotPull = "ErrImagePull|ImagePullBackOff"
)

// Commands that several releases use.
const (
	patiently      = " --timeout=5m"
	webRolledOut   = "kubectl rollout status deployment/web" + patiently
	webHasSettled  = webRolledOut + " && sleep 22" // past the default --min-uptime
	deadlineMissed = "kubectl wait deployment/web --for=condition=Progressing=false" + patiently
)

// until repeats a command until it succeeds.
func until(command string) string {
	return "timeout 300 bash -c 'until " + command + "; do sleep 2; done'"
}

// mayRead makes the account that asReader uses, and lets it read these resources of the namespace.
func mayRead(resources string) string {
	return "kubectl create role reader --verb=get,list,watch --resource=" + resources +
		" && kubectl create rolebinding reader --role=reader --serviceaccount=$NS:default"
}

const (
	asReader     = "--as=system:serviceaccount:$NS:default"
	webAndItsPod = "deployments,replicasets,pods,events"
)
