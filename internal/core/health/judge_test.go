package health

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

var (
	declared    = object.Schema{Known: true, Declared: true}
	below       = object.Schema{Known: true, DeclaredBelow: true}
	undeclared  = object.Schema{Known: true}
	withDefault = object.Schema{Known: true, DeclaredBelow: true, DefaultStatus: `{"conditions":[{"status":"Unknown","type":"Accepted"}]}`}
)

func widgets(schema object.Schema) object.Kind {
	return object.Kind{Group: "example.com", Version: "v1", Plural: "widgets", Kind: "Widget", Schema: schema}
}

// parse reads an object from the members of a flow mapping. Unless they hold metadata, it is at generation 2.
func parse(t *testing.T, j *Judge, members string) object.Object {
	t.Helper()
	if !strings.Contains(members, "metadata:") {
		members = "metadata: {generation: 2}, " + members
	}
	data, err := yaml.YAMLToJSON([]byte("{" + members + "}"))
	if err != nil {
		t.Fatal(err)
	}
	o, err := j.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return o
}

// expect checks the start of "<state> <readiness>: <message>".
func expect(t *testing.T, j *Judge, members, want string) Verdict {
	t.Helper()
	v := j.Judge(parse(t, j, members), Terms{})
	if got := fmt.Sprintf("%s %s: %s", v.State, v.Readiness, v.Message); !strings.HasPrefix(got, want) {
		t.Errorf("%s\ngot  %s\nwant %s", members, got, want)
	}
	return v
}

func configured(t *testing.T, text string) *config.Config {
	t.Helper()
	cfg, err := config.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestWhereTheGenerationIs(t *testing.T) {
	const (
		oldRefusal = `{conditions: [{type: Accepted, status: "False", observedGeneration: 1}]}`
		accepted   = `{conditions: [{type: Accepted, status: "True", observedGeneration: 2}]}`
		refused    = `{conditions: [{type: Accepted, status: "False", reason: NotAllowed, observedGeneration: 2}]}`
	)
	for _, c := range []struct {
		schema        object.Schema
		members, want string
	}{
		{below, `status: {parents: [` + oldRefusal + `, ` + accepted + `]}`, "current ready: Accepted is True"},
		{below, `status: {parents: [` + accepted + `, ` + refused + `]}`, "current not-ready: Accepted is False (NotAllowed)"},
		{below, `status: {parents: [` + oldRefusal + `]}`, "stale not-ready: as of generation 1, Accepted is False"},
		{below, `status: {deep: {byPod: [{observedGeneration: 2}]}}`, "current unknown"},
		{below, `status: {source: {observedGeneration: 9}}`, "unsupported unknown"},
		{below, `spec: {}`, "never-observed not-ready: no controller has written"},
		{below, `status: {parents: []}`, "never-observed not-ready"},
		{below, `status: {conditions: [{type: Ready, status: "True"}]}`, "unsupported ready"},
		{below, `status: {conditions: [{type: Ready, status: true, observedGeneration: 2}]}`, "current ready: Ready is True"},
		{below, `status: {conditions: [{type: Ready, status: false, observedGeneration: 2}]}`, "current not-ready: Ready is False"},
		{withDefault, `status: {conditions: [{type: Accepted, status: Unknown}]}`, "never-observed not-ready"},
		{withDefault, `status: {conditions: [{type: Accepted, status: "True"}]}`, "unsupported ready"},
		{undeclared, `spec: {}`, "unsupported not-ready"},
		{declared, `status: {observedGeneration: 1, parents: [` + accepted + `]}`, "stale not-ready"},
		{declared, `status: {observedGeneration: 7, phase: Ready}`, "ahead not-ready"},
		{declared, `metadata: {}, status: {observedGeneration: 7, phase: Ready}`, "unsupported ready"},
		{declared, `metadata: {generation: 2, deletionTimestamp: "2026-01-01T00:00:00Z"}, status: {observedGeneration: 2, phase: Ready}`, "terminating not-ready"},
		{object.Schema{}, `spec: {}`, "unsupported unknown: it has no status"},
		{object.Schema{}, `status: {observedGeneration: -1}`, "never-observed not-ready"},
	} {
		expect(t, New(config.Default().ForKind(widgets(c.schema))), c.members, c.want)
	}
}

func TestFailedNeedsAReportOfThisGeneration(t *testing.T) {
	j := New(config.Default().ForKind(widgets(declared)))
	for status, want := range map[string]string{
		`observedGeneration: 2, conditions: [{type: Ready, status: "False"}, {type: Stalled, status: "True", reason: GaveUp}]`: "current failed: Stalled is True (GaveUp)",
		`observedGeneration: 1, conditions: [{type: Stalled, status: "True", observedGeneration: 2}]`:                          "stale failed",
		`observedGeneration: 1, conditions: [{type: Stalled, status: "True"}]`:                                                 "stale not-ready",
		`observedGeneration: 2, conditions: [{type: Stalled, status: "True", observedGeneration: 1}]`:                          "current not-ready",
		`observedGeneration: 2, phase: Failed`:                                                                                 "current not-ready",
	} {
		expect(t, j, "status: {"+status+"}", want)
	}
}

func TestPlainData(t *testing.T) {
	record := object.Schema{Known: true, Declared: true, NoSubresource: true}
	for _, c := range []struct {
		schema  object.Schema
		members string
		plain   bool
	}{
		{object.Schema{Known: true, NoStatus: true}, `spec: {paused: true}`, true},
		{record, `status: {observedGeneration: 1}`, true},
		{record, `spec: {}, status: {observedGeneration: 1}`, false},
		{declared, `status: {observedGeneration: 1}`, false},
		{declared, `metadata: {generation: 1, annotations: {genstamp.io/ignore-status: static}}`, true},
		{declared, `metadata: {generation: 1, annotations: {genstamp.io/ignore-status: " "}}`, false},
	} {
		j := New(config.Default().ForKind(widgets(c.schema)))
		if v := j.Judge(parse(t, j, c.members), Terms{}); v.PlainData != c.plain || v.Fault == c.plain || v.NamesNoGeneration() != c.plain {
			t.Errorf("%s: %+v", c.members, v)
		}
	}
}

func TestASuspendedObjectIsStillJudged(t *testing.T) {
	j := New(config.Default().ForKind(widgets(declared)))
	seen := expect(t, j, `spec: {paused: true}, status: {observedGeneration: 2, phase: Ready}`, "suspended ready")
	behind := expect(t, j, `spec: {paused: true}, status: {observedGeneration: 1, phase: Ready}`, "suspended not-ready")
	if seen.Resumed.State != "current" || behind.Resumed.State != "stale" || behind.Fault {
		t.Errorf("%+v\n%+v", seen, behind)
	}
}

func TestFaultsFollowTheConfiguration(t *testing.T) {
	for text, want := range map[string]bool{``: true, `crds: {level: warn}`: false, `{crds: {level: warn}, status: {faults: all}}`: true} {
		if v := expect(t, New(configured(t, text).ForKind(widgets(declared))), `status: {observedGeneration: 1}`, "stale"); v.Fault != want {
			t.Errorf("under %q, Fault is %t", text, v.Fault)
		}
	}
}

func TestProfiles(t *testing.T) {
	j := New(configured(t, `
status:
  overrides:
    - {match: [widgets.example.com], ready: "status.last.result == 'won'"}
    - match: ["*.example.com"]
      observed: status.last.generation
      ready: "false"
      failed: status.last.result == 'lost'
      suspended: spec.?frozen.orValue(false)
      ignore: spec.?type.orValue('') == 'static'
`).ForKind(widgets(undeclared)))
	for members, want := range map[string]string{
		`status: {last: {generation: 2, result: won}}`:                       "current ready: its profile says that it is ready",
		`status: {last: {generation: "2", result: drawn}, phase: Ready}`:     "current not-ready",
		`status: {last: {generation: 2, result: lost}, error: no quota}`:     "current failed: status.error: no quota",
		`status: {last: {generation: 1, result: lost}}`:                      "stale not-ready",
		`spec: {frozen: true}, status: {last: {generation: 1, result: won}}`: "suspended not-ready",
		`spec: {type: static}`:                           "unsupported ready: it is plain data",
		`spec: {}`:                                       "never-observed not-ready",
		`status: {last: {generation: 2}}`:                "current unknown: error in the profile's failed expression: no such key: result",
		`status: {last: {generation: abc, result: won}}`: "unsupported unknown: error in the profile's observed expression: expected a generation",
		`spec: {frozen: maybe}, status: {last: {generation: 2, result: won}}`: "current unknown: error in the profile's suspended expression: expected bool, found string",
	} {
		expect(t, j, members, want)
	}
}

func TestAProfileHasACostLimit(t *testing.T) {
	j := New(configured(t, `status: {overrides: [{match: ["*"], ready: "status.l.all(a, status.l.all(b, status.l.all(c, a + b + c > 0)))"}]}`).ForKind(widgets(undeclared)))
	expect(t, j, "status: {l: ["+strings.Repeat("1, ", 1000)+"]}", "unsupported unknown: error in the profile's ready expression: operation cancelled: actual cost limit exceeded")
}

func TestABadProfileIsRefusedOnLoading(t *testing.T) {
	for text, want := range map[string]string{
		`faults: some`: `status.faults: expected all or by-level, found "some"`,
		`overrides: [{match: ["*"], ignore: True}]`:                "status.overrides[0].ignore: True: CEL has only true and false",
		`overrides: [{match: ["*"], ignore: yes}]`:                 "status.overrides[0].ignore: yes: CEL has only true and false",
		`overrides: [{match: ["*"], ready: status.down == FALSE}]`: "status.overrides[0].ready: FALSE: CEL has only true and false",
		`overrides: [{match: ["*"]}]`:                              "status.overrides[0]: needs at least one of",
		`overrides: [{ready: "true"}]`:                             "status.overrides[0].match: needs at least one glob",
		`overrides: [{match: ["*"], ready: "status.a =="}]`:        "status.overrides[0].ready: column 12: Syntax error",
		`overrides: [{match: ["*"], failed: "isBad(status)"}]`:     "status.overrides[0].failed: column 6: undeclared reference to 'isBad'",
		`overrides: [{match: ["*"], ignore: "'yes'"}]`:             "status.overrides[0].ignore: expected bool, but it gives string",
		`overrides: [{match: ["*"], observed: "1 > 0"}]`:           "status.overrides[0].observed: expected int, but it gives bool",
	} {
		if _, err := config.Parse([]byte("status: {" + text + "}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestARedeploymentRenewsNoGracePeriod(t *testing.T) {
	statefulSets := object.Kind{Group: "apps", Version: "v1", Plural: "statefulsets", Kind: "StatefulSet"}
	for _, c := range []struct {
		name           string
		kind           object.Kind
		observed, hour int
	}{
		{"it was current", widgets(declared), 2, 12},
		{"it was stale", widgets(declared), 1, 11},
		{"it was never observed", widgets(declared), -1, 11},
		{"its kind gets no bump", object.Kind{Group: "tekton.dev", Plural: "tasks", Schema: declared}, 2, 11},
		{"its generation cannot be raised", statefulSets, 2, 11},
	} {
		j := New(config.Default().ForKind(c.kind))
		o := parse(t, j, fmt.Sprintf(`metadata: {generation: 3, creationTimestamp: "2030-01-01T10:00:00Z", managedFields: [
			{manager: helm, time: "2030-01-01T11:00:00Z"}, {manager: genstamp, time: "2030-01-01T12:00:00Z"}]}, status: {observedGeneration: %d}`, c.observed))
		if got := j.BehindSince(o); !got.Equal(time.Date(2030, 1, 1, c.hour, 0, 0, 0, time.UTC)) {
			t.Errorf("%s: behind since %s, want hour %d", c.name, got, c.hour)
		}
	}
}
