package audit

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"pgregory.net/rapid"
	kstatus "sigs.k8s.io/cli-utils/pkg/kstatus/status"

	"genstamp.io/genstamp/pkg/freshness"
	"genstamp.io/genstamp/test/bed"
)

type judged struct {
	json  string
	terms freshness.Terms
}

// anyObject keeps generations close together, so that equal ones are common.
var anyObject = rapid.Custom(func(t *rapid.T) judged {
	pick := func(label string, options ...string) string { return rapid.SampledFrom(options).Draw(t, label) }
	observed := func() string {
		if value := pick("observed", "1", "2", "3", "", "", "0", "-1", "4", "null", `"2"`, "2.5", "9223372036854775807"); value != "" {
			return `"observedGeneration":` + value + ","
		}
		return ""
	}
	var conditions []string
	for range rapid.IntRange(0, 3).Draw(t, "conditions") {
		conditions = append(conditions, fmt.Sprintf(`{%s"type":%q,"status":%q}`,
			observed(), pick("type", "Ready", "Synced", "Reconciling", "Stalled"), pick("status", "True", "False", "Unknown")))
	}
	return judged{
		json: fmt.Sprintf(`{%s,"metadata":{%s"generation":%s},"spec":{%s},"status":{%s"conditions":[%s]}}`,
			pick("kind", `"apiVersion":"example.com/v1","kind":"Widget"`, `"apiVersion":"apps/v1","kind":"Deployment"`),
			pick("deleted", "", "", "", `"deletionTimestamp":"2026-01-01T00:00:00Z",`),
			pick("generation", "1", "2", "3"),
			pick("spec", "", "", `"suspend":false`, `"paused":true`),
			observed(), strings.Join(conditions, ",")),
		terms: freshness.Terms{
			Declared:  rapid.Bool().Draw(t, "declared"),
			BehindFor: time.Duration(rapid.IntRange(0, 2).Draw(t, "behind")),
			Grace:     time.Duration(rapid.IntRange(0, 2).Draw(t, "grace")),
		},
	}
})

func TestNothingThatKstatusFindsBehindIsCurrent(t *testing.T) {
	const seeds = 20000
	behind, states := 0, map[freshness.State]int{}
	for seed := range seeds {
		c := anyObject.Example(seed)
		parsed, err := freshness.Parse([]byte(c.json))
		bed.Must(t, err)
		state := freshness.Judge(parsed, c.terms).State
		states[state]++

		var u unstructured.Unstructured
		bed.Must(t, u.UnmarshalJSON([]byte(c.json)))
		result, err := kstatus.Compute(&u)
		if err != nil || len(result.Conditions) == 0 || result.Conditions[0].Reason != "LatestGenerationNotObserved" {
			continue
		}
		behind++
		if state == freshness.Current {
			t.Fatalf("seed %d: %s is current under %+v, but kstatus says: %s", seed, c.json, c.terms, result.Message)
		}
	}

	t.Logf("kstatus found %d of %d behind; genstamp's states: %v", behind, seeds, states)
	if behind < seeds/10 || len(states) < len(freshness.States()) {
		t.Error("the objects are too much alike to show anything")
	}
}
