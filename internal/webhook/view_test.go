package webhook

import (
	"errors"
	"sync"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"genstamp.io/genstamp/internal/core/stamp"
)

type webhooks = []stamp.ForeignWebhook

func parsed(t *testing.T, name, path string) named[webhooks] {
	t.Helper()
	configuration, err := parseWebhooks([]byte(`{"metadata": {"name": "` + name + `"}, "webhooks": [{"name": "` + name + `.example.com",
		"clientConfig": {"service": {"path": "` + path + `"}}, "rules": [{"operations": ["UPDATE"], "apiGroups": ["example.com"], "resources": ["widgets"]}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return configuration
}

func TestTheViewWithholdsBumpsUntilItHasReadTheCluster(t *testing.T) {
	v := newFakeAPI(t, everyGroup).newView(t, newChanges())
	strict := func() string { return v.StrictWebhook("example.com", "widgets", "Widget") }
	v.crds.Replace(nil)
	v.mutating.Fail(apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no role")))
	v.validating.Fail(errors.New("connection refused"))
	if v.ready() == nil || strict() == "" {
		t.Error("it is ready before it has listed what it may")
	}
	v.validating.Replace([]named[webhooks]{parsed(t, "lenient", "/validate-example-com-v1-widget")})
	if err := v.ready(); err != nil || strict() != "" {
		t.Errorf("got %v, and the strict webhook %q", err, strict())
	}
	v.validating.Update(parsed(t, "strict", "/check"))
	v.validating.Fail(errors.New("connection refused"))
	if v.ready() != nil || strict() != "strict.example.com" {
		t.Errorf("an outage made it forget; the strict webhook is %q", strict())
	}
}

func TestReviewsReadTheViewWhileItChanges(t *testing.T) {
	v := newFakeAPI(t, everyGroup).newView(t, newChanges())
	staying, passing := named[struct{}]{name: "widgets.example.com"}, named[struct{}]{name: "gadgets.example.com"}
	strict, lenient := parsed(t, "strict", "/check"), parsed(t, "lenient", "/validate-example-com-v1-widget")
	v.crds.Replace([]named[struct{}]{staying})
	v.mutating.Replace(nil)
	v.validating.Replace([]named[webhooks]{strict})

	var workers sync.WaitGroup
	for range 2 {
		workers.Go(func() {
			for range 500 {
				v.crds.Update(passing)
				v.crds.Delete(passing)
				v.validating.Replace([]named[webhooks]{lenient, strict})
				v.validating.Delete(lenient)
			}
		})
		workers.Go(func() {
			for range 500 {
				if !v.HasCRD(staying.name) || len(v.crdGroups()) == 0 || v.StrictWebhook("example.com", "widgets", "Widget") != "strict.example.com" {
					t.Error("a review missed what was there all along")
					return
				}
			}
		})
	}
	workers.Wait()
}
