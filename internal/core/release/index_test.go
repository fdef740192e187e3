package release

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/workload"
	"genstamp.io/genstamp/pkg/config"
)

const (
	thisID    = `"genstamp.io/correlation-id": "this"`
	laterID   = `"genstamp.io/correlation-id": "6fa459ea-ee8a-5ca4-894e-db77e160355e"`
	earlierID = `"genstamp.io/correlation-id": "earlier"`
	requested = `"genstamp.io/redeploy": "this"`
	inHistory = `"genstamp.io/history": "[{\"id\":\"later\"},{\"id\":\"this\"}]"`
)

// listed is an object whose UID is its name.
type listed struct {
	kind                                 *object.Kind
	name, controller, owner, annotations string
}

func sketchOf(t *testing.T, objects []listed) string {
	var entries []*Entry
	records := map[string]Record{}
	for _, o := range objects {
		var owners, ids []string
		if o.controller != "" {
			owners = append(owners, fmt.Sprintf(`{"uid": %q, "controller": true}`, o.controller))
		}
		if o.owner != "" {
			owners = append(owners, fmt.Sprintf(`{"uid": %q}`, o.owner))
		}
		s := reading{T: t, config: config.Default()}.snapshot(orders, fmt.Sprintf(
			`{"metadata": {"name": %q, "uid": %[1]q, "annotations": {%s}, "ownerReferences": [%s]}}`, o.name, o.annotations, strings.Join(owners, ",")))
		if records[o.name] = s.Record; s.Record.Holds("this") {
			ids = []string{"this"}
		}
		m := object.Metadata{Key: s.Key, UID: s.UID, Owners: []object.Owner{s.Record.Controller, {UID: o.owner}}}
		entries = append(entries, NewEntry(cmp.Or(o.kind, &orders), m, ids))
	}
	index := NewIndex(entries)
	roots, placed := Roots(index.Targets("this"), Overview), Placed{}
	for _, n := range roots {
		n.uid, placed[n.Locator()] = n.Ref.Name, true
	}
	index.Attach(roots, placed, Overview)
	return sketch(roots, records)
}

// sketch writes children in brackets, a star after a root that is superseded, and a question mark after one that went unstamped.
func sketch(nodes []*Node, records map[string]Record) string {
	var names []string
	for _, n := range nodes {
		name := n.Ref.Name + map[Membership]string{Superseded: "*", Unstamped: "?"}[records[n.Ref.Name].MembershipOf("this")]
		if len(n.Children) > 0 {
			name += "(" + sketch(n.Children, nil) + ")"
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

func TestWhichObjectsAreRoots(t *testing.T) {
	for name, c := range map[string]struct {
		objects []listed
		want    string
	}{
		"each way to hold an ID": {[]listed{
			{name: "a", annotations: thisID}, {name: "b", annotations: requested}, {name: "c", annotations: laterID + "," + requested},
			{name: "d", annotations: inHistory + "," + laterID}, {name: "e", annotations: laterID + `, "note": "this"`},
		}, "a b c* d*"},
		"a request that the webhook missed is not superseded by the ID before it": {[]listed{
			{name: "a", annotations: earlierID + "," + requested},
			{name: "b", annotations: `"genstamp.io/correlation-id": "6fa459ea-ee8a-4ca4-894e-db77e160355e",` + requested},
			{name: "c", annotations: earlierID + "," + requested + "," + inHistory},
			{name: "d", annotations: `"genstamp.io/correlation-id": "next", "genstamp.io/deployment-id": "next",` + requested},
		}, "a? b? c* d*"},
		"a copy is beneath its owner, even past one that has none": {[]listed{
			{name: "a", annotations: thisID}, {name: "b", controller: "a"}, {name: "c", controller: "b", annotations: thisID},
		}, "a(b(c))"},
		"an old ReplicaSet stands for its Deployment": {[]listed{
			{kind: &deployments, name: "web", annotations: laterID}, {kind: &workload.ReplicaSets, name: "old", controller: "web", annotations: thisID},
		}, "web*"},
		"a child whose owner cannot be listed": {[]listed{{kind: &workload.ReplicaSets, name: "a", controller: "hidden", annotations: thisID}}, "a"},
		"a redeployed child with its owner's ID": {[]listed{
			{name: "a", annotations: laterID}, {name: "b", controller: "a", annotations: laterID + "," + requested},
		}, "b"},
		"an owner that does not control": {[]listed{{name: "a", annotations: thisID}, {name: "b", owner: "a", annotations: thisID}}, "a b"},
		"two owners": {[]listed{
			{name: "a", annotations: thisID}, {name: "b", annotations: thisID}, {name: "c", controller: "b", owner: "a"}, {name: "d", owner: "a"},
		}, "a(d) b(c)"},
		"objects that control each other": {[]listed{
			{name: "a", controller: "b", annotations: thisID}, {name: "b", controller: "a"}, {name: "c", controller: "c", annotations: thisID},
		}, "a(b) c"},
	} {
		if got := sketchOf(t, c.objects); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatReplacesARelease(t *testing.T) {
	const edit = "6fa459ea-ee8a-5ca4-894e-db77e160355e"
	for name, c := range map[string]struct {
		id, history, deploymentID, redeploy string
		want                                Outcome
	}{
		"the next release":                    {"r2", "r3 r2 r1", "r3", "", Replaced},
		"a rollback":                          {"r2", "r1 r2 r1", "r1", "", RolledBack},
		"an edit after a rollback":            {"r2", edit + " r1 r2 r1", "r1", "", RolledBack},
		"a rollback that went unstamped":      {"r2", "r2 r1", "r1", "", RolledBack},
		"a rollback with no history":          {"r2", "r1", "r1", "", Replaced},
		"a second try after a rollback":       {"r2", "r2 r1 r2 r1", "r2", "", Done},
		"an edit":                             {"r2", edit + " r2 r1", "r2", "", Done},
		"a redeploy":                          {"r2", "retry r2", "r2", "retry", Done},
		"the redeploy itself":                 {"retry", "retry r2", "r2", "retry", Done},
		"a redeploy beneath another":          {"retry", "again retry r2", "r2", "again", Done},
		"a redeploy beneath a release":        {"retry", "r3 retry r2", "r3", "retry", Replaced},
		"a rollback to an untagged release":   {"r2", edit + " r2", "", "", Unverified},
		"an edit on top of a redeploy":        {"retry", edit + " retry", "", "retry", Done},
		"two redeploys of an untagged object": {"retry", "again retry", "", "again", Done},
		"the edit itself":                     {edit, edit + " r2", "r2", "", Done},
	} {
		var history []string
		for id := range strings.FieldsSeq(c.history) {
			history = append(history, fmt.Sprintf(`{"id":%q}`, id))
		}
		o := order("a", "").foundBy(c.id).saying("observedGeneration: 9, " + isTrue).meta(fmt.Sprintf(`generation: 9, annotations: {
			genstamp.io/stamped-for: 8/0, genstamp.io/correlation-id: %q, genstamp.io/history: '[%s]',
			genstamp.io/deployment-id: %q, genstamp.io/redeploy: %q}`,
			strings.Fields(c.history)[0], strings.Join(history, ","), c.deploymentID, c.redeploy))
		check(t, map[string]situation{name: {goal: Overview, looks: once(o), want: c.want}})
	}
}
