// Package safetext keeps text that users wrote from acting as anything but text in a
// warning, a denial, a terminal or a CI log.
package safetext

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// These start a command in GitHub Actions or Azure Pipelines, anywhere in a line.
var (
	runnerCommands       = strings.NewReplacer("##[", `##\[`, "##vso[", `##vso\[`)
	runnerCommandsInJSON = strings.NewReplacer("##[", `##\u005b`, "##vso[", `##vso\u005b`)
)

// Line returns s on one line, with control and other unprintable characters spelled as Go escapes,
// and a backslash in whatever a CI runner would take for a command.
func Line(s string) string {
	var line strings.Builder
	for _, r := range s {
		if unicode.IsPrint(r) {
			line.WriteRune(r)
			continue
		}
		quoted := strconv.QuoteRune(r)
		line.WriteString(quoted[1 : len(quoted)-1])
	}
	text := runnerCommands.Replace(line.String())
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		return strings.Replace(text, "::", `\::`, 1)
	}
	return text
}

// JSON returns JSON text with the same meaning, in which all that Line would change is spelled as an escape.
func JSON(text string) string {
	escaped := make([]byte, 0, len(text))
	for _, r := range text {
		if r < ' ' || unicode.IsPrint(r) { // Below the space, JSON has only the white space between its tokens.
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return runnerCommandsInJSON.Replace(string(escaped))
}

// Clip returns Line(s), cut to limit characters. A cut ends in "...", so limit must be at least 3.
func Clip(s string, limit int) string {
	const ellipsis = "..."
	line := []rune(Line(s))
	if len(line) <= limit {
		return string(line)
	}
	return string(line[:limit-len(ellipsis)]) + ellipsis
}

// FirstOf returns a Line of the first few names, and counts the rest.
func FirstOf(names []string, limit int) string {
	line := Line(strings.Join(names[:min(len(names), limit)], ", "))
	if len(names) > limit {
		line += " and " + strconv.Itoa(len(names)-limit) + " more"
	}
	return line
}
