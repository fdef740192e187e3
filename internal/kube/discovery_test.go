package kube

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"genstamp.io/genstamp/internal/core/object"
)

func TestAKindIsFoundAsKubectlFindsIt(t *testing.T) {
	d := &Discovery{Silent: []schema.GroupVersion{{Group: "down.example", Version: "v1"}}}
	serve := func(group, version, plural, kind, shortName, category string) {
		api := metav1.APIResource{Kind: kind, ShortNames: []string{shortName}, Categories: []string{category}}
		d.kinds = append(d.kinds, servedKind{object.Kind{Group: group, Version: version, Plural: plural, Kind: kind}, api})
	}
	serve("", "v1", "services", "Service", "svc", "all")
	serve("apps", "v1", "deployments", "Deployment", "deploy", "all")
	serve("serving.example", "v2", "services", "Service", "ksvc", "serving")
	serve("serving.example", "v1", "services", "Service", "ksvc", "serving")
	serve("other.example", "v1", "deploys", "Deploy", "services", "other")
	spell := func(kinds []object.Kind, err error) string {
		if err != nil {
			return err.Error()
		}
		var names []string
		for _, kind := range kinds {
			names = append(names, kind.Resource()+"@"+kind.Version)
		}
		return strings.Join(names, " ")
	}
	for name, want := range map[string]string{
		"Service":                     "services@v1",
		"services,svc":                "services@v1",
		"ksvc":                        "services.serving.example@v2",
		"service.serving.example":     "services.serving.example@v2",
		"services.serving":            "services.serving.example@v2",
		"services.v1.serving.example": "services.serving.example@v1",
		"deploy":                      "deploys.other.example@v1", // A name comes before a short name.
		"deploy.apps":                 "deployments.apps@v1",
		"all":                         "services@v1 deployments.apps@v1",
		"svc,absent":                  `the cluster has no kind "absent"`,
	} {
		if got := spell(d.Named(name)); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	for kind, want := range map[object.Kind]string{
		{Group: "serving.example", Version: "v1", Kind: "Service"}: "services.serving.example@v1",
		{Group: "serving.example", Version: "v0", Kind: "Service"}: "services.serving.example@v2",
		{Group: "serving.example", Version: "v1", Kind: "Route"}:   ErrNoKind.Error(),
		{Group: "down.example", Version: "v1", Kind: "Route"}:      "the API group down.example does not answer",
	} {
		found, err := d.Find(kind)
		if got := spell([]object.Kind{found}, err); got != want {
			t.Errorf("%+v: got %s, want %s", kind, got, want)
		}
	}
}
