package jsonscan

import (
	"bytes"
	"math/bits"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"
)

// Member is one name of an object, unquoted, with its value as a Reader returned it.
type Member struct {
	Name, Value []byte
}

// Digest hashes the object that members make up. Key order, white space and the spelling of
// escapes do not count; numbers count as written, since the API server has one way to write each.
//
// Members named in without do not count either, at any depth, and nor does an object that holds
// nothing else. An entry that ends in a slash stands for every name that begins with it.
//
// Digests are stored on users' objects, so this function must never change its results. It
// tells states apart and is no defence against forgery.
func Digest(members []Member, without ...string) uint64 {
	return hasher{without: without}.digest(members)
}

// DigestOfFilled is Digest, but a member that is an empty object does not count.
func DigestOfFilled(members []Member, without ...string) uint64 {
	return hasher{without: without, skipsEmpty: true}.digest(members)
}

func (h hasher) digest(members []Member) uint64 {
	var sum uint64
	for _, m := range members {
		h.src, h.at = m.Value, 0
		sum += mix(hashText(m.Name), h.all())
	}
	return mix('{', sum)
}

// MayHoldName reports whether a name within a value may begin with one of the prefixes, which must
// be ASCII. False is certain.
func MayHoldName(valid []byte, prefixes []string) bool {
	holds := func(text string) bool { return bytes.Contains(valid, []byte(text)) }
	return slices.ContainsFunc(prefixes, holds) || holds(`\`) && (holds(`\u00`) || holds(`\/`))
}

func hashValue(valid []byte) uint64 { return (&hasher{src: valid}).all() }

// hasher walks JSON that is known to be valid, which makes it several times cheaper than a decoder.
type hasher struct {
	src        []byte
	without    []string
	skipsEmpty bool
	at         int
	unescaped  []byte
}

func (h *hasher) all() uint64 {
	if len(h.src) == 0 {
		return 0
	}
	hash, _ := h.value()
	return hash
}

// value also reports whether it was an object with members, none of which counted.
func (h *hasher) value() (hash uint64, emptied bool) {
	switch h.next() {
	case '"':
		return hashText(h.text()), false
	case '{':
		return h.object()
	case '[':
		chain := uint64('[')
		for h.at++; h.next() != ']'; {
			element, _ := h.value()
			chain = mix(chain, element)
		}
		h.at++
		return chain, false
	default:
		start := h.at
		for h.at < len(h.src) && !isSeparator(h.src[h.at]) && h.src[h.at] != '}' && h.src[h.at] != ']' {
			h.at++
		}
		return xxhash.Sum64(h.src[start:h.at]), false
	}
}

func (h *hasher) object() (hash uint64, emptied bool) {
	var sum uint64 // A sum does not depend on the order of its terms.
	var members, counted int
	for h.at++; h.next() != '}'; members++ {
		name := h.text()
		nameHash, ignored := hashText(name), h.ignores(name)
		value, emptied := h.value()
		if !ignored && !emptied {
			sum += mix(nameHash, value)
			counted++
		}
	}
	h.at++
	return mix('{', sum), counted == 0 && (members > 0 || h.skipsEmpty)
}

func (h *hasher) ignores(name []byte) bool {
	for _, entry := range h.without {
		if string(name) == entry || strings.HasSuffix(entry, "/") && bytes.HasPrefix(name, []byte(entry)) {
			return true
		}
	}
	return false
}

// next moves to the next token and returns its first byte.
func (h *hasher) next() byte {
	for isSeparator(h.src[h.at]) {
		h.at++
	}
	return h.src[h.at]
}

// text returns a string unquoted, in memory that the next call may reuse.
func (h *hasher) text() []byte {
	start := h.at
	end, escaped := skipString(h.src, start+1)
	h.at = end
	if !escaped {
		return h.src[start+1 : end-1]
	}
	h.unescaped, _ = jsontext.AppendUnquote(h.unescaped[:0], h.src[start:h.at]) // See Unquote.
	return h.unescaped
}

func isSeparator(c byte) bool { return c == ',' || c == ':' || c <= ' ' }

// hashText inverts the hash so that the string "1" differs from the number 1.
func hashText(text []byte) uint64 { return ^xxhash.Sum64(text) }

// mix folds two hashes into one that depends on their order. The constants are odd and have no pattern.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xc2b2ae3d27d4eb4f)
	return high ^ low
}
