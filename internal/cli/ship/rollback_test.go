package ship

import (
	"fmt"
	"strings"
	"testing"
)

// history reads revisions such as "1:deployed", or "2:failed*" for one that has this run's label.
// Another release in the namespace has the same numbers, and one more.
func history(text string) (revisions []revision) {
	for word := range strings.FieldsSeq(text) {
		r := revision{release: "shop", number: int(word[0] - '0'), status: strings.TrimSuffix(word[2:], "*")}
		if strings.HasSuffix(word, "*") {
			r.run = "ours"
		}
		revisions = append(revisions, r, revision{release: "other", number: r.number, status: "deployed"})
	}
	return append(revisions, revision{release: "other", number: 9, status: "deployed"})
}

func TestTheRevisionToRestore(t *testing.T) {
	for _, c := range []struct{ name, before, now, want string }{
		{"a crash", "1:deployed", "1:superseded 2:deployed*", "1"},
		{"a hook that failed", "1:deployed", "1:deployed 2:failed*", "1"},
		{"after one that failed", "1:deployed 2:failed", "1:superseded 2:failed 3:deployed*", "1"},
		{"after a rollback that failed", "1:deployed 2:superseded 3:failed", "1:deployed 2:superseded 3:failed 4:failed*", "1"},
		{"two that Helm left deployed", "1:deployed 2:deployed", "1:deployed 2:superseded 3:deployed*", "2"},
		{"a first install", "", "1:deployed*", "this was the first install"},
		{"after a first install that failed", "1:failed", "1:superseded 2:deployed*", "no revision was deployed before this run"},
		{"after an uninstall", "1:uninstalled", "1:superseded 2:deployed*", "no revision was deployed before this run"},
		{"a chart that does not render", "1:deployed", "1:deployed", "this run left no revision"},
		{"Helm was busy with another's", "1:deployed", "1:deployed 2:pending-upgrade", "this run left no revision"},
		{
			"another's came after, with the label", "1:deployed", "1:superseded 2:superseded* 3:deployed*",
			"this run made revision 2, and revision 3 has followed it",
		},
		{
			"Helm rolled back", "1:deployed", "1:superseded 2:failed* 3:deployed",
			"revision 2 has already been rolled back, which made revision 3",
		},
		{
			"another's came first", "1:deployed", "1:superseded 2:superseded 3:deployed*",
			"revision 2 came from elsewhere during this run",
		},
	} {
		to, err := revisionToRestore(history(c.before), history(c.now), "ours")
		got := fmt.Sprint(err)
		if err == nil && to.release == "shop" {
			got = fmt.Sprint(to.number)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
