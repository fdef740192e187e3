package main

import (
	"errors"
	"strings"

	"genstamp.io/genstamp/test/fixture"
)

// failTheGate ships an image that crashes, and takes it back.
func failTheGate(s *story) {
	const (
		gate  = "genstamp wait -f examples/shop.yaml --for=ready"
		cause = "container web is in CrashLoopBackOff"
	)
	s.say("The next image crashes as it starts. The old pod still serves, so the Deployment stays available.")
	s.run(0, "kubectl set image deployment/web web="+fixture.BrokenImage)
	s.await(func() error { // Until the pod has crashed, so that the gate can be short.
		if look := s.shell(gate + " --timeout=0"); !strings.Contains(look.Stderr, cause) {
			return errors.New(look.Stdout + look.Stderr)
		}
		return nil
	})
	s.expect(strings.Contains(s.run(1, gate+" --timeout=3s"), cause), "the gate to name the crashing container")
	s.say("Back to the old image, and the same gate passes.")
	s.run(0, "kubectl set image deployment/web web=registry.example.com/shop")
	s.run(0, gate)
}
