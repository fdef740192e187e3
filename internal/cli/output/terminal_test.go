package output

import "testing"

func TestWrap(t *testing.T) {
	for text, want := range map[string]string{
		"ünë twö thréé":              "ünë twö thréé",
		"  one two three four\nab\n": "  one two\n      three\n      four\nab\n",
		"a-word-that-is-too-long b":  "a-word-that-is-too-long\n    b",
	} {
		if got := Wrap(text, 13); got != want || Wrap(text, 0) != text {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
