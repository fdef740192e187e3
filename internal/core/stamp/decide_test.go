package stamp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

type annotations = map[string]string

// sample is an object at generation 3.
type sample struct {
	annotations annotations
	spec        string // empty is {"size":1}
	metadata    string // more members, each followed by a comma
}

const (
	resized    = `{"size":2}`
	ownedByOne = `"ownerReferences":[{"apiVersion":"example.com/v1","kind":"Shop","controller":true}],`
	copyKey    = "example.com/copy"
)

func (s sample) json() []byte {
	quoted, _ := json.Marshal(s.annotations)
	return fmt.Appendf(nil, `{"metadata":{%s"name":"a","uid":"u","generation":3,"annotations":%s},"spec":%s}`, s.metadata, quoted, cmp.Or(s.spec, `{"size":1}`))
}

func (s sample) read() *Object { return Read(jsonscan.NewReader(s.json())) }

// recordFor returns the stamped-for that a spec gets at a generation.
func recordFor(generation int, spec string) string {
	return fmt.Sprint(generation, "/", digestOf(sample{spec: spec}.read(), nil))
}

// stamped returns the annotations of the stored object, and more given as key, value.
func stamped(pairs ...string) annotations {
	a := annotations{IDKey: "old", StampedForKey: recordFor(3, "")}
	for i := 0; i < len(pairs); i += 2 {
		a[pairs[i]] = pairs[i+1]
	}
	return a
}

var derived = (&plan{Write: Write{Old: sample{annotations: stamped()}.read()}}).derivedID()

func strict() string { return "strict.example.com" }

// outcome is a write as its decision leaves it.
type outcome struct {
	Decision
	Metadata struct{ Annotations annotations }
	Bump     string `json:"genstampRedeploy"`
}

func decide(t *testing.T, w Write, old *sample, sent sample) (o outcome) {
	t.Helper()
	w.Object, w.Bump, w.RequestKeys = sent.read(), true, []string{RedeployKey, DeploymentIDKey}
	w.Treatment = cmp.Or(w.Treatment, Stamped)
	if old != nil {
		w.Old = old.read()
	}
	if w.StrictWebhook == nil {
		w.StrictWebhook = func() string { return "" }
	}
	o.Decision = Decide(w, func() string { return "random" })
	operations, _ := json.Marshal(append([]Operation{}, o.Patch...))
	patch, _ := jsonpatch.DecodePatch(operations)
	patched, err := patch.Apply(sent.json())
	if err != nil {
		t.Fatalf("%s: %v", operations, err)
	}
	if err := json.Unmarshal(patched, &o); err != nil {
		t.Fatal(err)
	}
	return o
}

// The rows are those of "Which ID a write gets" in docs/reference/stamp.md, and then the text below that table.
func TestWhichIDAWriteGets(t *testing.T) {
	stored := &sample{annotations: stamped()}
	mirror := func(id string) string {
		return `{"size":1,"template":{"metadata":{"annotations":{"` + IDKey + `":"` + id + `"}}}}`
	}
	for _, c := range []struct {
		row   string
		write Write
		old   *sample
		sent  sample

		id     string
		cause  Cause
		bumped bool
	}{
		{row: "create, with an ID", sent: sample{annotations: stamped(DeploymentIDKey, "run")}, id: "old", cause: Kept},
		{row: "create, with a request", sent: sample{annotations: annotations{DeploymentIDKey: "run"}}, id: "run", cause: Created},
		{row: "create, with two requests", sent: sample{annotations: annotations{DeploymentIDKey: "run", RedeployKey: "again"}}, id: "again", cause: Created},
		{row: "create", id: "random", cause: Created},

		{row: "a new request", old: stored, sent: sample{annotations: stamped(DeploymentIDKey, "run")}, id: "run", cause: Requested, bumped: true},
		{row: "a new request and a change", old: stored, sent: sample{annotations: stamped(RedeployKey, "run"), spec: resized}, id: "run", cause: Requested},
		{row: "a request for the old ID", old: stored, sent: sample{annotations: stamped(RedeployKey, "old")}, id: derived, cause: Requested, bumped: true},
		{row: "an unusable request", old: stored, sent: sample{annotations: stamped(RedeployKey, "é")}, id: derived, cause: Requested, bumped: true},
		{row: "an old request", old: &sample{annotations: stamped(RedeployKey, "run")}, sent: sample{annotations: stamped(RedeployKey, "run")}, id: "old"},
		{row: "a request is removed", old: &sample{annotations: stamped(RedeployKey, "run")}, sent: *stored, id: "old"},

		{row: "a change", old: stored, sent: sample{annotations: stamped(), spec: resized}, id: derived, cause: Changed},
		{row: "a change that drops the ID", old: stored, sent: sample{spec: resized}, id: derived, cause: Changed},
		{row: "a redeployer", write: Write{ByRedeployer: true}, old: stored, sent: *stored, id: derived, cause: Redeployer, bumped: true},
		{row: "a redeployer's dry run", write: Write{ByRedeployer: true, DryRun: true}, old: stored, sent: *stored, id: "old"},
		{row: "the ID is dropped", old: stored, id: "old", cause: PutBack},
		{row: "the derived ID is carried", old: stored, sent: sample{annotations: stamped(IDKey, derived)}, id: "old", cause: PutBack},
		{row: "another ID is set", old: stored, sent: sample{annotations: stamped(IDKey, "theirs")}, id: "theirs"},
		{row: "nothing changes", old: stored, sent: sample{annotations: stamped(), spec: `{ "size" : 1 }`}, id: "old"},

		{row: "a gated-off field is sent again", old: &sample{annotations: stamped(StampedForKey, recordFor(3, resized))},
			sent: sample{annotations: stamped(StampedForKey, "9/0"), spec: resized}, id: "old", cause: PutBack},
		{row: "the same, after the generation has moved on", old: &sample{annotations: stamped(StampedForKey, recordFor(2, resized))},
			sent: sample{annotations: stamped(), spec: resized}, id: derived, cause: Changed},
		{row: "the same, under a digest that counted own keys", old: &sample{annotations: stamped(StampedForKey, recordFor(3, mirror("a"))), spec: resized},
			sent: sample{annotations: stamped(StampedForKey, recordFor(3, mirror("a"))), spec: mirror("a")}, id: "old"},

		{row: "own keys appear in the spec", old: stored, sent: sample{annotations: stamped(), spec: mirror("old")}, id: "old"},
		{row: "own keys change in the spec", old: &sample{annotations: annotations{IDKey: "old"}, spec: mirror("older")}, sent: sample{annotations: annotations{IDKey: "old"}, spec: mirror("old")}, id: "old"},
		{row: "own keys leave the spec", old: &sample{annotations: annotations{IDKey: "old"}, spec: mirror("old")}, sent: sample{annotations: annotations{IDKey: "old"}}, id: "old"},
		{row: "own keys fill an empty map", old: &sample{annotations: annotations{IDKey: "old"}, spec: `{"size":1,"template":{"metadata":{}}}`}, sent: sample{annotations: annotations{IDKey: "old"}, spec: mirror("old")}, id: "old"},
		{row: "an empty map appears", old: stored, sent: sample{annotations: stamped(), spec: `{"size":1,"tls":{}}`}, id: derived, cause: Changed},
		{row: "the same, beside own keys", old: &sample{annotations: stamped(), spec: mirror("old")}, sent: sample{annotations: stamped(), spec: `{"tls":{},` + mirror("old")[1:]}, id: derived, cause: Changed},
		{row: "a later webhook mirrored the derived ID", old: stored, sent: sample{annotations: stamped(IDKey, derived), spec: mirror(derived)}, id: derived},
		{row: "a copyTo key appears in the spec", write: Write{CopyTo: []string{copyKey}}, old: stored, sent: sample{annotations: stamped(), spec: `{"size":1,"` + copyKey + `":"old"}`}, id: "old"},
		{row: "a key that only begins like one", write: Write{CopyTo: []string{copyKey}}, old: stored, sent: sample{annotations: stamped(), spec: `{"size":1,"` + copyKey + `right":"a"}`}, id: derived, cause: Changed},
		{row: "own keys and a change", old: stored, sent: sample{annotations: stamped(), spec: strings.Replace(mirror("old"), "1", "2", 1)}, id: derived, cause: Changed},

		{row: "a rollback brings back a redeploy", old: stored,
			sent: sample{annotations: annotations{IDKey: "first", RedeployKey: "first", StampedForKey: recordFor(2, resized)}, spec: resized}, id: derived, cause: Changed},
		{row: "its second pass", old: stored,
			sent: sample{annotations: annotations{IDKey: derived, RedeployKey: "first", StampedForKey: recordFor(4, resized)}, spec: resized}, id: derived},
		{row: "a rollback brings back a deployment-id", old: stored,
			sent: sample{annotations: annotations{RedeployKey: "first", DeploymentIDKey: "v1", StampedForKey: recordFor(2, resized)}, spec: resized}, id: "v1", cause: Requested},

		{row: "terminating", old: stored, sent: sample{spec: resized, metadata: `"deletionTimestamp":"2030-01-01T00:00:00Z",`}},
		{row: "owned, created", sent: sample{metadata: ownedByOne}},
		{row: "owned, changed", old: &sample{}, sent: sample{annotations: annotations{DeploymentIDKey: "run"}, spec: resized, metadata: ownedByOne}},
		{row: "owned, redeployed", old: &sample{}, sent: sample{annotations: annotations{RedeployKey: "run"}, metadata: ownedByOne}, cause: OwnedRedeploy, bumped: true},

		{row: "unstamped, created", write: Write{Treatment: LeftAsSent}},
		{row: "unstamped, changed", write: Write{Treatment: LeftAsSent}, old: stored, sent: sample{annotations: stamped(DeploymentIDKey, "run"), spec: resized}, id: "old"},
		{row: "unstamped, redeployed", write: Write{Treatment: LeftAsSent}, old: stored, sent: sample{annotations: stamped(RedeployKey, "run")}, id: "old", cause: UnstampedRedeploy, bumped: true},

		{row: "behind a strict webhook", write: Write{StrictWebhook: strict}, old: stored, sent: sample{annotations: stamped(RedeployKey, "run")}, id: "run", cause: Requested},
		{row: "the same, by genstamp", write: Write{StrictWebhook: strict, ByGenstamp: true}, old: stored, sent: sample{annotations: stamped(RedeployKey, "run")}, id: "run", cause: Requested, bumped: true},
	} {
		got := decide(t, c.write, c.old, c.sent)
		if id := got.Metadata.Annotations[IDKey]; id != c.id || got.Cause != c.cause || (got.Bump != "") != c.bumped {
			t.Errorf("%s: got ID %q, cause %q and bump %q; want %q, %q and %t", c.row, id, got.Cause, got.Bump, c.id, c.cause, c.bumped)
		}
		if withheld := c.write.StrictWebhook != nil && !c.bumped; (got.WithheldFor == strict()) != withheld || withheld && len(got.Warnings) != 1 {
			t.Errorf("%s: withheld for %q, with warnings %q", c.row, got.WithheldFor, got.Warnings)
		}
	}
}

func TestWhatIsPutBackIsExactlyWhatWasStored(t *testing.T) {
	for name, c := range map[string]struct {
		write     Write
		old, sent annotations
	}{
		"a dropped stamp":               {Write{CopyTo: []string{copyKey}}, stamped(copyKey, "old"), nil},
		"a needless first pass":         {Write{CopyTo: []string{copyKey}}, stamped(copyKey, "old"), annotations{IDKey: derived, copyKey: derived, StampedForKey: "4/0"}},
		"an unstamped kind":             {Write{Treatment: LeftAsSent}, annotations{"a": "b"}, annotations{"a": "b", RedeployKey: "new"}},
		"the same, with an older stamp": {Write{Treatment: LeftAsSent}, stamped(RedeployKey, "earlier"), stamped(RedeployKey, "new")},
	} {
		if got := decide(t, c.write, &sample{annotations: c.old}, sample{annotations: c.sent}); !maps.Equal(got.Metadata.Annotations, c.old) {
			t.Errorf("%s: got %v, want %v", name, got.Metadata.Annotations, c.old)
		}
	}
}

func TestOnlyTheSamePatchAgainIsTheSameRound(t *testing.T) {
	stored, redeploy := &sample{annotations: stamped()}, sample{annotations: stamped(RedeployKey, "a")}
	seen := map[Round]string{}
	for name, round := range map[string]Round{
		"a create":               decide(t, Write{}, nil, sample{}).Round,
		"with another spec":      decide(t, Write{}, nil, sample{spec: resized}).Round,
		"with a request":         decide(t, Write{}, nil, sample{annotations: annotations{DeploymentIDKey: "a"}}).Round,
		"a drop":                 decide(t, Write{}, stored, sample{}).Round,
		"a drop of a later ID":   decide(t, Write{}, &sample{annotations: stamped(IDKey, "later")}, sample{}).Round,
		"an unstamped's request": decide(t, Write{Treatment: LeftAsSent}, stored, redeploy).Round,
	} {
		if round == (Round{}) || seen[round] != "" {
			t.Errorf("%s is round %+v, as is %q", name, round, seen[round])
		}
		seen[round] = name
	}
	generated := Read(jsonscan.NewReader([]byte(`{"metadata":{"generateName":"a-"},"spec":{}}`)))
	for name, round := range map[string]Round{
		"a change":                 decide(t, Write{}, stored, sample{annotations: stamped(), spec: resized}).Round,
		"a request":                decide(t, Write{}, stored, redeploy).Round,
		"genstamp's own request":   decide(t, Write{Treatment: LeftAsSent, ByGenstamp: true}, stored, redeploy).Round,
		"a create's second pass":   decide(t, Write{}, nil, sample{annotations: stamped(StampedForKey, recordFor(1, ""))}).Round,
		"a create by generateName": Decide(Write{Object: generated}, func() string { return "a" }).Round,
	} {
		if round != (Round{}) {
			t.Errorf("%s is round %+v", name, round)
		}
	}
}

func TestACopiedIDIsNoticedOnceAndLeftInPlace(t *testing.T) {
	child := func(id string) sample {
		return sample{metadata: ownedByOne, spec: `{"template":{"metadata":{"annotations":{"` + IDKey + `":"` + id + `"}}}}`}
	}
	for _, c := range []struct {
		old     *sample
		noticed bool
	}{{nil, true}, {new(child("a")), true}, {new(child("b")), false}} {
		got := decide(t, Write{}, c.old, child("b"))
		if noticed := got.CopiedBy != nil && strings.Contains(got.Warnings[0], "Shop.example.com"); noticed != c.noticed || got.Patch != nil {
			t.Errorf("from %+v: %+v", c.old, got.Decision)
		}
	}
}

func TestWhichWebhooksWithholdTheBump(t *testing.T) {
	widgets := Target{Group: "shop.example.com", Resource: "widgets", Kind: "Widget"}
	for _, c := range []struct {
		name, path, group, resource string
		strict                      bool
	}{
		{"a", "/validate", "shop.example.com", "widgets", true},
		{"a", "", "shop.example.com", "*", true},
		{"a", "", "shop.example.com", "*/*", true},
		{"a", "", "shop.example.com", "widgets/status", false},
		{"a", "", "shop.example.com", "gadgets", false},
		{"a", "", "example.com", "widgets", false},
		{"a", "", "*", "*", false},
		{"a", "/validate-shop-example-com-v1beta1-widget", "shop.example.com", "widgets", false},
		{"a", "/mutate-shop-example-com-v1-widget", "shop.example.com", "widgets", false},
		{"a", "/validate-shop-example-com-v1-gadget", "shop.example.com", "*", true},
		{"a", "/check-shop-example-com-v1-widget", "shop.example.com", "widgets", true},
		{"validate.kyverno.svc-fail", "/validate/fail", "shop.example.com", "widgets", false},
	} {
		webhook := ForeignWebhook{Name: c.name, Path: c.path, Updates: []Rule{{[]string{c.group}, []string{c.resource}}}}
		if got := FirstStrict([]ForeignWebhook{webhook}, widgets); (got == c.name) != c.strict {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
