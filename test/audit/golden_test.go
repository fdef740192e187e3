package audit

import (
	"testing"

	"genstamp.io/genstamp/test/fixture/live"
)

func TestWhatItPrints(t *testing.T) {
	t.Parallel()
	live.ExpectTranscripts(t, map[string][]string{
		"audit": {
			"audit ledgers,notes --grace=0",
			"audit ledgers.golden.bare.example --all -o json --grace=5m",
			"audit -f RELEASE --all",
			"audit absent",
		},
	})
}
