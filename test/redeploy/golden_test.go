package redeploy

import (
	"testing"

	"genstamp.io/genstamp/test/fixture/live"
)

func TestWhatItPrints(t *testing.T) {
	t.Parallel()
	live.ExpectTranscripts(t, map[string][]string{
		"redeploy": {
			"redeploy ledger/ready --id=x --dry-run=server",
			"redeploy -f RELEASE --id=x --dry-run=server",
			"redeploy ledger/absent",
		},
	})
}
