package status

import (
	"testing"

	"genstamp.io/genstamp/test/fixture/live"
)

func TestWhatItPrints(t *testing.T) {
	t.Parallel()
	live.ExpectTranscripts(t, map[string][]string{
		"status": {
			"status r2",
			"status r2 -o json",
			"status r1",
			"status none",
			"status",
		},
		"history": {
			"history ledger/edited",
			"history ledger edited -o json",
			"history ledger/owned",
			"history ledger/absent",
		},
	})
}
