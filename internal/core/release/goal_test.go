package release

import (
	"testing"

	"genstamp.io/genstamp/internal/core/object"
)

func TestAssess(t *testing.T) {
	declared, undeclared, unreadable := object.Schema{Known: true, Declared: true}, object.Schema{Known: true}, object.Schema{}
	for _, c := range []struct {
		name, status, goal string
		schema             object.Schema
		want               Outcome
		why                string
	}{
		{"seen", `{"observedGeneration":2}`, "", declared, Done, "describes generation 2"},
		{"ready", `{"observedGeneration":2,"conditions":[{"type":"Ready","status":"True"}]}`, "condition=ready", declared, Done, "ready=True"},
		{"another status", `{"observedGeneration":2,"conditions":[{"type":"Stalled","status":"False"}]}`, "condition=Stalled=false", declared, Done, "Stalled=false"},
		{"ready for the old spec", `{"observedGeneration":1,"conditions":[{"type":"Ready","status":"True"}]}`, "condition=Ready", declared, waiting, "1 of 2, 1 behind"},
		{
			"a condition left from the old spec", `{"observedGeneration":2,"conditions":[{"type":"Synced","status":"True","observedGeneration":1}]}`,
			"condition=Synced", declared, waiting, "its Synced condition describes generation 1",
		},
		{
			"a condition that another cannot vouch for", `{"conditions":[{"type":"A","observedGeneration":2},{"type":"B","status":"True"}]}`,
			"condition=B", undeclared, waiting, "B names no generation",
		},
		{
			"not ready", `{"observedGeneration":2,"conditions":[{"type":"Ready","status":"False","reason":"No\nDisk"}]}`,
			"condition=Ready", declared, waiting, "Ready is False (No",
		},
		{"no such condition", `{"observedGeneration":2}`, "condition=Ready", declared, waiting, "no Ready condition"},
		{"restored", `{"observedGeneration":8}`, "", declared, waiting, "ahead"},
		{"no generation anywhere", `{"conditions":[{"type":"Ready","status":"True"}]}`, "condition=Ready", undeclared, Undecidable, "unsupported"},
		{"a string", `{"observedGeneration":"2"}`, "", declared, Undecidable, "wrong-type"},
		{"new, and the CRD is unreadable", `{}`, "", unreadable, waiting, "never-observed"},
		{"conditions only, and the CRD is unreadable", `{"conditions":[{"type":"A","observedGeneration":2}]}`, "", unreadable, Done, "current"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var goal Goal
			_ = goal.Add(c.goal) // An empty one adds nothing.
			named := Target{Ref: object.Ref{Kind: object.Kind{Group: "example.com", Plural: "orders", Schema: c.schema}}}
			tell(t, goal, named).sees(0, second, c.status[1:len(c.status)-1]).is(c.want).because(c.why)
		})
	}
}

func TestGoalRefuses(t *testing.T) {
	for _, text := range []string{"", "ready=true", "delete", "condition=", "condition=Ready=", "jsonpath={.status.phase}=Running"} {
		if goal := (Goal{}); goal.Add(text) == nil {
			t.Errorf("%q was read as %+v", text, goal)
		}
	}
}
