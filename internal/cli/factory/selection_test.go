package factory

import (
	"strings"
	"testing"
)

func TestTheFormsOfASelection(t *testing.T) {
	for _, c := range []struct {
		args        string
		hasSelector bool
		want        string // empty for an error
	}{
		{"deploy/a db/b", false, "deploy/a db/b"},
		{"deploy,sts a b", false, "deploy,sts/a deploy,sts/b"},
		{"deploy", true, "deploy"},
		{"deploy", false, ""},
		{"deploy/", false, ""},
		{"/a", false, ""},
		{"deploy a", true, ""},
		{"deploy db/b", false, ""},
		{"deploy/a b", false, ""},
	} {
		pairs, err := typesAndNames(strings.Fields(c.args), c.hasSelector)
		if got := strings.Join(pairs, " "); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, error %v", c, got, err)
		}
	}
}
