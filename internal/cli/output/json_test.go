package output

import (
	"encoding/json"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestJSONKeepsItsMeaningAndActsOnNothing(t *testing.T) {
	const awkward = "##[error] ###[a] ##vso[b] \u009b2J \u202e \x7f \x1b \u0085 \U000e0041 \\##[ é 😀 <a> \n::error::"
	// The encoder writes a long document in many pieces.
	document := map[string][]string{awkward: slices.Repeat([]string{awkward, strings.Repeat(awkward, 100)}, 50)}
	var printed strings.Builder
	if err := JSON(&printed, document); err != nil {
		t.Fatal(err)
	}
	var read map[string][]string
	if err := json.Unmarshal([]byte(printed.String()), &read); err != nil || !reflect.DeepEqual(read, document) {
		t.Errorf("the document has changed: %v", err)
	}
	if raw := regexp.MustCompile(`##(vso)?\[|[^\n -~é😀]`).FindString(printed.String()); raw != "" {
		t.Errorf("%q is printed as it is", raw)
	}
	if !strings.Contains(printed.String(), "é 😀 <a>") || !strings.HasSuffix(printed.String(), "}\n") {
		t.Errorf("ordinary text is escaped, or the end is missing: %.200s", &printed)
	}
}
