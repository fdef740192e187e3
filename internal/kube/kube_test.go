package kube

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"

	"genstamp.io/genstamp/internal/core/object"
)

var widgets = Query{Kind: object.Kind{Group: "example.com", Version: "v1", Plural: "widgets", Kind: "Widget"}}

// exchange is one request, by the parameters that matter, and its reply.
type exchange struct{ query, body string }

// scripted returns a client whose server expects these exchanges in order, and then hangs.
func scripted(t *testing.T, script ...exchange) *Client {
	t.Helper()
	var served atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		i := int(served.Add(1)) - 1
		if i >= len(script) {
			<-r.Context().Done()
			return
		}
		query := r.URL.Query()
		query.Del("timeoutSeconds")
		query.Del("allowWatchBookmarks")
		if query.Encode() != script[i].query {
			t.Errorf("request %d asks %s, want %s", i, query.Encode(), script[i].query)
		}
		if status, _ := Decode[metav1.Status]([]byte(script[i].body)); status.Code != 0 {
			w.Header().Set("Content-Type", "application/json")
			w.WriteHeader(int(status.Code))
		}
		fmt.Fprint(w, script[i].body)
	}))
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

func named(name, resourceVersion string) string {
	return fmt.Sprintf(`{"metadata":{"name":%q,"resourceVersion":%q}}`, name, resourceVersion)
}

func TestListReadsEveryPage(t *testing.T) {
	client := scripted(t,
		exchange{"limit=500", `{"items":[` + named("a", "1") + `],"metadata":{"continue":"next","resourceVersion":"7"}}`},
		exchange{"continue=next&limit=500", `{"metadata":{"continue":"last","resourceVersion":"7"},"items":null}`},
		exchange{"continue=last&limit=500", `{"metadata":{"resourceVersion":"7"},"items":[` + named("b", "2") + `]}`},
	)
	var names []string
	version, err := List(t.Context(), client, widgets, object.Parse, func(o object.Object) { names = append(names, o.Name) })
	if err != nil || version != "7" || !slices.Equal(names, []string{"a", "b"}) {
		t.Errorf("got %v at %q, error %v", names, version, err)
	}
}

func refusal(code int, reason, token string) string {
	return fmt.Sprintf(`{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"reason":%q,"metadata":{"continue":%q}}`, code, reason, token)
}

func TestListSurvivesAnExpiredPage(t *testing.T) {
	first := exchange{"limit=500", `{"items":[` + named("b", "1") + `],"metadata":{"continue":"old","resourceVersion":"7"}}`}
	for name, rest := range map[string][]exchange{
		"from the token that is offered": {
			{"continue=old&limit=500", refusal(410, "Expired", "new")},
			{"continue=new&limit=500", `{"items":[` + named("c", "2") + `],"metadata":{"resourceVersion":"9"}}`},
		},
		"from the start": {
			{"continue=old&limit=500", refusal(410, "Gone", "")},
			{"limit=500", `{"items":[` + named("b", "8") + "," + named("c", "2") + `],"metadata":{"resourceVersion":"9"}}`},
		},
	} {
		var names []string
		version, err := List(t.Context(), scripted(t, append([]exchange{first}, rest...)...), widgets, object.Parse, func(o object.Object) { names = append(names, o.Name) })
		if err != nil || version != "7" || !slices.Equal(names, []string{"b", "c"}) {
			t.Errorf("%s: got %v at %q, error %v", name, names, version, err)
		}
	}
	always := slices.Repeat([]exchange{{"limit=500", refusal(410, "Expired", "")}}, maxExpiries+1)
	if _, err := List(t.Context(), scripted(t, always...), widgets, object.Parse, func(object.Object) {}); !expired(err) {
		t.Errorf("a list that always expires ended with %v", err)
	}
}

func TestAListCutShortIsAnError(t *testing.T) {
	whole := `{"items":[` + named("a", "1") + `],"metadata":{"continue":""}}`
	for length := range len(whole) {
		if _, err := readPage(newDecoder(strings.NewReader(whole[:length])), func([]byte) error { return nil }); err == nil {
			t.Errorf("%q passed for a whole list", whole[:length])
		}
	}
}

func TestAQueryAsksForLabelsAndMetadata(t *testing.T) {
	asked := make(chan string, 2)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.URL.Query().Get("labelSelector") + " " + r.Header.Get("Accept")
		if r.URL.Query().Has("watch") {
			<-r.Context().Done()
		}
		fmt.Fprint(w, `{"metadata":{"resourceVersion":"1"}}`)
	}))
	t.Cleanup(server.Close)
	client, err := NewClient(&rest.Config{Host: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	go Follow(t.Context(), client, Query{Kind: object.CRDs, Selector: "a in (b)", MetadataOnly: true}, object.Parse, make(recorder, 1))
	for _, kind := range []string{"PartialObjectMetadataList", "PartialObjectMetadata"} {
		if got, want := <-asked, "a in (b) application/json;as="+kind+";g=meta.k8s.io;v=v1,application/json"; got != want {
			t.Errorf("asked %q, want %q", got, want)
		}
	}
}

type recorder chan string

func (r recorder) Replace(objects []object.Object) { r <- fmt.Sprint("replace ", len(objects)) }
func (r recorder) Update(o object.Object)          { r <- "update " + o.Name }
func (r recorder) Delete(o object.Object)          { r <- "delete " + o.Name }
func (r recorder) Fail(err error)                  { r <- "fail " + string(apierrors.ReasonForError(err)) }

func TestFollowSurvivesWhatEndsAWatch(t *testing.T) {
	event := func(change, object string) string { return `{"type":"` + change + `","object":` + object + "}\n" }
	client := scripted(t,
		exchange{"limit=500", `{"metadata":{"resourceVersion":"1"},"items":[` + named("a", "1") + `]}`},
		exchange{"resourceVersion=1&watch=true", event("ADDED", named("b", "2")) + event("BOOKMARK", named("", "5"))},
		exchange{"resourceVersion=5&watch=true", event("DELETED", named("a", "6")) + event("ERROR", `{"kind":"Status","metadata":{},"reason":"Expired","code":410}`)},
		exchange{"limit=500", refusal(503, "ServiceUnavailable", "")},
		exchange{"limit=500", `{"metadata":{"resourceVersion":"8"},"items":[]}`},
		exchange{"resourceVersion=8&watch=true", event("ADDED", named("c", "9")) + `{"type":"MODI`},
		exchange{"resourceVersion=9&watch=true", refusal(503, "ServiceUnavailable", "")},
		exchange{"resourceVersion=9&watch=true", event("MODIFIED", named("c", "10"))},
		exchange{"resourceVersion=10&watch=true", refusal(403, "Forbidden", "")},
		exchange{"limit=500", refusal(404, "NotFound", "")},
		exchange{"limit=500", `{"metadata":{"resourceVersion":"11"},"items":[` + named("c", "10") + `]}`},
	)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	calls := make(recorder, 10)
	go func() {
		Follow(ctx, client, widgets, object.Parse, calls)
		close(calls)
	}()
	for _, want := range []string{"replace 1", "update b", "delete a", "replace 0", "update c", "update c", "fail Forbidden", "fail NotFound", "replace 1"} {
		if got := <-calls; got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}
