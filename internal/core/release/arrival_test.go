package release

import (
	"errors"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"genstamp.io/genstamp/internal/core/object"
)

func TestArrival(t *testing.T) {
	at := func(deploymentID string) Observation {
		return Observation{Answered: true, Snapshot: &Snapshot{Object: object.Object{DeploymentID: deploymentID}}}
	}
	root := func(target Target, seen ...Observation) *Root {
		r := &Root{Target: target}
		for _, o := range seen {
			r.observe(o)
		}
		return r
	}
	absent, forbidden := Observation{Answered: true}, Observation{Problem: apierrors.NewForbidden(schema.GroupResource{}, "a", errors.New("no"))}
	withID, withNone, crd, expiring := of(dated, "r2"), of(dated, ""), of(object.CRDs, "r2"), of(jobs, "r2")
	expiring.expires = true
	for name, c := range map[string]struct {
		roots []*Root
		want  Arrival
	}{
		"no ID to wait for":        {[]*Root{root(withNone, at(""))}, Arrival{Begun: true, Complete: true}},
		"the release before":       {[]*Root{root(withID, at("r1")), root(withNone, at(""))}, Arrival{Tagged: true}},
		"half applied":             {[]*Root{root(withID, at("r2")), root(withID, absent)}, Arrival{Tagged: true, Begun: true}},
		"applied":                  {[]*Root{root(withID, at("r1"), at("r2")), root(withNone, absent)}, Arrival{Tagged: true, Begun: true, Complete: true}},
		"rolled back":              {[]*Root{root(withID, at("r2"), at("r1"))}, Arrival{Tagged: true, Begun: true}},
		"a Job that may have gone": {[]*Root{root(withID, at("r2")), root(expiring, absent)}, Arrival{Tagged: true, Begun: true, Complete: true}},
		"a CRD that is forbidden":  {[]*Root{root(withID, at("r2")), root(crd, forbidden)}, Arrival{Tagged: true, Begun: true, Complete: true}},
		"nothing else with an ID":  {[]*Root{root(withNone, at("")), root(crd, forbidden)}, Arrival{Tagged: true, Hidden: true}},
	} {
		if got := arrivalOf(c.roots, Goal{Ready: true}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
