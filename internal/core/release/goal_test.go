package release

import (
	"cmp"
	"testing"

	"genstamp.io/genstamp/internal/core/object"
)

func TestGoalsThatAskNoReadiness(t *testing.T) {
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
		{"ready for the old spec", `{"observedGeneration":1,"conditions":[{"type":"Ready","status":"True"}]}`, "condition=Ready", declared, Behind, "1 of 2, 1 behind"},
		{
			"a condition left from the old spec", `{"observedGeneration":2,"conditions":[{"type":"Synced","status":"True","observedGeneration":1}]}`,
			"condition=Synced", declared, NotReady, "its Synced condition describes generation 1",
		},
		{
			"a condition that another cannot vouch for", `{"conditions":[{"type":"A","observedGeneration":2},{"type":"B","status":"True"}]}`,
			"condition=B", undeclared, NotReady, "B names no generation",
		},
		{
			"not ready", `{"observedGeneration":2,"conditions":[{"type":"Ready","status":"False","reason":"No\nDisk"}]}`,
			"condition=Ready", declared, NotReady, "Ready is False (No",
		},
		{"no such condition", `{"observedGeneration":2}`, "condition=Ready", declared, NotReady, "no Ready condition"},
		{"restored", `{"observedGeneration":8}`, "", declared, Behind, "ahead"},
		{"no generation anywhere", `{"conditions":[{"type":"Ready","status":"True"}]}`, "condition=Ready", undeclared, Undecidable, "unsupported"},
		{"a string", `{"observedGeneration":"2"}`, "", declared, Undecidable, "wrong-type"},
		{"new, and the CRD is unreadable", `{}`, "", unreadable, Behind, "never-observed"},
		{"conditions only, and the CRD is unreadable", `{"conditions":[{"type":"A","observedGeneration":2}]}`, "", unreadable, Done, "current"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var goal Goal
			if err := goal.Add(cmp.Or(c.goal, "current")); err != nil {
				t.Fatal(err)
			}
			named := thing{kind: custom("example.com", "Order", c.schema), name: "a", metadata: "generation: 2", status: c.status[1 : len(c.status)-1]}
			check(t, map[string]situation{"": {goal: goal, looks: once(named), want: c.want, why: c.why}})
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

func TestSkip(t *testing.T) {
	web := thing{kind: deployments, name: "web"}.ref()
	for text, want := range map[string]bool{
		"deployments": true, "Deployment/web": true, "deployment.apps/shop/web": true,
		"deployment/api": false, "deployment/other/web": false, "statefulset/web": false,
	} {
		skip, err := ParseSkip(text)
		if got := (Goal{Skips: []Skip{skip}}).IsSkipped(web); err != nil || got != want {
			t.Errorf("%s: got %t (%v)", text, got, err)
		}
	}
	if !(Goal{Skips: []Skip{{Type: "deploy", Kinds: []object.Kind{deployments}}}}).IsSkipped(web) {
		t.Error("a short name that the cluster knows skips nothing")
	}
	for _, text := range []string{"", "/web", "deployment/", "a/b/c/d"} {
		if skip, err := ParseSkip(text); err == nil {
			t.Errorf("%q was read as %+v", text, skip)
		}
	}
}
