package check_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"genstamp.io/genstamp/test/bed"
)

const readerOfCRDs = `apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules:
  - {apiGroups: [apiextensions.k8s.io, admissionregistration.k8s.io], resources: ["*"], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: User, name: reader}]
`

func installedSettingsCount(t *testing.T, b *bed.Bed) {
	bed.Must(t, b.Install(noBypass+`crdWebhook: {bypass: ["*.bypassed.example", exact.example]}
config: {crds: {level: deny, overrides: [{match: ["*.lenient.example"], level: warn}]}}`))
	bed.Must(t, b.Kubectl(readerOfCRDs, "create", "-f", "-").Err())
	var crds string
	for _, group := range []string{"a.bypassed.example", "bypassed.example", "exact.example", "lenient.example"} {
		crds += "---\n" + strings.ReplaceAll(sample("thing", noStatus), "samples.example.com", group)
	}
	path := save(t, crds)
	const judged, lenient = "things.bypassed.example", "things.lenient.example"
	const installedList = "installed bypass list"

	webhook := dryRun(b, path)
	if got := slices.Sorted(maps.Keys(webhook.denials)); !slices.Equal(got, []string{judged}) || !strings.Contains(webhook.stderr, "looks like plain data") {
		t.Fatalf("%+v", webhook)
	}
	for flag, c := range map[string]struct {
		denied       []string
		says, bypass string
	}{
		"--strict=false": {[]string{judged}, "using the installed configuration (ConfigMap genstamp/genstamp, crds.level: deny)", installedList},
		"--config=" + save(t, "crds: {level: deny}"): {[]string{judged, lenient}, "using the configuration in ", installedList},
		"--as=reader": {
			[]string{"things.a.bypassed.example", judged, "things.exact.example", lenient},
			"using the default configuration, as the installed one cannot be read", "default bypass list",
		},
	} {
		if got := slices.Sorted(maps.Keys(check(t, b, "--against-cluster", flag, path).denials())); !slices.Equal(got, c.denied) {
			t.Errorf("%s: denies %v, want %v", flag, got, c.denied)
		}
		if result := b.Genstamp("check", "--against-cluster", flag, path); !strings.Contains(result.Stderr, c.says) || !strings.Contains(result.Stderr, c.bypass) {
			t.Errorf("%s: %+v", flag, result)
		}
	}

	created := readOutcome(b.Kubectl(crds, "create", "-o", "name", "-f", "-")).admitted
	denied := check(t, b, "--cluster").denials()
	if len(created) != 3 || slices.ContainsFunc(created, func(name string) bool { return denied[name] != nil }) {
		t.Errorf("the cluster admitted %v, and --cluster denies %v", created, denied)
	}
}
