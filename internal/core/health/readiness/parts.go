package readiness

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

// part is a place below status, such as status.ceph or an entry of status.members.
type part struct {
	path      string
	depth     int
	strongest strength // that a sign here can have
	inList    bool     // one sound entry says nothing of the whole
}

func (f *fields) enter(outer part, name string, words phrase) part {
	inner := part{outer.path + "." + name, outer.depth + 1, max(outer.strongest, f.strongestUnder(words)), outer.inList}
	if f.runsToCompletion() { // A step may fail and be tried again, and the work still succeed.
		inner.strongest = max(inner.strongest, warning)
	}
	return inner
}

// strongestUnder limits the signs under a name that is not about the object's present service.
func (f *fields) strongestUnder(name phrase) strength {
	switch {
	case name.first() == "last" && len(name) > 1 && outcomeWords[name[1]]:
		return doubt
	case name.has(notNowWords):
		return nothing
	case f.isAside(name):
		return warning
	}
	return trouble
}

func (f *fields) readPart(r *jsonscan.Reader, p part) {
	if p.strongest == nothing || p.depth > deepestPart {
		return
	}
	switch r.Peek() {
	case jsontext.KindBeginObject:
		var pods podCounts
		for name := range r.Members() {
			if r.Peek() == jsontext.KindNumber {
				pods.add(string(name), r.Int())
			} else {
				f.readMember(r, p, name)
			}
		}
		if weight := max(doubt, p.strongest); pods.areShort() && f.found.wants(weight) {
			f.found.add(weight, Result{Message: fmt.Sprintf("%s has %d of %d replicas ready", Clip(p.path), pods.ready, pods.replicas)})
		}
	case jsontext.KindBeginArray:
		i := 0
		for range r.Elements() {
			if r.Peek() == jsontext.KindBeginObject {
				f.readPart(r, part{fmt.Sprintf("%s[%d]", p.path, i), p.depth, p.strongest, true})
			}
			i++
		}
	}
}

// podCounts are those of a part that repeats a workload's status.
type podCounts struct {
	replicas, ready int64
	isWhole         bool // it has more than replicas, so a missing readyReplicas is a zero that was left out
}

func (c *podCounts) add(name string, value int64) {
	switch name {
	case "replicas":
		c.replicas = value
	case "readyReplicas", "availableReplicas":
		c.ready, c.isWhole = max(c.ready, value), true
	case "updatedReplicas":
		c.isWhole = true
	}
}

func (c *podCounts) areShort() bool { return c.isWhole && c.ready < c.replicas }

func (f *fields) readMember(r *jsonscan.Reader, p part, name []byte) {
	switch kind := r.Peek(); {
	case string(name) == "conditions": // They come as Parts.
	case kind == jsontext.KindFalse:
		f.weighPartFlag(p, string(name))
	case kind == jsontext.KindBeginObject, kind == jsontext.KindBeginArray:
		f.readPart(r, f.enter(p, string(name), split(string(name))))
	case kind != jsontext.KindString:
	case string(name) == "error", string(name) == "errorMessage":
		f.weighError(r, p.path+"."+string(name), max(doubt, p.strongest))
	case mayNamePhase(name):
		words := split(string(name))
		if phaseWords[words.last()] {
			f.weighPartPhase(f.enter(p, string(name), words), r.Text())
		}
	}
}

// mayNamePhase saves splitting the many names of a large status.
func mayNamePhase(name []byte) bool {
	for _, ending := range []string{"hase", "tate", "tatus", "ealth"} {
		if bytes.HasSuffix(name, []byte(ending)) {
			return true
		}
	}
	return false
}

// weighPartPhase lets a part's failure outweigh the object's Ready, and not its warning.
func (f *fields) weighPartPhase(p part, text string) {
	words := splitPhase(text)
	weight := [...]strength{unreadable: nothing, good: hopeful, cautious: warning, maybeBusy: warning, busy: doubt, bad: trouble}[words.tone()]
	if words.optsOut() || weight == hopeful && p.inList {
		return
	}
	f.addPhase(max(weight, p.strongest), p.path, text)
}

// weighPartFlag makes little of a false ready, which a part that is turned off has too.
func (f *fields) weighPartFlag(p part, name string) {
	weight := nothing
	switch name {
	case "healthy":
		weight = trouble
	case "success", "succeeded":
		weight = doubt
	case "ready", "available":
		weight = warning
	}
	weight = max(weight, p.strongest)
	if f.found.wants(weight) {
		f.found.add(weight, Result{Message: Clip(p.path) + "." + name + " is false"})
	}
}
