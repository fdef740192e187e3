package jsonscan

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"
)

// Most of a review is values that are only passed over. Doing that here takes a third to a half less time
// than jsontext's decoder, which BenchmarkCost shows. FuzzSkip holds the two to the same verdict.

// maxDepth is jsontext's limit on nesting, and the API server's.
const maxDepth = 10_000

// invalid is returned in place of an offset. It is past the end of any text, so every later step fails too.
const invalid = 1<<(bits.UintSize-2) - 1

// byteAt returns 0 past the end, which no token starts with.
func byteAt(src []byte, at int) byte {
	if uint(at) < uint(len(src)) {
		return src[at]
	}
	return 0
}

// nextToken passes over white space.
func nextToken(src []byte, at int) (offset int, first byte) {
	for ; uint(at) < uint(len(src)); at++ {
		c := src[at]
		if c > ' ' || c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return at, c
		}
	}
	return at, 0
}

// skipValue returns the end of the value that follows this offset, inside depth objects and arrays.
func skipValue(src []byte, at, depth int) int {
	at, first := nextToken(src, at)
	switch first {
	case '"':
		at, _ = skipString(src, at+1)
		return at
	case '{', '[':
		return skipContainer(src, at+1, depth+1, first+2) // Each closing bracket is two after its opening one.
	case 't':
		return skipWord(src, at, "true")
	case 'f':
		return skipWord(src, at, "false")
	case 'n':
		return skipWord(src, at, "null")
	default:
		return skipNumber(src, at)
	}
}

func skipContainer(src []byte, at, depth int, closing byte) int {
	at, next := nextToken(src, at)
	if depth > maxDepth {
		return invalid
	} else if next == closing {
		return at + 1
	}
	for {
		if closing == '}' {
			if at, next = nextToken(src, at); next != '"' {
				return invalid
			}
			at, _ = skipString(src, at+1)
			if at, next = nextToken(src, at); next != ':' {
				return invalid
			}
			at++
		}
		at, next = nextToken(src, skipValue(src, at, depth))
		if next == closing {
			return at + 1
		} else if next != ',' {
			return invalid
		}
		at++
	}
}

// skipString returns the end of the string that goes on at this offset. It looks at eight bytes at a time.
func skipString(src []byte, at int) (end int, escaped bool) {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for {
		if at+8 <= len(src) {
			// A subtraction sets the high bit of a control character, or of a byte that the XOR has made zero.
			word := binary.LittleEndian.Uint64(src[at:])
			special := ((word - ' '*ones) | ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones)) &^ word & highBits
			if special == 0 {
				at += 8
				continue
			}
			at += bits.TrailingZeros64(special) / 8
		}
		switch c := byteAt(src, at); {
		case c == '"':
			return at + 1, escaped
		case c == '\\':
			at, escaped = skipEscape(src, at+1), true
		case c < ' ':
			return invalid, escaped
		default:
			at++
		}
	}
}

func skipEscape(src []byte, at int) int {
	switch byteAt(src, at) {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at + 1
	case 'u':
		for i := range 4 {
			if strings.IndexByte("0123456789abcdefABCDEF", byteAt(src, at+1+i)) < 0 {
				return invalid
			}
		}
		return at + 5
	default:
		return invalid
	}
}

func skipWord(src []byte, at int, word string) int {
	if !bytes.HasPrefix(src[at:], []byte(word)) {
		return invalid
	}
	return at + len(word)
}

func skipNumber(src []byte, at int) int {
	if byteAt(src, at) == '-' {
		at++
	}
	if byteAt(src, at) == '0' {
		at++
	} else {
		at = skipDigits(src, at)
	}
	if byteAt(src, at) == '.' {
		at = skipDigits(src, at+1)
	}
	if c := byteAt(src, at); c != 'e' && c != 'E' {
		return at
	}
	if sign := byteAt(src, at+1); sign == '+' || sign == '-' {
		at++
	}
	return skipDigits(src, at+1)
}

// skipDigits needs at least one.
func skipDigits(src []byte, start int) int {
	at := start
	for byteAt(src, at)-'0' <= 9 {
		at++
	}
	if at == start {
		return invalid
	}
	return at
}
