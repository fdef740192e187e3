package yamltree

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// DiagnoseBytes is the largest text that is worth parsing again and again for a better message.
const DiagnoseBytes = 4 << 20

// Parse returns the value of each document in text. Diagnose explains its error.
func Parse(text []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, err
		}
		roots = append(roots, document.Content...)
	}
}

// errorPrefix takes the parser's errors apart, since they are plain text with no fields.
var errorPrefix = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

// commonMistakes explain errors that the parser describes only in terms of its grammar.
var commonMistakes = []struct {
	sign *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`\x{a0}`), "there is a no-break space on or just above this line"},
	{regexp.MustCompile("(?m)^ *```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(?m)^ *//`), "// starts no comment in YAML or JSON"},
}

// Diagnose returns the line at which Parse failed with err, and the cause. That quotes nothing of the text,
// which may be a Secret's.
func Diagnose(text []byte, err error) (line int, cause error) {
	prefix := errorPrefix.FindStringSubmatch(err.Error())
	reason := err.Error()[len(prefix[0]):]
	line, _ = strconv.Atoi(prefix[1])
	line = max(line, 1)
	if strings.HasPrefix(reason, "unknown anchor") { // The parser's one error that holds a value.
		reason = "an alias has no anchor; put a value that starts with * in quotes"
	}
	switch {
	case strings.HasPrefix(reason, "exceeded max depth"):
		return line, ErrTooDeep
	case strings.HasPrefix(reason, "control characters") && bytes.IndexByte(text, 0) >= 0:
		return line, errors.New("holds NUL bytes: save it as UTF-8, or as UTF-16 with a byte-order mark")
	case len(text) <= DiagnoseBytes:
		lines := slices.Collect(bytes.Lines(text))
		line = firstLineWith(lines, err)
		nearby := bytes.Join(lines[max(line-3, 0):line], nil)
		for _, mistake := range commonMistakes {
			if mistake.sign.Match(nearby) {
				reason += " (" + mistake.hint + ")"
			}
		}
	}
	return line, errors.New("not valid YAML: " + reason)
}

// firstLineWith finds the shortest run of lines that fails as the whole does. The parser itself
// names no line for some errors, and for others the start of the block, thousands of lines up.
func firstLineWith(lines [][]byte, want error) int {
	return sort.Search(len(lines), func(count int) bool {
		_, err := Parse(bytes.Join(lines[:count], nil))
		return err != nil && err.Error() == want.Error()
	})
}
