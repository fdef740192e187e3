package readiness

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// Operators imitate the counts of Kubernetes' own workloads, under names of their own.
var (
	unitWords     = setOf("replicas replica instances nodes members pods machines number")
	readyWords    = setOf("ready available healthy")
	unreadyWords  = setOf("unavailable unready unhealthy")
	updatedWords  = setOf("updated uptodate")
	wantedWords   = setOf("desired expected")
	totalNames    = setOf("replicas instances size")
	revisionWords = setOf("revision hash")
)

type count struct {
	name  string
	value int64
}

// progress is how far a rollout has come, by the numbers at the top of a status.
// It goes by those that are there: many kinds leave out a zero, and many have no such count at all.
type progress struct {
	ready, updated []count
	unready        count
	total, wanted  int64
	wantedUpdated  *int64 // of a rollout that is meant to stop partway

	current, upcoming string // revisions
}

func (p *progress) addCount(name string, words phrase, value int64) {
	switch {
	case totalNames[name]:
		p.total = cmp.Or(p.total, value)
	case !words.has(unitWords) && name != "ready" && name != "currentHealthy":
	case words.has(wantedWords) && words.has(updatedWords):
		p.wantedUpdated = &value
	case words.has(wantedWords):
		p.wanted = value
	case words.has(notNowWords), words.negated(), words.first() == "min", words.first() == "max", words.first() == "canary":
	case words.has(updatedWords):
		p.updated = append(p.updated, count{name, value})
	case words.has(unreadyWords):
		p.unready = count{name, value}
	case words.has(readyWords):
		p.ready = append(p.ready, count{name, value})
	}
}

func (p *progress) addRevision(words phrase, r *jsonscan.Reader) {
	switch {
	case len(words) != 2 || !revisionWords[words[1]]:
	case words[0] == "current":
		p.current = r.Text()
	case words[0] == "update":
		p.upcoming = r.Text()
	}
}

func (p *progress) weigh(spec []byte, into *signs) {
	// What the status itself expects is certain. The spec's number may be overruled, as by an autoscaler.
	expected := cmp.Or(p.wanted, p.total)
	wanted := expected
	if len(p.ready)+len(p.updated) > 0 {
		wanted = replicasOf(spec, expected)
	}
	note := func(weight strength, c count, of int64) {
		if into.wants(weight) {
			into.add(weight, Result{Message: fmt.Sprintf("status.%s is %d of %d", Clip(c.name), c.value, of)})
		}
	}
	for _, c := range p.ready {
		switch {
		case c.value == 0 && min(expected, wanted) > 0:
			note(trouble, c, wanted)
		case c.value < wanted:
			note(doubt, c, wanted)
		case wanted > 0:
			note(hopeful, c, wanted)
		}
	}
	if p.wantedUpdated != nil {
		expected, wanted = *p.wantedUpdated, *p.wantedUpdated
	}
	for _, c := range p.updated {
		switch {
		case c.value < min(expected, wanted):
			note(trouble, c, wanted)
		case c.value < max(expected, wanted):
			note(doubt, c, max(expected, wanted))
		}
	}
	if p.unready.value > 0 {
		into.add(doubt, Result{Message: fmt.Sprintf("status.%s is %d", Clip(p.unready.name), p.unready.value)})
	}
	if p.wantedUpdated == nil && p.current != "" && p.upcoming != "" && p.current != p.upcoming {
		into.add(doubt, Result{Message: fmt.Sprintf("it is at revision %s, not yet %s", Clip(p.current), Clip(p.upcoming))})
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
