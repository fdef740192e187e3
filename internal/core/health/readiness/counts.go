package readiness

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Operators imitate the counts of Kubernetes' own workloads, under names of their own.
var (
	unitWords     = setOf("replicas replica instances nodes members pods machines number current")
	readyWords    = setOf("ready available healthy")
	unreadyWords  = setOf("unavailable unready unhealthy")
	updatedWords  = setOf("updated uptodate")
	wantedWords   = setOf("desired expected")
	boundWords    = setOf("min max")
	totalNames    = setOf("replicas instances size")
	revisionWords = setOf("revision hash")
)

type count struct {
	name  string
	value int64
}

// counts are how far a rollout has come, by the numbers in a status or in one of its parts.
// They go by those that are there: many kinds leave out a zero, and many have no such count at all.
type counts struct {
	ready, updated []count
	unready        count
	total, wanted  int64

	currentRevision, updateRevision string
}

func (c *counts) add(name string, words phrase, value int64) {
	switch {
	case totalNames[name]:
		c.total = cmp.Or(c.total, value)
	case !words.has(unitWords) && name != "ready" && name != "desired":
	case words.has(wantedWords) && !words.has(updatedWords):
		c.wanted = value
	case words.has(notNowWords), words.negated(), boundWords[words.first()]:
	case words.has(unreadyWords):
		c.unready = count{name, value}
	default: // updatedReadyReplicas is both.
		if words.has(updatedWords) {
			c.updated = append(c.updated, count{name, value})
		}
		if words.has(readyWords) {
			c.ready = append(c.ready, count{name, value})
		}
	}
}

func (c *counts) addText(name string, words phrase, r *jsonscan.Reader) {
	switch {
	case words.last() == "replicas", words.last() == "ready":
		c.addFraction(name, r.Text())
	case len(words) != 2 || !revisionWords[words[1]]:
	case words[0] == "current":
		c.currentRevision = r.Text()
	case words[0] == "update":
		c.updateRevision = r.Text()
	}
}

// addFraction reports whether the text is one, such as "2/3".
func (c *counts) addFraction(name, text string) bool {
	var ready, wanted int64
	if _, err := fmt.Sscanf(text, "%d/%d", &ready, &wanted); err != nil {
		return false
	}
	// A status may have several, each with a total of its own, so only the shortfall is kept.
	if ready < wanted || len(c.ready) == 0 {
		c.ready, c.wanted = []count{{name, ready}}, wanted
	}
	return true
}

// readyCounts supplies the zero that a copy of a Deployment's status leaves out.
func (c *counts) readyCounts() []count {
	if len(c.ready) == 0 && len(c.updated) > 0 && c.updated[0].name == "updatedReplicas" {
		return []count{{"readyReplicas", 0}}
	}
	return c.ready
}

func (c *counts) addSignOfPart(p part, into *signs) {
	wanted := cmp.Or(c.wanted, c.total)
	for _, ready := range c.readyCounts() {
		r := rankIf(wanted > 0, p.rankOf(good), noSign)
		if ready.value < wanted {
			r = likelyTrouble.limitedTo(p.limit)
		}
		into.add(r, "%s.%s is %d of %d", Clip(p.path), Clip(ready.name), ready.value, wanted)
	}
}

func (c *counts) addSigns(spec []byte, into *signs) {
	// What the status itself expects is certain. The spec's number may be overruled, as by an autoscaler.
	expected := cmp.Or(c.wanted, c.total)
	wanted := expected
	if len(c.ready)+len(c.updated) > 0 {
		wanted = replicasOf(spec, expected)
	}
	add := func(r rank, n count, of int64) { into.add(r, "status.%s is %d of %d", Clip(n.name), n.value, of) }
	for _, ready := range c.readyCounts() {
		switch {
		case ready.value == 0 && min(expected, wanted) > 0 && len(c.ready) > 0:
			add(statedTrouble, ready, wanted)
		case ready.value < wanted:
			add(likelyTrouble, ready, wanted)
		case wanted > 0:
			add(healthyParts, ready, wanted)
		}
	}
	for _, updated := range c.updated {
		switch {
		case updated.value < min(expected, wanted):
			add(statedTrouble, updated, wanted)
		case updated.value < max(expected, wanted):
			add(likelyTrouble, updated, max(expected, wanted))
		}
	}
	if c.unready.value > 0 {
		into.add(likelyTrouble, "status.%s is %d", Clip(c.unready.name), c.unready.value)
	}
	if c.currentRevision != "" && c.updateRevision != "" && c.currentRevision != c.updateRevision {
		into.add(likelyTrouble, "it is at revision %s, not yet %s", Clip(c.currentRevision), Clip(c.updateRevision))
	}
}

func replicasOf(spec []byte, otherwise int64) int64 {
	r := jsonscan.NewReader(spec)
	for name := range r.Members() {
		if (string(name) == "replicas" || string(name) == "instances") && r.Peek() == jsontext.KindNumber {
			return r.Int()
		}
	}
	return otherwise
}
