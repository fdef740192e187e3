package readiness

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// scan gathers the signs of one object. Its kind and its spec change what some words mean.
type scan struct {
	Subject
	kind  phrase
	signs signs

	hasUnreadablePhase bool
	explanation        string // the status's own message or error
}

// runsToCompletion reports whether the object is a piece of work, such as a backup, and not a service.
func (s *scan) runsToCompletion() bool {
	return finiteKinds[s.kind.last()] && !s.kind.has(scheduleWords)
}

func (s *scan) hasOnlyBegun(words phrase) bool {
	return begunWords[words.last()] && s.runsToCompletion()
}

// isAside reports whether a name is about something beside the object's purpose: a database's backup, not a Backup's.
func (s *scan) isAside(name phrase) bool {
	return slices.ContainsFunc(name, func(word string) bool {
		singular := strings.TrimSuffix(word, "s")
		return asideWords[singular] && !slices.Contains(s.kind, singular) && !slices.Contains(s.kind, word)
	})
}

func (s *scan) toneOf(phase phrase) tone {
	tone := phase.tone()
	switch {
	case tone == good && s.hasOnlyBegun(phase):
		return busy
	case tone == cautious && restingWords[phase.last()] && asksToRest(jsonscan.NewReader(s.Spec), 1):
		if s.runsToCompletion() { // It has not done its work, and is not meant to yet.
			return unreadable
		}
		return good
	}
	return tone
}

// restSwitches are the names, in a spec, that turn an object off when they are true.
var restSwitches = setOf(resting, "pause suspend stop halt hibernate")

// asksToRest looks for paused: true or desiredState: Stopped, in a spec and so many levels below it.
func asksToRest(r *jsonscan.Reader, levels int) (asks bool) {
	for name := range r.Members() {
		switch kind := r.Peek(); {
		case kind == jsontext.KindTrue:
			asks = asks || restSwitches[string(name)]
		case kind == jsontext.KindString && phaseWords[split(string(name)).last()]:
			asks = asks || splitPhase(r.Text()).has(restingWords)
		case kind == jsontext.KindBeginObject && levels > 0:
			asks = asks || asksToRest(r, levels-1)
		}
	}
	return asks
}
