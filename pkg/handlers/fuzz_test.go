package handlers

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/core/crdpolicy"
	"genstamp.io/genstamp/internal/core/object"
	"genstamp.io/genstamp/internal/core/stamp"
	"genstamp.io/genstamp/internal/process/settings"
	"genstamp.io/genstamp/internal/text/jsonscan"
)

// spellings returns a review of two fuzzed objects as they were typed and respelled, or nothing if
// they are not what an API server could send. Whatever they are, reading them must not panic.
func spellings[T any](t *testing.T, w *write, object, old string, seed uint64, read func(*jsonscan.Reader) *T) [][]byte {
	w.object, w.old = document{"new": 0}, document{"old": 0}
	if old == "null" {
		w.old = nil
	}
	before, after, _ := bytes.Cut(encode(w.review()), []byte(`{"new":0}`))
	typed := slices.Concat(before, []byte(object), bytes.Replace(after, []byte(`{"old":0}`), []byte(old), 1))
	_, _ = readReview([]byte(object), read)
	_, _ = readReview(typed, read)
	for _, handler := range []http.Handler{webhooks.Stamp, webhooks.ValidateCRD} {
		if answer := post(handler, typed).Body.String(); strings.HasPrefix(answer, "panic") {
			t.Fatal(answer)
		}
	}

	var objectErr, oldErr error
	w.object, objectErr = decode([]byte(object))
	w.old, oldErr = decode([]byte(old))
	valid := jsontext.Value(object).IsValid() && jsontext.Value(old).IsValid() && jsontext.Value(typed).IsValid()
	if !valid || objectErr != nil || oldErr != nil || w.object == nil || w.old == nil && old != "null" {
		return nil
	}
	return [][]byte{typed, respell(w.review(), seed)}
}

func nested(depth int) string { return strings.Repeat(`{"a":[`, depth) + strings.Repeat("]}", depth) }

// expectPlainStamp holds the webhook's answer against the plain one.
func expectPlainStamp(t tester, w write, body []byte) {
	t.Helper()
	answer := ask(t, webhooks.Stamp, body)
	_, sentErr := metadataOf(w.object)
	_, oldErr := metadataOf(w.old)
	if !answer.Allowed || (sentErr != nil || oldErr != nil) && answer.Patch != nil {
		t.Fatalf("denied, or patched an object of the wrong shape: %+v", answer)
	}
	if sentErr != nil || oldErr != nil || len(body) > 200<<10 { // The plain way knows no annotation limit.
		return
	}
	got := patched(t, w.object, answer)
	annotations, bump := plainStamp(w, cmp.Or(answer.AuditAnnotations["correlation-id"], "none"))
	if !maps.Equal(annotationsOf(got), annotations) || !reflect.DeepEqual(got[stamp.BumpField], bump) ||
		!reflect.DeepEqual(desiredState(got), desiredState(w.object)) {
		t.Fatalf("%s\ngot  %s\nwant %v and the bump %v", body, encode(got), annotations, bump)
	}
}

func FuzzStamp(f *testing.F) {
	const old = `{"metadata":{"uid":"u","generation":3,"annotations":{"genstamp.io/correlation-id":"a","genstamp.io/stamped-for":"3/0","example.com/copy":"a"}},"spec":{"a":[1,"<",null]}}`
	for i, object := range []string{
		old,
		`{"spec":{"a":[1,"\u003c",null]},"status":{}}`,
		`{"sp\u0065c":{"a":[1.0,"\ud83d\ude00",{}]},"metadata":null}`,
		`{"metadata":{"annotations":{"genstamp.io\/redeploy":"b","genstamp.io/deployment-id":null}},"spec":{"a":[1,"<",null]}}`,
		`{"metadata":{"annotations":null,"ownerReferences":[null,{"controller":true}]},"genstampRedeploy":"a","data":"x","spec":null}`,
		`{"metadata":{"deletionTimestamp":"2030-01-01T00:00:00Z","annotations":{"example.com/run":"é"}}}`,
		`{"metadata":{"annotations":[],"generation":1e3}}`,
		`{"spec":` + nested(200) + `}`,
		`{"spec":` + nested(6000) + `}`,
		`{"spec":1,"spec":2}`,
		`{"spec":"` + "\xff" + `"`,
	} {
		f.Add(object, old, uint64(i))
		f.Add(object, "null", uint64(i))
		f.Add(old, object, uint64(i+4))
	}
	f.Fuzz(func(t *testing.T, object, old string, seed uint64) {
		w := write{group: []string{"example.com", "apps"}[seed&1], resource: "widgets", dryRun: seed&2 > 0, user: []string{"", redeployer}[seed>>2&1]}
		for _, body := range spellings(t, &w, object, old, seed, stamp.Read) {
			expectPlainStamp(t, w, body)
		}
	})
}

func crdWith(root string) string {
	return fmt.Sprintf(`{"metadata":{"name":"a.b.c"},"spec":{"versions":[{"name":"v1","served":true,"storage":true,
"subresources":{"status":{}},"schema":{"openAPIV3Schema":%s}}]}}`, root)
}

func FuzzValidate(f *testing.F) {
	status := func(schema string) string { return crdWith(`{"properties":{"status":` + schema + `}}`) }
	missing := status(`{"properties":{"lastObservedGeneration":{}}}`)
	for i, object := range []string{
		missing,
		status(`{"default":{"observedGeneration":-1},"properties":{"observedGeneration":{"type":"integer"}}}`),
		status(`{"default":{},"properties":{"observedGener\u0061tion":{"type":"integer","default":0,"minimum":0,"exclusiveMinimum":true}}}`),
		status(`{"properties":{"observedGeneration":{"x-kubernetes-int-or-string":true,"type":null}}}`),
		status(`{"properties":{"conditions":{"items":{"properties":{"observedGeneration":null}}}}}`),
		status(`{"x-kubernetes-preserve-unknown-fields":true,"properties":{"conditions":{"items":[{}]}}}`),
		status(`null`),
		crdWith(`{"x-kubernetes-preserve-unknown-fields":true,"example":` + nested(200) + `}`),
		crdWith(`{"example":` + nested(6000) + `}`),
		`{"metadata":{"annotations":{"genstamp.io/exempt":"why"}},"spec":{"versions":[null,{"name":"v2","served":true,"subresources":null}]}}`,
		`{"metadata":{"deletionTimestamp":"2030-01-01T00:00:00Z"},"spec":{"versions":{}}}`,
	} {
		f.Add(object, "null", uint64(i))
		f.Add(object, missing, uint64(i))
		f.Add(missing, object, uint64(i))
	}
	f.Fuzz(func(t *testing.T, sent, old string, seed uint64) {
		w := write{group: "apiextensions.k8s.io", resource: "customresourcedefinitions"}
		for _, body := range spellings(t, &w, sent, old, seed, object.ReadCRD) {
			crd, crdErr := plainCRD(w.object)
			oldCRD, oldErr := plainCRD(w.old)
			if crdErr != nil || oldErr != nil {
				return
			}
			want, got := crdpolicy.Judge(settings.Policy(testConfig, crd.Name, time.Now()), crdpolicy.Write{CRD: crd, Old: oldCRD}), ask(t, webhooks.ValidateCRD, body)
			if got.Allowed == want.Denied() || !slices.Equal(got.Warnings, want.Warnings()) || !got.Allowed && got.Result.Message != want.Denial() {
				t.Fatalf("%s\ngot  %+v\nwant %+v", body, got, want)
			}
		}
	})
}
