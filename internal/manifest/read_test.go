package manifest

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func kinds(text string) (string, error) {
	var found []string
	_, err := ReadFile(Stdin, strings.NewReader(text), func(o Object) error {
		found = append(found, o.Kind)
		return nil
	})
	return strings.Join(found, " "), err
}

const list = `apiVersion: v1
items:
- apiVersion: v1
  kind: A
  metadata:
    name: a
  data:
    text: |
      items:
      - no entry
      ---

# a comment
- {apiVersion: v1, kind: B, metadata: {name: b}}
kind: List
`

func TestEveryFormGivesTheSameObjects(t *testing.T) {
	const a, b = `{"apiVersion":"v1","kind":"A","metadata":{"name":"a"}}`, `{"apiVersion":"v1","kind":"B","metadata":{"name":"b"}}`
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	for name, text := range map[string]string{
		"a List":                        list,
		"CRLF and a BOM":                "\ufeff" + strings.ReplaceAll(list, "\n", "\r\n"),
		"CR":                            strings.ReplaceAll(a+"\n---\n"+b+"\n", "\n", "\r"),
		"files joined with their marks": "\ufeff---\n" + a + "\n\ufeff---#b\n" + b,
		"anchors across entries":        "items:\n- &a " + a + "\n- {<<: *a, kind: B}\nkind: List",
		"typed Lists":                   "items:\n- metadata: {name: a}\napiVersion: v1\nkind: AList\n---\n" + `{"kind":"BList","apiVersion":"v1","items":[{"metadata":{}}]}`,
		"UTF-16":                        utf16,
		"indented entries":              "kind: List\nitems:\n  - " + a + "\n  -\n    " + b,
		"documents":                     "---\n# none\n--- " + a + "\n...\n---\n" + b + "\n---\n",
		"a List in JSON":                `{"items": [` + a + ",\n\t" + b + `], "kind": "List"}`,
		"JSON lines":                    a + "\n" + b,
		"an array":                      "[" + a + "," + b + "]",
		"a directive":                   "%YAML 1.1\n---\n" + a + "\n...\n%YAML 1.1\n---\n" + b,
		"empty objects":                 "{}\n---\n" + a + "\n---\n{}\n---\n[{}, null, " + b + "]",
		"JSON files joined":             "\ufeff" + a + "\n\ufeff" + b + "\n",
		"empty Lists too":               "kind: List\nitems: []\n---\nkind: List\nitems:\n---\n" + list,
	} {
		if got, err := kinds(text); got != "A B" || err != nil {
			t.Errorf("%s: got %q, error %v", name, got, err)
		}
	}
}

func TestAnErrorNamesItsLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"---\nreplicas: 3\n": "<stdin>:2: this is not a Kubernetes object: it needs apiVersion and kind",
		"NAME AGE\na 3d\n":   "<stdin>:1: this is not a Kubernetes object",
		list + list:          "<stdin>:30: a second kind in one document",
		"kind: A\nkind: B\n": "<stdin>:2: a second kind in one document",
		"apiVersion: v1\nkind: A\nmetadata: {annotations: {id: 118}}": "/metadata/annotations/id is not a string",
		strings.Replace(list, "{name: b}", "[", 1):                    "<stdin>:14: not valid YAML",
		"apiVersion: v1\nkind: A\nmetadata: {labels: [a]}":            "/metadata/labels is not an object",
		list + "a: b: c\n": "<stdin>:16: not valid YAML",
		"a: " + strings.Repeat("[", 600) + strings.Repeat("]", 600): "nested deeper than the limit",
	} {
		if _, err := kinds(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

// long has each form of input that is read a part at a time, as what opens it, an entry of three lines, and what closes it.
var long = map[string][3]string{
	"YAML":         {"apiVersion: v1\nitems:\n", "- apiVersion: v1\n  kind: A\n  metadata: {name: a}\n", "kind: List\n"},
	"JSON":         {"{\"apiVersion\": \"v1\",\n\"items\": [\n", "{\"apiVersion\": \"v1\",\n\"kind\": \"A\"\n},\n", "[]], \"kind\": \"List\"}\n"},
	"typed JSON":   {"{\"kind\": \"AList\", \"apiVersion\": \"v1\",\n\"items\": [\n", "{\n\"metadata\": {}\n},\n", "[]]}\n"},
	"an array":     {"\n[\n", "{\"apiVersion\": \"v1\",\n\"kind\": \"A\"\n},\n", "[]]\n"},
	"KYAML":        {"{apiVersion: \"v1\",\nitems: [\n", "{apiVersion: \"v1\",\nkind: \"A\",\n},\n", "], kind: \"List\"}\n"},
	"a YAML array": {"# entries\n\n", "- apiVersion: v1\n  kind: A\n  metadata: {name: a}\n", "\n"},
	"JSON lines":   {"\n\n", "{\"apiVersion\": \"v1\",\n\"kind\": \"A\"\n}\n", "\n"},
}

const longEntries = 8000

func TestLongInputIsNotHeldWhole(t *testing.T) {
	for name, form := range long {
		text := strings.NewReader(form[0] + strings.Repeat(form[1], longEntries) + form[2] + "---\n{apiVersion: v1, kind: B}")
		count := 0
		_, err := ReadFile(Stdin, text, func(o Object) error {
			want := fmt.Sprint("A ", 3+3*count)
			if count == longEntries {
				want = fmt.Sprint("B ", 5+3*count)
			}
			ahead := int(text.Size()) - text.Len() - count*len(form[1])
			if count++; fmt.Sprint(o.Kind, " ", o.Line) != want || ahead > 3*partBytes {
				return fmt.Errorf("got a %s with %d bytes read ahead, want %s", o.Kind, ahead, want)
			}
			return nil
		})
		if err != nil || count != longEntries+1 {
			t.Errorf("%s: %d objects, error %v", name, count, err)
		}
	}
}

func TestLongInputThatIsBroken(t *testing.T) {
	for name, form := range long {
		if name == "KYAML" { // Its errors are worded as JSON's, and are on the first line.
			continue
		}
		start := form[0] + strings.Repeat(form[1], longEntries)
		for end, line := range map[string]int{"{\"a\":": 3, form[1] + "{\"a\": ]\n" + form[1]: 6} {
			_, err := kinds(start + end)
			if want := fmt.Sprintf("<stdin>:%d: not valid", line+3*longEntries); err == nil || !strings.HasPrefix(err.Error(), want) {
				t.Errorf("%s and %q: got %v, want %s", name, end, err, want)
			}
		}
	}
}

// Each List is what opens it, its first entry, the entry that is repeated, and what closes it.
func TestALongListMeansWhatAShortOneDoes(t *testing.T) {
	const entry, untyped = `{"apiVersion": "v1", "kind": "A", "data": "a, [b] \\\"}"}`, `{"metadata": {"name": "a"}}`
	for name, form := range map[string][4]string{
		"kind after the entries":  {"apiVersion: v1\nitems:\n", "- " + untyped + "\n", "- " + untyped + "\n", "kind: AList\n"},
		"the same in JSON":        {`{"items":[`, untyped, "," + untyped, `],"apiVersion":"v1","kind":"AList"}`},
		"an anchor in an entry":   {"items:\n", "- &a " + entry + "\n", "- *a # and a comment of some length\n", ""},
		"an anchor above":         {"spare: &a " + entry + "\nitems:\n", "- *a\n", "- *a # and a comment of some length\n", ""},
		"text with a dash":        {"items: # all\n", "- " + entry + "\n", "- {apiVersion: v1, kind: A, data: \"a\n- b\"}\n", ""},
		"CR":                      {"items:\r", "  - " + entry + "\r", "  - " + entry + "\r", "kind: List\r"},
		"after a directive":       {"%YAML 1.1\n---\nitems:\n", "- " + entry + "\n", "- " + entry + "\n", ""},
		"on one line after JSON":  {"", entry + `{"items":[`, entry + ",", "{}]}"},
		"flow style with a quote": {"{items: [", entry, `, {apiVersion: v1, kind: A, data: 'a"]'}`, "]}"},
	} {
		for _, count := range []int{2, 3 * partBytes / len(form[2])} {
			got, err := kinds(form[0] + form[1] + strings.Repeat(form[2], count) + form[3])
			if want := "A" + strings.Repeat(" A", count); got != want || err != nil {
				t.Errorf("%s: got %d objects of %d, and %v", name, len(strings.Fields(got)), count+1, err)
			}
		}
	}
}

func TestTheLimitOnValuesIsOnEachObjectAndSparesText(t *testing.T) {
	const head = "apiVersion: v1\nkind: A\n"
	commas := strings.Repeat("1,", MaxValues)
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"a dense list":      {head + "data: [" + commas + "]", errTooManyValues},
		"after text":        {head + "data:\n- a: |\n    text\n  b: [" + commas + "]", errTooManyValues},
		"lines ended by CR": {head + "data:\r" + strings.Repeat("-\r", MaxValues), errTooManyValues},
		"an entry":          {`{"items":[{"data":[` + commas + "1]}]}", errTooManyValues},
		"a block of text":   {head + "data: |-\n  a\n\n  " + commas + "\n", nil},
		"quoted text":       {head + `data: "` + commas + `"`, nil},
		"a List of more":    {`{"items":[` + strings.Repeat(`{"apiVersion":"v1","kind":"A","data":[`+commas[:20_000]+"1]},", 60) + "{}]}", nil},
	} {
		if _, err := kinds(c.text); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

type endless struct{}

func (endless) Read(into []byte) (int, error) { return copy(into, strings.Repeat("a", len(into))), nil }

func TestAnEndlessValueIsRefused(t *testing.T) {
	for _, start := range []string{"a: ", `{"a": "`} {
		if _, err := ReadFile(Stdin, io.MultiReader(strings.NewReader(start), endless{}), nil); !errors.Is(err, errDocumentTooLarge) {
			t.Errorf("%s: got %v", start, err)
		}
	}
}

func TestAnErrorQuotesNothingOfASecret(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  password: "
	texts := []string{
		`{"kind": "Secret", "password": "\uhunter2" ]`,
		`{"kind": "Secret", "password": "\ud800hunter2" ]`,
		`{"kind": "Secret", "password": *hunter2}`,
		"a: &hunter2 {b: *hunter2}",
		secret + "&hunter2 a\n---\n" + secret + "*hunter2",
		"hunter2",
	}
	for _, value := range []string{
		"*hunter2", "*hunter2 x", "[*hunter2]", "{*hunter2 : a}", "{<<: hunter2}", "@hunter2", "%hunter2", "`hunter2",
		"!hun!ter2 x", "|hunter2", "hunter2: x", `"hunter2`, `"\xhunter2"`, "{hunter2", "- hunter2", "{{hunter2}}",
	} {
		texts = append(texts, secret+value)
	}
	for _, text := range texts {
		if _, err := kinds(text); err == nil || strings.Contains(err.Error(), "hun") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}
