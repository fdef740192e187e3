package sandbox

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhichLinesAreErrors(t *testing.T) {
	for _, c := range []struct {
		line             string
		isError, outside bool
	}{
		{"INFO\tStarting workers", false, false},
		{`ERROR	Reconciler error	{"error": "no such version"}`, true, false},
		{`level=WARN msg="sync failed" err="lookup db.default.svc: no such host"`, true, true},
		{`E0102 10:00:00.1 1 sync.go:7] pod db-0 does not have a host assigned`, true, true},
		{`{"level":"error","error":"the object has been modified; please apply your changes"}`, false, false},
		{`{"level":"error","error":"failed calling webhook \"a\": dial tcp: connection refused"}`, true, false},
		{"error " + strings.Repeat("é", 1<<20), true, false},
	} {
		var o output
		half := len(c.line) / 2
		fmt.Fprint(&o, c.line[:half])
		fmt.Fprint(&o, c.line[half:]+"\r\nnext\n")
		last, outside := o.takeErrors()
		if (last != "") != c.isError || (outside != "") != c.outside || len([]rune(last)) > longestError+len(" ... ") {
			t.Errorf("%.80s: got %q and %q", c.line, last, outside)
		}
		if again, _ := o.takeErrors(); again != "" {
			t.Errorf("%.80s: it is told twice", c.line)
		}
	}
}
