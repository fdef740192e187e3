package readiness

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/text/jsonscan"
)

const (
	longestPhase   = 64  // anything longer is a message
	longestMessage = 512 // in characters
	deepestPhase   = 2   // objects below status, as in status.components.api.phase
)

var (
	phaseNames = setOf("phase state status health")
	flagNames  = setOf("ready readyToUse healthy available succeeded")
	errorNames = setOf("error errors errorMessage failureMessage failureReason")
	// The counts of Kubernetes' own workloads, which operators imitate.
	readyCounts   = []string{"readyReplicas", "availableReplicas", "numberReady", "numberAvailable"}
	updatedCounts = []string{"updatedReplicas", "updatedNumberScheduled"}
)

// fields are the signs in a status outside its conditions, from the strongest to the weakest.
type fields struct {
	stated signs // status.phase and the like, and status.ready
	hinted signs // names that merely end so, errors, and replica counts
	nested signs // the phases of parts
	// obscure is set by a phase that cannot be read. It is the real answer, so no hint of health replaces it.
	obscure bool

	kind    string
	message string
	counts  map[string]int64
}

func readFields(o Object) *fields {
	f := &fields{kind: o.Kind}
	r := jsonscan.NewReader(o.Status)
	if r.Peek() == jsontext.KindString {
		f.weighPhase(&f.stated, "status", r.Text())
		return f
	}
	for name := range r.Members() {
		if string(name) != "conditions" && string(name) != "observedGeneration" {
			f.readField(r, string(name))
		}
	}
	f.weighCounts(o.Spec)
	for _, trouble := range []*Result{f.stated.bad, f.hinted.bad, f.nested.bad} {
		if trouble != nil && f.message != "" && !strings.HasSuffix(trouble.Message, f.message) {
			trouble.Message += ": " + f.message
		}
	}
	return f
}

func (f *fields) readField(r *jsonscan.Reader, name string) {
	path := "status." + name
	switch kind := r.Peek(); {
	case errorNames[name]:
		if text := readError(r); text != "" {
			f.message = text
			f.hinted.note(false, "", path+": "+text)
		}
	case kind == jsontext.KindTrue, kind == jsontext.KindFalse:
		if flagNames[name] {
			value := r.Bool()
			f.stated.note(value, "", fmt.Sprintf("%s is %t", path, value))
		}
	case kind == jsontext.KindNumber:
		if name == "replicas" || name == "desiredNumberScheduled" || slices.Contains(readyCounts, name) || slices.Contains(updatedCounts, name) {
			if f.counts == nil {
				f.counts = map[string]int64{}
			}
			f.counts[name] = r.Int()
		}
		f.obscure = f.obscure || phaseNames[name]
	case kind == jsontext.KindBeginObject:
		f.readPart(r, name, path, 1)
	case kind != jsontext.KindString:
	case name == "message", name == "reason" && f.message == "":
		f.message = cmp.Or(clip(r.Text()), f.message)
	case phaseNames[name]:
		text := r.Text()
		f.obscure = !f.weighPhase(&f.stated, path, text) && text != "" || f.obscure
	case phaseNames[split(name).last()]:
		f.weighPhase(&f.hinted, path, r.Text())
	}
}

// readPart leaves out what is named last-something or previous-something, which is history.
func (f *fields) readPart(r *jsonscan.Reader, name, path string, depth int) {
	if strings.HasPrefix(name, "last") || strings.HasPrefix(name, "previous") {
		return
	}
	for member := range r.Members() {
		switch kind := r.Peek(); {
		case kind == jsontext.KindString && phaseNames[string(member)]:
			f.weighPhase(&f.nested, path+"."+string(member), r.Text())
		case kind == jsontext.KindBeginObject && depth < deepestPhase:
			f.readPart(r, string(member), path+"."+string(member), depth+1)
		}
	}
}

// weighPhase reports whether the phase could be read.
func (f *fields) weighPhase(into *signs, path, text string) bool {
	if len(text) > longestPhase {
		return false
	}
	words := split(text)
	unfinished := into == &f.stated && slices.Contains(words, "running") && finiteKinds[split(f.kind).last()]
	message := clip(path) + " is " + text
	switch {
	case words.isBad():
		into.note(false, text, message)
	case words.negated():
		return false
	case words.isBusy(), unfinished:
		into.note(false, text, message)
	case words.has(cautionWords), words.mayBeBusy():
		if into == &f.stated {
			into = &f.hinted
		}
		into.note(false, text, message)
	case words.has(goodWords), words.last() == "running", len(words) == 1 && steadyWords[words[0]]:
		into.note(true, text, message)
	default:
		return false
	}
	return true
}

// weighCounts goes by the counts that are there. Many kinds leave out a zero, and many have no such count at all.
func (f *fields) weighCounts(spec []byte) {
	if len(f.counts) == 0 {
		return
	}
	wanted := cmp.Or(f.counts["desiredNumberScheduled"], f.counts["replicas"])
	r := jsonscan.NewReader(spec)
	r.Member("replicas", func() {
		if r.Peek() == jsontext.KindNumber {
			wanted = r.Int()
		}
	})
	for _, name := range slices.Concat(readyCounts, updatedCounts) {
		count, there := f.counts[name]
		if there && (count < wanted || wanted > 0 && slices.Contains(readyCounts, name)) {
			f.hinted.note(count >= wanted, "", fmt.Sprintf("status.%s is %d of %d", name, count, wanted))
		}
	}
}

// readError returns an error that is text, an object with a message, or the first of a list of those.
func readError(r *jsonscan.Reader) (text string) {
	switch r.Peek() {
	case jsontext.KindString:
		text = clip(r.Text())
	case jsontext.KindBeginObject:
		r.Member("message", func() { text = clip(r.Text()) })
	case jsontext.KindBeginArray:
		for range r.Elements() {
			text = cmp.Or(text, readError(r))
		}
	}
	return text
}

func clip(text string) string {
	if len(text) <= longestMessage {
		return text
	}
	return fmt.Sprintf("%.*s", longestMessage, text)
}
