package readiness

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// phrase is a name or a short text, as lower-case words.
type phrase []string

// split takes CamelCase, SNAKE_CASE and prose alike.
func split(text string) phrase {
	spaced, letters := make([]byte, 1, 64), []rune(text)
	spaced[0] = ' '
	for i, r := range letters {
		if !unicode.IsLetter(r) {
			spaced = append(spaced, ' ')
			continue
		}
		endsAcronym := i > 0 && unicode.IsUpper(letters[i-1]) && i+1 < len(letters) && unicode.IsLower(letters[i+1])
		if i > 0 && unicode.IsUpper(r) && (unicode.IsLower(letters[i-1]) || endsAcronym) {
			spaced = append(spaced, ' ')
		}
		spaced = utf8.AppendRune(spaced, unicode.ToLower(r))
	}
	text = string(append(spaced, ' '))
	if words := phrase(strings.Fields(text)); !words.has(idiomWords) {
		return words
	}
	return strings.Fields(idioms.Replace(text))
}

// longestPhase is in bytes. Anything longer is a message.
const longestPhase = 64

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

func (p phrase) has(set wordSet) bool {
	return slices.ContainsFunc(p, func(word string) bool { return set[word] })
}

func (p phrase) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

// subject is all but the last word.
func (p phrase) subject() phrase { return p[:max(len(p)-1, 0)] }

func (p phrase) first() string {
	if len(p) == 0 {
		return ""
	}
	return p[0]
}

func (p phrase) negated() bool { return p.has(negations) }

// isFailure reports whether the phrase names a failure or a setback: UpdateFailed, Unbound or SecretNotFoundError,
// but not NoErrors or FailureNotDetected. A negation reaches up to the goal that it denies.
func (p phrase) isFailure() bool {
	if p.has(overWords) || p.subject().last() == "not" && (presenceWords[p.last()] || optionWords[p.last()]) {
		return false
	}
	denied := false
	for _, word := range p {
		if !denied && (badWords[word] || isOppositeOfGood(word)) {
			return true
		}
		denied = negations[word] || denied && word != "found" && !goodWords[word] && !stepWords[word]
	}
	return false
}

// isOutrightFailure leaves out words such as Missing and Expired, which sound objects have in their details too.
func (p phrase) isOutrightFailure() bool { return p.has(failureWords) && p.isFailure() }

// isSuccess reports whether the phrase says that work has ended well: Done, ReconcileSucceeded.
func (p phrase) isSuccess() bool { return doneWords[p.last()] && p.tone() == good }

func isOppositeOfGood(word string) bool {
	return strings.HasPrefix(word, "un") && (goodWords[word[2:]] || stepWords[word[2:]]) ||
		strings.HasPrefix(word, "not") && goodWords[word[3:]]
}

// isBad reports whether the phrase names a failure or a goal that is not reached, such as NotReady.
func (p phrase) isBad() bool {
	missesGoal := p.has(goodWords) || p.has(steadyWords) || p.has(stepWords) || p.last() == "found"
	return p.isFailure() || p.negated() && !p.has(badWords) && missesGoal
}

func (p phrase) optsOut() bool { return p.has(optOutWords) || p.negated() && p.has(optionWords) }

// isBusy reports whether the phrase names work that is not done. A good word does not outweigh the rest of
// its phrase, as in WaitingForPodsReady, ReadyToInstall or InstallReady. ProvisioningSucceeded is done.
func (p phrase) isBusy() bool {
	switch {
	case p.negated():
		return false
	case p.has(waitingWords), p.isReadyForWork():
		return true
	case p.has(doneWords):
		return p.has(busyWords) && !doneWords[p.last()]
	}
	return p.has(busyWords) || p.has(workWords)
}

func (p phrase) isReadyForWork() bool {
	i := slices.Index(p, "ready")
	return i >= 0 && i+2 < len(p) && (p[i+1] == "to" || p[i+1] == "for") && !useWords[p.last()]
}

func (p phrase) isChanging() bool { return p.has(changeWords) && p.isBusy() }

// mayBeBusy reports whether a phase starts or ends with a participle, as "Setting up primary" does.
func (p phrase) mayBeBusy() bool {
	inIng := func(word string) bool { return strings.HasSuffix(word, "ing") && !steadyWords[word] }
	return !doneWords[p.last()] && (inIng(p.first()) || inIng(p.last()))
}

// tone is what a phase or a reason says, taken as a whole.
type tone int

const (
	unreadable tone = iota
	good
	cautious
	maybeBusy
	busy
	bad
	failing
)

func (p phrase) tone() tone {
	switch {
	case p.isOutrightFailure():
		return failing
	case p.isBad():
		return bad
	case p.negated():
		return unreadable
	case p.isBusy():
		return busy
	case p.has(cautionWords):
		return cautious
	case p.mayBeBusy():
		return maybeBusy
	case p.has(goodWords), p.last() == "running", p.last() == "active", len(p) == 1 && steadyWords[p[0]]:
		return good
	}
	return unreadable
}
