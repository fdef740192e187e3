package follow

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/kube"
	"genstamp.io/genstamp/pkg/config"
	"genstamp.io/genstamp/pkg/freshness"
)

var (
	widget     = &kube.Kind{Group: "example.com", Plural: "widgets", Kind: "Widget"}
	deployment = &kube.Kind{Group: "apps", Plural: "deployments", Kind: "Deployment"}
	replicaSet = &kube.Kind{Group: "apps", Plural: "replicasets", Kind: "ReplicaSet"}
	cronJob    = &kube.Kind{Group: "batch", Plural: "cronjobs", Kind: "CronJob"}
	job        = &kube.Kind{Group: "batch", Plural: "jobs", Kind: "Job"}
	pod        = &kube.Kind{Plural: "pods", Kind: "Pod"}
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
	kind                                 *kube.Kind
	name, controller, owner, annotations string
}

func forestOf(t *testing.T, objects []listed) []*branch {
	entries, search := index{}, Search{Config: &config.Config{}, ID: "this"}
	for _, o := range objects {
		var owners []string
		if o.controller != "" {
			owners = append(owners, fmt.Sprintf(`{"uid": %q, "controller": true}`, o.controller))
		}
		if o.owner != "" {
			owners = append(owners, fmt.Sprintf(`{"uid": %q}`, o.owner))
		}
		e, err := search.parser(cmp.Or(o.kind, widget))(fmt.Appendf(nil,
			`{"metadata": {"name": %q, "uid": %[1]q, "annotations": {%s}, "ownerReferences": [%s]}}`, o.name, o.annotations, strings.Join(owners, ",")))
		if err != nil {
			t.Fatal(err)
		}
		entries.add(e)
	}
	return growForest(entries)
}

// sketch writes children in brackets, a star after what is superseded, and a question mark after what went unstamped.
func sketch(branches []*branch) string {
	var names []string
	for _, b := range branches {
		name := b.Name
		if b.superseded {
			name += "*"
		}
		if b.unstamped {
			name += "?"
		}
		if len(b.children) > 0 {
			name += "(" + sketch(b.children) + ")"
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
		if got := sketch(forestOf(t, c.objects)); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatKeepsAReleaseFromBeingDone(t *testing.T) {
	judged := func(kind *kube.Kind, state freshness.State, r readiness.Readiness) node {
		fresh := freshness.Verdict{State: state}
		verdict := health.Verdict{Verdict: fresh, Resumed: fresh, Readiness: r, Verified: state == freshness.Current}
		return node{Ref: kube.Ref{Kind: *kind}, reading: reading{verdict: verdict}}
	}
	ready, evicted := judged(widget, freshness.Current, readiness.Ready), judged(pod, freshness.Unsupported, readiness.Failed)
	for name, c := range map[string]struct {
		owner, child node
		want         outcome
	}{
		"a child that cannot be verified":    {ready, judged(widget, freshness.Unsupported, readiness.Unknown), done},
		"an owner that names no generation":  {judged(widget, freshness.Unsupported, readiness.Ready), ready, unverified},
		"a child that is behind":             {ready, judged(widget, freshness.Stale, readiness.NotReady), behind},
		"an operator's own failed Pod":       {ready, evicted, failed},
		"a Pod that has been replaced":       {judged(replicaSet, freshness.Current, readiness.Ready), evicted, done},
		"a Pod that has not been replaced":   {judged(replicaSet, freshness.Current, readiness.NotReady), evicted, failed},
		"an operator's own failed Job":       {ready, judged(job, freshness.Unsupported, readiness.Failed), failed},
		"a scheduled Job that once failed":   {judged(cronJob, freshness.Current, readiness.Ready), judged(job, freshness.Unsupported, readiness.Failed), done},
		"a status that came with a restore":  {judged(widget, freshness.Ahead, readiness.NotReady), ready, behind},
		"an object that is on its way out":   {judged(widget, freshness.Terminating, readiness.NotReady), ready, notReady},
		"a status that does not say if fine": {judged(widget, freshness.Current, readiness.Unknown), ready, unverified},
	} {
		if !c.child.isNoiseBeneath(c.owner) {
			c.owner.children = []node{c.child}
		}
		if got := c.owner.overall(); got != c.want {
			t.Errorf("%s: outcome %d, want %d", name, got, c.want)
		}
	}
}
