package applier

import (
	"fmt"
	"testing"
	"time"

	"genstamp.io/genstamp/internal/core/object"
)

func TestTwoSpellingsOfASourceAreOne(t *testing.T) {
	for _, c := range []struct {
		kind object.Kind
		a, b string
		same bool
	}{
		{kustomizations, "sourceRef: {kind: GitRepository, name: a}", "sourceRef: {kind: GitRepository, name: a, namespace: ops}", true},
		{kustomizations, "sourceRef: {kind: GitRepository, name: a}", "sourceRef: {kind: OCIRepository, name: a}", false},
		{applications, "source: {repoURL: 'https://git.example/A.git', path: x}", "sources: [{repoURL: 'https://git.example/a', targetRevision: HEAD}]", true},
		{applications, "source: {repoURL: r, targetRevision: main}", "source: {repoURL: r, targetRevision: v1}", false},
		{applications, "source: {repoURL: r, targetRevision: staging}", "source: {repoURL: r, targetRevision: refs/heads/staging}", true},
		{applications, "source: {repoURL: 'git@git.example:shop/a.git'}", "source: {repoURL: 'https://git.example/shop/a/'}", true},
		{applications, "source: {repoURL: 'ssh://git@git.example/shop/a'}", "source: {repoURL: 'https://git.example/shop/b'}", false},
	} {
		parent := read(t, c.kind, c.a, "lastAppliedRevision: new, sync: {revision: new}")
		child := read(t, c.kind, c.b, "lastAppliedRevision: old, sync: {revision: old}")
		if pinned := (Pins{}).With(parent, []Revision{"new"}).Of(child); len(pinned) == 1 != c.same {
			t.Errorf("beneath %s, %s is held to %q", c.a, c.b, pinned)
		}
	}
}

func application(t *testing.T, branch, revision string, asked time.Duration) *Status {
	t.Helper()
	return read(t, applications, "source: {repoURL: r, targetRevision: '"+branch+"'}",
		fmt.Sprintf("reconciledAt: %q, sync: {revision: %s}", noon.Add(asked).Format(time.RFC3339), revision))
}

func TestWhatMayReadTheDefaultBranchIsHeldUntilItHasLooked(t *testing.T) {
	for _, c := range []struct {
		parent, child, revision string
		asked                   time.Duration
		want                    LagState
	}{
		{"HEAD", "trunk", "old", -time.Minute, Due},
		{"trunk", "", "old", -time.Minute, Due},
		{"HEAD", "trunk", "new", -time.Minute, CaughtUp},
		{"HEAD", "master", "old", time.Second, CaughtUp}, // It is another branch after all.
		{"main", "master", "old", -time.Minute, CaughtUp},
		{"HEAD", "v1.2.0", "old", -time.Minute, CaughtUp},
		{"HEAD", "0123456789abcdef", "old", -time.Minute, CaughtUp},
	} {
		// The parent goes on asking, which must not move the time at which the revision came.
		_, log := Log{}.Look(application(t, c.parent, "new", 0), Lag{}, noon)
		parent, _ := log.Look(application(t, c.parent, "new", time.Minute), Lag{}, noon)
		if got := (Pins{}).With(parent, []Revision{"new"}).Lag(application(t, c.child, c.revision, c.asked), nil, noon); got.State != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

func TestAnApplicationSetIsHeldForTheIntervalOfItsGitGenerator(t *testing.T) {
	pins := Pins{}.With(application(t, "main", "new", 0), []Revision{"new"})
	for _, c := range []struct {
		generator string
		after     time.Duration
		want      LagState
	}{
		{"git: {repoURL: r, revision: main}", time.Minute, Due},
		{"matrix: {generators: [{clusters: {}}, {git: {repoURL: r, revision: HEAD}}]}", time.Minute, Due},
		{"git: {repoURL: r, revision: main}", 4 * time.Minute, CaughtUp},
		{"git: {repoURL: r, revision: main, requeueAfterSeconds: 20}", time.Minute, CaughtUp},
		{"git: {repoURL: other, revision: main}", 0, CaughtUp},
		{"list: {}", 0, CaughtUp},
	} {
		_, feed := stored{kind: "ApplicationSet", name: "all", spec: "generators: [{" + c.generator + "}]"}.feed(t)
		if got := pins.Lag(nil, feed, noon.Add(c.after)); got.State != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
