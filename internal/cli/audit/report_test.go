package audit

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/health"
	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/core/health/readiness"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/pkg/config"
)

var now = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

// stored is at generation 3.
func stored(name string, observed int64, age time.Duration) object.Object {
	return object.Object{
		Key: object.Key{Namespace: "shop", Name: name}, Identity: object.Identity{ID: "id-" + name}, Managed: true, Written: now.Add(-age), Edited: now.Add(-age),
		Reading:   object.Reading{Result: readiness.Result{Readiness: readiness.NotReady}},
		Freshness: freshness.Object{Generation: 3, ObservedGeneration: &observed},
	}
}

func (r *Report) with(kind string, objects ...object.Object) *KindReport {
	k := newKindReport(object.Kind{Group: "example.com", Kind: kind, Plural: strings.ToLower(kind) + "s", Namespaced: true, Schema: object.Schema{Known: true, Declared: true}}, r.Options, now)
	for _, o := range objects {
		k.add(health.New(r.Options.Config.ForKind(k.Kind)), o, now)
	}
	r.Kinds = append(r.Kinds, k)
	r.sort()
	return k
}

func newReport() *Report {
	cfg := config.Default()
	cfg.CRDs.Overrides = []config.CRDOverride{{Match: config.Match{"vendors.*"}, Level: "warn"}}
	return &Report{Options: Options{Grace: time.Minute, Config: cfg}}
}

func TestTable(t *testing.T) {
	hostile := stored("b", 2, 10*time.Minute)
	hostile.Conditions = []freshness.Condition{{Type: "Ready", Reason: "A\tB\x1b[2J"}}
	hostile.Reading.Message = "no\ndisk"
	suspended := stored("c", 1, time.Hour)
	suspended.Suspended = true

	r := newReport()
	r.with("Queue", stored("a", 1, 3*time.Hour), stored("b", 2, time.Hour), suspended, stored("d", 2, time.Second))
	r.with("Database", hostile, stored("a", 7, 0), stored("c", 3, time.Hour))
	r.with("Vendor", stored("only", -1, time.Hour))
	r.with("Secretive").Err = errors.New("forbidden")

	var got strings.Builder
	if err := r.WriteTable(&got); err != nil {
		t.Fatal(err)
	}
	const want = `NAMESPACE  NAME                     STATE                      READINESS  GENERATION  OBSERVED  BEHIND  READY REASON  CORRELATION ID  MESSAGE
shop       database.example.com/a   ahead                      not-ready  3           7         -       -             id-a            -
shop       database.example.com/b   stale                      not-ready  3           2         10m     A\tB\x1b[2J   id-b            no\ndisk
shop       queue.example.com/a      stale                      not-ready  3           1         3h      -             id-a            -
shop       queue.example.com/b      stale                      not-ready  3           2         60m     -             id-b            -
shop       vendor.example.com/only  never-observed (no fault)  not-ready  3           -1        60m     -             id-only         -
shop       database.example.com/c   current                    not-ready  3           3         -       -             id-c            -

The controller of queues.example.com looks stuck: 2 of 3 objects are behind, for up to 3h, and it has written no status since.

4 faults among 8 objects in the cluster: 1 current, 3 stale, 1 never-observed, 1 pending, 1 ahead, 1 suspended. Current and not ready: 1 object. Incomplete: 1 kind could not be listed.
`
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", got.String(), want)
	}
}

func TestAPartialListBlamesNoController(t *testing.T) {
	k := newReport().with("Queue", stored("a", 1, time.Hour), stored("b", 1, time.Hour))
	k.Err = errors.New("the second page failed")
	if finding := k.controllerFinding(); finding != "" {
		t.Error(finding)
	}
}

func TestJSON(t *testing.T) {
	unseen := stored("b", 0, time.Hour)
	unseen.ObservedGeneration = nil
	r := newReport()
	r.with("Queue", stored("a", 1, time.Hour), unseen)

	var out strings.Builder
	if err := r.WriteJSON(&out); err != nil {
		t.Fatal(err)
	}
	got, err := json.Marshal(json.RawMessage(out.String()))
	const want = `{"objects":[` +
		`{"group":"example.com","kind":"Queue","namespace":"shop","name":"a","state":"stale","generation":3,"observedGeneration":1,"correlationID":"id-a","fault":true,"behindSeconds":3600,"readyReason":"","readiness":"not-ready","message":"","plainData":false},` +
		`{"group":"example.com","kind":"Queue","namespace":"shop","name":"b","state":"never-observed","generation":3,"observedGeneration":null,"correlationID":"id-b","fault":true,"behindSeconds":3600,"readyReason":"","readiness":"not-ready","message":"","plainData":false}],` +
		`"unready":[],"controllers":[{"group":"example.com","kind":"Queue","objects":2,"fault":true,"behindSeconds":3600}],` +
		`"unlisted":[],"states":{"never-observed":1,"stale":1},"faults":2}`
	if err != nil || string(got) != want {
		t.Errorf("got  %s\nwant %s\nerror %v", got, want, err)
	}
}

func TestStuckIsSaidOnlyOnEvidence(t *testing.T) {
	changed := func(o object.Object, change func(*object.Object)) object.Object {
		change(&o)
		return o
	}
	answered := func(ago time.Duration) object.Object {
		return changed(stored("idle", 3, 9*time.Hour), func(o *object.Object) { o.StatusWritten = now.Add(-ago) })
	}
	stale := stored("a", 2, time.Hour)
	unseen := stored("a", -1, time.Hour)
	failing := changed(stale, func(o *object.Object) { o.Conditions = []freshness.Condition{{Type: "Ready", ObservedGeneration: 3}} })
	elsewhere := changed(unseen, func(o *object.Object) { o.Namespace = "other" })
	undated := changed(stale, func(o *object.Object) { o.Managed = false })
	for _, c := range []struct {
		name, namespace string
		objects         []object.Object
		stuck           bool
	}{
		{"dead, with an idle object", "", []object.Object{stale, stale, answered(8 * time.Hour)}, true},
		{"dead, with new objects", "shop", []object.Object{unseen, unseen, answered(8 * time.Hour)}, true},
		{"never started", "", []object.Object{unseen, elsewhere}, true},
		{"it has answered another object since", "", []object.Object{stale, stale, answered(time.Minute)}, false},
		{"it reports failure", "", []object.Object{failing, failing}, false},
		{"it skips a namespace", "", []object.Object{elsewhere, elsewhere, answered(8 * time.Hour)}, false},
		{"it may skip this namespace", "shop", []object.Object{unseen, unseen}, false},
		{"one object", "", []object.Object{stale}, false},
		{"saved without managedFields", "", []object.Object{undated, undated}, false},
	} {
		r := newReport()
		r.Options.Namespace = c.namespace
		if finding := r.with("Queue", c.objects...).controllerFinding(); (finding != "") != c.stuck {
			t.Errorf("%s: %q", c.name, finding)
		}
	}
}

type writeCounter int

func (c *writeCounter) Write(text []byte) (int, error) {
	*c++
	return len(text), nil
}

func TestATableIsNotWrittenCellByCell(t *testing.T) {
	r := newReport()
	r.with("Queue", stored("a", 2, time.Hour), stored("b", 2, time.Hour))
	var writes writeCounter
	if err := r.WriteTable(&writes); err != nil || writes != 1 {
		t.Errorf("%d writes, error %v", writes, err)
	}
}
