package health

import (
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/text/safetext"
)

func TestAnUnreadableStatusIsOutlinedWithAProfileThatWorks(t *testing.T) {
	for _, c := range []struct {
		status, contents     string
		hasConditionsOrPhase bool
	}{
		{`{"observedGeneration": 2}`, "fields observedGeneration", false},
		{`{"url": "a", "conditions": [], "phase": ""}`, "fields url, conditions, phase", false},
		{`{"in": 1, "desiredState": "Blue"}`, "fields in, desiredState", false},
		{`{"namespace": "a"}`, "fields namespace", false},
		{`{"a.b/c": {}}`, "fields a.b/c", false},
		{`{"phase": "Blue", "url": "a"}`, "phase Blue; fields phase, url", true},
		{`{"syncState": 1}`, "syncState 1; fields syncState", true},
		{`"Blue"`, "Blue", true},
		{`{"conditions": [{"type": "A", "status": true}]}`, "conditions A=True; fields conditions", true},
		{`{"conditions": [{"type": "A"}, {"type": "B"}]}`, "conditions A=, B=; fields conditions", true},
		{`{"phase": "it's \"é\"\n##[group] \\ \u001b"}`, "", true},
	} {
		outline := readiness.OutlineOf([]byte(c.status))
		wrongContents := c.contents != "" && outline.Contents != c.contents
		if wrongContents || outline.HasConditionsOrPhase != c.hasConditionsOrPhase {
			t.Errorf("%s: got %+v", c.status, outline)
		}
		starter := outline.StarterProfile("widgets.example.com")
		for _, line := range append(strings.Split(starter, "\n"), outline.Contents) {
			if safetext.Line(line) != line {
				t.Errorf("%s: %q is not safe to print", c.status, line)
			}
		}
		j := judgeOf(configured(t, starter), "widgets.example.com", below)
		o, err := j.Parse([]byte(`{"spec": {}, "status": ` + c.status + `}`))
		if err != nil || o.Reading.Readiness != readiness.Ready {
			t.Errorf("%s is %+v (%v) under\n%s", c.status, o.Reading, err, starter)
		}
	}
	if got := readiness.OutlineOf(nil); got.Contents != "nothing" || got.HasConditionsOrPhase {
		t.Errorf("no status: got %+v", got)
	}
}
