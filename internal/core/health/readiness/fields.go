package readiness

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

const (
	longestPhase   = 64  // anything longer is a message
	longestMessage = 512 // in characters
	deepestPart    = 3   // objects below status, as in status.connector.tasks[0].state
)

var (
	// flagNames are the booleans that speak for the whole object.
	flagNames = setOf("ready readyToUse healthy available succeeded")
	// noErrors are what controllers write for an error that they do not have.
	noErrors = setOf("none null nil <nil> ok false 0 n/a -")
)

// fields reads a status outside its conditions.
type fields struct {
	*weighing
	found signs
	// obscure is set by a phase that cannot be read. It is the real answer, so no part's health replaces it.
	obscure  bool
	message  string
	progress progress
}

func (w *weighing) weighFields() {
	f := &fields{weighing: w}
	r := jsonscan.NewReader(w.Status)
	if r.Peek() == jsontext.KindString {
		f.weighOwnPhase("status", r.Text())
	} else {
		f.readStatus(r)
	}
	f.progress.weigh(w.Spec, &f.found)
	for weight, sign := range f.found {
		if sign == nil {
			continue
		}
		if sign.Readiness != Ready && f.message != "" && !strings.HasSuffix(sign.Message, f.message) {
			sign.Message += ": " + f.message
		}
		if !f.obscure || strength(weight) != hopeful {
			w.signs.add(strength(weight), *sign)
		}
	}
}

func (f *fields) readStatus(r *jsonscan.Reader) {
	for name := range r.Members() {
		if string(name) != "conditions" && string(name) != "observedGeneration" {
			f.readField(r, string(name))
		}
	}
}

func (f *fields) readField(r *jsonscan.Reader, name string) {
	words, path := split(name), "status."+name
	switch kind := r.Peek(); {
	case kind == jsontext.KindTrue, kind == jsontext.KindFalse:
		f.weighFlag(name, words, r.Bool())
	case kind == jsontext.KindNumber:
		f.obscure = f.obscure || phaseWords[name]
		if !f.isAside(words) {
			f.progress.addCount(name, words, r.Int())
		}
	case isErrorName(words):
		f.weighError(r, path, pick(words.has(notNowWords) || f.isAside(words), warning, trouble))
	case kind != jsontext.KindString:
		f.readPart(r, f.enter(part{path: "status", strongest: trouble}, name, words))
	case name == "message", name == "reason":
		f.weighMessage(name, Clip(r.Text()))
	case phaseWords[name]:
		f.weighOwnPhase(path, r.Text())
	case flagNames[name]:
		f.weighFlagAsText(name, words, r.Text())
	case phaseWords[words.last()]:
		f.weighNamedPhase(path, words, r.Text())
	default:
		f.progress.addRevision(words, r)
	}
}

// weighOwnPhase reads status.phase and its like.
func (f *fields) weighOwnPhase(path, text string) {
	words := splitPhase(text)
	weight := [...]strength{unreadable: nothing, good: sound, cautious: doubt, maybeBusy: doubt, busy: trouble, bad: trouble}[words.tone()]
	switch {
	case words.last() == "running" && f.runsToCompletion():
		weight = trouble
	case words.last() == "paused" && !asksForPause(f.Spec): // The rollout waits for someone.
		weight = doubt
	}
	f.obscure = f.obscure || weight == nothing && text != ""
	f.addPhase(weight, path, text)
}

// weighNamedPhase reads a field such as status.updateStatus, which may be the object's phase or a part's.
func (f *fields) weighNamedPhase(path string, name phrase, text string) {
	weight := [...]strength{unreadable: nothing, good: hopeful, cautious: doubt, maybeBusy: doubt, busy: doubt, bad: trouble}[splitPhase(text).tone()]
	if splitPhase(text).last() == "running" && f.runsToCompletion() {
		weight = doubt
	}
	f.addPhase(max(weight, f.strongestUnder(name)), path, text)
}

func (f *fields) addPhase(weight strength, path, text string) {
	if f.found.wants(weight) {
		f.found.add(weight, Result{Reason: text, Message: Clip(path) + " is " + text})
	}
}

// weighFlag reads a boolean as it would a condition of that name. A lesser one may be false only because nothing set it.
func (f *fields) weighFlag(name string, words phrase, value bool) {
	weight := f.weighByName(Condition{Status: strconv.FormatBool(value)}, words)
	switch {
	case flagNames[name]:
		weight = pick(value, sound, trouble)
	case weight == reached, !value && f.isAside(words):
		weight = nothing
	case len(words) > 1 && !value:
		weight = max(weight, atWork, f.strongestUnder(words))
	default:
		weight = max(weight, doubt, f.strongestUnder(words))
	}
	if f.found.wants(weight) {
		f.found.add(weight, Result{Message: fmt.Sprintf("status.%s is %t", Clip(name), value)})
	}
}

// weighFlagAsText reads what is written for a printer column: "True", or "2/3".
func (f *fields) weighFlagAsText(name string, words phrase, text string) {
	var count, wanted int64
	if _, err := fmt.Sscanf(text, "%d/%d", &count, &wanted); err == nil {
		f.found.add(pick(count < wanted, doubt, hopeful), Result{Message: "status." + name + " is " + Clip(text)})
	} else if value, err := strconv.ParseBool(text); err == nil {
		f.weighFlag(name, words, value)
	}
}

func (f *fields) weighMessage(name, text string) {
	if name == "message" || f.message == "" {
		f.message = cmp.Or(text, f.message)
	}
	if opening := openingOf(text); opening.isFailure() || opening.first() == "cannot" {
		f.found.add(doubt, Result{Message: "status." + name + ": " + text})
	}
}

func isErrorName(name phrase) bool {
	return errorWords[name.last()] || name.has(errorWords) && textWords[name.last()]
}

func (f *fields) weighError(r *jsonscan.Reader, path string, weight strength) {
	text := readError(r)
	if text == "" || noErrors[strings.ToLower(text)] {
		return
	}
	if weight == trouble {
		f.message = text
	}
	f.found.add(weight, Result{Message: Clip(path) + ": " + text})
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
	return text
}

func asksForPause(spec []byte) (asks bool) {
	r := jsonscan.NewReader(spec)
	for name := range r.Members() {
		if strings.HasPrefix(string(name), "pause") || strings.HasPrefix(string(name), "suspend") {
			asks = asks || r.Peek() == jsontext.KindTrue
		}
	}
	return asks
}

func splitPhase(text string) phrase {
	if len(text) <= longestPhase {
		return split(text)
	}
	if opening := openingOf(text); opening.isFailure() {
		return opening
	}
	return nil
}

// openingOf is all that counts of a message: "0 failed" and "recovered from an error" are no complaints.
func openingOf(text string) phrase {
	opening, _, _ := strings.Cut(Clip(text), " ")
	return split(opening)
}

// Clip keeps as much of a text as a Result may hold.
func Clip(text string) string {
	if len(text) <= longestMessage {
		return text
	}
	return fmt.Sprintf("%.*s", longestMessage, text)
}
