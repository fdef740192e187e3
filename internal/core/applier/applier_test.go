package applier

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"genstamp.io/genstamp/internal/core/catalogue"
	"genstamp.io/genstamp/internal/core/object"
)

var (
	kustomizations = object.Kind{Group: "kustomize.toolkit.fluxcd.io", Plural: "kustomizations"}
	helmReleases   = object.Kind{Group: "helm.toolkit.fluxcd.io", Plural: "helmreleases"}
	applications   = object.Kind{Group: "argoproj.io", Plural: "applications"}
)

// read takes the members of a spec and a status, of an object at generation 2.
func read(t *testing.T, kind object.Kind, spec, status string) *Status {
	t.Helper()
	data, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{metadata: {namespace: ops, generation: 2}, spec: {%s}, status: {%s}}", spec, status))
	if err != nil {
		t.Fatal(status, err)
	}
	d, err := object.Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	return Read(kind, d)
}

func describe(a Attempt) string {
	return strings.TrimSuffix(fmt.Sprintf("%s %s: %s", [...]string{"applying", "applied", "failed"}[a.Stage], a, a.Message), ": ")
}

type stageCase struct{ story, spec, status, want string }

func checkStages(t *testing.T, kind object.Kind, cases []stageCase) {
	t.Helper()
	for _, c := range cases {
		if got := describe(read(t, kind, c.spec, c.status).Present); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", c.story, got, c.want)
		}
	}
}

const (
	isReady   = `{type: Ready, status: "True", observedGeneration: 2}`
	isUnknown = `{type: Ready, status: Unknown, reason: Progressing, message: Reconciliation in progress, observedGeneration: 2}`
)

func notReady(reason string) string {
	return `{type: Ready, status: "False", reason: ` + reason + `, message: "one\ntwo", observedGeneration: 2}`
}

func artifactFailed(message string) string {
	return `{type: Ready, status: "False", reason: ArtifactFailed, message: '` + message + `', observedGeneration: 2}`
}

func fetching(revision string) string {
	return `{type: Reconciling, status: "True", message: Fetching manifests for revision ` + revision + ` with a timeout of 30s}`
}

func kustomization(attempted, applied string, conditions ...string) string {
	return fmt.Sprintf("observedGeneration: 2, lastAttemptedRevision: %q, lastAppliedRevision: %q, conditions: [%s]", attempted, applied, strings.Join(conditions, ", "))
}

func TestTheStagesOfAKustomization(t *testing.T) {
	const failedRun = `, history: [{lastReconciledStatus: HealthCheckFailed, metadata: {revision: b, originRevision: commit}}]`
	checkStages(t, kustomizations, []stageCase{
		{"it is new", "", "observedGeneration: -1", "applying no revision"},
		{"it is done", "", kustomization("a", "a", isReady), "applied a"},
		{"an OCI artifact names its commit", "", kustomization("a", "a", isReady) + ", lastAppliedOriginRevision: commit", "applied a, commit"},
		{"a periodic reconcile", "", kustomization("a", "a", isUnknown, fetching("a")), "applied a"},
		{"a periodic reconcile meets that of a dependency", "", kustomization("a", "a", notReady("DependencyNotReady")), "applied a"},
		{"a new revision is fetched", "", kustomization("a", "a", isUnknown, fetching("b")), "applying b: Fetching manifests for revision b with a timeout of 30s"},
		{"it is tried", "", kustomization("b", "a", isUnknown), "applying b"},
		{"Ready is written before the inventory", "", kustomization("b", "a", isReady), "applying b"},
		{"the spec is new", "", strings.Replace(kustomization("a", "a", isUnknown), "observedGeneration: 2", "observedGeneration: 1", 1), "applying a"},
		{"it is refused", "", kustomization("b", "a", notReady("ReconciliationFailed")), "failed b: ReconciliationFailed: one\ntwo"},
		{"its path is missing", "", kustomization("a", "a", notReady("ArtifactFailed"), fetching("b")), "failed b: ArtifactFailed: one\ntwo"},
		{"its artifact is not stored yet", "", kustomization("a", "a", artifactFailed("Source is not ready, artifact not found, retrying in 30s"), fetching("b")),
			"applying b: ArtifactFailed: Source is not ready, artifact not found, retrying in 30s"},
		{"its source is not there yet", "", kustomization("", "", artifactFailed(`GitRepository "shop" not found`)),
			`applying no revision: ArtifactFailed: GitRepository "shop" not found`},
		{"its health check is cut short", "", kustomization("b", "a", notReady("HealthCheckCanceled")), "applying b: HealthCheckCanceled: one\ntwo"},
		{"it broke later, and is tried again", "", kustomization("b", "b", isUnknown) + failedRun, "applying b"},
		{"a failed artifact names its commit", "", kustomization("b", "a", notReady("HealthCheckFailed")) + failedRun, "failed b, commit: HealthCheckFailed: one\ntwo"},
	})
}

func TestTheStagesOfAHelmRelease(t *testing.T) {
	release := func(attempted, history string, conditions ...string) string {
		return kustomization(attempted, "", conditions...) + ", history: [" + history + "]"
	}
	const (
		first      = `{version: 1, status: deployed, chartVersion: 1.0.0}`
		rolledBack = `{version: 3, status: deployed, chartVersion: 1.0.0}, {version: 2, status: failed, chartVersion: 2.0.0}`
	)
	checkStages(t, helmReleases, []stageCase{
		{"it is done", "", release("1.0.0", first, isReady), "applied 1.0.0"},
		{"a periodic reconcile", "", release("1.0.0", first, isReady, `{type: Reconciling, status: "True"}`), "applied 1.0.0"},
		{"a new chart is attempted", "", release("2.0.0", first, isReady), "applying 2.0.0"},
		{"it upgrades", "", release("2.0.0", first, isUnknown), "applying 2.0.0"},
		{"it was rolled back", "", release("2.0.0", rolledBack, notReady("RollbackSucceeded")), "failed 2.0.0: RollbackSucceeded: one\ntwo"},
		{"the error outlives the rollback", "", release("2.0.0", rolledBack, notReady("RollbackSucceeded"), `{type: Released, status: "False", reason: UpgradeFailed, message: why}`),
			"failed 2.0.0: UpgradeFailed: why\nRollbackSucceeded: one\ntwo"},
	})
	if s := read(t, helmReleases, "", release("1.0.0", first, notReady("SourceNotReady"))); !strings.HasPrefix(s.Blocked, "SourceNotReady") {
		t.Errorf("without its chart, it waits for %q", s.Blocked)
	}
	upgrades := `{type: Reconciling, status: "True", message: "Running 'upgrade' action with timeout of 5m0s"}`
	if !read(t, helmReleases, "", release("2.0.0", first, isUnknown, upgrades)).ChecksHealth {
		t.Error("while Helm waits, what it has written gives no cause")
	}
	tested := `{version: 2, status: superseded, chartVersion: 2.0.0, testHooks: {smoke: {phase: Failed}}}`
	for _, c := range []struct{ spec, history, want string }{
		{"", rolledBack, "failed 2.0.0: its Helm release is failed"},
		{"", tested, "failed 2.0.0: its Helm tests failed"},
		{"test: {ignoreFailures: true}", tested, "applied 2.0.0"},
	} {
		if got, _ := read(t, helmReleases, c.spec, release("3.0.0", c.history)).Earlier("2.0.0"); describe(got) != c.want {
			t.Errorf("%s: got %s, want %s", c.history, describe(got), c.want)
		}
	}
}

func TestTheStagesOfAnApplication(t *testing.T) {
	const (
		synced, outOfSync = `sync: {status: Synced, revision: b}`, `sync: {status: OutOfSync, revision: b}`
		leftover          = `, resources: [{kind: A, status: Synced}, {kind: B, status: OutOfSync, requiresPruning: true}]`
		prunes            = `syncPolicy: {automated: {prune: true}}`
	)
	operation := func(phase, revision, more string) string {
		return fmt.Sprintf(`, operationState: {phase: %s, message: why, operation: {sync: {revision: main}}, syncResult: {revision: %s}%s}`, phase, revision, more)
	}
	values := func(values string) string { return "source: {helm: {valuesObject: " + values + "}}" }
	comparedTo := func(source string) string { return "sync: {status: Synced, revision: b, comparedTo: {" + source + "}}" }
	const notCompared = "applying b: its new sources have not been compared yet"
	checkStages(t, applications, []stageCase{
		{"it is new", "", "", "applying no revision: it is not compared yet"},
		{"the commit changed nothing", "", synced + operation("Succeeded", "a", ""), "applied b"},
		{"a revert needs no sync", "", synced + operation("Failed", "a", ""), "applied b"},
		{"no sync has begun", "", outOfSync + operation("Succeeded", "a", ""), "applying b: it is OutOfSync"},
		{"a hook still runs", "", synced + operation("Running", "b", ""), "applying b: a sync is running: why"},
		{"an older sync still runs", "", synced + operation("Running", "a", ", retryCount: 2"), "applying b: a sync of a is still running"},
		{"it retries", "", outOfSync + operation("Running", "b", ", retryCount: 1"), "failed b: why"},
		{"a hook failed", "", synced + operation("Failed", "b", ""), "failed b: why"},
		{"the result names the hook", "", synced + `, operationState: {phase: Failed, message: a task failed, syncResult: {revision: b, resources: [
			{kind: Deployment, name: web, hookPhase: Succeeded, message: configured}, {kind: Job, name: migrate, hookPhase: Failed, message: it gave up}]}}`,
			"failed b: a task failed\nJob/migrate failed: it gave up"},
		{"the message has the object's error", "", outOfSync + `, operationState: {phase: Failed, message: "reason: web is invalid", syncResult: {revision: b, resources: [
			{kind: Deployment, name: web, hookPhase: Failed, message: web is invalid}]}}`, "failed b: reason: web is invalid"},
		{"a dry run failed", "", synced + `, operationState: {phase: Failed, operation: {sync: {revision: b, dryRun: true}}}`, "applied b"},
		{"it does not render", "", `sync: {status: Unknown, revision: b}, conditions: [{type: ComparisonError, message: why}]`, "failed b: ComparisonError: why"},
		{"it has a warning", "", synced + `, conditions: [{type: OrphanedResourceWarning}]`, "applied b"},
		{"nothing will prune a leftover", "", outOfSync + leftover, "applied b"},
		{"a leftover is about to be pruned", prunes, outOfSync + leftover, "applying b: it is OutOfSync"},
		{"a leftover outlived the sync", prunes, outOfSync + leftover + operation("Succeeded", "b", ""), "applied b"},
		{"it has several sources", "", `sync: {status: Synced, revisions: [1.2.0, b]}, operationState: {phase: Error, message: why, syncResult: {revisions: [1.2.0, b]}}`, "failed 1.2.0, b: why"},
		{"its source is new", "source: {repoURL: r, targetRevision: v2}", `sync: {status: Synced, revision: b, comparedTo: {source: {repoURL: r, targetRevision: v1}}}`,
			"applying b: its new sources have not been compared yet"},
		{"only its values are new", "source: {helm: {values: b}}", `sync: {status: Synced, revision: b, comparedTo: {source: {helm: {values: a}}}}`,
			"applying b: its new sources have not been compared yet"},
		{"its namespace is new", "source: {path: a}, destination: {namespace: b}",
			`sync: {status: Synced, revision: b, comparedTo: {source: {path: a}, destination: {namespace: a}}}`, "applying b: its new sources have not been compared yet"},
		{"the copy of its spec is spelled otherwise", `source: {path: a, chart: "", directory: {recurse: false}}, destination: {name: in-cluster}`,
			`sync: {status: Synced, revision: b, comparedTo: {source: {path: a, directory: {jsonnet: {}}}, destination: {server: s}}}`, "applied b"},
		{"a new false in its values", values("{a: 1, b: false}"), comparedTo(values("{a: 1}")), notCompared},
		{"a new zero in its values", values("{a: 1, b: {c: 0}}"), comparedTo(values("{a: 1}")), notCompared},
		{"a new empty list in its values", values("{a: 1, b: []}"), comparedTo(values("{a: 1}")), notCompared},
		{"those values have been compared", values("{b: false, c: 0, d: [], e: null}"), comparedTo(values("{b: false, c: 0, d: []}")), "applied b"},
		{"its values fail to sync", values("{a: 2}"), comparedTo(values("{a: 2}")) + operation("Failed", "b, "+values("{a: 2}"), ""), "failed b: why"},
		{"those values were reverted", values("{a: 1}"), comparedTo(values("{a: 1}")) + operation("Failed", "b, "+values("{a: 2}"), ""), "applied b"},
		{"a sync is requested", "}, operation: {sync: {}", synced + operation("Succeeded", "b", ""), "applying b: a sync has been requested"},
	})
	for compared, want := range map[string]bool{`{helm: {values: a}, directory: {jsonnet: {}}}`: true, `{helm: {values: b}}`: false, `null`: false} {
		if got := read(t, applications, "source: {helm: {values: a}}", "sync: {comparedTo: {source: "+compared+"}}").RepeatsSpec; got != want {
			t.Errorf("compared to %s, RepeatsSpec is %t", compared, got)
		}
	}
}

func TestWhatIsListed(t *testing.T) {
	const (
		inventory = `inventory: {entries: [{id: shop_web_apps_Deployment, v: v1}, {id: _system__view_rbac.authorization.k8s.io_ClusterRole, v: v1}, {id: shop_db__Service, v: v1}, {id: junk}]}`
		resources = `resources: [{group: apps, version: v1, kind: Deployment, namespace: shop, name: web}, {kind: Job, hook: true}, {kind: Pod, requiresPruning: true}]`
		web       = "{apps v1 Deployment shop/web}"
	)
	for _, c := range []struct {
		kind               object.Kind
		spec, status, want string
	}{
		{kustomizations, "", inventory, "[" + web + " {rbac.authorization.k8s.io v1 ClusterRole system:view} { v1 Service shop/db}]"},
		{kustomizations, "", "inventory: {entries: []}", "[]"},
		{kustomizations, "kubeConfig: {secretRef: {name: far}}", inventory, "[]" + elsewhere},
		{helmReleases, "", "", "[]" + unlisted},
		{applications, "destination: {server: https://kubernetes.default.svc}", resources, "[" + web + "]"},
		{applications, "destination: {name: in-cluster}", resources, "[" + web + "]"},
		{applications, "", `resources: [{group: apps, version: v1, kind: Deployment, namespace: shop, name: web, status: Synced}, {kind: Skipped}]`, "[" + web + "]"},
		{applications, "destination: {name: staging}", resources, "[]" + elsewhere},
		{applications, "destination: 7", "resources: none, sync: [1]", "[]"},
	} {
		s := read(t, c.kind, c.spec, c.status)
		var listed []string
		for _, o := range s.Objects {
			listed = append(listed, fmt.Sprintf("{%s %s %s %s}", o.Group, o.Version, o.Kind, o.Key))
		}
		if got := fmt.Sprint(listed) + s.Alone; got != c.want {
			t.Errorf("%s, %s:\ngot  %s\nwant %s", c.spec, c.status, got, c.want)
		}
	}
}

func TestMarks(t *testing.T) {
	for _, c := range []struct {
		labels, annotations map[string]string
		want                string
	}{
		{map[string]string{"kustomize.toolkit.fluxcd.io/name": "shop", "kustomize.toolkit.fluxcd.io/namespace": "ops"}, nil, "Kustomization ops/shop"},
		{map[string]string{"helm.toolkit.fluxcd.io/name": "shop", "helm.toolkit.fluxcd.io/namespace": "ops"}, nil, "HelmRelease ops/shop"},
		{nil, map[string]string{"argocd.argoproj.io/tracking-id": "shop:apps/Deployment:shop/web"}, "Application argocd/shop"},
		{nil, map[string]string{"argocd.argoproj.io/tracking-id": "ops_shop:/Service:shop/web_1"}, "Application ops/shop"},
		{map[string]string{"app.kubernetes.io/instance": "shop"}, nil, ""},
		{nil, map[string]string{"kustomize.toolkit.fluxcd.io/ssa": "ifnotpresent"}, "frozen"},
		{map[string]string{"kustomize.toolkit.fluxcd.io/reconcile": "disabled"}, nil, "frozen"},
		{nil, map[string]string{"kustomize.toolkit.fluxcd.io/ssa": "Merge"}, ""},
		{nil, map[string]string{"argocd.argoproj.io/ignore-healthcheck": "true"}, "ignored"},
		{map[string]string{"serving.knative.dev/routingState": "reserve"}, nil, "left behind"},
		{map[string]string{"serving.knative.dev/routingState": "active"}, nil, ""},
	} {
		got := ""
		switch marks := MarksOf(c.labels, c.annotations); {
		case marks.AppliedBy != nil:
			got = marks.AppliedBy.Kind + " " + marks.AppliedBy.String()
		case marks.Frozen:
			got = "frozen"
		case marks.IgnoredBy == "Application":
			got = "ignored"
		case marks.LeftBehind:
			got = "left behind"
		}
		if got != c.want {
			t.Errorf("%v %v: got %q, want %q", c.labels, c.annotations, got, c.want)
		}
	}
}

func TestRevisions(t *testing.T) {
	const commit = "0123456789abcdef0123456789abcdef01234567"
	for revision, c := range map[string]struct{ matches, others []Revision }{
		"main@sha1:" + commit: {
			[]Revision{commit, "0123456", "0123456789ABC", "sha1:" + commit, "main@sha1:" + commit, "main@sha1:0123456"},
			[]Revision{"main", "1234567", commit + "8", "dev@sha1:" + commit},
		},
		"feature/x/" + commit:      {[]Revision{commit}, []Revision{"x"}},
		commit:                     {[]Revision{"0123456", "main@sha1:" + commit}, []Revision{"HEAD"}},
		"1.4.0":                    {[]Revision{"1.4.0"}, []Revision{"1.4", "1.4.01"}},
		"1.4.0+0123456789ab":       {[]Revision{"1.4.0", commit, "0123456", "sha256:" + commit}, []Revision{"1.4.0+fedcba987654", "1.5.0+0123456789ab"}},
		"1.16.0+0123456789ab":      {[]Revision{"v1.16.0", "v1.16.0+0123456789ab"}, []Revision{"v1.16", "vv1.16.0"}},
		"v1.16.0":                  {[]Revision{"v1.16.0", "1.16.0"}, []Revision{"v1.16.1"}},
		"v1.16.0@sha256:" + commit: {[]Revision{"v1.16.0", "1.16.0", "v1.16.0@sha256:0123456", commit}, []Revision{"1.17.0@sha256:" + commit}},
		"1.4.0+0123456789ab.3":     {[]Revision{"1.4.0", commit, "0123456", "1.4.0+0123456789ab.3"}, []Revision{"1.5.0", "fedcba9"}},
		"":                         {nil, []Revision{commit}},
	} {
		for _, wanted := range slices.Concat(c.matches, c.others) {
			if got := wanted.Matches(revision); got != slices.Contains(c.matches, wanted) {
				t.Errorf("%s matches %s: %t", wanted, revision, got)
			}
		}
	}
	for _, text := range []string{"", " \n", "012345"} {
		if _, err := ParseRevision(text); err == nil {
			t.Errorf("%q is taken for a revision", text)
		}
	}
}

func TestEveryApplierInTheCatalogueCanBeRead(t *testing.T) {
	for _, fact := range catalogue.AppliesObjects.Facts() {
		if formats[fact.Applier.Format] == nil || fact.Applier.Kind == "" || len(fact.Kinds) != 1 {
			t.Errorf("%s: want one kind and a known format, got %q and %+v", fact.Project, fact.Kinds, fact.Applier)
		}
	}
}
