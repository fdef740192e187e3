// Package jsonscan picks a few fields out of a large JSON document in one pass, without
// decoding or copying the rest.
package jsonscan

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
)

// Reader walks one document. Each method consumes one value, and null reads as the zero value.
//
// Errors are sticky, so callers check once at the end. Broken syntax stops the walk. A value
// of an unexpected type is skipped and the walk goes on, because a review that holds an odd
// object still needs an answer that carries its UID.
type Reader struct {
	src      []byte
	at       int
	path     []step // to the value at hand
	shallow  [6]step
	syntax   error
	mismatch error
}

// step is a member's name, or an element's index if there is none.
type step struct {
	name  []byte
	index int
}

// lenient is the JSON that a Reader takes. The API server never repeats a name, and looking for
// repeats would cost more than the walk.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// NewReader returns a Reader over src. The byte slices that it returns alias src.
func NewReader(src []byte) *Reader {
	r := &Reader{src: src}
	r.path = r.shallow[:0]
	return r
}

// Close checks that the document has ended, and returns the first syntax error or type mismatch.
func (r *Reader) Close() error {
	if r.syntax != nil {
		return r.syntax
	}
	if end, _ := nextToken(r.src, r.at); end < len(r.src) {
		return errors.New("more data follows the JSON value")
	}
	return r.mismatch
}

// fail ends the walk, and has jsontext say what is wrong.
func (r *Reader) fail() {
	if r.syntax == nil {
		_, err := jsontext.NewDecoder(bytes.NewBuffer(r.src), lenient...).ReadValue()
		r.syntax, r.at = cmp.Or(err, errors.New("read past the end of a JSON value")), len(r.src)
	}
}

// Isolate runs read and returns its first type mismatch, which Close then does not report.
func (r *Reader) Isolate(read func()) error {
	outer := r.mismatch
	r.mismatch = nil
	read()
	inner := r.mismatch
	r.mismatch = outer
	return inner
}

// Peek returns the kind of the next value without consuming it.
func (r *Reader) Peek() jsontext.Kind {
	return jsontext.Value(r.src[r.at:]).Kind()
}

// Raw returns the next value as it is written.
func (r *Reader) Raw() []byte {
	start, _ := nextToken(r.src, r.at)
	end := skipValue(r.src, start, len(r.path))
	if end > len(r.src) {
		r.fail()
		return nil
	}
	r.at = end
	return r.src[start:end]
}

// Span runs read, which must consume one value, and returns that value as it is written.
func (r *Reader) Span(read func()) []byte {
	start, _ := nextToken(r.src, r.at)
	read()
	return r.src[start:max(start, r.at)]
}

// Members yields the names of an object. A value that the loop body does not consume is skipped.
// The loop must run to its end.
func (r *Reader) Members() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if !r.enter(jsontext.KindBeginObject, "an object") {
			return
		}
		for first := true; r.more('}', first); first = false {
			name := r.name()
			before := r.at
			if r.syntax != nil || !yield(name) {
				return
			}
			r.skipIfAt(before)
		}
	}
}

// name reads a member's name and its colon.
func (r *Reader) name() []byte {
	quoted := r.Raw()
	colon, c := nextToken(r.src, r.at)
	if c == ':' && quoted[0] == '"' {
		name := Unquote(quoted)
		r.at, r.path[len(r.path)-1].name = colon+1, name
		return name
	}
	r.fail()
	return nil
}

// Member reads an object, and calls read at its member of that name.
func (r *Reader) Member(wanted string, read func()) {
	for name := range r.Members() {
		if string(name) == wanted {
			read()
		}
	}
}

// Elements yields once for each element of an array, on the same terms as Members.
func (r *Reader) Elements() func(yield func() bool) {
	return func(yield func() bool) {
		if !r.enter(jsontext.KindBeginArray, "an array") {
			return
		}
		for index := 0; r.more(']', index == 0); index++ {
			r.path[len(r.path)-1].index = index
			before := r.at
			if !yield() {
				return
			}
			r.skipIfAt(before)
		}
	}
}

// Quoted reads a string and leaves it quoted, for text that may be long and is seldom needed.
func (r *Reader) Quoted() []byte {
	if !r.expect(jsontext.KindString, "a string") {
		return nil
	}
	return r.Raw()
}

// Text reads a string.
func (r *Reader) Text() string { return string(Unquote(r.Quoted())) }

// Bool reads a boolean.
func (r *Reader) Bool() bool {
	if r.Peek() == jsontext.KindFalse {
		r.Raw()
		return false
	}
	return r.expect(jsontext.KindTrue, "true or false") && r.Raw() != nil
}

// Int reads an integer.
func (r *Reader) Int() int64 {
	if !r.expect(jsontext.KindNumber, "an integer") {
		return 0
	}
	n, err := strconv.ParseInt(string(r.Raw()), 10, 64)
	if err != nil {
		r.noteMismatch("an integer")
	}
	return n
}

// Float reads a number, and reports whether there was one.
func (r *Reader) Float() (float64, bool) {
	if !r.expect(jsontext.KindNumber, "a number") {
		return 0, false
	}
	n, err := strconv.ParseFloat(string(r.Raw()), 64)
	if err != nil {
		r.noteMismatch("a number in range")
	}
	return n, err == nil
}

// Unquote returns the text of a string that a Reader has read. It copies only if there are escapes.
func Unquote(quoted []byte) []byte {
	if len(quoted) == 0 {
		return nil
	}
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	// The only error left is invalid UTF-8, which comes back replaced, as in the API server.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	return text
}

// expect reports whether a value of this kind is next, and consumes any other.
func (r *Reader) expect(kind jsontext.Kind, description string) bool {
	next := r.Peek()
	if next == kind {
		return true
	}
	r.Raw()
	if next != jsontext.KindNull {
		r.noteMismatch(description)
	}
	return false
}

func (r *Reader) noteMismatch(description string) {
	if r.mismatch != nil {
		return
	}
	var place jsontext.Pointer
	for _, s := range r.path {
		if s.name == nil {
			s.name = strconv.AppendInt(nil, int64(s.index), 10)
		}
		place = place.AppendToken(string(s.name))
	}
	r.mismatch = fmt.Errorf("%s is not %s", cmp.Or(place, "the document"), description)
}

func (r *Reader) enter(begin jsontext.Kind, description string) bool {
	if !r.expect(begin, description) {
		return false
	}
	bracket, _ := nextToken(r.src, r.at)
	r.at, r.path = bracket+1, append(r.path, step{})
	if len(r.path) > maxDepth {
		r.fail()
	}
	return r.syntax == nil
}

// more reports whether the open object or array goes on, and consumes the comma or its end.
func (r *Reader) more(closing byte, first bool) bool {
	switch at, c := nextToken(r.src, r.at); {
	case c == closing:
		r.at, r.path = at+1, r.path[:len(r.path)-1]
		return false
	case first:
	case c == ',':
		r.at = at + 1
	default:
		r.fail()
	}
	return r.syntax == nil
}

func (r *Reader) skipIfAt(offset int) {
	if r.at == offset {
		r.Raw()
	}
}
