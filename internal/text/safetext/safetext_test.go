package safetext

import "testing"

func TestClip(t *testing.T) {
	for text, want := range map[string]string{
		`café "a" \b`:      `café "a" \b`,
		"a\r\n\x1b[2J":     `a\r\n\x1b[2J`,
		"\u202egnp":        `\u202egnp`,
		" ::error::":       ` \::error::`,
		"a::b ##[c]":       `a::b ##\[c]`,
		"##vso[a]":         `##vso\[a]`,
		"\xff":             "\ufffd",
		"éééééééééééééééé": "ééééééééé...",
	} {
		if got := Clip(text, 12); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestFirstOf(t *testing.T) {
	for limit, want := range map[int]string{2: `a, b\n and 1 more`, 3: `a, b\n, c`} {
		if got := FirstOf([]string{"a", "b\n", "c"}, limit); got != want {
			t.Errorf("limit %d: got %q, want %q", limit, got, want)
		}
	}
}
