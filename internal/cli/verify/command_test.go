package verify

import (
	"encoding/xml"
	"io"
	"os"
	"strings"
	"testing"

	"k8s.io/cli-runtime/pkg/genericclioptions"

	"genstamp.io/genstamp/internal/cli"
	"genstamp.io/genstamp/internal/verify/checks"
)

func writeFiles(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhatIsRefusedBeforeAnythingStarts(t *testing.T) {
	const sample = "{apiVersion: example.com/v1, kind: Database, metadata: {name: a}}"
	writeFiles(t, map[string]string{
		"db.yaml":   sample,
		"two.yaml":  sample + "\n---\n" + sample,
		"text.yaml": "replicas: 3",
		"crd.yaml":  "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: queues.example.com}, spec: {group: example.com, names: {kind: Queue}}}",
	})
	t.Setenv("KUBEBUILDER_ASSETS", "")
	for args, want := range map[string]string{
		"-f db.yaml":                                    "never assumes the current one",
		"-f db.yaml --context a -- go":                  "takes no --context",
		"-f db.yaml --context a --crds crd.yaml":        "go with a command",
		"db.yaml":                                       "the operator's command after --",
		"-f db.yaml --skip rest -- go":                  `unknown check "rest"; the checks are schema, `,
		"-f db.yaml -o yaml -- go":                      "text, json, junit",
		"-f two.yaml -- go":                             "two.yaml holds 2 custom resources",
		"-f db.yaml --with text.yaml -- go":             "text.yaml:1: this is not a Kubernetes object",
		"-f db.yaml --crds db.yaml -- go":               "there is no CRD in db.yaml",
		"-f db.yaml --crds crd.yaml -- go":              "none defines the sample's kind, Database.example.com",
		"-f db.yaml --patch missing.yaml -- go":         "nor a file that holds one",
		"-f db.yaml --patch two.yaml -- go":             "two.yaml holds 2 patches",
		"-f db.yaml --bad-patch {\"spec\": -- go":       "--bad-patch: the text:1",
		"-f db.yaml --patch= -- go":                     "a patch is empty",
		"-f db.yaml -- ./missing":                       "the command cannot be run",
		"-f db.yaml --patch text.yaml -- " + os.Args[0]: "KUBEBUILDER_ASSETS is not set. It must name a folder with etcd and kube-apiserver",
	} {
		globals := &cli.Globals{Kube: genericclioptions.NewConfigFlags(true)}
		cmd := Command(globals)
		globals.Kube.AddFlags(cmd.Flags())
		cmd.SetArgs(strings.Fields(args))
		cmd.SetOut(io.Discard)
		cmd.SetErr(io.Discard)
		if err := cmd.Execute(); cli.ExitCode(err) != cli.ExitFailed || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %q", args, err, want)
		}
	}
}

func TestJUnitKeepsAMessageAsText(t *testing.T) {
	const message = `it says <b>"no"</b> & ]]>`
	var text strings.Builder
	r := report{Kind: "databases.example.com", Checks: []entry{{ID: checks.Rests, Result: checks.Fail, Message: message, Writes: []string{message}}}}
	if err := write(&text, []*report{&r}, formatJUnit); err != nil {
		t.Fatal(err)
	}
	var read struct {
		Suite junitSuite `xml:"testsuite"`
	}
	if err := xml.Unmarshal([]byte(text.String()), &read); err != nil {
		t.Fatal(err)
	}
	if failure := read.Suite.Cases[0].Failure; read.Suite.Failures != 1 || failure.Message != message || !strings.Contains(failure.Details, message) {
		t.Errorf("got %s", &text)
	}
}
