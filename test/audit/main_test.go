// Package audit tests `genstamp audit` on a real API server.
package audit

import (
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

const values = live.BareValues + `ownGroups: [audit.example, unlisted.example, bare.example]
monitor: {enabled: true, replicas: 1, grace: 2s, apiGroups: [apps]}
config:
  status:
    overrides:
      - {match: [stacks.profiled.example], observed: status.last.generation, ready: status.last.state == 'won'}
`

var cluster *bed.Bed

func TestMain(m *testing.M) {
	live.Main(m, func(b *bed.Bed) error {
		cluster = b
		return b.Install(values)
	})
}
