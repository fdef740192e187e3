package registration

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// Replicas of two releases read the same annotation, and must come to the same rules.
func TestTheStoredFormatOfARequest(t *testing.T) {
	request, err := Parse(`{"skipGroups": ["cilium.io", "*.storage.k8s.io"], "rules": [
		{"apiGroups": ["apps", "named.io", "cilium.io"], "apiVersions": ["*"], "resources": ["deployments"], "operations": ["UPDATE"], "scope": "Namespaced"},
		{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["CREATE", "UPDATE"]}]}`)
	if err != nil {
		t.Fatal(err)
	}
	const apps = "[apps named.io] [*] [deployments] [UPDATE] Namespaced; "
	for groups, want := range map[string]string{
		"": apps,
		"cilium.io snapshot.storage.k8s.io networking.k8s.io": apps,
		"named.io":                     apps + "[named.io] [*] [*] [CREATE UPDATE] *; ",
		"b.io not-cilium.io a.io b.io": apps + "[a.io b.io not-cilium.io] [*] [*] [CREATE UPDATE] *; ",
	} {
		var got string
		rules := request.Expand(strings.Fields(groups))
		for _, r := range rules {
			got += fmt.Sprint(r.APIGroups, " ", r.APIVersions, " ", r.Resources, " ", r.Operations, " ", *r.Scope, "; ")
		}
		if got != want {
			t.Errorf("%q: got %s", groups, got)
		}
		if again := request.Expand(request.CRDGroupsIn(rules)); !reflect.DeepEqual(again, rules) {
			t.Errorf("%q: the rules' own groups give %v", groups, again)
		}
	}
	if _, err := Parse(`{"rules": [], "onlyGroups": []}`); err == nil {
		t.Error("a field of a later release was passed over")
	}
}
