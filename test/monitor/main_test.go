// Package monitor tests the monitor, with its wake rules and traces, on a real API server.
package monitor

import (
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

const values = live.BareValues + `ownGroups: [monitored.example, unmonitored.example, changing.example, dropped.example, renewed.example,
  traced.example, wake.example, unstamped.example, bare.example, keda.sh]
monitor:
  enabled: true
  replicas: 2
  grace: 2s
  apiGroups: [apps, monitored.example, wake.example, foreign.example]
config:
  wake:
    - {when: links.wake.example, redeploy: workers.wake.example, by: spec.linkRef.name}
    - {when: pools.wake.example, redeploy: workers.wake.example, by: spec.pool}
`

var cluster *bed.Bed

func TestMain(m *testing.M) {
	live.Main(m, func(b *bed.Bed) error {
		cluster = b
		return b.Install(values)
	})
}
