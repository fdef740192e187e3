package redeploy

import (
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

var (
	databases    = object.Kind{Group: "example.com", Plural: "databases", Kind: "Database"}
	statefulSets = object.Kind{Group: "apps", Plural: "statefulsets", Kind: "StatefulSet"}
)

func at(generation int64, redeploy, id string) object.Object {
	return object.Object{Freshness: freshness.Object{Generation: generation}, Redeploy: redeploy, CorrelationID: id}
}

// The rows of the table in docs/reference/redeploy.md. Each asks for the ID "new".
func TestWhyAGenerationDidNotRise(t *testing.T) {
	deleted, owned := at(2, "new", "old"), at(1, "new", "old")
	deleted.Terminating, owned.Owned = true, true
	for _, c := range []struct {
		situation     string
		kind          object.Kind
		before, after object.Object
		want          string
	}{
		{"it rose", databases, at(1, "", "old"), at(2, "new", "new"), ""},
		{"the same ID again", databases, at(1, "new", "new"), at(1, "new", "new"), "it was already redeployed with this ID"},
		{"the webhook is down", databases, at(1, "", "old"), at(1, "new", "old"), "it was not stamped: the webhook is not installed"},
		{"generationBump is off", databases, at(1, "", "old"), at(1, "new", "new"), "it got a new ID, but generationBump is off"},
		{"either, on an owned object", databases, at(1, "", "old"), owned, "generationBump is off for this kind, or the webhook"},
		{"a StatefulSet", statefulSets, at(1, "", "old"), at(1, "new", "new"), "no annotation moves the generation of a StatefulSet"},
		{"an unstamped kind", databases, at(1, "", ""), at(2, "", ""), ""},
		{"an unstamped kind with generationBump off", databases, at(1, "old", ""), at(1, "old", ""), "this object holds none of genstamp's annotations, and generationBump is off"},
		{"an unstamped StatefulSet", statefulSets, at(1, "", ""), at(1, "", ""), "this object holds none of genstamp's annotations, and nothing else can move"},
		{"it is being deleted", databases, at(1, "", "old"), deleted, "the object is being deleted"},
	} {
		if got := Obstacle(c.kind, "new", c.before, c.after); !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", c.situation, got, c.want)
		}
	}
}

func TestWhenADryRunForbidsTheWrite(t *testing.T) {
	known := config.Default().WithOwnGroups(nil)
	own := config.Default().WithOwnGroups([]string{"example.com"})
	const (
		requested = `"annotations": {"genstamp.io/redeploy": "new"}`
		stamped   = `"annotations": {"genstamp.io/redeploy": "new", "genstamp.io/correlation-id": "new"}`
		owned     = `"ownerReferences": [{"controller": true}]`
		byTofu    = `"managedFields": [{"manager": "Terraform", "fieldsV1": {"f:spec": {}}}]`
		mirror    = `{"annotations":{"genstamp.io/redeploy":"new"}}`
	)
	for _, c := range []struct {
		situation      string
		cfg            *config.Config
		earlier        string // the request that the object holds
		metadata, spec string
		want           string
	}{
		{"stamped", own, "", requested, `{}`, ""},
		{"stamped and mirrored", own, "", requested, mirror, ""},
		{"taken off", known, "", `"managedFields": [{"fieldsV1": {"f:metadata": {"f:annotations": {"f:genstamp.io/redeploy": {}}}}}]`, `{}`, ""},
		{"not taken off", known, "", requested, `{}`, "did not answer"},
		{"not taken off Terraform's object", own, "", requested + "," + byTofu, `{}`, "did not answer"},
		{"stamped after all", known, "", stamped, `{}`, "stamps this kind all the same"},
		{"no configuration, and no answer", config.StandIn(), "", requested, `{}`, "did not answer"},
		{"no configuration, and a new ID", config.StandIn(), "", stamped, `{}`, ""},
		{"no configuration, owned and bumped", config.StandIn(), "", requested + "," + owned, `{}`, ""},
		{"no configuration, owned and mirrored", config.StandIn(), "", requested + "," + owned, mirror, "did not answer"},
		{"mirrored first", known, "", `"name": "a"`, mirror, mirroredFirst},
		{"mirrored first, as a list", known, "", `"name": "a"`, `{"env": ["genstamp.io/redeploy=new"]}`, mirroredFirst},
		{"mirrored first, under a configuration that is not the webhook's", own, "", `"name": "a"`, mirror, mirroredFirst},
		{"mirrored over an earlier request", known, "old", `"annotations": {"genstamp.io/redeploy": "old"}`, mirror, mirroredFirst},
		{"mirrored as a list, over an earlier request", known, "old", `"annotations": {"genstamp.io/redeploy": "old"}`, `["genstamp.io/redeploy=new"]`, mirroredFirst},
		{"mirrored into a label", known, "", `"labels": {"genstamp.io/redeploy": "new"}`, `{}`, mirroredFirst},
		{"only an earlier request is mirrored", known, "old", `"annotations": {"genstamp.io/redeploy": "old"}`, strings.Replace(mirror, "new", "old", 1), ""},
	} {
		before := at(1, c.earlier, "")
		// Every object here names the key and the ID of its own accord too, as a policy might.
		const object = `{"metadata": {"generation": 2, %s}, "spec": %s, "allowed": ["genstamp.io/redeploy", "news"]}`
		after, err := readReply(fmt.Appendf(nil, object, c.metadata, c.spec), c.cfg, databases, before, "new")
		if err != nil {
			t.Fatal(err)
		}
		usualTraces := func() int { return 2 + map[string]int{"old": 2}[c.earlier] } // An earlier request is an annotation, and is mirrored.
		if err := after.leftTrace(before, usualTraces, true); (err == nil) != (c.want == "") || !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s: got %v, want %q", c.situation, err, c.want)
		}
	}
}

func TestAStatusThatAlreadyNamesTheNextGeneration(t *testing.T) {
	for _, c := range []struct {
		situation           string
		observed, condition int64
		want                bool
	}{
		{"behind", 1, 1, false},
		{"current", 2, 2, false},
		{"restored, one ahead", 3, 2, true},
		{"restored, with a condition one ahead", 2, 3, true},
		{"so far ahead that it would still show", 9, 9, false},
	} {
		o := freshness.Object{Generation: 2, ObservedGeneration: &c.observed, Conditions: []freshness.Condition{{ObservedGeneration: c.condition}}}
		if got := AnsweredInAdvance(o); got != c.want {
			t.Errorf("%s: got %t", c.situation, got)
		}
	}
}

func TestARequestHoldsOnlyForTheObjectAsItWasRead(t *testing.T) {
	got := Request(object.Object{UID: "u", ResourceVersion: "7"}, "new")
	if got.UID != "u" || got.ResourceVersion != "7" || len(got.Values) != 1 || got.Values["genstamp.io/redeploy"] != "new" {
		t.Errorf("got %+v", got)
	}
}
