package jsonscan

import (
	"bytes"
)

// Equal reports whether two values that a Reader returned are the same, on Digest's terms.
func Equal(a, b []byte) bool {
	return bytes.Equal(a, b) || !PlainlyDiffer(a, b) && hashValue(a) == hashValue(b)
}

// PlainlyDiffer reports whether two values are sure to differ, for far less than hashing them
// would cost. It sees nearly every real edit. False proves nothing.
//
// Up to the first byte that differs, both texts are at the same place in their documents. So the
// values differ, unless that byte is white space, or part of a name or of an escape.
func PlainlyDiffer(a, b []byte) bool {
	at := commonPrefix(a, b)
	if at == len(a) || at == len(b) {
		return false
	}
	inString := countQuotes(a[:at])%2 == 1
	if !inString {
		return a[at] > ' ' && b[at] > ' '
	}
	const longestEscape = len(`\ud83d\ude00`)
	nearEscape := func(text []byte) bool { return bytes.IndexByte(text[max(0, at-longestEscape):at+1], '\\') >= 0 }
	if !nearEscape(a) && !nearEscape(b) && !inName(a, at) {
		return true
	}
	return countQuotes(a) != countQuotes(b) // No respelling changes the number of strings.
}

func commonPrefix(a, b []byte) (n int) {
	const block = 256 // Comparing a block costs little more than comparing a byte.
	shorter := min(len(a), len(b))
	for n+block <= shorter && bytes.Equal(a[n:n+block], b[n:n+block]) {
		n += block
	}
	for n < shorter && a[n] == b[n] {
		n++
	}
	return n
}

// countQuotes counts the quotes that open or close a string.
func countQuotes(text []byte) int {
	quotes := bytes.Count(text, []byte(`"`))
	for {
		at := bytes.IndexByte(text, '\\')
		if at < 0 || at+1 == len(text) {
			return quotes
		}
		if text[at+1] == '"' {
			quotes--
		}
		text = text[at+2:]
	}
}

// inName reports whether the string that goes on at this offset is a name.
func inName(text []byte, at int) bool {
	end, _ := skipString(text, at)
	_, next := nextToken(text, end)
	return next == ':'
}
