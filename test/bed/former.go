package bed

import (
	"os"
	"os/exec"
	"testing"
)

// The version before this one.
const (
	FormerImage  = "genstamp:0.2.0"
	formerCommit = "4f9fa78"
)

// Former returns the path of a file of the version before this one, such as deploy/helm or bin/genstamp.
func Former(elem ...string) string { return Root(append([]string{".tools", "former"}, elem...)...) }

// BuildFormer takes that version's source from the repository's history, and builds its programs.
func BuildFormer(t testing.TB) {
	if _, err := os.Stat(Former("bin", "webhook")); err == nil {
		return
	}
	if err := Run(exec.Command("git", "-C", Root(), "cat-file", "-e", formerCommit)).Err(); err != nil {
		t.Skipf("this copy of the source lacks the history that holds the former version: %v", err)
	}
	Must(t, os.MkdirAll(Former(), 0o755))
	Must(t, Run(exec.Command("git", "-C", Root(), "archive", "--output", Former("source.tar"), formerCommit)).Err())
	Must(t, Run(exec.Command("tar", "--extract", "--file", Former("source.tar"), "--directory", Former())).Err())
	Must(t, build(Former(), nil, "-o", "bin/", "./cmd/genstamp", "./cmd/webhook"))
}
