package main

import (
	"strings"

	"genstamp.io/genstamp/test/fixture"
)

// failTheGate ships a good release, then an image that crashes, and then the cure.
func failTheGate(s *story) {
	s.say("The cluster runs genstamp, a shop, and two operators that know nothing of genstamp.")
	s.say("Nothing has changed since the last release, and yet each operator looks again.")
	s.run(0, ship("release-115"))
	s.say("The next image crashes as it starts. The old pod still serves, so the Deployment stays available.")
	broken := "sed 's|registry.example.com/shop|" + fixture.BrokenImage + "|' examples/shop.yaml |" +
		" genstamp ship --id release-116 --as ci --fail-fast --timeout=10s -f -"
	s.expect(strings.Contains(s.run(1, broken), "container web is in CrashLoopBackOff"), "the gate to name the crashing container")
	s.say("Back to the old image.")
	s.run(0, ship("release-117"))
}
