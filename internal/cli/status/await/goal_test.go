package await

import (
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

func TestAssess(t *testing.T) {
	declared, undeclared, unreadable := kube.Schema{Known: true, Declared: true}, kube.Schema{Known: true}, kube.Schema{}
	for _, c := range []struct {
		name, status, goal string
		schema             kube.Schema
		want               outcome
		why                string
	}{
		{"seen", `{"observedGeneration":2}`, "", declared, done, "describes generation 2"},
		{"ready", `{"observedGeneration":2,"conditions":[{"type":"Ready","status":"True"}]}`, "condition=ready", declared, done, "ready=True"},
		{"another status", `{"observedGeneration":2,"conditions":[{"type":"Stalled","status":"False"}]}`, "condition=Stalled=false", declared, done, "Stalled=false"},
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
			"condition=Ready", declared, waiting, `Ready is False (No\nDisk)`,
		},
		{"no such condition", `{"observedGeneration":2}`, "condition=Ready", declared, waiting, "no Ready condition"},
		{"restored", `{"observedGeneration":8}`, "", declared, waiting, "ahead"},
		{"no generation anywhere", `{"conditions":[{"type":"Ready","status":"True"}]}`, "condition=Ready", undeclared, hopeless, "unsupported"},
		{"a string", `{"observedGeneration":"2"}`, "", declared, hopeless, "wrong-type"},
		{"new, and the CRD is unreadable", `{}`, "", unreadable, waiting, "never-observed"},
		{"conditions only, and the CRD is unreadable", `{"conditions":[{"type":"A","observedGeneration":2}]}`, "", unreadable, done, "current"},
	} {
		t.Run(c.name, func(t *testing.T) {
			j := health.New(config.Default(), kube.Kind{Group: "example.com", Plural: "orders", Schema: c.schema})
			o, err := snapshotParser(j)([]byte(`{"metadata":{"generation":2},"status":` + c.status + `}`))
			if err != nil {
				t.Fatal(err)
			}
			var goal Goal
			_ = goal.Add(c.goal) // An empty one adds nothing.
			it := &item{Target: Target{Ref: kube.Ref{Kind: j.Kind()}}, judge: j, read: true, object: o}
			if got := assess(it, goal, release{arrived: true}, time.Time{}); got.outcome != c.want || !strings.Contains(describe(&item{standing: got}), c.why) {
				t.Errorf("got %+v, want outcome %s because %q", got, c.want, c.why)
			}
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
