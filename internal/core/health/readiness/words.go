package readiness

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type wordSet map[string]bool

func setOf(words string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

var (
	// goodWords name a goal that has been reached.
	goodWords = setOf(`ready available healthy succeeded successful successfully success complete completed done finished
		synced synchronized reconciled applied deployed installed provisioned established bound accepted admitted
		programmed valid compliant operational online connected ok green stable passed uptodate`)
	// stepWords name a step on the way. A false condition of the kind holds things up; a true one proves nothing.
	stepWords = setOf(`initialized created scheduled configured registered launched resolved validated verified approved issued`)
	// steadyWords are good as a phase. As conditions they often say only that there is work at the moment.
	steadyWords = setOf(`running active serving listening watching streaming replicating exists created current up`)
	badWords    = setOf(`failed failure failures failing fail error errors errored err degraded stalled invalid rejected denied
		refused aborted terminal fatal broken crash crashed lost missing blocked exceeded timeout expired conflict conflicted
		offline down disconnected unreachable unschedulable misconfigured incomplete insufficient outofsync`)
	// cautionWords are bad as a phase. As conditions they often stand beside a sound object.
	cautionWords = setOf(`warning yellow red partial partially cancelled canceled new queued`)
	// busyWords name work that will end. Any other word in -ing may be routine, as Scaling is under an autoscaler.
	busyWords = setOf(`reconciling pending inprogress waiting creating provisioning initializing installing deploying starting
		restarting updating upgrading resizing migrating restoring issuing deleting terminating`)
	// finiteKinds end the names of kinds that run to completion, for which Running is not the goal.
	finiteKinds = setOf(`job run task workflow build backup restore snapshot migration experiment test`)
)

var (
	idioms = strings.NewReplacer(" up to date ", " uptodate ", " in progress ", " inprogress ", " out of sync ", " outofsync ",
		" in sync ", " synced ", " timed out ", " timeout ")
	// Each idiom has one of these. Few phrases do, and replacing costs more than all the rest of split.
	idiomWords = setOf(`up in out`)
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
		startsWord := i > 0 && unicode.IsUpper(r) &&
			(unicode.IsLower(letters[i-1]) || unicode.IsUpper(letters[i-1]) && i+1 < len(letters) && unicode.IsLower(letters[i+1]))
		if startsWord {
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

func (p phrase) has(set wordSet) bool {
	return slices.ContainsFunc(p, func(word string) bool { return set[word] })
}

func (p phrase) last() string {
	if len(p) == 0 {
		return ""
	}
	return p[len(p)-1]
}

func (p phrase) negated() bool {
	return slices.Contains(p, "not") || slices.Contains(p, "no") || slices.Contains(p, "non")
}

// isBad reports whether the phrase names trouble: UpdateFailed, NotReady or Unhealthy, but not NoErrors.
func (p phrase) isBad() bool {
	if p.negated() {
		return !p.has(badWords) && (p.has(goodWords) || p.has(steadyWords) || p.has(stepWords) || p.last() == "found")
	}
	return p.has(badWords) || slices.ContainsFunc(p, func(word string) bool {
		return strings.HasPrefix(word, "un") && goodWords[word[2:]] || strings.HasPrefix(word, "not") && goodWords[word[3:]]
	})
}

// isBusy reports whether a phase names work under way, as Upgrading and ImportInProgress do.
func (p phrase) isBusy() bool { return p.has(busyWords) && !goodWords[p.last()] }

// mayBeBusy reports whether a phase starts or ends with a participle, as "Setting up primary" does.
func (p phrase) mayBeBusy() bool {
	inIng := func(word string) bool { return strings.HasSuffix(word, "ing") && !steadyWords[word] }
	return len(p) > 0 && !goodWords[p.last()] && (inIng(p[0]) || inIng(p.last()))
}
