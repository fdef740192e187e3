package main

import (
	"strings"

	"genstamp.io/genstamp/test/fixture"
)

const (
	widgets fixture.Kind = "widgets.example.com"
	brokers fixture.Kind = "brokers.vendor.example.org"
)

var scenes = []struct {
	title string
	play  func(*story)
}{
	{"One command ships a release, and says how it went", failTheGate},
	{"One operator misses a release", func(s *story) {
		s.expect(strings.Contains(s.run(1, ship("release-118")+" --timeout=5s"), "queue.example.com/mail"), "the gate to name the queue")
		s.run(1, "genstamp status release-118")
	}},
	{"The cure: deploy that object again, unchanged", func(s *story) {
		s.say("The queue's operator met an error and gave up. It reacts only to a new generation, so genstamp gives it one.")
		s.run(0, "genstamp redeploy queue/mail --id retry-1 --wait")
		s.run(0, "genstamp status release-118")
		s.expect(strings.Contains(s.run(0, "genstamp history queue/mail"), "release-118"), "the release in its history")
	}},
	{"In an own group, a CRD that could not show such a miss is denied, with its fix", func(s *story) {
		s.run(1, "kubectl apply -f examples/widget-crd.yaml")
		s.run(0, "kubectl apply -f examples/widget-crd-fixed.yaml")
		s.await(func() error { return s.shell("kubectl apply -f examples/widget.yaml").Err() })
	}},
	{"Another project's object is left as sent", func(s *story) {
		s.say("A vendor's group is not in ownGroups. Its operator might copy annotations into pods, so genstamp adds none.")
		s.check(brokers.Install(s.bed, fixture.Missing))
		s.await(func() error { return fixture.Write{Method: fixture.Apply}.Send(s.bed, brokers.Object("events", 1)).Err })
		s.await(func() error { return s.shell("genstamp redeploy broker/events --dry-run=server").Err() }) // Until the group is registered.
		s.run(0, "genstamp redeploy broker/events")
		shown := s.run(0, "kubectl get broker events -o custom-columns=GENERATION:.metadata.generation,ANNOTATIONS:.metadata.annotations")
		s.expect(strings.HasSuffix(strings.Join(strings.Fields(shown), " "), "2 <none>"), "a new generation and no annotation")
	}},
	{"Behind a webhook that refuses unknown fields, the bump is withheld", func(s *story) {
		s.say("Registering a strict webhook for widgets. Raising the generation would get the next write denied.")
		remove, err := fixture.Webhook{Name: "strict", Kind: widgets, Answer: fixture.RefuseUnknownFields}.Start(s.bed)
		if s.check(err); err != nil {
			return
		}
		const annotate = "kubectl annotate widget shop genstamp.io/deployment-id=release-119"
		s.await(func() error { return s.shell(annotate + " --dry-run=server").Err() }) // Until genstamp has seen the webhook.
		s.run(0, annotate)
		s.expect(strings.Contains(strings.Join(strings.Fields(s.run(0, "kubectl get widget shop")), " "), "1 1 release-119"), "a new ID at the same generation")
		s.check(remove())
	}},
	{"A controller that reports too early is caught before it ships", catchAnEarlyReport},
}
