package ship

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"genstamp.io/genstamp/pkg/config"
)

func TestThePostRendererTagsByTheConfigurationThatItIsSent(t *testing.T) {
	const rendered = "apiVersion: example.com/v1\nkind: Queue\nmetadata: {name: a}\n"
	for _, c := range []struct {
		config        string
		wantID        bool
		wantUndecided []string
	}{
		{"ownGroups: [example.com]", true, nil},
		{"ownGroups: []", false, nil},
		{"{ownGroups: [example.com], stamp: {overrides: [{match: [queues.example.com], enabled: false}]}}", false, nil},
		{"{}", false, []string{"queues.example.com"}},
	} {
		cfg, err := config.Parse([]byte(c.config))
		if err != nil {
			t.Fatal(err)
		}
		path, received := filepath.Join(t.TempDir(), orderFile), order{}
		if err := writeJSON(path, order{ID: "r1", Config: *cfg}); err != nil {
			t.Fatal(err)
		}
		if err := readJSON(path, &received); err != nil {
			t.Fatal(err)
		}
		tagged, told := received.carryOut([]byte(rendered))
		if strings.Contains(string(tagged), `"r1"`) != c.wantID || !slices.Equal(told.Undecided, c.wantUndecided) {
			t.Errorf("%s: got %+v and\n%s", c.config, told, tagged)
		}
	}
}

func TestAManifestThatCannotBeTaggedIsLeftToHelm(t *testing.T) {
	const broken = "kind: [\n"
	if passed, told := (order{ID: "r1"}).carryOut([]byte(broken)); string(passed) != broken || told.Refusal == "" {
		t.Errorf("got %+v and %q", told, passed)
	}
}
