package release

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/pkg/freshness"
)

var (
	widget     = &object.Kind{Group: "example.com", Plural: "widgets", Kind: "Widget"}
	deployment = &object.Kind{Group: "apps", Plural: "deployments", Kind: "Deployment"}
	replicaSet = &object.Kind{Group: "apps", Plural: "replicasets", Kind: "ReplicaSet"}
	cronJob    = &object.Kind{Group: "batch", Plural: "cronjobs", Kind: "CronJob"}
	job        = &object.Kind{Group: "batch", Plural: "jobs", Kind: "Job"}
	pod        = &object.Kind{Plural: "pods", Kind: "Pod"}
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
		s := snapshot(t, config.Default(), *widget, fmt.Sprintf(
			`{"metadata": {"name": %q, "uid": %[1]q, "annotations": {%s}, "ownerReferences": [%s]}}`, o.name, o.annotations, strings.Join(owners, ",")))
		if records[o.name] = s.Record; s.Record.Holds("this") {
			ids = []string{"this"}
		}
		m := object.Metadata{Key: s.Key, UID: s.UID, Owners: []object.Owner{s.Record.Controller, {UID: o.owner}}}
		entries = append(entries, NewEntry(cmp.Or(o.kind, widget), m, ids))
	}
	index := NewIndex(entries)
	roots := index.Roots("this")
	index.Attach(roots)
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
			{kind: deployment, name: "web", annotations: laterID}, {kind: replicaSet, name: "old", controller: "web", annotations: thisID},
		}, "web*(old)"},
		"a child whose owner cannot be listed": {[]listed{{kind: replicaSet, name: "a", controller: "hidden", annotations: thisID}}, "a"},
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

func TestWhatKeepsAReleaseFromBeingDone(t *testing.T) {
	judged := func(kind *object.Kind, state freshness.State, r readiness.Readiness) Node {
		fresh := freshness.Verdict{State: state}
		v := health.Verdict{Verdict: fresh, Resumed: fresh, Readiness: r}
		if state == freshness.Current {
			v.Evidence = health.NamesGeneration
		}
		return Node{Ref: object.Ref{Kind: *kind}, Snapshot: &Snapshot{}, Verdict: v, Outcome: OutcomeOf(v, true)}
	}
	ready, evicted := judged(widget, freshness.Current, readiness.Ready), judged(pod, freshness.Unsupported, readiness.Failed)
	for name, c := range map[string]struct {
		owner, child Node
		want         Outcome
	}{
		"a child that cannot be verified":    {ready, judged(widget, freshness.Unsupported, readiness.Unknown), Done},
		"an owner that names no generation":  {judged(widget, freshness.Unsupported, readiness.Ready), ready, Unverified},
		"a child that is behind":             {ready, judged(widget, freshness.Stale, readiness.NotReady), Behind},
		"an operator's own failed Pod":       {ready, evicted, Failed},
		"a Pod that has been replaced":       {judged(replicaSet, freshness.Current, readiness.Ready), evicted, Done},
		"a Pod that has not been replaced":   {judged(replicaSet, freshness.Current, readiness.NotReady), evicted, Failed},
		"an operator's own failed Job":       {ready, judged(job, freshness.Unsupported, readiness.Failed), Failed},
		"a scheduled Job that once failed":   {judged(cronJob, freshness.Current, readiness.Ready), judged(job, freshness.Unsupported, readiness.Failed), Done},
		"a status that came with a restore":  {judged(widget, freshness.Ahead, readiness.NotReady), ready, Behind},
		"an object that is on its way out":   {judged(widget, freshness.Terminating, readiness.NotReady), ready, NotReady},
		"a status that does not say if fine": {judged(widget, freshness.Current, readiness.Unknown), ready, Unverified},
	} {
		c.owner.Children = []*Node{&c.child}
		if got := Prune([]*Node{&c.owner})[0].Overall(); got != c.want {
			t.Errorf("%s: outcome %s, want %s", name, got, c.want)
		}
	}
}
