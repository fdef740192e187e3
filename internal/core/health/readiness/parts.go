package readiness

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/text/jsonscan"
)

const deepestPart = 3 // objects below status

// endTimes mark an entry of a list as the record of work that is over.
var endTimes = setOf("completionTime completionTimestamp completedAt finishedAt finishTime endTime endedAt")

// part is a place in a status, such as status.ceph or an entry of status.members.
type part struct {
	path   string
	depth  int
	limit  rank // the strongest trouble that it can tell of
	inList bool
}

func (p part) isDeep() bool { return p.inList || p.depth > 1 }

// rankOf makes less of a word the further it is from the top. Only an outright failure outweighs the object's Ready.
func (p part) rankOf(said tone) (r rank) {
	switch {
	case said == unreadable, said == good && p.inList: // One sound entry says nothing of the whole.
		r = noSign
	case said == good:
		r = healthyParts
	case said == failing && p.depth < deepestPart:
		r = statedTrouble
	case said == cautious, said == maybeBusy:
		r = rankIf(p.isDeep(), minorTrouble, possibleTrouble)
	default:
		r = rankIf(p.isDeep(), possibleTrouble, likelyTrouble)
	}
	return r.limitedTo(p.limit)
}

func (s *scan) enter(outer part, name string) part {
	inner := part{outer.path + "." + name, outer.depth + 1, max(outer.limit, s.limitUnder(split(name))), outer.inList}
	if s.runsToCompletion() { // A step may fail and be tried again, and the work still succeed.
		inner.limit = max(inner.limit, minorTrouble)
	}
	return inner
}

// limitUnder weakens the signs under a name that is not about the object's present service.
func (s *scan) limitUnder(name phrase) rank {
	switch {
	case name.first() == "last" && len(name) > 1 && outcomeWords[name[1]]:
		return likelyTrouble
	case name.has(notNowWords):
		return noSign
	case s.isAside(name):
		return sideTrouble
	}
	return statedTrouble
}

func (s *scan) readPart(r *jsonscan.Reader, p part) {
	switch kind := r.Peek(); {
	case p.limit == noSign, p.depth > deepestPart:
	case kind == jsontext.KindBeginObject:
		s.readMembers(r, p)
	case kind == jsontext.KindBeginArray:
		i := 0
		for range r.Elements() {
			if r.Peek() == jsontext.KindBeginObject {
				s.readMembers(r, part{p.path + "[" + strconv.Itoa(i) + "]", p.depth, p.limit, true})
			}
			i++
		}
	}
}

func (s *scan) readMembers(r *jsonscan.Reader, p part) {
	before, isOffOrOver := s.signs, false
	var replicas counts
	for name := range r.Members() {
		switch kind := r.Peek(); {
		case string(name) == "enabled" && kind == jsontext.KindFalse:
			isOffOrOver = true
		case endTimes[string(name)] && kind == jsontext.KindString:
			isOffOrOver = isOffOrOver || p.inList && r.Text() != ""
		case kind == jsontext.KindNumber:
			replicas.add(string(name), split(string(name)), r.Int())
		case kind == jsontext.KindString && endsInAny(name, "eady", "eplicas"):
			replicas.addFraction(string(name), r.Text())
		default:
			s.readMember(r, p, name)
		}
	}
	replicas.addSignOfPart(p, &s.signs)
	if isOffOrOver {
		s.signs = before
	}
}

func (s *scan) readMember(r *jsonscan.Reader, p part, name []byte) {
	switch kind := r.Peek(); {
	case string(name) == "conditions" && kind == jsontext.KindBeginArray:
		s.readPartConditions(p, freshness.ReadConditions(r))
	case string(name) == "error", string(name) == "errors", string(name) == "errorMessage":
		if text := readError(r); text != "" { // Few controllers clear these, least of all the deep ones.
			strength := rankIf(p.isDeep() || kind == jsontext.KindBeginArray, minorTrouble, likelyTrouble)
			s.signs.add(strength.limitedTo(p.limit), "%s.%s: %s", Clip(p.path), name, text)
		}
	case kind == jsontext.KindFalse:
		s.readPartFlag(p, string(name))
	case kind == jsontext.KindBeginObject, kind == jsontext.KindBeginArray:
		s.readPart(r, s.enter(p, string(name)))
	case kind == jsontext.KindString && endsInAny(name, "hase", "tate", "tatus", "ealth"):
		if phaseWords[split(string(name)).last()] {
			s.readPartPhase(p, string(name), r.Text())
		}
	}
}

// endsInAny saves splitting the many names of a large status.
func endsInAny(name []byte, endings ...string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool { return bytes.HasSuffix(name, []byte(ending)) })
}

func (s *scan) readPartPhase(p part, name, text string) {
	if words := splitPhase(text); !words.optsOut() {
		s.addPhase(p.rankOf(s.toneOf(words)).limitedTo(s.limitUnder(split(name))), p.path+"."+name, text)
	}
}

func (s *scan) readPartFlag(p part, name string) {
	r := noSign
	switch name {
	case "healthy":
		r = p.rankOf(failing)
	case "success", "succeeded":
		r = p.rankOf(bad)
	case "ready", "available": // A part that is turned off says so too.
		r = minorTrouble.limitedTo(p.limit)
	}
	s.signs.add(r, "%s.%s is false", Clip(p.path), name)
}

// readPartConditions reads those of an entry, such as a Gateway's listener or a route's parent.
func (s *scan) readPartConditions(p part, conditions []freshness.Condition) {
	if len(conditions) == 0 {
		s.addNoConditions(p)
	}
	converted := make([]Condition, len(conditions))
	for i, c := range conditions {
		converted[i] = Condition(c)
	}
	for _, c := range lastOfEachType(converted) {
		// An old one may be left over from a parent that is gone, or name another object's generation.
		limit := max(p.limit, rankIf(c.isOlderThan(s.Generation), sideTrouble, statedTrouble))
		s.addCondition(s.rankPartCondition(p, c).limitedTo(limit), c)
	}
}

func (s *scan) rankPartCondition(p part, c Condition) rank {
	r, reason := s.rankCondition(c), split(c.Reason)
	switch {
	case r.readiness() == Ready, r > likelyTrouble:
		return r
	case reason.optsOut():
		return sideTrouble
	case reason.isOutrightFailure(), split(c.Type).isFailure(), c.isEssential() && reason.isFailure():
		return p.rankOf(failing)
	case c.isEssential() && p.depth == 1:
		return likelyTrouble
	}
	return p.rankOf(bad)
}

func (s *scan) addNoConditions(p part) {
	s.signs.add(sideTrouble.limitedTo(p.limit), "%s has no conditions yet", Clip(p.path))
}
