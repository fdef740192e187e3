package readiness

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"genstamp.io/genstamp/internal/core/health/freshness"
	"genstamp.io/genstamp/internal/text/jsonscan"
	"genstamp.io/genstamp/internal/text/safetext"
)

// Outline describes a status whose readiness is unknown, for someone who must write a profile for it.
type Outline struct {
	HasConditionsOrPhase bool
	Contents             string // one line, safe to print: "phase Blue; conditions Launched=True; fields ..."

	readyGuess string // CEL that is true of this status; empty if it has no field to ask about
}

// conditionTest also fits a condition whose status is a boolean.
const conditionTest = "status.?conditions.orValue([]).exists(c, " +
	"c.type == %s && string(c.?status.orValue('')).lowerAscii() == %s)"

// OutlineOf outlines a status in JSON, which may be nil.
func OutlineOf(status []byte) Outline {
	const mostListed = 8
	var fields, conditions, contents []string
	var byPhase, byCondition, byField string
	r := jsonscan.NewReader(status)
	for member := range r.Members() {
		name := string(member)
		fields = append(fields, safetext.Clip(name, longestPhase))
		switch value := readScalar(r); {
		case name == "conditions":
			for _, c := range freshness.ReadConditions(r) {
				conditions = append(conditions, safetext.Clip(c.Type+"="+c.Status, longestPhase))
				byCondition = fmt.Sprintf(conditionTest, celText(c.Type), celText(strings.ToLower(c.Status)))
			}
		case value != "" && isPhaseName(split(name)) && byPhase == "":
			contents = append(contents, safetext.Clip(name+" "+value, 2*longestPhase))
			byPhase = fmt.Sprintf("string(%s.orValue('')) == %s", celField(name), celText(value))
		case name != "observedGeneration":
			byField = cmp.Or(byField, celField(name)+".hasValue()")
		}
	}
	if len(conditions) > 0 {
		contents = append(contents, "conditions "+safetext.FirstOf(conditions, mostListed))
	}
	if len(fields) > 0 {
		contents = append(contents, "fields "+safetext.FirstOf(fields, mostListed))
	}
	if text := readScalar(jsonscan.NewReader(status)); text != "" { // The whole status is a phase.
		contents, byPhase = []string{safetext.Clip(text, longestPhase)}, "status == "+celText(text)
	}
	return Outline{
		HasConditionsOrPhase: byPhase != "" || byCondition != "",
		Contents:             cmp.Or(strings.Join(contents, "; "), "nothing"),
		readyGuess:           cmp.Or(byPhase, byCondition, byField),
	}
}

// StarterProfile returns lines of YAML for the configuration, safe to print, that give a profile to a <plural>.<group>.
// It takes the status as it is now for a ready one, which only the user can confirm.
func (o Outline) StarterProfile(resource string) string {
	expression := `ignore: "true"  # only if this kind never says how it is doing`
	if o.readyGuess != "" {
		expression = fmt.Sprintf("ready: %q  # true now: change it to what ready means", o.readyGuess)
	}
	return fmt.Sprintf("status:\n  overrides:\n    - match: [%q]\n      %s\n", resource, expression)
}

func isPhaseName(name phrase) bool { return phaseWords[name.last()] && !name.has(notNowWords) }

// readScalar consumes only text or a number.
func readScalar(r *jsonscan.Reader) string {
	switch r.Peek() {
	case jsontext.KindString:
		return r.Text()
	case jsontext.KindNumber:
		return string(r.Raw())
	}
	return ""
}

var (
	identifier = regexp.MustCompile(`^[A-Za-z]\w{2,63}$`)
	notPlain   = regexp.MustCompile(`[^\w ./-]`)
)

func celField(name string) string {
	if identifier.MatchString(name) && name != "null" && name != "true" && name != "false" {
		return "status.?" + name
	}
	return "status[?" + celText(name) + "]"
}

// celText escapes all that a terminal, a CI runner or CEL might act on.
func celText(text string) string {
	escape := func(character string) string { return fmt.Sprintf(`\U%08x`, []rune(character)[0]) }
	return "'" + notPlain.ReplaceAllStringFunc(fmt.Sprintf("%.*s", longestPhase, text), escape) + "'"
}
