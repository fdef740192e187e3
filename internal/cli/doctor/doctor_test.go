package doctor

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
)

var caches = object.Kind{Group: "example.com", Version: "v1", Plural: "caches", Kind: "Cache"}

func parse[T any](t *testing.T, parser kube.Parser[T], text string) T {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	parsed, err := parser(data)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestWhatCountsAsACopy(t *testing.T) {
	template := func(annotations string) string {
		return "{template: {metadata: {annotations: {" + annotations + "}}, spec: {containers: [{name: app}]}}}"
	}
	for _, c := range []struct{ name, annotations, ownerSpec, workloadSpec, want string }{
		{"the same key and value", "team: shop", "{}", template("team: shop"), "team"},
		{"another value", "team: shop", "{}", template("team: db"), ""},
		{"an ID that lags", "a: b, genstamp.io/correlation-id: two", "{}", template("a: b, genstamp.io/correlation-id: one"), stamp.IDKey},
		{"a key without the owner's stamp", "team: shop, genstamp.io/correlation-id: one", "{}", template("team: shop"), "team, selectively"},
		{"a key that the spec asks for", "team: shop", "{pod: {annotations: {team: shop}}}", template("team: shop"), ""},
		{"a key that the spec lists", "team: shop", "{inheritedAnnotations: [team]}", template("team: shop"), ""},
		{"a key that the spec has as a label", "team: shop", "{labels: {team: shop}}", template("team: shop"), "team"},
		{"a CronJob", "team: shop", "{}", "{jobTemplate: {spec: " + template("team: shop") + "}}", "team"},
		{"a template of something else", "team: shop", "{}", "{template: {metadata: {annotations: {team: shop}}}}", ""},
		{"a template that is text", "team: shop", "{}", "{template: team}", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			// Each owns the other, as nothing forbids.
			owner := parse(t, summarize, fmt.Sprintf("{metadata: {uid: a, ownerReferences: [{uid: b}], annotations: {%s}}, spec: %s}", c.annotations, c.ownerSpec))
			workload := parse(t, summarize, fmt.Sprintf("{metadata: {uid: b, ownerReferences: [{uid: gone}, {uid: a}]}, spec: %s}", c.workloadSpec))
			owner.Kind, workload.Kind = caches, deployments
			got := ""
			if example := traceCopies(workloadsByOwner([]*summary{workload, owner}))[caches.Resource()].example; example != nil {
				got = example.key + map[bool]string{true: ", selectively"}[example.selective]
			}
			if got != c.want {
				t.Errorf("copied %q, want %q", got, c.want)
			}
		})
	}
}

func TestTheBaseline(t *testing.T) {
	define := func(status string, names ...string) (crds []object.CRD) {
		for _, name := range names {
			_, group, _ := strings.Cut(name, ".")
			crds = append(crds, parse(t, object.ParseCRD, fmt.Sprintf(`{metadata: {name: %s}, spec: {group: %s, versions: [{name: v1, served: true,
  subresources: {status: {}}, schema: {openAPIV3Schema: {properties: {status: {type: object, properties: {%s: {type: integer}}}}}}}]}}`, name, group, status)))
		}
		return crds
	}
	crds := slices.Concat(
		define("phase", "as.all.io", "bs.all.io", "cs.all.io", "as.few.io", "as.bypassed.io", "as.excused.io"),
		define("phase", "as.mixed.io", "bs.mixed.io", "cs.mixed.io", "as.ours.io", "bs.ours.io", "cs.ours.io"),
		define("observedGeneration", "ds.sub.mixed.io"))
	const overrides = `, crds: {overrides: [{match: ["*.excused.io"], level: off}]}}`
	for ownGroups, want := range map[string]string{
		`[]`:             "",
		`[ours.io]`:      "as.ours.io bs.ours.io cs.ours.io",
		`["*", ours.io]`: "*.all.io as.few.io as.mixed.io bs.mixed.io cs.mixed.io as.ours.io bs.ours.io cs.ours.io",
	} {
		cfg := parse(t, config.Parse, "{ownGroups: "+ownGroups+overrides)
		if got := strings.Join(baseline(crds, *cfg, []string{"bypassed.io"}, time.Now()), " "); got != want {
			t.Errorf("with %s the baseline is %q, want %q", ownGroups, got, want)
		}
	}
}

func TestFindingsFromEvidence(t *testing.T) {
	sample := &summary{Ref: object.Ref{Kind: caches, Key: object.Key{Namespace: "shop", Name: "one"}}, namespaceLabels: labels.Set{"tier": "test"}}
	redis := object.Kind{Group: "redis.redis.opstreelabs.in", Plural: "redis", Kind: "Redis"}
	strictWebhook := func(fields string) []foreignWebhook {
		return []foreignWebhook{newForeignWebhook(parse(t, kube.Decode[admissionv1.ValidatingWebhook],
			`{name: strict, rules: [{apiGroups: [example.com], apiVersions: [v2], resources: ["*"], operations: [UPDATE]}], `+fields+`}`))}
	}
	const inTest, inLive = "namespaceSelector: {matchLabels: {tier: test}}", "namespaceSelector: {matchLabels: {tier: live}}"
	bumped := dryRunResult{bumped: []*summary{sample}}
	for _, c := range []struct {
		name, config string
		kind         object.Kind
		copies       bool
		dryRunResult dryRunResult
		webhooks     []foreignWebhook
		want         string
	}{
		{name: "a copier", kind: caches, copies: true, want: "copies-annotations enabled: false"},
		{name: "a catalogued copier", kind: redis, copies: true},
		{name: "a vendor's copier", kind: object.Kind{Group: "vendor.example", Plural: "brokers"}, copies: true},
		{name: "a copier that the user wants stamped", config: "enabled: true", kind: caches, copies: true, want: "copies-annotations "},
		{name: "a bump that the strict webhook passed", kind: caches, dryRunResult: bumped, webhooks: strictWebhook(inTest), want: "bump-withheld generationBump: true"},
		{name: "a bump that the strict webhook never saw", kind: caches, dryRunResult: bumped, webhooks: strictWebhook(inLive), want: "bump-withheld "},
		{name: "a strict webhook that spares some users", kind: caches, dryRunResult: bumped, webhooks: strictWebhook("matchConditions: [{name: not-admin}]"), want: "bump-withheld "},
		{name: "a strict webhook of one version", kind: caches, dryRunResult: bumped, webhooks: strictWebhook("matchPolicy: Exact"), want: "bump-withheld "},
		{name: "a bump that the user turned off", config: "generationBump: false", kind: caches, dryRunResult: bumped, webhooks: strictWebhook(inTest)},
	} {
		t.Run(c.name, func(t *testing.T) {
			cfg := parse(t, config.Parse, `{ownGroups: [example.com, opstreelabs.in], stamp: {overrides: [{match: ["*"], `+c.config+`}]}}`)
			kind := &kindEvidence{Kind: c.kind, inScope: true, dryRunResult: c.dryRunResult}
			if c.copies {
				kind.objects = []*summary{
					{Ref: object.Ref{Kind: c.kind}, uid: "a", annotations: digests{"team": 1}},
					{Ref: object.Ref{Kind: deployments}, owners: []string{"a"}, podAnnotations: digests{"team": 1}},
				}
			}
			got := ""
			for _, f := range diagnose(&cluster{config: cfg, webhooks: c.webhooks}, []*kindEvidence{kind}, webhookAnswers{Stamp: answered}).Findings {
				got += string(f.Check) + " " + string(f.remedy)
			}
			if got != c.want {
				t.Errorf("found %q, want %q", got, c.want)
			}
		})
	}
}

// The API server no longer accepts a new webhook with side effects, so only its wording can be tested.
func TestWhyADryRunShowedNothing(t *testing.T) {
	resource := schema.GroupResource{Group: caches.Group, Resource: caches.Plural}
	for want, err := range map[reason]error{
		refusesDryRuns:  apierrors.NewBadRequest(`admission webhook "old.example.com" does not support dry run`),
		refusesAnyWrite: apierrors.NewForbidden(resource, "one", errors.New("ValidatingAdmissionPolicy 'p' with binding 'b' denied request: no")),
		mayNotWrite:     apierrors.NewForbidden(resource, "one", errors.New(`User "u" cannot patch resource "caches"`)),
		requestFailed:   apierrors.NewInternalError(errors.New(`failed calling webhook "down.example.com"`)),
	} {
		if got := tryGap("", err).reason; got != want {
			t.Errorf("%v is %s, want %s", err, got, want)
		}
	}
}

func TestValuesKeepTheUsersOverridesAndMakeUpNoGroups(t *testing.T) {
	for file, want := range map[string]string{
		`stamp: {overrides: [{match: [a.example.com], copyTo: []}]}`: "- a.example.com\n        copyTo: []\n",
		`ownGroups: []`:    "ownGroups: []\n",
		`ownGroups: ["*"]`: "ownGroups: ['*']\n",
		`{}`:               "examined too.\nconfig:\n  crds:\n    level: warn\n",
	} {
		cfg := parse(t, config.Parse, file)
		var out strings.Builder
		err := (&report{cluster: &cluster{config: cfg, groupsNamed: cfg.NamesOwnGroups()}}).writeValues(&out)
		if err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("%s: got %v and\n%s", file, err, out.String())
		}
	}
}

func TestValuesEraseNoListThatTheyHaveNothingFor(t *testing.T) {
	var out strings.Builder
	if err := (&report{cluster: &cluster{config: config.Default()}}).writeValues(&out); err != nil || strings.Contains(out.String(), "overrides:") {
		t.Errorf("%v:\n%s", err, out.String())
	}
}

func TestARefusedHistoryNeedsActionUntilItIsInstalledAsOff(t *testing.T) {
	kind := &kindEvidence{Kind: caches, inScope: true, dryRunResult: dryRunResult{historyDenial: &denial{sample: &summary{}}}}
	for installed, want := range map[*kube.Installation]int{nil: 1, {}: 0} {
		if got := diagnose(&cluster{config: config.Default(), installed: installed}, []*kindEvidence{kind}, webhookAnswers{}).actions(); got != want {
			t.Errorf("with the installation %v, %d findings need action", installed, got)
		}
	}
}

func TestADenialStaysText(t *testing.T) {
	var out strings.Builder
	r := &report{cluster: &cluster{}, Findings: []finding{{Message: "no\x1b[2J\n::error::x"}}}
	if err := r.writeText(&out); err != nil || !strings.Contains(out.String(), `no\x1b[2J\n::error::x`) {
		t.Errorf("%v:\n%s", err, out.String())
	}
}

func TestTheCommandThatFreesAnObject(t *testing.T) {
	o := parse(t, summarize, `{metadata: {name: one, namespace: shop, annotations: {genstamp.io/correlation-id: run, example.com/id: run,
  genstamp.io/deployment-id: run, genstamp.io/ignore-status: "true", genstamp.io/history: "[]", team: shop}}}`)
	o.Kind = caches
	written, all := o.heldKeys()
	if len(all) != len(written)+2 {
		t.Errorf("genstamp wrote %q of %q", written, all)
	}
	freed := lock{denial: denial{sample: o}, keys: written}
	got := freed.describe([]*summary{{podAnnotations: digests{"team": 1}}}, []string{"--context=it's $mine"})
	want := `kubectl annotate caches.example.com one -n shop '--context=it'\''s $mine' example.com/id- genstamp.io/correlation-id- genstamp.io/history-`
	if got.Command != want || got.RestartsPods {
		t.Errorf("got %+v, want %s", got, want)
	}
	if !freed.describe([]*summary{{podAnnotations: digests{"example.com/id": 1}}}, nil).RestartsPods {
		t.Error("a key that a pod template holds is taken off with no warning")
	}
}

func TestSamplesDifferInShape(t *testing.T) {
	s := newSampler(4, nil)
	for i := range 20 {
		s.offer(parse(t, summarize, fmt.Sprintf("{metadata: {name: plain, namespace: team-%d}, spec: {size: %[1]d}}", i)))
	}
	s.offer(parse(t, summarize, "{metadata: {name: stored, namespace: team-0}, spec: {size: 1, persistent: {}}}"))
	if !slices.ContainsFunc(s.picked(), func(o *summary) bool { return o.Name == "stored" }) {
		t.Error("the one object with spec.persistent is no sample")
	}
}
