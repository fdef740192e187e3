package status

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

var goldenFrom = flag.String("golden-from", "", "rewrite the golden files with what this genstamp prints")

// goldenCommands are run in order. RELEASE is the manifest of release r2.
var goldenCommands = map[string][]string{
	"wait": {
		"wait -f RELEASE --timeout=0", "wait -f RELEASE --for=ready --timeout=0 --settle=0s", "wait -f RELEASE --for=ready --timeout=0 --settle=0s -o json",
		"wait --id r2 --for=ready --timeout=0", "wait --id none", "wait ledger/ready ledger/silent --for=ready --strict",
		"wait ledger ready behind --for=condition=Ready --timeout=0", "wait ledgers.golden.bare.example/absent", "wait note/undated --for=create",
		"wait ledgers -l no=match",
	},
	"status":   {"status r2", "status r2 -o json", "status r1", "status none", "status"},
	"history":  {"history ledger/edited", "history ledger edited -o json", "history ledger/owned", "history ledger/absent"},
	"audit":    {"audit ledgers,notes --grace=0", "audit ledgers.golden.bare.example --all -o json --grace=5m", "audit -f RELEASE --all", "audit absent"},
	"redeploy": {"redeploy ledger/ready --id=x --dry-run=server", "redeploy -f RELEASE --id=x --dry-run=server", "redeploy ledger/absent"},
}

// ages are all that differs from run to run, with the spaces that align them.
var ages = regexp.MustCompile(`\b\d+[sm](\d+s)?( ago)?  +`)

func TestWhatTheCommandsPrint(t *testing.T) {
	t.Parallel()
	const namespace, group = "golden", "golden.bare.example"
	bed.Must(t, cluster.Kubectl("", "create", "namespace", namespace).Err())
	ledgers, notes := kind{name: "Ledger", group: group, status: goodStatus}.install(t), kind{name: "Note", group: group, status: missingStatus}.install(t)
	var manifests []string
	released := func(k kind, name, correlationID string) object {
		o := k.object(t, namespace, name).deploy("{v: 1}")
		manifests = append(manifests, withID(o.manifest("{v: 2}"), "r2"))
		bed.Must(t, apply(cluster.Client, manifests[len(manifests)-1]))
		return o.patch("metadata: {annotations: {genstamp.io/correlation-id: " + correlationID + "}}")
	}
	ready := released(ledgers, "ready", "r2").report(readyAt(2, 2))
	released(ledgers, "behind", "r2").report(readyAt(1, 1))
	released(ledgers, "busy", "r2").report(`{observedGeneration: 2, conditions: [{type: Ready, status: "False", reason: NoDisk}]}`)
	released(ledgers, "stalled", "r2").report(`{observedGeneration: 2, conditions: [{type: Stalled, status: "True", reason: GaveUp}]}`)
	released(ledgers, "silent", "r2").report("{observedGeneration: 2}")
	released(ledgers, "missed", "r0").report(readyAt(2, 2))
	released(ledgers, "edited", "fix").report(readyAt(2, 2)).patch(`metadata: {annotations: {genstamp.io/history:
  '[{"id":"fix","generation":2,"deployedBy":"bob"},{"id":"r2","generation":1,"deployedBy":"ci"}]'}}`)
	released(notes, "undated", "r2").report(`{conditions: [{type: Ready, status: "True"}]}`)
	ledgers.object(t, namespace, "owned").deploy("{}").report(readyAt(1, 1)).ownedBy(ready)
	release := writeFile(t, "release.yaml", strings.Join(append(manifests, "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"), "---\n"))

	program := bed.Binary("genstamp")
	if *goldenFrom != "" {
		program = *goldenFrom
	}
	for name, commands := range goldenCommands {
		var transcript strings.Builder
		for _, command := range commands {
			r := bed.Run(cluster.Command(program, strings.Fields(strings.Replace(command, "RELEASE", release, 1)+" -n "+namespace)...))
			fmt.Fprintf(&transcript, "$ genstamp %s\n%s-- standard error\n%s-- exit %d\n\n", command, r.Stdout, r.Stderr, r.ExitCode)
		}
		got := regexp.MustCompile(`"behindSeconds": \d+`).ReplaceAllString(ages.ReplaceAllString(transcript.String(), "AGE  "), `"behindSeconds": 0`)
		got = regexp.MustCompile(`(?m)\d+[sm](\d+s)? ago$`).ReplaceAllString(got, "AGE")
		path := filepath.Join("testdata", "golden", name+".txt")
		if *goldenFrom != "" {
			bed.Must(t, os.WriteFile(path, []byte(got), 0o644))
		}
		if want, err := os.ReadFile(path); err != nil || got != string(want) {
			t.Errorf("%s differs (%v):\n%s", path, err, firstDifference(got, string(want)))
		}
	}
}

func firstDifference(got, want string) string {
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			return fmt.Sprintf("line %d\ngot  %s\nwant %s", i+1, gotLines[i], wantLines[i])
		}
	}
	return "one is longer"
}
