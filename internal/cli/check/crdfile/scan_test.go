package crdfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/manifest"
)

const widget = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com
spec:
  versions:
  - name: v1
    served: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        description: Größe
        properties:
          status: {type: object}
`

const widgetJSON = `{"apiVersion": "apiextensions.k8s.io\/v1", "kind": "CustomResourceDefinition",
	"metadata": {"name": "widgets.example.com", "annotations": {"mood": "\ud83d\ude00"}},
	"spec": {"versions": [{"name": "v1", "served": true, "subresources": {"status": {}},
		"schema": {"openAPIV3Schema": {"properties": {"status": {"type": "object"}}}}}]}}
`

// scanned returns "line rule" for each finding on a served version, and "line: cause" for each problem.
func scanned(t *testing.T, stdin io.Reader, files ...string) (lines []string) {
	t.Helper()
	err := Scan(t.Context(), files, stdin, func(result Result) {
		for _, crd := range result.CRDs {
			for _, finding := range crdpolicy.Judge(crdpolicy.Policy{Level: crdpolicy.Deny}, crdpolicy.Write{CRD: crd.CRD}).Findings {
				lines = append(lines, fmt.Sprint(crd.Line(finding.Violation), " ", finding.Rule.ID))
			}
		}
		for _, problem := range result.Problems {
			lines = append(lines, fmt.Sprint(problem.Line, ": ", problem.Cause))
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func encoded(t *testing.T, e encoding.Encoding, text string) string {
	t.Helper()
	text, err := e.NewEncoder().String(text)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func edited(old, replacement string) string { return strings.Replace(widget, old, replacement, 1) }

func asItem(object string) string { return "- " + strings.ReplaceAll(object, "\n", "\n  ") + "\n" }

var (
	utf16LE = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	utf16BE = unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
)

func TestEveryFormOfAFileGivesTheSameFinding(t *testing.T) {
	untyped := strings.SplitN(widget, "\n", 3)[2]
	for name, c := range map[string]struct {
		text  string
		lines []int
	}{
		"clean":               {widget, []int{14}},
		"CRLF":                {strings.ReplaceAll("---\n"+widget+"---\n"+widget, "\n", "\r\n"), []int{15, 30}},
		"CR":                  {strings.ReplaceAll("---\n"+widget+"---\n"+widget, "\n", "\r"), []int{15, 30}},
		"byte-order mark":     {"\ufeff" + widget, []int{14}},
		"joined marks":        {"\ufeff" + widget + "\ufeff---\n" + widget + "---\n\ufeff" + widget, []int{14, 29, 44}},
		"UTF-16LE":            {encoded(t, utf16LE, widget), []int{14}},
		"UTF-16BE JSON":       {encoded(t, utf16BE, widgetJSON), []int{4}},
		"Latin-1":             {edited("Größe", "Gr\xf6\xdfe"), []int{14}},
		"no last newline":     {strings.TrimSpace(widget), []int{14}},
		"empty documents":     {"---\n--- # none\n# comment\n---\nnull\n---\n" + widget + "...\n---", []int{20}},
		"directive":           {"%YAML 1.1\n---\n" + widget + "---\n" + widget, []int{16, 31}},
		"text after ---":      {widget + "--- !!map\n" + widget, []int{14, 29}},
		"YAML 1.1 booleans":   {edited("served: true", "served: yes") + "---\n" + edited("served: true", "served: off"), []int{14}},
		"line separator":      {edited("Größe", "\"a\u2028b\u0085c\""), []int{14}},
		"long line":           {edited("Größe", strings.Repeat("x", 200_000)), []int{14}},
		"template as text":    {edited("Größe", "'{{ .name }}'"), []int{14}},
		"anchor and merge":    {edited("- name", "- &v1\n    name") + "  - {<<: *v1, name: v2}\n", []int{15, 15}},
		"among other objects": {"kind: ConfigMap\n---\njust text\n---\n- 1\n---\n" + widget, []int{20}},
		"List":                {"kind: List\nitems:\n" + asItem(widget) + "- kind: Secret\n", []int{16}},
		"list of any kind":    {"kind: Bundle\nitems:\n" + asItem(widget), []int{16}},
		"typed list":          {"apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinitionList\nitems:\n" + asItem(untyped), []int{15}},
		"flow style":          {strings.NewReplacer(`"kind"`, "kind", `\ud83d\ude00`, "", `\/`, "/").Replace(widgetJSON), []int{4}},
		"JSON":                {widgetJSON, []int{4}},
		"JSON values":         {widgetJSON + widgetJSON + "---\n" + widgetJSON, []int{4, 8, 13}},
		"JSON array":          {"[" + widgetJSON + "]", []int{4}},
		"nothing":             {"", nil},
	} {
		var want []string
		for _, line := range c.lines {
			want = append(want, fmt.Sprint(line, " missing"))
		}
		if got := scanned(t, strings.NewReader(c.text), manifest.Stdin); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestAProblemNamesItsLineAndCause(t *testing.T) {
	template := edited("  name: widgets", "  {{- include \"labels\" . }}\n  name: widgets")
	for name, c := range map[string]struct{ text, want string }{
		"indentation":          {edited("    schema:", "   schema:"), "10: not valid YAML: did not find expected key"},
		"tab":                  {edited("    served", "\tserved"), "8: not valid YAML: found a tab character that violates indentation (indent with spaces, not tabs)"},
		"no-break space":       {edited("apiVersion: ", "apiVersion:\u00a0"), "2: not valid YAML: mapping values are not allowed in this context (there is a no-break space on or just above this line)"},
		"Markdown fence":       {"```yaml\n" + widget, "1: not valid YAML: found character that cannot start any token (remove the Markdown fence)"},
		"commented JSON":       {"// note\n" + widgetJSON, "2: not valid YAML: mapping values are not allowed in this context (// starts no comment in YAML or JSON)"},
		"open quote":           {edited("Größe", `"Größe`), "12: not valid YAML: found unexpected end of stream"},
		"unknown anchor":       {edited("Größe", "*size"), "12: not valid YAML: an alias has no anchor; put a value that starts with * in quotes"},
		"control character":    {edited("Größe", "\x1b"), "12: not valid YAML: control characters are not allowed"},
		"UTF-16 with no mark":  {encoded(t, utf16LE, widget)[2:], "1: holds NUL bytes: save it as UTF-8, or as UTF-16 with a byte-order mark"},
		"cut JSON":             {widgetJSON[:200], "3: not valid JSON: unexpected EOF"},
		"template":             {template + "---\n" + template, "4: " + errTemplate.Error()},
		"template that parses": {edited("widgets.example.com", "{{ .Values.name }}"), "4: " + errTemplate.Error()},
		"template in a guard":  {"{{- if .Values.crds }}\n" + widget + "{{- end }}\n", "1: " + errTemplate.Error()},
		"broken, with braces":  {edited("Größe", "use {{ .name }}") + " oops: 1\n", "15: not valid YAML: did not find expected key"},
		"v1beta1":              {edited("/v1", "/v1beta1"), "1: a v1beta1 CRD, which Kubernetes has not served since 1.22; convert it to apiextensions.k8s.io/v1"},
		"misspelt kind":        {edited("kind: Custom", "kind: custom"), `1: a CRD has apiVersion apiextensions.k8s.io/v1 and kind CustomResourceDefinition; this has "apiextensions.k8s.io/v1" and "customResourceDefinition"`},
		"missing separator":    {widget + "kind: Service\n", "15: a second kind in one document, of which kubectl keeps only the last; is a --- missing?"},
		"two Lists":            {"kind: List\nitems:\n" + asItem(widget) + "kind: List\nitems: []\n", "18: " + manifest.ErrSecondObject.Error()},
		"quoted boolean":       {edited("served: true", `served: "true"`), "8: /spec/versions/0/served is not true or false"},
		"no name":              {edited("  name: widgets.example.com\n", ""), "3: the CRD has no metadata.name"},
		"version twice":        {widget + "  - name: v1\n", "15: each version needs a name of its own"},
		"no versions":          {edited("versions", "group: example.com\n  version"), "5: the CRD has no entry in spec.versions"},
		"patch":                {edited("versions", "conversion"), "1: " + ErrPartial.Error()},
		"patch with a merge":   {edited("versions", "conversion") + "<<: {status: {}}\n", "1: " + ErrPartial.Error()},
		"misspelt spec":        {edited("spec:", "Spec:"), "1: the CRD has no entry in spec.versions"},
		"dense":                {"a: [" + strings.Repeat("1,", manifest.MaxValues) + "]", "1: the document has more keys and values than the limit of about 500,000"},
		"deep JSON":            {strings.Repeat(`{"a":`, 100_000), "1: nested deeper than the limit of 500 levels"},
		"deep YAML":            {"a: " + strings.Repeat("[", 100_000), "1: nested deeper than the limit of 500 levels"},
	} {
		if got := scanned(t, strings.NewReader(c.text), manifest.Stdin); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%s:\ngot  %q\nwant %q", name, got, c.want)
		}
	}
}

func TestResultsKeepTheirOrderAroundABrokenDocument(t *testing.T) {
	var text strings.Builder
	var want []string
	for i := range 200 {
		text.WriteString(widget + "---\n@\n---\n")
		want = append(want, fmt.Sprint(17*i+14, " missing"), fmt.Sprint(17*i+16, ": not valid YAML: found character that cannot start any token"))
	}
	if got := scanned(t, strings.NewReader(text.String()), manifest.Stdin); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

// endless repeats its text for ever.
type endless string

func (e endless) Read(buffer []byte) (int, error) { return copy(buffer, e), nil }

func TestSizeLimits(t *testing.T) {
	huge := filepath.Join(t.TempDir(), "huge.yaml")
	if err := errors.Join(os.WriteFile(huge, nil, 0o600), os.Truncate(huge, manifest.MaxFileBytes+1)); err != nil {
		t.Fatal(err)
	}
	got := scanned(t, endless(strings.Repeat("x", 4096)), huge, manifest.Stdin)
	want := []string{"0: the file is larger than the limit of 256 MiB", "1: the document is larger than the limit of 64 MiB"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for doc := range manifest.Split("stream", endless("---"+strings.Repeat(" ", 4000)+"\n"), manifest.MaxFileBytes) {
		if _, problem := doc.Parse(); problem.Error() != "stream: the file is larger than the limit of 256 MiB" {
			t.Errorf("an endless stream of documents: %v", problem)
		}
	}
}

func TestScanStopsWhileInputIsSilent(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Scan(ctx, []string{manifest.Stdin}, silent, func(Result) {}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
