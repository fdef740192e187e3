package redeploy

import (
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/freshness"
)

var (
	databases    = kube.Kind{Group: "example.com", Plural: "databases", Kind: "Database"}
	statefulSets = kube.Kind{Group: "apps", Plural: "statefulsets", Kind: "StatefulSet"}
)

func object(generation int64, redeploy, id string) kube.Object {
	return kube.Object{Object: freshness.Object{Generation: generation}, Redeploy: redeploy, CorrelationID: id}
}

// The rows of the table in docs/reference/redeploy.md. Each asks for the ID "new".
func TestWhyAGenerationDidNotRise(t *testing.T) {
	deleted, owned := object(2, "new", "old"), object(1, "new", "old")
	deleted.Terminating, owned.Owned = true, true
	for _, c := range []struct {
		situation     string
		kind          kube.Kind
		before, after kube.Object
		want          string
	}{
		{"it rose", databases, object(1, "", "old"), object(2, "new", "new"), ""},
		{"the same ID again", databases, object(1, "new", "new"), object(1, "new", "new"), "it was already redeployed with this ID"},
		{"the webhook is down", databases, object(1, "", "old"), object(1, "new", "old"), "it was not stamped: the webhook is not installed"},
		{"generationBump is off", databases, object(1, "", "old"), object(1, "new", "new"), "it got a new ID, but generationBump is off"},
		{"either, on an owned object", databases, object(1, "", "old"), owned, "generationBump is off for this kind, or the webhook"},
		{"a StatefulSet", statefulSets, object(1, "", "old"), object(1, "new", "new"), "no annotation moves the generation of a StatefulSet"},
		{"an unstamped kind", databases, object(1, "", ""), object(2, "", ""), ""},
		{"an unstamped kind with generationBump off", databases, object(1, "old", ""), object(1, "old", ""), "this kind holds none of genstamp's annotations, and generationBump is off"},
		{"an unstamped StatefulSet", statefulSets, object(1, "", ""), object(1, "", ""), "this kind holds none of genstamp's annotations, and nothing else can move"},
		{"it is being deleted", databases, object(1, "", "old"), deleted, "the object is being deleted"},
	} {
		if got := Obstacle(c.kind, "new", c.before, c.after); !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: got %q, want %q", c.situation, got, c.want)
		}
	}
}

func TestARefusalDoesNotBlameAWebhookThatAnswered(t *testing.T) {
	for id, want := range map[string]string{"old": "did not answer", "new": "stamps this kind all the same"} {
		if err := keyStays(object(1, "", "old"), object(1, "new", id), true); !IsRefusal(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("with the ID %s: %v", id, err)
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
	got := Request(kube.Object{UID: "u", ResourceVersion: "7"}, "new")
	if got.UID != "u" || got.ResourceVersion != "7" || len(got.Values) != 1 || got.Values["genstamp.io/redeploy"] != "new" {
		t.Errorf("got %+v", got)
	}
}
