package readiness

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

var (
	// flagNames are the booleans that speak for the whole object.
	flagNames = setOf("ready readyToUse healthy available succeeded")
	// noErrors are what controllers write for an error that they do not have.
	noErrors = setOf("none null nil <nil> ok false 0 n/a -")

	ownPhaseRanks = [...]rank{
		unreadable: noSign, good: goodState, cautious: likelyTrouble, maybeBusy: likelyTrouble,
		busy: statedTrouble, bad: statedTrouble, failing: statedTrouble,
	}
)

// readFields reads a status outside its own conditions.
func (s *scan) readFields() {
	ofConditions := s.signs
	var replicas counts
	r := jsonscan.NewReader(s.Status)
	if r.Peek() == jsontext.KindString {
		s.readOwnPhase("status", r.Text())
		return
	}
	for name := range r.Members() {
		s.readField(r, string(name), &replicas)
	}
	replicas.addSigns(s.Spec, &s.signs)
	if s.hasUnreadablePhase { // That is the real answer, which the weakest signs do not replace.
		s.signs[healthyParts], s.signs[sideTrouble] = nil, nil
	}
	for i, sign := range s.signs {
		isNewTrouble := sign != nil && sign != ofConditions[i] && sign.Readiness != Ready
		if isNewTrouble && !strings.HasSuffix(sign.Message, s.explanation) {
			sign.Message += ": " + s.explanation
		}
	}
}

func (s *scan) readField(r *jsonscan.Reader, name string, replicas *counts) {
	words, whole := split(name), part{path: "status", limit: statedTrouble}
	switch kind := r.Peek(); {
	case name == "conditions":
		if len(s.Conditions) == 0 && kind == jsontext.KindBeginArray {
			s.addNoConditions(whole)
		}
	case kind == jsontext.KindTrue, kind == jsontext.KindFalse:
		s.readFlag(name, words, r.Bool())
	case kind == jsontext.KindNumber:
		s.hasUnreadablePhase = s.hasUnreadablePhase || phaseWords[name]
		if !s.isAside(words) {
			replicas.add(name, words, r.Int())
		}
	case errorWords[words.last()], words.has(errorWords) && textWords[words.last()]:
		s.readOwnError(r, name, words)
	case kind != jsontext.KindString:
		s.readPart(r, s.enter(whole, name))
	case name == "message", name == "reason":
		s.readMessage(name, Clip(r.Text()))
	case phaseWords[name]:
		s.readOwnPhase("status."+name, r.Text())
	case phaseWords[words.last()], resultWords[words.last()]: // updateStatus may be the object's phase, or a part's.
		s.readPartPhase(whole, name, r.Text())
	case flagNames[name], goodWords[name]:
		s.readFlagAsText(name, words, r.Text(), replicas)
	case !s.isAside(words):
		replicas.addText(name, words, r)
	}
}

func (s *scan) readOwnPhase(path, text string) {
	r := ownPhaseRanks[s.toneOf(splitPhase(text))]
	s.hasUnreadablePhase = s.hasUnreadablePhase || r == noSign && text != ""
	s.addPhase(r, path, text)
}

func (s *scan) addPhase(r rank, path, text string) {
	if sign := s.signs.add(r, "%s is %s", Clip(path), Clip(text)); sign != nil {
		sign.Reason = Clip(text)
	}
}

// readFlag reads a boolean as it would a condition of that name. A lesser one may be false only because nothing set it.
func (s *scan) readFlag(name string, words phrase, value bool) {
	r := s.rankByWords(Condition{Status: strconv.FormatBool(value)}, words)
	switch {
	case flagNames[name]:
		r = rankIf(value, goodState, statedTrouble)
	case len(words) > 1 && r.readiness() == Ready, s.hasOnlyBegun(words), !value && s.isAside(words):
		r = noSign
	default:
		r = r.limitedTo(max(s.limitUnder(words), rankIf(len(words) > 1 && !value, possibleTrouble, likelyTrouble)))
	}
	s.signs.add(r, "status.%s is %t", Clip(name), value)
}

// readFlagAsText reads what is written for a printer column: "True", "2/3" or "NonCompliant".
func (s *scan) readFlagAsText(name string, words phrase, text string, replicas *counts) {
	if value, err := strconv.ParseBool(text); err == nil {
		s.readFlag(name, words, value)
	} else if !flagNames[name] || !replicas.addFraction(name, text) {
		s.readPartPhase(part{path: "status", limit: statedTrouble}, name, text)
	}
}

func (s *scan) readMessage(name, text string) {
	if name == "message" || s.explanation == "" {
		s.explanation = cmp.Or(text, s.explanation)
	}
	if opening := openingOf(text); opening.isFailure() || opening.first() == "cannot" {
		s.signs.add(likelyTrouble, "status.%s: %s", name, text)
	}
}

func (s *scan) readOwnError(r *jsonscan.Reader, name string, words phrase) {
	strength := statedTrouble
	switch {
	case s.isAside(words):
		strength = sideTrouble
	case words.has(notNowWords):
		strength = minorTrouble
	case r.Peek() == jsontext.KindBeginArray: // A list of errors is often a log, which is never emptied.
		strength = possibleTrouble
	}
	if text := readError(r); text != "" {
		s.signs.add(strength, "status.%s: %s", Clip(name), text)
		if strength == statedTrouble {
			s.explanation = text
		}
	}
}

// readError returns an error that is text, an object with a message, or the first of a list of those.
func readError(r *jsonscan.Reader) (text string) {
	switch r.Peek() {
	case jsontext.KindString:
		text = Clip(r.Text())
	case jsontext.KindBeginObject:
		r.Member("message", func() { text = Clip(r.Text()) })
	case jsontext.KindBeginArray:
		for range r.Elements() {
			text = cmp.Or(text, readError(r))
		}
	}
	if noErrors[strings.ToLower(text)] {
		return ""
	}
	return text
}
