package wait

import (
	"testing"

	"genstamp.io/genstamp/test/fixture/live"
)

func TestWhatItPrints(t *testing.T) {
	t.Parallel()
	live.ExpectTranscripts(t, map[string][]string{
		"wait": {
			"wait -f RELEASE --for=current --timeout=0",
			"wait -f RELEASE --timeout=0 --settle=0s",
			"wait -f RELEASE --timeout=0 --settle=0s -o json",
			"wait --id r2 --timeout=0",
			"wait --id none",
			"wait ledger/ready ledger/silent --strict",
			"wait ledger ready behind --for=condition=Ready --timeout=0",
			"wait ledgers.golden.bare.example/absent",
			"wait note/undated --for=create",
			"wait ledgers -l no=match",
			"wait ledger/ready ledger/stalled --skip ledger/stalled",
			"wait ledger/ready ledger/stalled -o github",
		},
	})
}
