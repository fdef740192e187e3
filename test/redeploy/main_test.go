// Package redeploy tests `genstamp redeploy`, and replays the incidents of real projects, on a real API server.
package redeploy

import (
	"testing"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture/live"
)

const values = live.BareValues + `ownGroups: [redeploy.example, strict.example, bare.example,
  milo.example, helm.example, nais.example, temporal.example, kamaji.example]
config:
  crds:
    overrides:
      - {match: ["*.temporal.example"], level: warn}
  stamp:
    requestAnnotations: [pipeline.example/run]
    redeployers: [{user: ci}]
    overrides:
      - {match: [applications.nais.example], copyTo: [nais.example/deploymentCorrelationID]}
      - {match: [quiets.redeploy.example], generationBump: false}
`

var cluster *bed.Bed

func TestMain(m *testing.M) {
	live.Main(m, func(b *bed.Bed) error {
		cluster = b
		return b.Install(values)
	})
}
