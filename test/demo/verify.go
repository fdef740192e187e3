package main

import (
	"os"
	"strings"

	"genstamp.io/genstamp/test/bed"
	"genstamp.io/genstamp/test/fixture"
)

func catchAnEarlyReport(s *story) {
	s.say("This operator's CRD is sound. But it says Ready as soon as it has written its Deployment, so every gate would pass too early.\n" +
		"verify runs it on a control plane of its own, and holds the rollout back. That takes most of a minute.")
	s.check(fixture.BuildOperator())
	s.check(os.Setenv("KUBEBUILDER_ASSETS", bed.Tool("")))
	report := s.run(1, `cd test/verify/testdata && genstamp verify -f config/samples/database.yaml --crds config/crd/bases \
    --patch '{"spec":{"version":"17"}}' --bad-patch '{"spec":{"version":"0"}}' --needs config/samples/secret.yaml \
    -- operator is-ready-at-once`)
	s.expect(strings.Contains(report, "FAIL  not-early") && strings.Contains(report, "11 passed, 1 failed"), "not-early to fail, and nothing else")
}
